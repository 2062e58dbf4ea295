"""`forecall pause [DURATION]`: stop recording and sending."""

from argparse import ArgumentParser, Namespace
from datetime import datetime, timedelta

from forecalld import config
from forecalld.cli.options import duration_seconds
from forecalld.cli.output import say, warn
from forecalld.config_schema import UNTIL_RESUMED
from forecalld.doctor.machine import full_disk


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "duration",
        nargs="?",
        type=duration_seconds,
        metavar="DURATION",
        help="such as 90s, 30m, 1h30m or 2d (default: until `forecall resume`)",
    )


def run(args: Namespace) -> int:
    now = datetime.now().astimezone()
    start = {} if config.load().paused(now.timestamp()) else {"sensor.paused_from": now}
    if args.duration is None:
        config.update({**start, "sensor.paused_until": UNTIL_RESUMED})
        say("Paused: nothing is recorded or sent until you run `forecall resume`.")
    else:
        until = now + timedelta(seconds=args.duration)
        config.update({**start, "sensor.paused_until": until})
        say(f"Paused: nothing is recorded or sent until {until:%Y-%m-%d %H:%M:%S}.")
    if full := full_disk():
        warn(f"{full}; {full.hint}")
    return 0
