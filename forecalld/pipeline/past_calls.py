"""The way into the pipeline for calls of the past. They stay on this machine, and count once."""

import time
from collections.abc import Mapping
from typing import Literal

from forecalld.clients.events.wrap import without_hint
from forecalld.clients.transcripts.model import Past
from forecalld.config_schema import Config
from forecalld.pipeline.earlier_calls import EarlierCalls
from forecalld.pipeline.hook_calls import is_ignored_place
from forecalld.pipeline.ignoring import is_ignored
from forecalld.pipeline.recorder import RawCall, Recorded, Recorder, Source
from forecalld.sensor import call_keys
from forecalld.sensor.digests import Digests, lasting_key
from forecalld.sensor.directory import Callee, Directory
from forecalld.storage import counters, known_calls
from forecalld.storage.database import Sql

# Why a call was not recorded. It is `too_old` where its day has left the KB for lack of room.
Skipped = Literal["ours", "ignored", "known", "too_old", "unreadable"]


class PastCalls:
    def __init__(self, db: Sql, client_files: Mapping[str, str]) -> None:
        self._db, self._client_files = db, client_files
        self.digests = Digests(lasting_key(db))
        self.directory = Directory(db, self.digests)
        self.recorder = Recorder(db, self.digests, sending=None)
        self._earlier = EarlierCalls(db, self.digests) if known_calls.has_earlier(db) else None
        self._known_from = known_calls.known_from(db)

    def admit(self, past: Past, config: Config) -> Callee | Skipped:
        """Whom the call went to, if it is wanted and new. From now on it is known."""
        event, call = past.event, past.call
        if is_ignored_place(event, config) or config.was_paused(past.at):
            return "ignored"
        callee = self.directory.target(event, call, self._client_files)
        if callee.ours:
            return "ours"
        # The callee's alias may be a stand-in for the one that the user wrote.
        if not self.recorder.is_wanted(callee, Source(event, config, recording=True)) or (
            call.server and is_ignored(self._db, config, call.server, *callee[1:])
        ):
            return "ignored"
        if past.at < self._known_from:
            return "too_old"
        key = call_keys.by_id(event, call, self.digests)
        return callee if known_calls.note_imported(self._db, key, past.at) else "known"

    def record(self, past: Past, config: Config, result_chars: int = 0) -> Recorded | Skipped:
        """Call it inside `recorder.one_commit`."""
        callee = self.admit(past, config)
        if isinstance(callee, str):
            return callee
        # A clock that was set wrong must not make a call the latest for ever.
        at = min(past.at, time.time())
        call_id = self.digests.lasting(past.event.conversation, past.call.call_id, "past")
        raw = RawCall(call_id, at, callee, without_hint(past.call), past.began_at, result_chars)
        try:
            if self._was_hooked_without_id(past):
                return "known"
            call = self.recorder.observe(raw, Source(past.event, config, recording=True))
        except RecursionError:
            return "unreadable"
        if self._earlier and self._earlier.claim(past, call, self.recorder.awaits(call)):
            return "known"
        counters.count(self._db, counters.IMPORTED)
        return self.recorder.keep(call, config)

    def _was_hooked_without_id(self, past: Past) -> bool:
        if past.event.client not in call_keys.HOOKS_WITHOUT_IDS:
            return False
        as_hooked, as_wrapped = past.event, past.event._replace(conversation="")
        keys = (
            call_keys.by_content(one, past.call, self.digests) for one in (as_hooked, as_wrapped)
        )
        return any(known_calls.claim(self._db, key) for key in keys)
