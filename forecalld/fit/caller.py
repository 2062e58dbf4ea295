"""The only way in which a scan calls a tool."""

import json
from collections.abc import Collection
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from forecalld.connect.reply import Reply
from forecalld.errors import ForecallError
from forecalld.fit.listing import no_such_tool
from forecalld.json_values import Json
from forecalld.text import storable
from redaction.engine import hide

if TYPE_CHECKING:
    from forecalld.connect.session import Session


class ServerGone(ForecallError):
    """After a call that got no answer, the server cannot be used again."""


class Caller:
    def __init__(self, session: "Session", tools: list[Json], allow: Collection[str]) -> None:
        names = list(dict.fromkeys(tool["name"] for tool in tools))
        if unknown := [name for name in allow if name not in names]:
            raise no_such_tool(unknown[0], names, "--allow")
        # Of two tools with one name, either might be the one that runs.
        self.writers = {tool["name"] for tool in tools if not _read_only(tool)}
        self.skipped = [
            name
            for name in names
            if (name in self.writers and name not in allow) or name != storable(name)
        ]
        self.allowed = [name for name in names if name not in self.skipped]
        self._session = session
        self._unanswered = False
        # Kept from the model too. It needs the plain settings, such as a folder, to do a task.
        self._credentials = session.target.credentials()
        # Kept from all that is printed or saved, since any name may hold a secret.
        self.secrets = session.target.secrets()
        self.keys = session.target.keys()
        # Of the calls made, those that HTTP let through to a tool, and the last that it did not.
        self.answered = 0
        self.refusal: Reply | None = None

    def call(self, name: str, arguments: Json) -> Reply:
        if name not in self.allowed:
            raise PermissionError(name)
        try:
            reply = self._session.call(name, sendable(arguments))
        except ForecallError as error:
            if self._unanswered:
                raise ServerGone(str(error), error.hint) from None
            raise
        self._unanswered = reply.kind == "no_answer"
        if reply.kind == "refused":
            self.refusal = reply
        else:
            self.answered += 1
        # A sign-in may have been renewed meanwhile.
        token = self._session.target.headers.get("Authorization", "").rpartition(" ")[2]
        if token not in self.secrets and token in self._session.target.secrets():
            for known in (self._credentials, self.secrets, self.keys):
                known.append(token)
        return replace(reply, text=storable(hide(reply.text, self._credentials)))


def _read_only(tool: Json) -> bool:
    hints = tool.get("annotations", {})
    return hints.get("readOnlyHint") is True and hints.get("destructiveHint") is not True


def sendable(value: object) -> Any:
    """Without the lone surrogates and non-numbers that no SDK will put on the wire."""
    text = storable(json.dumps(value, ensure_ascii=False))
    return json.loads(text, parse_constant=lambda name: None)
