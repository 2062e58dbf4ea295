"""Swaps workarounds with a team's server, within what the user's settings allow now."""

import json
import time
from collections.abc import Callable

from forecalld.checked_json import BadField, Fields
from forecalld.config_schema import Config
from forecalld.errors import ForecallError
from forecalld.failure.cause import digest
from forecalld.json_values import Json
from forecalld.kb import banning, exchange, offers
from forecalld.kb.cleaning import intake_for
from forecalld.kb.store import notes, outgoing, records
from forecalld.kb.store.outgoing import Outgoing
from forecalld.net.fetch import Answer
from forecalld.net.link import Link
from forecalld.net.retry import retry_after
from forecalld.privacy import gate
from forecalld.sharing import member, sightings, withheld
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
                "cursor": offers.cursor(db, origin),
                "records": [offer for one in unsent if (offer := self._offer(one, origin, config))],
                "withdrawn": withdrawn,
                "banned": banning.known_to_team(db, origin, time.time()),
                "pitfalls_after": sightings.reached(db, origin),
            }
        answer = self._accepted(link.post("/sync", json.dumps(request).encode()), origin)
        try:
            reply = Fields(answer.json(), "the answer")
            with db.transaction():
                for one in unsent:
                    outgoing.mark_sent(db, origin, one)
                for team_id, action in withdrawn.items():
                    outgoing.mark_withdrawn(db, origin, team_id, action)
                more = member.take_answer(db, origin, reply, intake_for(config), time.time())
                withheld.take_answer(db, origin, [one.record_id for one in unsent], reply)
        except BadField as error:
            raise ForecallError(f"{origin} gave an unreadable answer to a sync: {error}") from None
        # What has just arrived may fall under a ban, which the server must then hear of.
        more = more or request["banned"] != banning.known_to_team(db, origin, time.time())
        return more or member.PAGE_RECORDS in (len(unsent), len(withdrawn))

    def _accepted(self, answer: Answer, origin: str) -> Answer:
        if answer.status == 200:
            return answer
        wait = retry_after(answer.headers.get("Retry-After", ""), time.time())
        self._asked_to_wait = (origin, time.monotonic() + wait)
        said = f"{origin} answered HTTP {answer.status}"
        if answer.status in (401, 403):
            raise ForecallError(
                f"{said}: it refused the key, so workarounds were not synced",
                "run `forecall setup --key KEY` with a valid agent key",
            )
        raise ForecallError(f"{said}, so workarounds were not synced")

    def _offer(self, one: Outgoing, origin: str, config: Config) -> Json | None:
        """The record as it may leave now, with only the evidence that was bound for this server."""
        allowed = gate.outgoing_record(offers.read(one.body), config)
        if allowed is None:
            outgoing.drop(self._db, origin, one.record_id)
            return None
        evidence = records.evidence_of(self._db, one.record_id, offers.bound_for(origin))
        return {
            "id": one.record_id,
            "cursor": one.body["cursor"],
            "failure": exchange.group_as_json(allowed.cause),
            "record": exchange.workaround_as_json(allowed.workaround) | evidence._asdict(),
        }


def discard_unsent(db: Database) -> None:
    """For when consent is withdrawn: nothing learned until now is sent later."""
    with db.transaction():
        outgoing.drop_all(db)
