"""Deletes our data, and nothing else."""

import os
import shutil
from contextlib import suppress
from fnmatch import fnmatch
from pathlib import Path

from forecalld import paths
from forecalld.setup.ledger import BACKUPS, LEDGER

# FORECALL_HOME may name a folder that holds other things too, so there only these go.
OUR_FILES = (
    *("config.toml", LEDGER, "forecall.db*", "forecall.log*", "forecall-hook", ".forecall-*.tmp"),
    *("daemon.lock", "daemon.sock", "daemon-error", "hook-gave-up", "hook-last-gave-up"),
)
OUR_FOLDERS = (BACKUPS, "search")


def purge() -> list[Path]:
    """Gives what was left in the state folder because it is not ours."""
    folder = paths.state_folder()
    if not folder.is_dir():
        return []
    shared = bool(os.environ.get("FORECALL_HOME"))
    for path in folder.iterdir():
        if path.is_dir() and not path.is_symlink():
            if not shared or path.name in OUR_FOLDERS:
                shutil.rmtree(path)
        elif not shared or any(fnmatch(path.name, pattern) for pattern in OUR_FILES):
            path.unlink()
    left = sorted(folder.iterdir())
    with suppress(OSError):
        folder.rmdir()
    return left
