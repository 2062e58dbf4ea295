"""What each conversation has been told, and how its tools have fared."""

from forecalld.observation import Observation
from forecalld.recent import Recent

MAX_CONVERSATIONS = 100
MAX_TOOLS = 100

ToolKey = tuple[str, str]


class ToolTalk:
    """How one tool has fared in one conversation, and what the agent was told about it."""

    def __init__(self) -> None:
        self.streak = 0
        self.warned = False
        self.suggested = False
        self.worked_at = 0.0
        self.told: dict[str, float] = {}
        self._last_id = ""
        self._last: tuple[str, int, int] | None = None

    def count(self, observation: Observation) -> None:
        # A hook that got no answer sends its event again.
        if observation.id == self._last_id:
            return
        self._last_id = observation.id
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
        self.briefed_at: float | None = None
        self._talks: Recent[ToolKey, ToolTalk] = Recent(MAX_TOOLS)

    def see(self, observation: Observation) -> ToolTalk:
        """Counts the call towards its tool's streak."""
        key = (observation.server, observation.tool)
        talk = self._talks[key] = self._talks.get(key) or ToolTalk()
        talk.count(observation)
        return talk


class Conversations:
    def __init__(self) -> None:
        self._recent: Recent[str, Conversation] = Recent(MAX_CONVERSATIONS)

    def named(self, name: str) -> Conversation:
        """Calls that name no conversation cannot be related, so each stands alone."""
        conversation = self._recent.get(name) or Conversation()
        if name:
            self._recent[name] = conversation
        return conversation
