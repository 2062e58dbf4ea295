"""The FTS5 index of a set of tool lists. It is a cache: a file is read again when it changes."""

import hashlib
import json
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from forecalld import __version__, paths
from forecalld.database import Database
from forecalld.errors import ForecallError
from forecalld.observation import Json
from forecalld.search import storage
from forecalld.text import storable

if TYPE_CHECKING:
    from forecalld.search.entries import Entry

# Raise this when what is stored for a tool changes.
FORMAT = 1
INDEXES_KEPT = 4
_TABLES = (
    "CREATE TABLE lists (path BLOB PRIMARY KEY, stamp TEXT, tools INTEGER, problem TEXT)",
    "CREATE TABLE tools (id INTEGER PRIMARY KEY, path BLOB, terms TEXT, shown TEXT)",
    "CREATE INDEX tools_by_list ON tools (path)",
    # Terms come split and stemmed. Matching the few main ones alone keeps a big index quick.
    "CREATE VIRTUAL TABLE main_terms USING fts5(name, summary, tokenize=ascii)",
    "CREATE VIRTUAL TABLE all_terms USING fts5(terms, tokenize=ascii, detail=none)",
    "CREATE VIRTUAL TABLE vocabulary USING fts5vocab(all_terms, row)",
)


class Candidate(NamedTuple):
    server_terms: list[str]
    name_terms: list[str]
    # The first word of its description, which is usually its verb.
    opening: list[str]
    strengths: dict[str, float]
    shown: Json


@contextmanager
def opened(places: Sequence[str]) -> Iterator["Index"]:
    """Each choice of places has an index of its own, so that one never sways another's ranking."""
    key = json.dumps([FORMAT, __version__, sorted(map(os.path.abspath, places))])
    file = storage.file_named(f"index-{hashlib.sha256(key.encode()).hexdigest()[:16]}")
    if not file.exists():
        _make_room()
    with storage.opened(file, _TABLES) as db:
        yield Index(db)


class Index:
    def __init__(self, db: Database) -> None:
        self._db = db

    def refresh(self, stamps: Mapping[str, str]) -> None:
        known = {os.fsdecode(row[0]): row[1] for row in self._db.query("SELECT * FROM lists")}
        for path in known.keys() - stamps.keys():
            with self._db.transaction():
                self._remove(os.fsencode(path))
        for path, stamp in stamps.items():
            if known.get(path) != stamp:
                self._read(path, stamp)

    def size(self) -> int:
        return int(self._db.query("SELECT total(tools) FROM lists")[0][0])

    def problems(self) -> list[str]:
        rows = self._db.query("SELECT problem FROM lists WHERE problem != '' ORDER BY path")
        return [problem for (problem,) in rows]

    def frequencies(self, terms: Iterable[str]) -> dict[str, int]:
        """How many tools have each of the terms that any has."""
        sql = "SELECT term, doc FROM vocabulary WHERE term = ?"
        return dict(row for term in set(terms) for row in self._db.query(sql, (term,)))

    def terms_starting(self, prefix: str) -> list[str]:
        sql = "SELECT term FROM vocabulary WHERE term >= ? AND term < ?"
        return [term for (term,) in self._db.query(sql, (prefix, prefix + "\U0010ffff"))]

    def best(self, terms: Iterable[str], limit: int, *, main_only: bool) -> list[int]:
        """The tools that BM25 likes best among those with any of the terms."""
        if not (query := " OR ".join(f'"{term}"' for term in terms)):
            return []
        table, weights = ("main_terms", ", 2.5, 1") if main_only else ("all_terms", "")
        sql = f"SELECT rowid FROM {table}(?) ORDER BY bm25({table}{weights}) LIMIT ?"
        return [row[0] for row in self._db.query(sql, (query, limit))]

    def candidates(self, ids: Iterable[int]) -> list[Candidate]:
        rows = self._db.query(
            "SELECT terms, shown FROM tools WHERE id IN (SELECT value FROM json_each(?))",
            (json.dumps(list(ids)),),
        )
        return [Candidate._make([*json.loads(terms), json.loads(shown)]) for terms, shown in rows]

    def _read(self, path: str, stamp: str) -> None:
        # The linter is loaded only when a list has changed.
        from forecalld.search.entries import read_entries

        key = os.fsencode(path)
        try:
            entries, problem = read_entries(Path(path)), ""
        except ForecallError as error:
            entries, problem = [], storable(f"{paths.shown(path)} is left out: {error}")
        with self._db.transaction():
            self._remove(key)
            row = (key, stamp, len(entries), problem)
            self._db.execute("INSERT INTO lists VALUES (?, ?, ?, ?)", row)
            first = self._db.query("SELECT coalesce(max(id), 0) + 1 FROM tools")[0][0]
            for number, entry in enumerate(entries, first):
                self._add(number, key, entry)

    def _add(self, number: int, key: bytes, entry: "Entry") -> None:
        server, summary = entry.fields["server"], entry.fields["summary"]
        name = [term for term in entry.fields["name"] if term not in server]
        terms = json.dumps([server, name, summary[:1], entry.strengths], separators=(",", ":"))
        execute = self._db.execute
        execute(
            "INSERT INTO tools VALUES (?, ?, ?, ?)", (number, key, terms, json.dumps(entry.shown))
        )
        main = (number, " ".join(server + name), " ".join(summary))
        execute("INSERT INTO main_terms (rowid, name, summary) VALUES (?, ?, ?)", main)
        execute(
            "INSERT INTO all_terms (rowid, terms) VALUES (?, ?)",
            (number, " ".join(entry.strengths)),
        )

    def _remove(self, key: bytes) -> None:
        for table in ("main_terms", "all_terms"):
            sql = f"DELETE FROM {table} WHERE rowid IN (SELECT id FROM tools WHERE path = ?)"
            self._db.execute(sql, (key,))
        for table in ("tools", "lists"):
            self._db.execute(f"DELETE FROM {table} WHERE path = ?", (key,))


def _make_room() -> None:
    pattern = storage.file_named("index-*")
    with suppress(FileNotFoundError):
        newest_first = sorted(pattern.parent.glob(pattern.name), key=os.path.getmtime, reverse=True)
        for old in newest_first[INDEXES_KEPT - 1 :]:
            storage.delete(old)
