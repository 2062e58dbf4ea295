"""`kb.trail`, `kb.conversation` and `kb.learner`: objects around the pure learner."""

from forecalld.config_schema import Config, SendLevel, Sensor
from forecalld.kb import attempts, heard, learner
from forecalld.kb.attempts import Lesson, OpenFailures
from forecalld.kb.heard import MAX_CONVERSATIONS, MAX_TOOLS, ToolKey, ToolTalk
from forecalld.observation import Observation
from forecalld.recent import Recent
from forecalld.storage.database import Sql

__all__ = ["MAX_CONVERSATIONS", "MAX_TOOLS", "ToolKey", "ToolTalk"]

MAX_TRAILS = 12
REMEMBERED_EVENTS = 64


class Trail:
    def __init__(self, destination: str) -> None:
        self.destination = destination
        self.open: OpenFailures = ()

    def note_other_tool(self, observation: Observation) -> None:
        self.fail(observation, "")

    def fail(self, observation: Observation, group_id: str) -> list[Lesson]:
        if observation.destination != self.destination:
            self.destination = ""
        self.open, lessons = attempts.learn(self.open, observation, group_id)
        return lessons

    def succeed(self, observation: Observation) -> list[Lesson]:
        return self.fail(observation, "")


class Conversation(heard.Conversation):
    def __init__(self) -> None:
        super().__init__()
        self.open: OpenFailures = ()
        self._trails: dict[ToolKey, Trail] = {}

    def trail_of(self, failure: Observation) -> Trail:
        return self._trails.setdefault((failure.server, failure.tool), Trail(failure.destination))

    def end_trail(self, success: Observation) -> Trail | None:
        ended = self._trails.pop((success.server, success.tool), None)
        for other in self._trails.values():
            other.note_other_tool(success)
        return ended


class Conversations:
    def __init__(self) -> None:
        self._recent: Recent[str, Conversation] = Recent(MAX_CONVERSATIONS)

    def named(self, name: str) -> Conversation:
        found = self._recent.get(name) or Conversation()
        if name:
            self._recent[name] = found
        return found


def learn(
    db: Sql, conversation: Conversation, call: Observation, masking: object, send: SendLevel
) -> None:
    conversation.open, _ = learner.take(db, conversation.open, call, Config(Sensor(send=send)))
