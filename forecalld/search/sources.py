"""Which tool lists are searched, and a stamp for each that changes when the file does."""

import os
import stat
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from forecalld import paths, wrapped_tools
from forecalld.errors import ForecallError, reason
from forecalld.files import Stamp, state_of
from forecalld.search import last_dump
from forecalld.storage.database import Sql
from forecalld.watch.store import read_watches

WATCHED_NAME = "tools.json"
# An agent has our own tools at hand, and they do none of its tasks.
OUR_DUMPS = ("forecall.json", "forecall-search.json")


def default_lists(dump_folder: str, db: Sql | None) -> dict[str, Stamp]:
    """The last `dump --all`, the watched files, and what `wrap` saw of other servers."""
    files = [row["path"] for row in read_watches(db)] if db else []
    if dump_folder:
        with suppress(OSError):
            dumped = _dumped_in(os.path.expanduser(dump_folder))
            files += [file for file in dumped if os.path.basename(file) not in OUR_DUMPS]
    known = {wrapped_tools.file_of(Path(file).stem) for file in files}
    files += [str(file) for file in wrapped_tools.current_files() if file not in known]
    return _stamped(files)


def lists_at(places: Sequence[str]) -> dict[str, Stamp]:
    """The files named, and the tool lists in the folders named."""
    files: list[str] = []
    for place in map(os.path.abspath, map(os.path.expanduser, places)):
        try:
            files += [place] if os.path.isfile(place) else _lists_in(place)
        except OSError as error:
            raise ForecallError(
                f"cannot read {paths.shown(place)}: {reason(error)}",
                "give --in a folder of tool lists, such as `forecall dump --all DIR` writes",
            ) from None
    return _stamped(files)


def fallback_alias(file: Path, own_name: str) -> str:
    """What to call a server whose list records no alias."""
    return (own_name or file.parent.name) if file.name == WATCHED_NAME else file.stem


def _dumped_in(folder: str) -> list[str]:
    names = last_dump.names_in(Path(folder))
    return [file for file in _lists_in(folder) if names is None or os.path.basename(file) in names]


def _lists_in(folder: str) -> Iterator[str]:
    for entry in list(os.scandir(folder)):
        if not entry.name.startswith("."):
            is_list = entry.name.lower().endswith(".json")
            yield entry.path if is_list else os.path.join(entry.path, WATCHED_NAME)


def _stamped(files: list[str]) -> dict[str, Stamp]:
    """Regular files only, since reading a pipe could wait for ever."""
    states = {file: state_of(file) for file in files}
    return {file: state.stamp for file, state in states.items() if stat.S_ISREG(state.mode)}
