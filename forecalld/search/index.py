"""The FTS5 index of a set of tool lists. It is a cache: a file is read again when it changes."""

import hashlib
import json
import marshal
import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from forecalld import __version__, paths
from forecalld.errors import ForecallError
from forecalld.json_values import Json
from forecalld.kb.matching import Listed
from forecalld.search import storage
from forecalld.storage import migrations
from forecalld.storage.database import Database
from forecalld.text import storable

if TYPE_CHECKING:
    from forecalld.search.entries import IndexedTool

# Raise this when what is stored for a tool changes.
FORMAT = 3
INDEXES_KEPT = 4
_FULL_TEXT_TABLES = ("main_terms", "all_terms")


class Candidate(NamedTuple):
    id: int
    server: str
    tool: str
    # These four are words with spaces between them.
    server_terms: str
    name_terms: str
    actions: str
    terms: str
    # For each of `terms`, how strongly it describes the tool, up to 100.
    strengths: bytes
    deprecated: int


def store_for(places: Sequence[str]) -> storage.Store:
    """Each choice of places has an index of its own, so that one never sways another's ranking."""
    key = _digest([FORMAT, __version__, sorted(map(os.path.abspath, places))])
    store = storage.Store(f"index-{key}", migrations.SEARCH_INDEX)
    if not store.file.exists():
        _make_room()
    return store


class Index:
    def __init__(self, db: Database, stamps: Mapping[str, object]) -> None:
        """Brings the index up to date with those files."""
        self._db = db
        digest = _digest(stamps)
        sql = "SELECT tools, problems FROM summary WHERE stamps = ?"
        current = db.query(sql, (digest,))
        size, problems = current[0] if current else self._refresh(stamps, digest)
        self.size: int = size
        # A line for each file that could not be read.
        self.problems: list[str] = json.loads(problems)

    def frequencies(self, terms: Iterable[str]) -> dict[str, int]:
        """How many tools have each of the terms that any has."""
        sql = "SELECT term, doc FROM json_each(?) CROSS JOIN vocabulary ON term = value"
        return dict(self._db.query(sql, (json.dumps(list(set(terms))),)))

    def terms_starting(self, prefix: str) -> list[str]:
        sql = "SELECT term FROM vocabulary WHERE term >= ? AND term < ?"
        return [term for (term,) in self._db.query(sql, (prefix, prefix + "\U0010ffff"))]

    def best(self, terms: Iterable[str], limit: int, *, main_only: bool) -> list[int]:
        """The tools that BM25 likes best among those with any of the terms."""
        if not (query := " OR ".join(f'"{term}"' for term in terms)):
            return []
        table = "main_terms" if main_only else "all_terms"
        sql = f"SELECT rowid FROM {table}(?) ORDER BY bm25({table}) LIMIT ?"
        return [row[0] for row in self._db.query(sql, (query, limit))]

    def candidates(self, ids: Iterable[int]) -> list[Candidate]:
        columns = ", ".join(Candidate._fields)
        sql = f"SELECT {columns} FROM tools WHERE id IN (SELECT value FROM json_each(?))"
        return list(map(Candidate._make, self._db.query(sql, (json.dumps(list(ids)),))))

    def shown(self, tool: Candidate) -> Json:
        """What a result says of the tool, or nothing if another search has just removed it."""
        sql = "SELECT shown FROM tools WHERE id = ? AND server = ? AND tool = ?"
        rows = self._db.query(sql, (tool.id, tool.server, tool.tool))
        return dict(json.loads(rows[0][0])) if rows else {}

    def lists(self) -> list[Listed]:
        rows = self._db.query("SELECT listed FROM lists WHERE tools > 0 ORDER BY path")
        return [
            Listed(server, own_name, has_alias, frozenset(tools))
            for server, own_name, has_alias, tools in (json.loads(row[0]) for row in rows)
        ]

    def _refresh(self, stamps: Mapping[str, object], digest: str) -> tuple[int, str]:
        # A path is stored as JSON, since it need not be valid UTF-8.
        known: dict[str, str] = dict(self._db.query("SELECT path, stamp FROM lists"))
        for key in known.keys() - set(map(json.dumps, stamps)):
            with self._db.transaction():
                self._remove(key)
        for path, stamp in stamps.items():
            if known.get(json.dumps(path)) != str(stamp):
                self._read(path, str(stamp))
        with self._db.transaction():
            rows = self._db.query("SELECT tools, problem FROM lists ORDER BY path")
            summary = sum(row[0] for row in rows), json.dumps([row[1] for row in rows if row[1]])
            self._db.execute("DELETE FROM summary")
            self._db.execute("INSERT INTO summary VALUES (?, ?, ?)", (digest, *summary))
            for table in _FULL_TEXT_TABLES:
                self._db.execute(f"INSERT INTO {table} ({table}) VALUES ('optimize')")
        return summary

    def _read(self, path: str, stamp: str) -> None:
        # The linter is loaded only when a list has changed.
        from forecalld.search.entries import read_entries

        key = json.dumps(path)
        problem = ""
        try:
            listed, entries = read_entries(Path(path))
        except ForecallError as error:
            listed, entries = None, []
            problem = storable(f"{paths.shown(path)} is left out: {error}")
        with self._db.transaction():
            self._remove(key)
            row = (key, stamp, len(entries), problem, json.dumps(listed, default=sorted))
            self._db.execute("INSERT INTO lists VALUES (?, ?, ?, ?, ?)", row)
            first = self._db.query("SELECT coalesce(max(id), 0) + 1 FROM tools")[0][0]
            for number, entry in enumerate(entries, first):
                self._add(number, key, entry)

    def _add(self, number: int, key: str, entry: "IndexedTool") -> None:
        shown, terms = entry.shown, " ".join(entry.strengths)
        row = (
            number,
            key,
            shown["server"],
            shown["tool"],
            " ".join(entry.server_terms),
            " ".join(entry.name_terms),
            " ".join(entry.actions),
            shown["deprecated"],
            terms,
            bytes(entry.strengths.values()),
            json.dumps(shown),
        )
        self._db.execute(f"INSERT INTO tools VALUES ({', '.join('?' * len(row))})", row)
        for table, text in zip(_FULL_TEXT_TABLES, (" ".join(entry.main_terms), terms), strict=True):
            self._db.execute(f"INSERT INTO {table} (rowid, terms) VALUES (?, ?)", (number, text))

    def _remove(self, key: str) -> None:
        for table in _FULL_TEXT_TABLES:
            sql = f"DELETE FROM {table} WHERE rowid IN (SELECT id FROM tools WHERE list = ?)"
            self._db.execute(sql, (key,))
        self._db.execute("DELETE FROM tools WHERE list = ?", (key,))
        self._db.execute("DELETE FROM lists WHERE path = ?", (key,))
        self._db.execute("DELETE FROM summary")


def _digest(value: Any) -> str:
    # Far quicker than JSON, and in format 2 equal values give equal bytes.
    return hashlib.blake2b(marshal.dumps(value, 2), digest_size=8).hexdigest()


def _make_room() -> None:
    pattern = storage.file_named("index-*")
    with suppress(FileNotFoundError):
        newest_first = sorted(pattern.parent.glob(pattern.name), key=os.path.getmtime, reverse=True)
        for old in newest_first[INDEXES_KEPT - 1 :]:
            storage.delete(old)
