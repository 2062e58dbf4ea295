"""A home folder that was copied or moved still has a record that names the old one's files."""

import os
from pathlib import Path

from forecalld import paths
from forecalld.setup.launcher import written_state_folder


def earlier_home(recorded: str) -> str:
    """The home in which the state folder was set up, if that was another. Otherwise empty."""
    home, state = Path.home(), paths.state_folder()
    if not state.is_relative_to(home):
        return ""
    earlier = recorded or _home_in_launcher(state.relative_to(home))
    return earlier if earlier and os.path.realpath(earlier) != os.path.realpath(home) else ""


def _home_in_launcher(state_in_home: Path) -> str:
    """The first release recorded no home, but the launcher names the state folder."""
    state, suffix = written_state_folder(), f"{os.sep}{state_in_home}"
    return state.removesuffix(suffix) if state.endswith(suffix) else ""


def in_this_home(path: str, earlier: str) -> str:
    if not path or not Path(path).is_relative_to(earlier):
        return path
    # The new home may lie inside the old one.
    if Path(path).is_relative_to(Path.home()) and Path.home().is_relative_to(earlier):
        return path
    return str(Path.home() / Path(path).relative_to(earlier))
