"""`forecall resume`: end a pause."""

import time
from argparse import ArgumentParser, Namespace

from forecalld import config
from forecalld.cli.output import say


def configure(parser: ArgumentParser) -> None:
    """It takes no options."""


def run(args: Namespace) -> int:
    settings = config.load()
    if settings.sensor.paused_until:
        config.update({"sensor.paused_until": None})
    say("Resumed." if settings.paused(time.time()) else "Forecall was not paused.")
    if not settings.sensor.enabled:
        say("The sensor is off; `forecall setup --sensor` turns it on.")
    return 0
