"""The watched paths, and the last state of each file. Light, since `status` reads it.

Paths are stored as bytes, because a file's name need not be UTF-8.
"""

import json
import os
from typing import TYPE_CHECKING, NamedTuple

from forecalld.json_values import Json

if TYPE_CHECKING:
    from forecalld.storage.database import Sql


class Root(NamedTuple):
    path: str
    is_folder: bool
    max_bytes: int
    max_tools: int

    def covers(self, file: str) -> bool:
        return file == self.path or file.startswith(os.path.join(self.path, ""))


def read_watches(db: "Sql") -> list[Json]:
    """The `watch list --json` rows."""
    rows = db.query("SELECT summary FROM watch_files WHERE listed ORDER BY path")
    return [json.loads(summary) for (summary,) in rows]


def read_roots(db: "Sql") -> list[Root]:
    rows = db.query("SELECT path, is_folder, max_bytes, max_tools FROM watch_roots ORDER BY path")
    return [Root(os.fsdecode(path), bool(is_folder), *limits) for path, is_folder, *limits in rows]


def add_roots(db: "Sql", roots: list[Root]) -> None:
    with db.transaction():
        for path, *rest in roots:
            db.execute("REPLACE INTO watch_roots VALUES (?, ?, ?, ?)", (os.fsencode(path), *rest))


def remove_roots(db: "Sql", paths: list[str]) -> None:
    """Also forgets the files that no other root covers."""
    with db.transaction():
        for path in paths:
            db.execute("DELETE FROM watch_roots WHERE path = ?", (os.fsencode(path),))
        roots = read_roots(db)
        for (file,) in db.query("SELECT path FROM watch_files"):
            if not any(root.covers(os.fsdecode(file)) for root in roots):
                db.execute("DELETE FROM watch_files WHERE path = ?", (file,))


def listed_files(db: "Sql") -> set[str]:
    return {os.fsdecode(path) for (path,) in db.query("SELECT path FROM watch_files WHERE listed")}


def unlist(db: "Sql", file: str) -> None:
    db.execute("UPDATE watch_files SET listed = 0 WHERE path = ?", (os.fsencode(file),))


def read_file(db: "Sql", file: str) -> tuple[Json, str, Json | None] | None:
    """Its row, and the digest and snapshot of its last good save."""
    sql = "SELECT summary, digest, snapshot FROM watch_files WHERE path = ?"
    for summary, digest, snapshot in db.query(sql, (os.fsencode(file),)):
        return json.loads(summary), digest, json.loads(snapshot)
    return None


def write_file(db: "Sql", row: Json, digest: str, snapshot: Json | None) -> None:
    values = (os.fsencode(row["path"]), json.dumps(row), digest, json.dumps(snapshot))
    db.execute("REPLACE INTO watch_files VALUES (?, 1, ?, ?, ?)", values)
