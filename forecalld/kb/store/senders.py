"""Which key each group's text and counts came from, so that a team can show it and undo it."""

from forecalld.storage.database import Sql


def note_text(db: Sql, key_id: str, group_id: str, text: str) -> None:
    """The first key to send the very text that the group holds is its author."""
    if text:
        sql = "UPDATE kb_groups SET author = ? WHERE id = ? AND author = '' AND text = ?"
        db.execute(sql, (key_id, group_id, text))


def count_failure(db: Sql, key_id: str, group_id: str, conversations: int) -> None:
    db.execute(
        """INSERT INTO team_senders AS old VALUES (?, ?, 1, ?)
        ON CONFLICT (key_id, group_id) DO UPDATE SET failures = old.failures + 1,
            conversations = old.conversations + excluded.conversations""",
        (key_id, group_id, conversations),
    )


def take_back_counts(db: Sql, key_id: str) -> list[str]:
    """Gives the groups concerned. Each loses its trigger too, which any sender may have set."""
    sql = "SELECT group_id, failures, conversations FROM team_senders WHERE key_id = ?"
    sent = db.query(sql, (key_id,))
    for group_id, failures, conversations in sent:
        db.execute(
            """UPDATE kb_groups SET triggers = '[]', arguments = '{}',
                failures = CASE WHEN failures > ? THEN failures - ? ELSE 0 END,
                heard_conversations =
                    CASE WHEN heard_conversations > ? THEN heard_conversations - ? ELSE 0 END
            WHERE id = ?""",
            (failures, failures, conversations, conversations, group_id),
        )
    db.execute("DELETE FROM team_senders WHERE key_id = ?", (key_id,))
    return [group_id for group_id, *_ in sent]


def worded_by(db: Sql, key_id: str) -> list[str]:
    return [row[0] for row in db.query("SELECT id FROM kb_groups WHERE author = ?", (key_id,))]


def take_back_text(db: Sql, group_id: str) -> None:
    """The next key to meet the failure words it anew."""
    db.execute("DELETE FROM kb_words WHERE group_id = ?", (group_id,))
    db.execute(
        """UPDATE kb_groups SET text = '', words = '', gist = '', gist_print = '', author = '',
        approved = '', rejected = '' WHERE id = ?""",
        (group_id,),
    )


def forget_deleted_groups(db: Sql) -> None:
    db.execute(
        """DELETE FROM team_senders
        WHERE NOT EXISTS (SELECT 1 FROM kb_groups WHERE id = team_senders.group_id)"""
    )
