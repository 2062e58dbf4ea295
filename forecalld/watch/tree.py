"""Finds the files under the watched paths, and tells by `stat` alone which may have changed."""

import os
import stat
from collections import deque
from collections.abc import Callable, Iterable
from typing import NamedTuple

from forecalld.files import FileState, state_of

MAX_FOLDERS = 20_000
SKIPPED_FOLDERS = frozenset(
    {".git", ".hg", ".svn", "node_modules", "__pycache__", "site-packages", ".venv", "venv", ".tox"}
)
_ENVIRONMENT_MARKS = ("pyvenv.cfg", "conda-meta")


class TreeState(NamedTuple):
    # Each file, with the watched path that leads to it. A watched path that is gone is among them.
    roots: dict[str, str]
    stamps: dict[str, FileState]
    # The folders searched, shallow ones first, with their inodes.
    folders: dict[str, int]
    # The watched folders that were too large to search to the end.
    cut_short: list[str]


class _FolderContents(NamedTuple):
    stamp: FileState
    is_environment: bool
    files: list[str]
    folders: list[str]


class Tree:
    """Remembers each folder's contents, so that an idle survey costs one `stat` a path.

    A file that was found once, or is given as `known`, stays in sight however its tree grows.
    """

    def __init__(self, wanted: Callable[[str], bool], known: Iterable[str] = ()) -> None:
        self._wanted = wanted
        self._known = set(known)
        self._contents: dict[str, _FolderContents] = {}

    def survey(self, roots: Iterable[str]) -> TreeState:
        found = TreeState({}, {}, {}, [])
        for root in roots:
            stamp = state_of(root)
            if stat.S_ISDIR(stamp.mode):
                self._search(root, found)
            else:
                found.roots[root], found.stamps[root] = root, stamp
        for folder in self._contents.keys() - found.folders.keys():
            del self._contents[folder]
        self._add_unreached(found)
        return found

    def _add_unreached(self, found: TreeState) -> None:
        """One that is missing is remembered too, since no search would see it come back."""
        unreached = {
            file: root
            for root in found.cut_short
            for file in self._known - found.roots.keys()
            if file.startswith(os.path.join(root, ""))
        }
        for file, root in sorted(unreached.items()):
            if os.path.lexists(file):
                found.roots[file], found.stamps[file] = root, state_of(file)
        self._known = {*found.roots, *unreached}

    def _search(self, root: str, found: TreeState) -> None:
        waiting = deque([root])
        for _ in range(MAX_FOLDERS):
            if not waiting:
                return
            folder = waiting.popleft()
            stamp = state_of(folder)
            contents = self._contents.get(folder)
            if contents is None or not stamp.vouches_for(contents.stamp):
                contents = self._contents[folder] = self._list(folder, stamp)
            found.folders[folder] = stamp.inode
            if contents.is_environment and folder != root:
                continue
            waiting += contents.folders
            for file in contents.files:
                found.roots.setdefault(file, root)
                found.stamps[file] = state_of(file)
        if waiting:
            found.cut_short.append(root)

    def _list(self, folder: str, stamp: FileState) -> _FolderContents:
        try:
            with os.scandir(folder) as scan:
                entries = sorted((e.name, e.path, e.is_dir(follow_symlinks=False)) for e in scan)
        except OSError:
            entries = []
        return _FolderContents(
            stamp,
            any(name in _ENVIRONMENT_MARKS for name, _, _ in entries),
            [path for name, path, is_dir in entries if not is_dir and self._wanted(name)],
            [path for name, path, is_dir in entries if is_dir and name not in SKIPPED_FOLDERS],
        )
