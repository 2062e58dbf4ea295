"""Whether a call may be kept at all. `gate.py` then decides how much of it may leave."""

from datetime import datetime

from forecalld.config_schema import Config
from forecalld.privacy.ignore import ignores_folder


def may_record(config: Config, client: str, folder: str, at: float) -> bool:
    """A hook's flag alone records nothing: the consent is in the settings."""
    if client in config.sensor.without or not config.recording(at):
        return False
    return may_advise(config, folder)


def may_advise(config: Config, folder: str) -> bool:
    """A client that names no folder may be at work in an ignored one."""
    return not (ignores_folder(config.ignore, folder) if folder else config.ignore.projects)


def is_advice_paused(config: Config, at: float) -> bool:
    return config.sensor.pause_advice and config.paused(at)


def given_at(config: Config) -> float | None:
    """When the user last agreed to recording. Older settings do not say."""
    since = config.sensor.since
    return since.timestamp() if isinstance(since, datetime) else None


def stood_at(config: Config, made_at: float) -> bool:
    """For a call that is only heard of later, such as one in a transcript."""
    return made_at >= (given_at(config) or 0) and not config.was_paused(made_at)
