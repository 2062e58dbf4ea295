"""Swaps workarounds with a team's server, within what the user's settings allow now."""

import json
import time
from collections.abc import Callable

from forecalld.checked_json import BadField, Fields
from forecalld.config_schema import Config
from forecalld.daemon.learning import intake_for
from forecalld.errors import ForecallError
from forecalld.failure.cause import digest
from forecalld.json_values import Json
from forecalld.kb.store import notes, outgoing, records
from forecalld.kb.store.outgoing import Outgoing
from forecalld.net.fetch import Answer
from forecalld.net.link import Link
from forecalld.outbox.backoff import retry_after
from forecalld.privacy import ignore
from forecalld.privacy.excerpt import sendable_text
from forecalld.sharing import member
from forecalld.storage.database import Database

# A first sync with a large KB goes on at the next call, so that queued events get their turn.
MAX_ROUNDS = 200


class Sharing:
    def __init__(self, db: Database, config: Callable[[], Config | None]) -> None:
        self._db, self._config = db, config
        self._asked_to_wait = ("", 0.0)

    def sync(self, link: Link) -> None:
        """Sends what was learned for this server, and takes what its other members learned."""
        origin, until = self._asked_to_wait
        if origin == link.origin and time.monotonic() < until:
            raise ForecallError(f"{origin} asked for a pause, so workarounds were not synced")
        for _ in range(MAX_ROUNDS):
            config = self._config()
            if config is None or not config.sending(time.time()) or not self._swap(link, config):
                return

    def _swap(self, link: Link, config: Config) -> bool:
        """One request. True while either side has more."""
        db, origin = self._db, link.origin
        with db.transaction():
            unsent = outgoing.unsent(db, origin, member.PAGE_RECORDS)
            withdrawn = outgoing.withdrawals(db, origin, member.PAGE_RECORDS)
            request = {
                "member": digest(notes.database_id(db), origin),
                "cursor": member.cursor(db, origin),
                "records": [
                    shared for one in unsent if (shared := self._shared(one, origin, config))
                ],
                "withdrawn": withdrawn,
            }
        answer = self._accepted(link.post("/sync", json.dumps(request).encode()), origin)
        try:
            reply = Fields(answer.json(), "the answer")
            with db.transaction():
                for one in unsent:
                    outgoing.mark_sent(db, origin, one)
                for team_id, action in withdrawn.items():
                    outgoing.mark_withdrawn(db, origin, team_id, action)
                member.take_answer(db, origin, reply, intake_for(config), time.time())
            more = reply.flag("more") or reply.flag("reset")
        except BadField as error:
            raise ForecallError(f"{origin} gave an unreadable answer to a sync: {error}") from None
        return more or member.PAGE_RECORDS in (len(unsent), len(withdrawn))

    def _accepted(self, answer: Answer, origin: str) -> Answer:
        if answer.status == 200:
            return answer
        wait = retry_after(answer.headers.get("Retry-After", ""), time.time())
        self._asked_to_wait = (origin, time.monotonic() + wait)
        refused = answer.status in (401, 403)
        raise ForecallError(
            f"{origin} answered HTTP {answer.status}, so workarounds were not synced",
            "run `forecall setup --key KEY` with a valid agent key" if refused else "",
        )

    def _shared(self, one: Outgoing, origin: str, config: Config) -> Json | None:
        """The record as it may leave under settings that may have become stricter."""
        failure, workaround = one.body["failure"], one.body["record"]
        if _is_withheld(failure, workaround, config):
            outgoing.drop(self._db, origin, one.record_id)
            return None
        clean = intake_for(config).clean
        outcome = "suspected" if failure["suspected"] and one.body["error_line"] else "failed"
        text = sendable_text(config.sensor.send, outcome, failure["text"], one.body["error_line"])
        names = {name: clean(failure[name]) for name in ("server", "identity", "tool")}
        texts = {name: clean(workaround[name]) for name in ("text", "notes")}
        steps = [
            {key: clean(part) if key == "name" else part for key, part in step.items()}
            for step in workaround["steps"]
        ]
        evidence = records.evidence_of(self._db, one.record_id, member.bound_for(origin))
        return {
            "id": one.record_id,
            "cursor": one.body["cursor"],
            "failure": {**failure, **names, "text": clean(text)},
            "record": {**workaround, **texts, "steps": steps, **evidence._asdict()},
        }


def _is_withheld(failure: Json, workaround: Json, config: Config) -> bool:
    called = [step["name"] for step in workaround["steps"] if step["kind"] == "called"]
    return (config.sensor.send == "shapes" and bool(workaround["text"])) or any(
        ignore.ignores_tool(config.ignore, failure["server"], failure["identity"], tool)
        for tool in (failure["tool"], *called)
    )


def discard_unsent(db: Database) -> None:
    """For when consent is withdrawn: nothing learned until now is sent later."""
    with db.transaction():
        outgoing.drop_all(db)
