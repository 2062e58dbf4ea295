"""`forecall pause [--all] [DURATION]`: stop recording and sending, and with `--all` advice."""

from argparse import ArgumentParser, Namespace
from datetime import datetime, timedelta

from forecalld import config
from forecalld.cli.options import duration_seconds
from forecalld.cli.output import say, warn
from forecalld.config_schema import UNTIL_RESUMED, Sensor
from forecalld.doctor.machine import full_disk


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "duration",
        nargs="?",
        type=duration_seconds,
        metavar="DURATION",
        help="such as 90s, 30m, 1h30m or 2d (default: until `forecall resume`)",
    )
    parser.add_argument("--all", action="store_true", help="also stop advice and the guard")


def run(args: Namespace) -> int:
    now = datetime.now().astimezone()
    settings = config.load()
    start = {} if settings.paused(now.timestamp()) else _new_pause(settings.sensor, now)
    changes = {**start, "sensor.pause_advice": args.all or None}
    stopped = "recorded, sent or told to agents" if args.all else "recorded or sent"
    if args.duration is None:
        config.update({**changes, "sensor.paused_until": UNTIL_RESUMED})
        say(f"Paused: nothing is {stopped} until you run `forecall resume`.")
    else:
        until = now + timedelta(seconds=args.duration)
        config.update({**changes, "sensor.paused_until": until})
        say(f"Paused: nothing is {stopped} until {until:%Y-%m-%d %H:%M:%S}.")
    if full := full_disk():
        warn(f"{full}; {full.hint}")
    return 0


def _new_pause(sensor: Sensor, now: datetime) -> dict[str, object]:
    """The last pause joins the earlier ones."""
    changes: dict[str, object] = {"sensor.paused_from": now}
    start, end = sensor.paused_from, sensor.paused_until
    if isinstance(start, datetime) and isinstance(end, datetime):
        last = f"{start.isoformat()}/{end.isoformat()}"
        changes["sensor.earlier_pauses"] = [*sensor.earlier_pauses, last]
    return changes
