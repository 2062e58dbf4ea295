"""What a member still has to tell each team's server, and which of its records that server has."""

import json
from typing import NamedTuple

from forecalld.json_values import Json
from forecalld.storage.database import Sql


class Outgoing(NamedTuple):
    record_id: str
    version: int
    body: Json


def put(db: Sql, origin: str, record_id: str, body: Json) -> None:
    """The first body stays, and a later call only marks the record to be sent again."""
    db.execute(
        """INSERT INTO kb_outgoing AS old VALUES (?, ?, 1, 0, ?)
        ON CONFLICT (record_id, origin) DO UPDATE SET version = old.version + 1""",
        (record_id, origin, json.dumps(body)),
    )


def unsent(db: Sql, origin: str, limit: int) -> list[Outgoing]:
    rows = db.query(
        """SELECT record_id, version, body FROM kb_outgoing
        WHERE origin = ? AND version > sent_version LIMIT ?""",
        (origin, limit),
    )
    return [Outgoing(record_id, version, json.loads(body)) for record_id, version, body in rows]


def mark_sent(db: Sql, origin: str, sent: Outgoing) -> None:
    sql = "UPDATE kb_outgoing SET sent_version = ? WHERE record_id = ? AND origin = ?"
    db.execute(sql, (sent.version, sent.record_id, origin))


def resend_all(db: Sql, origin: str) -> None:
    db.execute("UPDATE kb_outgoing SET version = version + 1 WHERE origin = ?", (origin,))


def drop(db: Sql, origin: str, record_id: str) -> None:
    db.execute("DELETE FROM kb_outgoing WHERE record_id = ? AND origin = ?", (record_id, origin))


def drop_all(db: Sql) -> None:
    db.execute("DELETE FROM kb_outgoing")
    db.execute("DELETE FROM kb_withdrawals")


def is_offered(db: Sql, origin: str, record_id: str) -> bool:
    sql = "SELECT 1 FROM kb_outgoing WHERE record_id = ? AND origin = ?"
    return bool(db.query(sql, (record_id, origin)))


def is_known_to(db: Sql, origin: str, record_id: str) -> bool:
    sql = """SELECT 1 FROM kb_outgoing WHERE record_id = ? AND origin = ? UNION ALL
        SELECT 1 FROM kb_team_ids WHERE record_id = ? AND origin = ?"""
    return bool(db.query(sql, (record_id, origin) * 2))


def link(db: Sql, origin: str, team_id: str, record_id: str) -> None:
    db.execute(
        """INSERT INTO kb_team_ids VALUES (?, ?, ?)
        ON CONFLICT (team_id, origin) DO UPDATE SET record_id = excluded.record_id""",
        (origin, team_id, record_id),
    )


def unlink(db: Sql, origin: str, team_id: str) -> None:
    db.execute("DELETE FROM kb_team_ids WHERE team_id = ? AND origin = ?", (team_id, origin))


def linked(db: Sql, origin: str) -> dict[str, str]:
    """Our record for each of the server's ids."""
    return dict(db.query("SELECT team_id, record_id FROM kb_team_ids WHERE origin = ?", (origin,)))


def our_id(db: Sql, team_id: str, origin: str | None = None) -> str:
    rows = db.query("SELECT origin, record_id FROM kb_team_ids WHERE team_id = ?", (team_id,))
    return next((record_id for at, record_id in rows if origin in (None, at)), "")


def note_heard(db: Sql, origin: str, group_id: str) -> None:
    db.execute("UPDATE kb_groups SET heard_from = ? WHERE id = ?", (origin, group_id))


def forget_heard(db: Sql, origin: str) -> list[str]:
    """Voids what that server said of pitfalls, and gives their groups."""
    heard = [row[0] for row in db.query("SELECT id FROM kb_groups WHERE heard_from = ?", (origin,))]
    db.execute(
        """UPDATE kb_groups SET heard_from = '', heard_conversations = 0,
        triggers = CASE WHEN conversations = 0 THEN '[]' ELSE triggers END WHERE heard_from = ?""",
        (origin,),
    )
    return heard


def withdraw(db: Sql, record_id: str, action: str) -> list[str]:
    """Queues the action for each server that has the record, and names those servers."""
    rows = db.query("SELECT origin, team_id FROM kb_team_ids WHERE record_id = ?", (record_id,))
    for origin, team_id in rows:
        db.execute(
            """INSERT INTO kb_withdrawals VALUES (?, ?, ?)
            ON CONFLICT (origin, team_id) DO UPDATE SET action = excluded.action""",
            (origin, team_id, action),
        )
    return [origin for origin, _ in rows]


def dispute_again(db: Sql, origin: str, team_id: str) -> None:
    sql = "INSERT INTO kb_withdrawals VALUES (?, ?, 'dispute') ON CONFLICT DO NOTHING"
    db.execute(sql, (origin, team_id))


def withdrawals(db: Sql, origin: str, limit: int) -> dict[str, str]:
    sql = "SELECT team_id, action FROM kb_withdrawals WHERE origin = ? LIMIT ?"
    return dict(db.query(sql, (origin, limit)))


def mark_withdrawn(db: Sql, origin: str, team_id: str, action: str) -> None:
    sql = "DELETE FROM kb_withdrawals WHERE origin = ? AND team_id = ? AND action = ?"
    db.execute(sql, (origin, team_id, action))
