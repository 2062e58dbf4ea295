"""Keeps the database within its size, giving up what is worth least first."""

from collections.abc import Callable

from forecalld.kb.store import effects, groups, history, projects, records, usage, uses
from forecalld.storage.database import Sql

DAY_SECONDS = usage.DAY_SECONDS
HISTORY_DAYS = 90
USAGE_DAYS = 400
UNHELPED_GROUP_DAYS = 400
# Each round is one short transaction, so that hooks are answered in between.
ROUND_ENTRIES = 2_000
ROUND_GROUPS = 40
# The last month's counts are what `report` shows, so they outlast the groups without records.
REPORT_DAYS = 31
BY_CONVERSATION = ("kb_uses", "kb_episodes")


def expire(db: Sql, now: float) -> None:
    """Forgets what is too old to matter, however small the database is."""
    horizon = now - HISTORY_DAYS * DAY_SECONDS
    while _drop_history(db, horizon):
        pass
    while _drop_groups(db, helped=False, before=now - UNHELPED_GROUP_DAYS * DAY_SECONDS):
        pass
    with db.transaction():
        usage.prune(db, now - USAGE_DAYS * DAY_SECONDS)
        projects.prune(db, now - USAGE_DAYS * DAY_SECONDS)
    for table in BY_CONVERSATION:
        uses.prune(db, table, now - USAGE_DAYS * DAY_SECONDS)
        for server, tool in uses.crowded_tools(db, table):
            uses.keep_window(db, table, server, tool)


def shrink(db: Sql, too_large: Callable[[], bool], now: float) -> None:
    """Workarounds go last: they are small, and the only part that cannot be had again at once."""
    rounds: tuple[Callable[[], bool], ...] = (
        lambda: _drop_history(db, now - DAY_SECONDS),
        lambda: _drop_usage(db, now - REPORT_DAYS * DAY_SECONDS),
        lambda: _drop_history(db, float("inf")),
        lambda: _drop_conversations(db),
        lambda: _drop_groups(db, helped=False, before=float("inf")),
        lambda: _drop_usage(db, now - DAY_SECONDS),
        lambda: _drop_groups(db, helped=True, before=float("inf")),
    )
    for drop_some in rounds:
        while too_large() and drop_some():
            pass


def _drop_history(db: Sql, before: float) -> bool:
    with db.transaction():
        end = history.time_of(db, ROUND_ENTRIES)
        up_to = before if end is None else min(end, before)
        effects.prune(db, up_to)
        return history.prune(db, up_to) > 0


def _drop_usage(db: Sql, before: float) -> bool:
    oldest = usage.oldest(db)
    if oldest is None or oldest >= before:
        return False
    usage.prune(db, oldest + DAY_SECONDS)
    projects.prune(db, oldest + DAY_SECONDS)
    return True


def _drop_conversations(db: Sql) -> bool:
    """The oldest, with their failures and their successes alike, so that shares stay true."""
    before = uses.time_of(db, ROUND_ENTRIES)
    with db.transaction():
        return sum(uses.prune(db, table, before) for table in BY_CONVERSATION) > 0


def _drop_groups(db: Sql, *, helped: bool, before: float) -> bool:
    with db.transaction():
        doomed = groups.unused_longest(db, ROUND_GROUPS, helped=helped, before=before)
        for group_id in doomed:
            records.delete_group(db, group_id)
    return bool(doomed)
