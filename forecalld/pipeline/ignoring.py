"""Leaves out the calls that `[ignore]` names, and notes for `doctor` which entries have matched."""

from forecalld.config_schema import Config
from forecalld.privacy import ignore
from forecalld.storage import counters
from forecalld.storage.database import Sql


def is_ignored(db: Sql, config: Config, server: str, identity: str, tool: str) -> bool:
    """Only the user's own entries are noted, and nothing of the call."""
    if not (config.ignore.servers or config.ignore.tools):
        return False
    wishes = config.ignore._replace(projects=())
    if not ignore.ignores_tool(wishes, server, identity, tool):
        return False
    idle = ignore.unmatched(wishes, [(server, identity)], [(server, tool)])
    matched = {*wishes.servers, *wishes.tools}.difference(idle)
    known = set(counters.read_note(db, counters.IGNORE_MATCHED) or ())
    if not matched <= known:
        counters.write_note(db, counters.IGNORE_MATCHED, sorted(known | matched))
    return True
