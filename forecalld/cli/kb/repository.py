"""The notes of the repository that a command is run in."""

import os
from pathlib import Path

from forecalld import config, files, paths
from forecalld.cli.output import warn
from forecalld.clients.project import checkout_of, project_of
from forecalld.errors import ForecallError, reason
from forecalld.kb import notes_file
from forecalld.kb.note import ANY_TOOL, Note
from forecalld.kb.notes_file import Unusable
from forecalld.privacy.excerpt import own_rules

NEW_FILE = """\
# Forecall tells these notes to every agent that works in this repository.
# A note has `server` and `text`. `tool` limits it to the tools that match a pattern.
# With `when`, it is told after an error that contains that text, and not before the first call.
"""


def notes() -> tuple[Note, ...]:
    """Warns of whatever is wrong with the file."""
    root = _root_in_use()
    found = notes_file.read(root, own_rules(config.load().redact))
    for problem in found.problems:
        warn(problem.described(root))
    return found.notes


def add(note: Note) -> tuple[Path, bool]:
    """Gives the file, and whether the note is new to it. Every byte that it held stays."""
    root, followed = Path(checkout_of(os.getcwd())), _root_in_use()
    file = root / notes_file.NAME
    try:
        old = notes_file.content_of(root)
        known = notes_file.parse(old).notes
    except Unusable as error:
        problem = error.problem.described(root)
        raise ForecallError(f"{problem}; nothing was changed", "fix that file first") from None
    if note in known:
        return file, False
    new = _appended(old or NEW_FILE.encode(), note)
    _check(new, note, file)
    try:
        file.parent.mkdir(exist_ok=True)
    except OSError as error:
        raise ForecallError(f"cannot make {paths.shown(file.parent)}: {reason(error)}") from None
    files.save(file, new)
    if not is_in_git():
        warn("this is no git repository, so the note applies only in this very folder")
    elif followed != root:
        warn(f"this worktree no longer follows {paths.shown(followed / notes_file.NAME)}")
    return file, True


def is_in_git() -> bool:
    return Path(checkout_of(os.getcwd()), ".git").exists()


def _root_in_use() -> Path:
    return notes_file.root_with_notes(checkout_of(os.getcwd()), project_of(os.getcwd()))


def _appended(old: bytes, note: Note) -> bytes:
    import tomlkit

    tool = "" if note.tool == ANY_TOOL else note.tool
    keys = {"server": note.server, "tool": tool, "when": note.when, "text": note.text}
    table = tomlkit.dumps({key: value for key, value in keys.items() if value})
    gap = "\n" if old.endswith(b"\n") else "\n\n"
    line_end = "\r\n" if b"\r\n" in old else "\n"
    return old + f"{gap}[[note]]\n{table}".replace("\n", line_end).encode()


def _check(content: bytes, note: Note, file: Path) -> None:
    """The file may be full, or list its notes inline, so that no table can follow them."""
    try:
        if note in notes_file.parse(content).notes:
            return
        cause = f"only the first {notes_file.MAX_FILE_NOTES} notes are read"
    except Unusable as error:
        cause = error.problem.message
    raise ForecallError(
        f"cannot add to {paths.shown(file)}: with this note, {cause}; nothing was changed",
        "edit that file by hand",
    )
