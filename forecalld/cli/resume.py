"""`forecall resume`: end a pause."""

from argparse import ArgumentParser, Namespace
from datetime import datetime

from forecalld import config
from forecalld.cli.output import say


def configure(parser: ArgumentParser) -> None:
    """It takes no options."""


def run(args: Namespace) -> int:
    settings, now = config.load(), datetime.now().astimezone()
    if paused := settings.paused(now.timestamp()):
        # The pause's end is kept, as some calls made during it are only heard of later.
        config.update({"sensor.paused_until": now, "sensor.pause_advice": None})
    say("Resumed." if paused else "Forecall was not paused.")
    if not settings.sensor.enabled:
        say("The sensor is off; `forecall setup --sensor` turns it on.")
    return 0
