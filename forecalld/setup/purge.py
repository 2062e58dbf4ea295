"""Deletes our data, and nothing else."""

import os
import shutil
from contextlib import suppress
from fnmatch import fnmatch
from pathlib import Path

from forecalld import paths
from forecalld.setup.state import BACKUPS, LEDGER
from forecalld.system import system

# FORECALL_HOME may name a folder that holds other things too, so there only these go.
OURS = (
    *("config.toml", LEDGER, BACKUPS, "forecall.db*", "forecall.log*", ".forecall-*.tmp"),
    *("search-outcomes.db*", "search-index-*.db*", "forecall-hook", "hook-*gave-up*"),
    *("daemon.lock", "daemon.sock", "daemon-error", "forecall-task.xml"),
    *("failed-servers.json", "report.html", "sign-ins", "wrapped-tools", "forecall-wrap"),
)
# What `kb serve` keeps by default belongs to a whole team, and not to the one who leaves.
THE_TEAMS = "team.db*"


def purge() -> list[Path]:
    """Gives what was left in the state folder because it is not this user's data."""
    folder = paths.state_folder()
    if not folder.is_dir():
        return []
    for path in filter(_is_ours, sorted(folder.iterdir())):
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            system.despite_readers(path.unlink)
    left = sorted(folder.iterdir())
    with suppress(OSError):
        folder.rmdir()
    return left


def _is_ours(path: Path) -> bool:
    if os.environ.get("FORECALL_HOME"):
        return any(fnmatch(path.name, pattern) for pattern in OURS)
    return not fnmatch(path.name, THE_TEAMS)
