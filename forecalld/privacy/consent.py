"""Whether a call may be kept at all. `gate.py` then decides how much of it may leave."""

from forecalld.config_schema import Config
from forecalld.privacy.ignore import ignores_folder


def may_record(config: Config, client: str, folder: str, at: float) -> bool:
    """A hook's flag alone records nothing: the consent is in the settings."""
    if client in config.sensor.without or not config.recording(at):
        return False
    return not ignores_folder(config.ignore, folder)


def may_advise(config: Config, folder: str) -> bool:
    return not ignores_folder(config.ignore, folder)


def stood_at(config: Config, made_at: float) -> bool:
    """For a call that is only heard of later, such as one in a transcript."""
    return not config.was_paused(made_at)
