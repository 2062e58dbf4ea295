"""One MCP call after redaction: what the sensor makes, and the KB and the outbox take."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from forecalld.failure.outline import Outline
from forecalld.json_values import Json

# `suspected` is a result that claimed success but reads as a failure.
Outcome = Literal["ok", "failed", "suspected"]


@dataclass(frozen=True, slots=True, kw_only=True)
class Observation:
    id: str
    at: float
    client: str
    # The user's alias for the server, and its package or host ("" where none is known).
    server: str
    identity: str = ""
    tool: str
    outcome: Outcome
    # Redacted and cut. A success has text only when that text is to be sent.
    text: str = ""
    # For a suspected failure, the redacted line that gave it away.
    error_line: str = ""
    # For a failure, the digest of its text with all that varies masked.
    fingerprint: str = ""
    args_shape: Json = field(default_factory=dict)
    # By argument name as it is in the shape. Keyed, and never to be stored.
    args_digests: Mapping[str, str] = field(default_factory=dict)
    # Keyed digests that last across restarts; "" where the client names none.
    conversation: str = ""
    project: str = ""
    duration_ms: int | None = None
    # When the model chose the call. Only a transcript says.
    began_at: float | None = None
    result_chars: int = 0
    # The origin of the remote KB that this call is bound for; "" when it stays on this machine.
    destination: str = ""
    # For a failure: its gist without the call's values, and with the short ones that it repeats.
    gist: str = ""
    wording: str = ""
    outline: Outline = field(default_factory=Outline)
    # Where it may hold the value that an open failure needs: the words of the result.
    result_tokens: bytes = b""
    # The digest of who made the call: the conversation, or one of its subagents.
    agent: str = ""
    # Known once a failure is stored: its conversation had not met this cause before, and the
    # cause's trigger, if that holds no value.
    is_first: bool = False
    trigger: Sequence[str] = ()
    # Its conversation's failures cannot be seen, so it counts towards no failure rate.
    is_unrated: bool = False

    @property
    def failed(self) -> bool:
        return self.outcome != "ok"
