"""Wires the local KB into the daemon: it learns from calls, advises, and takes edits."""

import sqlite3
import time
from collections.abc import Callable
from contextlib import suppress

from forecalld.checked_json import Fields
from forecalld.config_schema import Config
from forecalld.errors import ForecallError
from forecalld.failure import fingerprint
from forecalld.failure.cause import cause_of
from forecalld.json_values import Json
from forecalld.kb import editing, hints, learner, retention, tools
from forecalld.kb.cleaning import Intake
from forecalld.kb.conversation import Conversations
from forecalld.kb.hints import Hint
from forecalld.kb.store import groups, history, outgoing, records, revisions
from forecalld.kb.store.schema import MIGRATIONS
from forecalld.observation import Observation
from forecalld.outbox import queue
from forecalld.privacy import ignore
from forecalld.privacy.excerpt import own_rules
from forecalld.storage.database import Database

__all__ = ["MIGRATIONS", "Learning"]

# A conversation that starts again this much later has been resumed or compacted.
REBRIEF_SECONDS = 30 * 60
MEGABYTE = 1_000_000
# Tidying stops this far below the limit, which leaves room for the calls until the next.
TIDY_TO_SHARE = 0.8
MAX_FORGOTTEN = 1_000


class Learning:
    def __init__(self, db: Database, config: Callable[[], Config | None]) -> None:
        self._db, self._config = db, config
        self._conversations = Conversations()

    def record(self, observation: Observation) -> None:
        conversation, config = self._conversations.named(observation.conversation), self._config()
        conversation.see(observation)
        send = config.sensor.send if config else "shapes"
        learner.learn(self._db, conversation, observation, fingerprint, send)

    def see(self, observation: Observation) -> None:
        """For a call that is not recorded: a success still ends a run of failures."""
        self._conversations.named(observation.conversation).see(observation)

    def advise(self, observation: Observation, *, recorded: bool) -> str:
        talk = self._conversations.named(observation.conversation).see(observation)
        if not observation.failed:
            return ""
        config = self._config()
        remote = config is not None and not config.kb.local
        cause = cause_of(observation, fingerprint)
        hint = hints.after_failure(self._db, talk, observation, cause, remote)
        if recorded:
            self._note_told(hint, history.HINTED, observation.at, observation.client)
        return hint.text

    def brief(self, conversation: str, project: str, *, again: bool = False) -> str:
        now, config = time.time(), self._config()
        known = self._conversations.named(conversation)
        is_briefed = not again and now - (known.briefed_at or 0) < REBRIEF_SECONDS
        if config is None or not project or is_briefed:
            return ""
        found = {
            group.id: group
            for group in groups.helped_in_project(self._db, project)
            if not ignore.ignores_tool(config.ignore, group.server, group.identity, group.tool)
        }
        pitfalls = [(found[r.group_id], r) for r in records.of_groups(self._db, list(found))]
        hint = hints.opening_brief(pitfalls, now)
        if hint.text:
            known.briefed_at = now
        if config.recording(now):
            self._note_told(hint, history.BRIEFED, now, "")
        return hint.text

    def _note_told(self, hint: Hint, event: str, at: float, client: str) -> None:
        if not hint.told:
            return
        # A full disk is no reason to withhold the advice.
        with suppress(sqlite3.OperationalError), self._db.transaction():
            for record in hint.told:
                history.note(self._db, record.group_id, event, at, record.id, client)

    def tidy(self) -> None:
        config, now = self._config(), time.time()
        if config is None:
            return
        before, limit = self._db.used_bytes(), config.kb.max_megabytes * MEGABYTE
        retention.expire(self._db, now)
        # The queue has a limit of its own, and an outage must not cost what was learned.
        queued = queue.waiting_bytes(self._db)
        target = max(limit * TIDY_TO_SHARE - queued, limit / 2)
        retention.shrink(self._db, lambda: self._db.used_bytes() - queued > target, now)
        revisions.forget_tombstones(self._db)
        if self._db.used_bytes() < before:
            self._db.scrub()

    def requests(self) -> dict[str, Callable[[Json], object]]:
        return {
            "kb.tool": self._run_tool,
            "kb.add": lambda params: self._edit(editing.add, params),
            "kb.import": lambda params: self._edit(editing.take, params),
            "kb.forget": self._forget,
        }

    def _edit(
        self, edit: Callable[[Database, Intake, Fields, float], object], given: Json
    ) -> object:
        return edit(self._db, intake_for(self._settings()), Fields(given, "params"), time.time())

    def _run_tool(self, params: Json) -> Json:
        given, config = Fields(params, "params"), self._settings()
        call = tools.Call(self._db, intake_for(config), given.required("caller"), time.time())
        answer = tools.run(call, given.required("name"), given.inner("arguments").values)
        if params["name"] == "kb_dispute" and not config.kb.local:
            outgoing.withdraw(self._db, answer["record_id"], "dispute")
        return answer

    def _forget(self, params: Json) -> Json:
        ids = [str(name) for name in Fields(params, "params").items("ids", MAX_FORGOTTEN)]
        tell_team = not (params.get("here") or self._settings().kb.local)
        forgotten = editing.forget(self._db, ids, tell_team=tell_team)
        self._db.scrub()
        return forgotten

    def _settings(self) -> Config:
        config = self._config()
        if config is None:
            raise ForecallError("config.toml cannot be used", "`forecall status` says why")
        return config


def intake_for(config: Config) -> Intake:
    return Intake(fingerprint, own_rules(config.redact))
