"""A command that adds to the KB must not promise advice that no agent will get."""

import os
import time

from forecalld import config, paths
from forecalld.cli.output import warn
from forecalld.privacy import consent
from forecalld.privacy.ignore import ignores_folder, ignores_tool
from forecalld.setup.install import read_installed


def warn_if_unheard(server: str = "", tool: str = "", *, only_here: bool = False) -> None:
    """`only_here` is for advice that applies in the current folder alone."""
    settings = config.load()
    if server and ignores_tool(settings.ignore, server, "", tool):
        warn("[ignore] in config.toml covers these calls, so your agents do not hear of this")
    elif only_here and ignores_folder(settings.ignore, os.getcwd()):
        warn("[ignore] in config.toml covers this folder, so your agents do not hear of this")
    elif consent.is_advice_paused(settings, time.time()):
        warn("advice is paused, so your agents do not hear of this until `forecall resume`")
    elif not paths.config_file().exists():
        warn("your agents do not hear of this until you run `forecall setup --recommended`")
    elif _has_only_lookups():
        warn(
            "hints are off, so your agents hear of this only by calling kb_lookup; "
            "`forecall setup --hook` turns them on, or `--wrap` for a client without hooks"
        )


def _has_only_lookups() -> bool:
    parts = [survey.parts for survey in read_installed().surveys]
    return any(one.kb for one in parts) and not any(one.hint or one.wrap for one in parts)
