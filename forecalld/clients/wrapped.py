"""A stdio server's entry with `forecall wrap` in front of its command, and the way back.

An entry is its command followed by its arguments. The server's own words stay whole, once and
at the end, so the user can go on editing them.
"""

import re
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

SHELL = "/bin/sh"
POSIX_LAUNCHER = "forecall-wrap"
# `$0` is the launcher, which replaces the shell if it can. Otherwise our five words are dropped.
# Clients expand `${NAME}` in an entry, so it has no braces.
SCRIPT = '[ -r "$0" ] && . "$0"; shift 5; exec "$@"'
WINDOWS_SUFFIX = ".forecall-wrap.cmd"
MAX_WINDOWS_FILE_NAME = 120
_OPTIONS = ("--name", "--client")
_PROGRAMS = ("forecall", "forecall.exe", "forecalld")
_SHELL_VARIABLE = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")


class Wrapped(NamedTuple):
    # The server's own command and arguments.
    command: list[str]
    # False for a `forecall wrap` that the user wrote by hand.
    by_setup: bool


def wrap(
    command: Sequence[str], name: str, client: str, state: Path, platform: str = sys.platform
) -> list[str]:
    launcher = str(launcher_file(name, client, state, platform))
    if platform == "win32":
        return [launcher, *command]
    return [SHELL, "-c", SCRIPT, launcher, "--name", name, "--client", client, "--", *command]


def unwrap(words: Sequence[str]) -> Wrapped | None:
    """None for an entry that is not wrapped. It reads the forms of every platform."""
    if len(words) > 1 and _file_name(words[0]).endswith(WINDOWS_SUFFIX):
        return Wrapped(list(words[1:]), by_setup=True)
    if len(words) > 3 and words[1] == "-c" and _file_name(words[3]) == POSIX_LAUNCHER:
        command = _after_options(words[4:])
        return Wrapped(command, by_setup=True) if command else None
    for place, word in enumerate(words[:-1]):
        if words[place + 1] == "wrap" and _file_name(word).partition("@")[0] in _PROGRAMS:
            command = _after_options(words[place + 2 :])
            return Wrapped(command, by_setup=False) if command else None
    return None


def original(words: Sequence[str]) -> list[str]:
    """The command that really serves, whether or not it is wrapped."""
    while wrapped := unwrap(words):
        words = wrapped.command
    return list(words)


def obstacle(
    command: Sequence[str], name: str, variables: Iterable[str], platform: str = sys.platform
) -> str:
    """Why wrapping would change what this server gets, or "" if it would not."""
    if platform == "win32":
        if len(_in_file_name(name)) > MAX_WINDOWS_FILE_NAME:
            return "its name is too long for a file's name"
        if any(re.search(r'[&|<>^%"\r\n]', word) for word in command):
            return "its command has a character that cmd.exe would act on"
    elif odd := [one for one in variables if not _SHELL_VARIABLE.fullmatch(one)]:
        return f"{SHELL} would not pass on its variable {odd[0]}"
    return ""


def launcher_file(name: str, client: str, state: Path, platform: str = sys.platform) -> Path:
    """A batch file cannot drop words from a command, so on Windows each server has its own."""
    if platform == "win32":
        return windows_folder(state) / f"{client}.{_in_file_name(name)}{WINDOWS_SUFFIX}"
    return state / POSIX_LAUNCHER


def windows_folder(state: Path) -> Path:
    """Beside the state folder, since an entry must outlast that."""
    return state.with_name(f"{state.name}-wrap")


def _in_file_name(name: str) -> str:
    return re.sub(r"[^a-z0-9-]", lambda found: f"_{ord(found[0]):x}_", name)


def _file_name(word: str) -> str:
    return PureWindowsPath(word).name.lower()


def _after_options(words: Sequence[str]) -> list[str]:
    place = 0
    while place < len(words) and words[place].partition("=")[0] in _OPTIONS:
        place += 1 if "=" in words[place] else 2
    rest = list(words[place:])
    return rest[1:] if rest[:1] == ["--"] else rest
