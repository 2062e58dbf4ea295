"""Gets hints to the model. A failure whose event takes no answer waits for one that does."""

import sqlite3
import time

from forecalld.clients.events.model import Event
from forecalld.daemon.learning import Learning
from forecalld.observation import Observation
from forecalld.recent import Recent
from forecalld.sensor.directory import UNKNOWN_SERVER

HELD_CONVERSATIONS = 64
HELD_FAILURES = 3
HOLD_SECONDS = 600


class Advice:
    def __init__(self, learning: Learning) -> None:
        self._learning = learning
        self._held: Recent[str, list[Observation]] = Recent(HELD_CONVERSATIONS)

    def hint(
        self, event: Event, conversation: str, project: str, new: list[Observation], recorded: bool
    ) -> str:
        for observation in new:
            self._learning.see(observation)
        failures = _still_failing([*(self._held.pop(conversation) or ()), *new])
        if event.answer is None:
            if failures and conversation:
                self._held[conversation] = failures
            return ""
        try:
            if event.opens_conversation:
                forgot = event.opened_by in ("clear", "compact")
                return self._learning.brief(conversation, project, again=forgot)
            hints = (self._learning.advise(one, recorded=recorded) for one in reversed(failures))
            return next(filter(None, hints), "")
        except sqlite3.Error:
            return ""


def _still_failing(observations: list[Observation]) -> list[Observation]:
    """The last call of each tool, where that failed lately on a server that is known."""
    last = {(one.server, one.tool): one for one in observations}
    fresh = (one for one in last.values() if abs(time.time() - one.at) < HOLD_SECONDS)
    return [one for one in fresh if one.failed and one.server != UNKNOWN_SERVER][-HELD_FAILURES:]
