"""Tells whether a call in a transcript was recorded by a version that left no lasting mark.

Such a version kept its events' ids for a month. For an older call, and for one whose hook gave
no id, only the count of that tool's calls on that day is left.
"""

from forecalld.clients.transcripts.model import Past
from forecalld.failure.cause import cause_of
from forecalld.failure.observation import Observation
from forecalld.kb.store import groups
from forecalld.kb.store.usage import day_of
from forecalld.sensor.call_keys import HOOKS_WITHOUT_IDS
from forecalld.sensor.digests import Digests
from forecalld.storage import counters, known_calls
from forecalld.storage.database import Sql

# How far a hook's time may be from the transcript's.
SLACK_SECONDS = 300
ANY_LATER_DAY = 1_000_000
# An event's id was made from its conversation, its call's id, and one of these.
_ROUTES = ("posttooluse", "posttoolusefailure", "transcript")


class EarlierCalls:
    def __init__(self, db: Sql, digests: Digests) -> None:
        self._db, self._digest = db, digests.lasting
        self._ids_from = counters.ids_kept_from(db)

    def claim(self, past: Past, call: Observation, follows_failure: bool) -> bool:
        """`follows_failure` says that the agent's last failure here has just been imported."""
        if past.event.client not in HOOKS_WITHOUT_IDS:
            if self._has_its_id(past):
                self._claim_in_count(past, call)
                return True
            if past.at >= self._ids_from:
                return False
        if call.failed:
            return self._had_such_failure(call) and self._claim_in_count(past, call)
        # Hooks that missed the failure have missed its fix too.
        return not follows_failure and self._claim_in_count(past, call)

    def _has_its_id(self, past: Past) -> bool:
        return any(
            counters.has_id(self._db, self._digest(conversation, past.call.call_id, route))
            for conversation in (past.event.conversation, *past.copied_to)
            for route in _ROUTES
        )

    def _had_such_failure(self, call: Observation) -> bool:
        cause = cause_of(call)
        found = groups.matching(self._db, cause.target, cause)
        return any(group.failures and group.last_at >= call.at - SLACK_SECONDS for group in found)

    def _claim_in_count(self, past: Past, call: Observation) -> bool:
        first_day, last_day = day_of(past.began_at), day_of(past.at + SLACK_SECONDS)
        # Codex's failures were dated when they were read, which for a resumed past was later.
        followed = past.event.transcript and self._digest(past.event.transcript)
        if past.call.failed and followed and counters.read_bookmark(self._db, followed):
            last_day = ANY_LATER_DAY
        return known_calls.claim_earlier(self._db, call.tool, call.failed, first_day, last_day)
