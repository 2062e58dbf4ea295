"""Where Forecall keeps its files. All are in one private folder."""

import os
import sys
from pathlib import Path

from forecalld.errors import ForecallError, reason


def state_folder() -> Path:
    """Follows FORECALL_HOME, else HOME.

    The XDG variables are not read: an editor and a shell often disagree on them, and would
    then talk to two daemons.
    """
    if moved := os.environ.get("FORECALL_HOME"):
        return Path(os.path.abspath(os.path.expanduser(moved)))
    if sys.platform == "win32":
        import platformdirs

        return platformdirs.user_state_path("forecall", appauthor=False)
    return Path.home() / ".local" / "state" / "forecall"


def make_state_folder() -> Path:
    """The state folder, which exists and is this user's alone once this returns."""
    from forecalld.system import system

    folder = state_folder()
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        system.make_folder_private(str(folder))
    except OSError as error:
        raise ForecallError(
            f"cannot use the folder {shown(folder)}: {reason(error)}",
            "make it writable, or set FORECALL_HOME to another folder",
        ) from None
    return folder


def config_file() -> Path:
    return state_folder() / "config.toml"


def database_file() -> Path:
    return state_folder() / "forecall.db"


def log_file() -> Path:
    return state_folder() / "forecall.log"


def start_error_file() -> Path:
    """A daemon that cannot start leaves its reason and a hint here, a line each."""
    return state_folder() / "daemon-error"


def launcher_file() -> Path:
    return state_folder() / "forecall-hook"


def package_root() -> str:
    """The folder that holds our installed packages."""
    return os.path.dirname(os.path.dirname(os.path.realpath(__file__)))


def working_folder() -> str:
    """Empty once it has been deleted, as happens to a worktree with a shell still in it."""
    try:
        return os.getcwd()
    except OSError:
        return ""


def shown(path: Path | str) -> str:
    """A path for a person to read, with `~` for the home folder."""
    home = os.path.expanduser("~").rstrip(os.sep)
    text = str(path)
    return "~" + text[len(home) :] if home and text.startswith(home + os.sep) else text
