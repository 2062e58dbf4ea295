"""`setup --guard`: answers the event before a call. If anything goes wrong, the call passes."""

from forecalld.clients.events.model import Event
from forecalld.failure.observation import Observation
from forecalld.hints import guarding
from forecalld.json_values import Json
from forecalld.kb.pitfall_reader import PitfallReader
from forecalld.kb.store import history
from forecalld.pipeline.advisor import Advisor, Moment
from forecalld.privacy import consent
from forecalld.storage.database import Sql


def answer(
    db: Sql, advisor: Advisor, event: Event, moment: Moment, planned: Observation
) -> Json | None:
    """The event has `refuse` and `rewrite` only where its client is certain."""
    # Without a conversation, a call that is sent again could not be recognised and let through.
    if not (event.planned and event.refuse and moment.agent):
        return None
    if consent.is_advice_paused(moment.config, moment.at):
        return None
    agent, reader = advisor.agents.named(moment.agent), PitfallReader(db, moment.at)
    verdict = guarding.judge(reader, agent, planned, event.planned.arguments)
    if verdict is None:
        return None
    if verdict.arguments is None:
        advisor.note_told(moment, [verdict.told], history.REFUSED, verdict.text)
        return event.refuse(verdict.text)
    # Qwen Code can refuse a call, but takes no new arguments.
    if event.rewrite is None:
        return None
    advisor.note_told(moment, [verdict.told], history.REPAIRED, verdict.text)
    return event.rewrite(verdict.arguments, verdict.text)
