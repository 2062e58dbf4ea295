"""Watching in the foreground: each of these yields a file's row whenever it changes."""

import hashlib
import os
from collections.abc import Callable, Iterator
from contextlib import closing
from typing import NamedTuple

from forecalld.errors import ForecallError
from forecalld.files import FileState
from forecalld.json_values import Json
from forecalld.watch.changes import ChangeDetector
from forecalld.watch.relint import Limits, State, is_tool_list, relint, unlinted, without_changes
from forecalld.watch.tree import TreeState

# A save often touches several files, and a dump is too slow to run for each.
SOURCE_QUIET_SECONDS = 0.1
MAX_HASHED_BYTES = 1_048_576
# Changes during more dumps in a row than this are taken to be the server's own writing.
MAX_REPEATS = 3
_NOT_SOURCE = ("~", ".log", ".tmp", ".swp", ".pyc", ".pid", ".db", ".sqlite", "-wal", "-shm")


def follow_lists(roots: list[str], limits: Limits) -> Iterator[Json]:
    folders = set(filter(os.path.isdir, roots))
    states: dict[str, State] = {}
    read_at: dict[str, FileState] = {}
    with closing(ChangeDetector(is_tool_list)) as detector:
        while True:
            stamps = detector.look(roots).stamps
            for file in {**stamps, **read_at}:
                is_unchanged = file in stamps and stamps[file].vouches_for(read_at.get(file))
                if file in folders or is_unchanged:
                    continue
                last = states.get(file) or unlinted(file)
                now = states[file] = relint(last, limits)
                if now.digest != last.digest:
                    yield now.row
                elif now.row != last.row:
                    # Only the error came or went; the row's changes are those of an earlier save.
                    yield without_changes(now.row)
            read_at = stamps
            detector.wait()


def follow_source(
    roots: list[str], output: str, dump: Callable[[], None], limits: Limits
) -> Iterator[Json]:
    """`dump` writes `output`. If it fails, the last good score stays, with the cause."""
    state = unlinted(output)
    with closing(ChangeDetector(_is_source)) as detector:
        source = _Source(os.path.realpath(output))
        source.changed(detector.look(roots))
        while True:
            try:
                dump()
                state = relint(state._replace(digest=""), limits)
            except ForecallError as error:
                state = state._replace(row={**state.row, "error": str(error)})
            stale = source.changed_during_dump(detector.look(roots))
            yield state.row
            while not stale:
                detector.wait(SOURCE_QUIET_SECONDS)
                stale = source.changed_by_user(detector.look(roots))


class _Read(NamedTuple):
    stamp: FileState
    # What stands for the file's bytes. None for a file that is no source.
    content: object


class _Source:
    """The content of the source files, without the dump itself."""

    def __init__(self, output: str) -> None:
        self._output = output
        self._known: dict[str, _Read] = {}
        self._repeats = 0

    def changed(self, survey: TreeState) -> set[str]:
        """The files that came, went, or have another content than at the last look."""
        before, after = self._known, {}
        for file, stamp in survey.stamps.items():
            last = before.get(file)
            if last and stamp.vouches_for(last.stamp):
                after[file] = last
            else:
                after[file] = _Read(stamp, self._content(file, stamp))
        self._known = after
        old = {file: read.content for file, read in before.items()}
        new = {file: read.content for file, read in after.items()}
        return {file for file in old.keys() | new.keys() if old.get(file) != new.get(file)}

    def changed_by_user(self, survey: TreeState) -> bool:
        self._repeats = 0
        return bool(self.changed(survey))

    def changed_during_dump(self, survey: TreeState) -> bool:
        """A server that writes into its own folder must not set off one dump after another."""
        self._repeats += 1
        return bool(self.changed(survey)) and self._repeats <= MAX_REPEATS

    def _content(self, file: str, stamp: FileState) -> object:
        if not os.path.isfile(file) or os.path.realpath(file) == self._output:
            return None
        if stamp.size > MAX_HASHED_BYTES:
            return stamp.size, stamp.modified
        try:
            with open(file, "rb") as opened:
                return hashlib.file_digest(opened, "sha256").digest()
        except OSError:
            return None


def _is_source(name: str) -> bool:
    return not name.startswith((".", "#")) and not name.endswith(_NOT_SOURCE)
