"""What each agent has heard, and how its calls have fared. It lives in memory only."""

from forecalld.failure.observation import Observation
from forecalld.kb.note import Note
from forecalld.recent import Recent

MAX_AGENTS = 100
MAX_TOOLS = 100

ToolKey = tuple[str, str]


class Streak:
    """One tool's failures in a row, in one agent."""

    def __init__(self) -> None:
        self.length = 0
        # The length at which the agent was last told to stop.
        self.warned_at = 0
        # The last two calls had the same arguments.
        self.is_unchanged = False
        self._last_id = ""
        self._last: tuple[str, int, int] | None = None

    def count(self, call: Observation) -> None:
        # A hook that got no answer sends its event again.
        if call.id == self._last_id:
            return
        self._last_id, last = call.id, self._last
        self._last = (call.fingerprint, hash(call.text), call_key(call)) if call.failed else None
        if self._last and last and _is_retry(last, self._last):
            self.length += 1
            self.is_unchanged = last[2] == self._last[2]
        else:
            self.length, self.warned_at = int(call.failed), 0


def _is_retry(last: tuple[str, int, int], now: tuple[str, int, int]) -> bool:
    """Three files that are each missing share a cause, but nothing was retried."""
    (cause, text, arguments), (new_cause, new_text, new_arguments) = last, now
    return cause == new_cause and (text == new_text or arguments == new_arguments)


def call_key(call: Observation) -> int:
    """Alike for identical calls, in this process."""
    return hash((call.server, call.tool, frozenset(call.args_digests.items())))


class Agent:
    """A conversation, or one of its subagents."""

    def __init__(self) -> None:
        # The ids of the groups and records that it has been told of, and other one-time remarks.
        self.heard: set[object] = set()
        # The notes that it has been told before a call.
        self.notes: list[Note] = []
        # It loads tools before it calls them, and is told of their pitfalls then.
        self.loads_tools = False
        # Its last call, if that failed: the key of the call, and its groups.
        self.just_failed: tuple[int, list[str]] | None = None
        self._streaks: Recent[ToolKey, Streak] = Recent(MAX_TOOLS)

    def see(self, call: Observation) -> Streak:
        key = (call.server, call.tool)
        streak = self._streaks[key] = self._streaks.get(key) or Streak()
        streak.count(call)
        return streak

    def forget(self) -> None:
        """Its context was cleared or compacted."""
        self.heard.clear()
        self.notes.clear()

    def first_time(self, remark: object) -> bool:
        is_new = remark not in self.heard
        self.heard.add(remark)
        return is_new


class Agents:
    def __init__(self) -> None:
        self._recent: Recent[str, Agent] = Recent(MAX_AGENTS)

    def named(self, name: str) -> Agent:
        """Calls that name no conversation cannot be related, so each stands alone."""
        agent = self._recent.get(name) or Agent()
        if name:
            self._recent[name] = agent
        return agent
