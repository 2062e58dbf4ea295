"""An event in one shape, whichever client or `wrap` raised it. Its text is still raw."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from forecalld.json_values import Json


class Call(NamedTuple):
    # "" where the client does not say. It may then give `joined_name`: `server__tool`, rewritten.
    server: str
    tool: str
    arguments: Mapping[str, Any]
    text: str
    failed: bool
    joined_name: str = ""
    call_id: str = ""
    duration_ms: int | None = None
    # How the server is reached, where the event says. Either may hold a secret.
    command: tuple[str, ...] = ()
    url: str = ""
    # When it was made, for a call that is only heard of later.
    made_at: float | None = None
    # The user's turn in which it was made, likewise.
    turn: str = ""

    def __repr__(self) -> str:
        return "Call(...)"


class ToolPage(NamedTuple):
    """One answer to `tools/list`. Each tool is as the server defines it, and has a name."""

    tools: Sequence[Json]
    is_first: bool
    is_last: bool


class Connection(NamedTuple):
    """One run of `forecall wrap`, which may outlast many conversations."""

    id: str
    listed: ToolPage | None = None
    # The calls that found no room to wait while the daemon did not answer.
    lost: int = 0


class Event(NamedTuple):
    client: str
    name: str
    conversation: str
    folder: str
    call: Call | None = None
    opens_conversation: bool = False
    # Why it opens, where the client says: `startup`, `resume`, `clear` or `compact`.
    opened_by: str = ""
    # A file that holds calls which raise no event.
    transcript: str = ""
    # Wraps a hint for the client. None where no answer would reach the model unharmed.
    answer: Callable[[str], Json] | None = None
    # Where one call may come twice with no common id: within this many seconds, on another route.
    twin_seconds: float = 0.0
    # The route of this event, where the client tells of one call in two kinds of event.
    twin_route: str = ""
    # Some of the client's events name a tool but not its server.
    may_omit_server: bool = False
    # A subagent's id. It is "" for the main agent, and where the client does not say.
    agent: str = ""
    # The MCP tools whose definitions the agent has just loaded. Each has only its `joined_name`.
    loaded: tuple[Call, ...] = ()
    # The call that is about to be made.
    planned: Call | None = None
    # The next two are None unless the client is certain: one's rewrite is another's approval.
    # Refuses the planned call, given the reason.
    refuse: Callable[[str], Json] | None = None
    # Gives the planned call new arguments and grants nothing, given a sentence for the model.
    rewrite: Callable[[Json, str], Json] | None = None
    # The id of the user's turn, where the client has a transcript.
    turn: str = ""
    # Calls that fail in this conversation leave no trace, so its successes give no failure rate.
    hides_failures: bool = False
    # The other folders that the client has open, besides `folder`.
    other_folders: tuple[str, ...] = ()
    # None for a hook's event.
    connection: Connection | None = None


def additional_context(event_name: str) -> Callable[[str], Json]:
    """The answer that Claude Code defined, and that Codex and Gemini CLI took over."""
    return lambda hint: {
        "hookSpecificOutput": {"hookEventName": event_name, "additionalContext": hint}
    }
