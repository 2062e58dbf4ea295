"""`.forecall/notes.toml`: a repository's notes. Anyone may have written it, so it is bounded."""

import os
import re
import stat
import tomllib
from pathlib import Path
from typing import NamedTuple

from forecalld import paths
from forecalld.checked_json import MAX_NAME_CHARS
from forecalld.errors import reason
from forecalld.failure.cause import digest
from forecalld.kb.note import ANY_TOOL, MAX_NOTE_CHARS, MAX_WHEN_CHARS, REPOSITORY, Note, tidied
from forecalld.privacy.excerpt import Rules, without_secrets
from forecalld.text import one_line

NAME = Path(".forecall", "notes.toml")
MAX_FILE_BYTES = 128 * 1024
MAX_FILE_NOTES = 200
# The time that tomllib takes for a dotted key grows with the square of its parts.
MAX_DOTS_A_LINE = 100
LIMITS = {"server": MAX_NAME_CHARS, "tool": MAX_NAME_CHARS, "when": MAX_WHEN_CHARS}
KEYS = (*LIMITS, "text")
_HEADER = re.compile(r"""\s*\[\[\s*["']?note["']?\s*\]\]""")
_PROSE = re.compile(r"""\s*(?:#|text\s*=\s*["'])""")
_PLACE = re.compile(r" \(at (?:line (\d+), column \d+|end of document)\)$")


class Problem(NamedTuple):
    # 0 where it is about the whole file.
    line: int
    message: str

    def described(self, root: Path) -> str:
        line = f", line {self.line}" if self.line else ""
        return f"{paths.shown(root / NAME)}{line}: {self.message}"


class NotesFile(NamedTuple):
    notes: tuple[Note, ...] = ()
    problems: tuple[Problem, ...] = ()


class Unusable(Exception):
    def __init__(self, message: str, line: int = 0) -> None:
        self.problem = Problem(line, message)


def root_with_notes(checkout: str, project: str) -> Path:
    """A worktree that has no such file of its own follows that of the main checkout."""
    roots = (Path(checkout), Path(project))
    return next((root for root in roots if os.path.lexists(root / NAME)), roots[0])


def read(root: Path, rules: Rules = ()) -> NotesFile:
    try:
        return parse(content_of(root), rules)
    except Unusable as error:
        return NotesFile(problems=(error.problem,))


def content_of(root: Path) -> bytes:
    """Empty where there is no file."""
    file = Path(os.path.realpath(root / NAME))
    if not file.is_relative_to(os.path.realpath(root)):
        raise Unusable("it is reached through a link that leads out of the repository")
    try:
        # Opening a pipe would wait for its writer, and opening a device may set it off.
        if not stat.S_ISREG(file.stat().st_mode):
            raise Unusable("it is not a regular file")
        with file.open("rb") as opened:
            return opened.read(MAX_FILE_BYTES + 1)
    except (FileNotFoundError, NotADirectoryError):
        return b""
    except OSError as error:
        raise Unusable(reason(error)) from None


def parse(content: bytes, rules: Rules = ()) -> NotesFile:
    """Raises `Unusable` for a file that is not TOML. A faulty note costs only that note."""
    text = _decoded(content)
    lines = text.split("\n")
    document = _document(text, lines)
    entries = document.pop("note", [])
    problems = []
    if stray := next(iter(document), None):
        message = f"`{one_line(stray, 40)}` is outside any note, and a note starts with [[note]]"
        problems.append(Problem(_line_of(stray, lines), message))
    if not isinstance(entries, list):
        raise Unusable("a note starts with [[note]], in two brackets", _line_of("note", lines))
    starts = [number for number, line in enumerate(lines, 1) if _HEADER.match(line)]
    if len(starts) != len(entries):
        starts = [_line_of("note", lines)] * len(entries)
    notes: dict[str, Note] = {}
    for entry, start in zip(entries[:MAX_FILE_NOTES], starts, strict=False):
        if fault := _fault_in(entry):
            line = _line_of(fault.key, lines, start) if fault.key else start
            problems.append(Problem(line, f"{fault.message}, so this note is left out"))
            continue
        if len(one_line(entry["text"])) > MAX_NOTE_CHARS:
            message = f"`text` has over {MAX_NOTE_CHARS} characters, so agents hear only its start"
            problems.append(Problem(_line_of("text", lines, start), message))
        one = note_of(entry, rules)
        notes[one.id] = one
    if len(entries) > MAX_FILE_NOTES:
        message = f"only the first {MAX_FILE_NOTES} notes are read"
        problems.append(Problem(starts[MAX_FILE_NOTES], message))
    return NotesFile(tuple(notes.values()), tuple(problems))


def note_of(entry: dict[str, str], rules: Rules = ()) -> Note:
    """Its id follows from what it says, so it is the same for everyone."""
    server, tool, when, text = (tidied(entry.get(key, "")) for key in KEYS)
    # Cut only after redaction, since half a secret is not recognised.
    text = one_line(without_secrets(text[: 4 * MAX_NOTE_CHARS], rules), MAX_NOTE_CHARS)
    tool, when = tool or ANY_TOOL, without_secrets(when, rules)
    return Note(digest(server, tool, when, text), REPOSITORY, server, tool, text, when)


def _decoded(content: bytes) -> str:
    if len(content) > MAX_FILE_BYTES:
        raise Unusable(f"it is larger than {MAX_FILE_BYTES // 1024} KiB")
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise Unusable("it is not UTF-8", content.count(b"\n", 0, error.start) + 1) from None


def _document(text: str, lines: list[str]) -> dict[str, object]:
    for number, line in enumerate(lines, 1):
        if line.count(".") > MAX_DOTS_A_LINE and not _PROSE.match(line):
            raise Unusable(f"a line may hold at most {MAX_DOTS_A_LINE} dots", number)
    try:
        return tomllib.loads(text)
    except RecursionError:
        raise Unusable("it is nested too deeply") from None
    except ValueError as error:
        place = _PLACE.search(str(error))
        line_number = int(place[1]) if place and place[1] else len(text.rstrip().split("\n"))
        cause = one_line(_PLACE.sub("", str(error)), 100)
        raise Unusable(f"it is not valid TOML ({cause})", line_number) from None


class _Fault(NamedTuple):
    message: str
    # The key on whose line it is, if the note has that key.
    key: str = ""


def _fault_in(entry: object) -> _Fault | None:
    """An unknown key may be a misspelt `when` or `tool`, without which the note would mislead."""
    if not isinstance(entry, dict):
        return _Fault("a note must be a table")
    for key, value in entry.items():
        if key not in KEYS:
            return _Fault(f"`{one_line(key, 40)}` is not one of {', '.join(KEYS)}", key)
        if not isinstance(value, str):
            return _Fault(f"`{key}` must be a string in quotes", key)
        if key in LIMITS and len(value) > LIMITS[key]:
            return _Fault(f"`{key}` has over {LIMITS[key]} characters", key)
    missing = [key for key in ("server", "text") if not entry.get(key, "").strip()]
    return _Fault(f"`{missing[0]}` is missing or empty") if missing else None


def _line_of(key: str, lines: list[str], start: int = 1) -> int:
    """The first line from `start` on that sets this key, or opens a table of its name."""
    for number, line in enumerate(lines[start - 1 :], start):
        if re.split(r"[=.\]]", line, maxsplit=1)[0].strip(" \t[\"'") == key:
            return number
    return start
