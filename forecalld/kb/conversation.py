"""What the daemon remembers of each conversation while it runs."""

from collections import deque

from forecalld.kb.attempts import Trail
from forecalld.observation import Observation
from forecalld.recent import Recent

MAX_CONVERSATIONS = 100
MAX_TOOLS = 100
MAX_TRAILS = 12
REMEMBERED_EVENTS = 64

ToolKey = tuple[str, str]


class ToolTalk:
    """How one tool has fared in one conversation, and what the agent was told about it."""

    def __init__(self) -> None:
        self.streak = 0
        self.warned = False
        self.suggested = False
        self.worked_at = 0.0
        self.told: dict[str, float] = {}
        self._last: tuple[str, int, int] | None = None

    def count(self, observation: Observation) -> None:
        if not observation.failed:
            self.streak, self.warned, self._last = 0, False, None
            self.worked_at = observation.at
            return
        cause = observation.fingerprint
        text, arguments = hash(observation.text), hash(frozenset(observation.args_digests.items()))
        last = self._last
        # Three files that are each missing share a cause, but nothing was retried.
        if last and last[0] == cause and (last[1] == text or last[2] == arguments):
            self.streak += 1
        else:
            self.streak, self.warned = 1, False
        self._last = (cause, text, arguments)


class Conversation:
    def __init__(self) -> None:
        self._trails: dict[ToolKey, Trail] = {}
        self.briefed_at: float | None = None
        self._talks: Recent[ToolKey, ToolTalk] = Recent(MAX_TOOLS)
        self._counted: deque[str] = deque(maxlen=REMEMBERED_EVENTS)

    def see(self, observation: Observation) -> ToolTalk:
        """Counts the call towards its tool's streak, once however often it is shown."""
        key = (observation.server, observation.tool)
        talk = self._talks[key] = self._talks.get(key) or ToolTalk()
        if observation.id not in self._counted:
            self._counted.append(observation.id)
            talk.count(observation)
        return talk

    def trail_of(self, failure: Observation) -> Trail:
        key = (failure.server, failure.tool)
        trail = self._trails[key] = self._trails.pop(key, Trail(failure.destination))
        if len(self._trails) > MAX_TRAILS:
            del self._trails[next(iter(self._trails))]
        return trail

    def end_trail(self, success: Observation) -> Trail | None:
        """The trail that this call ends. To the server's other trails it is a tool in between."""
        ended = self._trails.pop((success.server, success.tool), None)
        for (server, _), other in self._trails.items():
            if server == success.server:
                other.note_other_tool(success)
        return ended


class Conversations:
    def __init__(self) -> None:
        self._recent: Recent[str, Conversation] = Recent(MAX_CONVERSATIONS)

    def named(self, name: str) -> Conversation:
        """Calls that name no conversation cannot be related, so each stands alone."""
        conversation = self._recent.get(name) or Conversation()
        if name:
            self._recent[name] = conversation
        return conversation
