"""Keeps the stored state of every watched file equal to what is on the disk."""

import os

from forecalld import log, paths
from forecalld.errors import ForecallError
from forecalld.files import FileState
from forecalld.json_values import Json
from forecalld.storage.database import Sql
from forecalld.watch import store
from forecalld.watch.changes import ChangeDetector
from forecalld.watch.relint import Limits, State, got_worse, is_tool_list, relint, unlinted
from forecalld.watch.store import Root
from forecalld.watch.tree import MAX_FOLDERS, Tree

MAX_FILES = 2_000


class Watcher:
    """For one thread at a time, except that any may wait on or wake its `detector`."""

    def __init__(self, db: Sql) -> None:
        self._db = db
        self._roots = {root.path: root for root in store.read_roots(db)}
        self._read_at: dict[str, FileState | None] = dict.fromkeys(store.listed_files(db))
        self.detector = ChangeDetector(is_tool_list, known=self._read_at)
        # The watched folders that have grown too large to search to the end.
        self.outgrown: list[str] = []

    @property
    def lookout(self) -> ChangeDetector:
        """The released name of `detector`."""
        return self.detector

    def refresh(self) -> list[Json]:
        """Lints whatever changed, and returns the rows of the files that got worse."""
        survey = self.detector.look(self._roots)
        self.outgrown = survey.cut_short
        files = {
            file: self._roots[root]
            for file, root in survey.roots.items()
            if file != root or not self._roots[root].is_folder
        }
        for gone in self._read_at.keys() - files.keys():
            store.unlist(self._db, gone)
            del self._read_at[gone]
        worse = []
        for file, root in files.items():
            if not survey.stamps[file].vouches_for(self._read_at.get(file)):
                worse += self._lint(file, Limits(root.max_bytes, root.max_tools))
                self._read_at[file] = survey.stamps[file]
        return worse

    def add(self, paths: list[str], limits: Limits) -> None:
        roots = [Root(path, os.path.isdir(path), *limits) for path in paths]
        check_watchable(paths, already=len(self._read_at.keys() - set(paths)))
        store.add_roots(self._db, roots)
        self._roots.update((root.path, root) for root in roots)
        # The limits may be new, so what these cover is read again.
        self._read_at.update(
            (file, None) for file in self._read_at if any(root.covers(file) for root in roots)
        )

    def remove(self, paths: list[str]) -> None:
        found = [self._root_named(path) for path in paths]
        store.remove_roots(self._db, found)
        self._roots = {path: root for path, root in self._roots.items() if path not in found}

    def _lint(self, file: str, limits: Limits) -> list[Json]:
        stored = store.read_file(self._db, file)
        last = now = State(*stored) if stored else unlinted(file)
        with log.border("a lint run"):
            now = relint(last, limits)
        if file not in self._read_at or (now.row, now.digest) != (last.row, last.digest):
            store.write_file(self._db, *now)
        return [now.row] if got_worse(last, now) else []

    def _root_named(self, path: str) -> str:
        if path in self._roots:
            return path
        for root in self._roots:
            if os.path.realpath(root) == os.path.realpath(path):
                return root
        for root, watched in self._roots.items():
            if watched.covers(path):
                raise ForecallError(
                    f"{paths.shown(path)} is watched as part of {paths.shown(root)}",
                    "remove that folder, then add the files that you still want",
                )
        raise ForecallError(f"{paths.shown(path)} is not watched", "see `forecall watch list`")


def check_watchable(wanted: list[str], already: int = 0) -> None:
    for path in wanted:
        if not os.path.isfile(path) and not os.path.isdir(path):
            problem = "it is not a file" if os.path.exists(path) else "it does not exist"
            raise ForecallError(
                f"cannot watch {paths.shown(path)}: {problem}",
                "give a tool list, or a folder to search for tools.json",
            )
    survey = Tree(is_tool_list).survey(wanted)
    narrower = "give the tools.json files, or the folders that hold them"
    if survey.cut_short:
        too_large = paths.shown(survey.cut_short[0])
        raise ForecallError(f"{too_large} holds over {MAX_FOLDERS:,} folders", narrower)
    if already + len(survey.roots) > MAX_FILES:
        raise ForecallError(f"that would be over {MAX_FILES:,} watched files", narrower)
