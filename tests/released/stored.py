"""Puts what the release wrote (fixtures/) where a test can open it.

The copy gets the test's own paths, key and server. Its times are moved forward by whole days, so
that nothing has faded or expired, whatever today's date is. All this is done with plain SQL and
the released formats, before today's code sees a file.
"""

import json
import re
import shutil
import sqlite3
import time
from contextlib import closing
from functools import cache
from hashlib import blake2b
from pathlib import Path

from tests.released.release import HERE, ROOT
from tests.support.home import BIN

FIXTURES = HERE / "fixtures"
MADE_IN = Path("/tmp/forecall-release")
KEYS = {name: "fc_agent_" + name[0] * 32 for name in ("ann", "bob", "left")}
TOKEN = "t" * 24
SECRETS = {"THE-KEY": KEYS["ann"], "THE-TOKEN": TOKEN}
TRANSCRIPT = ".codex/sessions/rollout-1.jsonl"
SINCE = "400 Bad Request: `since` is required, as an ISO 8601 date"
BATCH = {
    "observations": [
        {
            "id": "0" * 32,
            "body": {"server": "mail", "tool": "send", "is_error": True, "error_text": "Bounced"},
        }
    ]
}
DAY_SECONDS = 86_400


@cache
def facts():
    """What the release printed about the fixtures, and where and when it made them."""
    return json.loads((FIXTURES / "facts.json").read_text())


@cache
def days_since_made():
    return int((time.time() - facts()["made_at"]) // DAY_SECONDS)


def kept_as(name):
    """Under a name that no AI client takes for its own settings or instructions."""
    visible = re.sub(r"(^|/)\.", r"\1dot-", name)
    return FIXTURES / "home" / (f"{visible}.txt" if name.endswith(".md") else visible)


def restore_home(home, origin):
    """The member's files, with `origin` in place of the team's server."""
    replacements = {
        facts()["origin"]: origin,
        facts()["packages"]: str(ROOT),
        f"{MADE_IN}/venv/bin": str(BIN),
        f"{MADE_IN}/home": str(home.path),
        **SECRETS,
    }
    home.state.mkdir(mode=0o700, parents=True)
    for name, mode in facts()["modes"].items():
        content = kept_as(name).read_bytes()
        is_database = name.endswith(".db")
        file = home.write(name, content if is_database else replaced(content, replacements))
        file.chmod(int(mode, 8))
        # The search index is a cache of other files, and is left exactly as it was.
        if is_database and "search-index" not in name:
            adapt_database(file, replacements)
    move_bookmark(home)
    (home.path / ".local/bin").mkdir()
    (home.path / ".local/bin/forecall").symlink_to(BIN / "forecall")


def restore_export(folder):
    def moved(values):
        seconds = days_since_made() * DAY_SECONDS
        return {k: v + seconds if k.endswith("_at") and v else v for k, v in values.items()}

    file = folder / "export.json"
    file.write_text(json.dumps(json.loads((FIXTURES / file.name).read_text(), object_hook=moved)))
    return file


def restore_team(folder):
    file = shutil.copyfile(FIXTURES / "team.db", folder / "team.db")
    adapt_database(file, {})
    return str(file)


def restore_postgres(url):
    import psycopg

    with psycopg.connect(url) as db:
        db.execute((FIXTURES / "team.sql").read_text())
        db.execute("SET search_path = public")
        listed = "SELECT table_name, column_name FROM information_schema.columns"
        move_times(db, db.execute(f"{listed} WHERE table_schema = 'public'").fetchall())


def replaced(value, replacements):
    for old, new in replacements.items():
        if isinstance(value, bytes):
            value = value.replace(old.encode(), new.encode())
        elif isinstance(value, str):
            value = value.replace(old, new)
    return value


def adapt_database(file, replacements):
    with closing(sqlite3.connect(file)) as db, db:
        columns = db.execute(
            """SELECT t.name, c.name FROM sqlite_master t, pragma_table_info(t.name) c
            WHERE t.type = 'table'"""
        ).fetchall()
        db.create_function("replaced", 1, lambda value: replaced(value, replacements))
        for table, name in columns:
            db.execute(
                f"UPDATE {table} SET {name} = replaced({name}) WHERE {name} != replaced({name})"
            )
        move_times(db, columns)


def move_times(db, columns):
    days = days_since_made()
    for table, name in columns:
        if name == "day":
            # In two steps, so that no row passes through the key of another.
            db.execute(f"UPDATE {table} SET day = -(day + {days})")
            db.execute(f"UPDATE {table} SET day = -day")
        elif name == "at" or name.endswith("_at"):
            db.execute(
                f"UPDATE {table} SET {name} = {name} + {days * DAY_SECONDS} WHERE {name} > 0"
            )


def move_bookmark(home):
    """A bookmark is filed under a keyed digest of its transcript's path."""
    with closing(sqlite3.connect(home.state / "forecall.db")) as db, db:
        [(note,)] = db.execute("SELECT value FROM notes WHERE name = 'digest_key'")
        key = bytes.fromhex(json.loads(note))
        old, new = (
            blake2b(bytes(folder / TRANSCRIPT), key=key, digest_size=16).hexdigest()
            for folder in (MADE_IN / "home", home.path)
        )
        assert db.execute("UPDATE bookmarks SET file = ? WHERE file = ?", (new, old)).rowcount == 1
