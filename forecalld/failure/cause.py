"""What identifies a failure, wherever it came from: a hook, an agent's report or a teammate."""

import re
from dataclasses import dataclass, field
from functools import cached_property
from hashlib import blake2b
from typing import NamedTuple

from forecalld.failure.fingerprint import fingerprint, template
from forecalld.failure.gist import gist_of_text
from forecalld.failure.observation import Observation

_NOT_IN_TOOL_NAMES = re.compile(r"[^\w-]")


class ServerTool(NamedTuple):
    """One server's tool. Identities decide where both sides have one, and else the alias does."""

    alias: str
    identities: tuple[str, ...]
    tool: str


@dataclass(frozen=True, kw_only=True)
class Cause:
    server: str
    identity: str = ""
    tool: str
    text: str
    # Only the sensor can make one, because that takes the call's arguments.
    fingerprint: str = ""
    suspected: bool = False
    # The sensor's gist, in which the call's values are left out.
    gist: str = ""
    # For a tool that takes its operation as an argument. The digest is this machine's own.
    operation: str = ""
    operation_argument: str = ""
    # Ignored. Programs written against the first release pass it.
    masking: object = field(default=None, compare=False, repr=False)

    @property
    def target(self) -> ServerTool:
        return ServerTool(
            alias_key(self.server), (self.identity,) if self.identity else (), self.tool
        )

    @cached_property
    def template(self) -> str:
        return template(self.text, {})

    @property
    def best_gist(self) -> str:
        return self.gist or gist_of_text(self.text)

    @cached_property
    def text_print(self) -> str:
        """The fingerprint that anyone can make from the text alone."""
        text_withheld = self.fingerprint and not self.text
        return "" if text_withheld else fingerprint(self.template)


def cause_of(observation: Observation, masking: object = None) -> Cause:
    """`masking` is ignored, as in `Cause`."""
    return Cause(
        server=observation.server,
        identity=observation.identity,
        tool=observation.tool,
        text=observation.text or observation.error_line,
        fingerprint=observation.fingerprint,
        suspected=observation.outcome == "suspected",
        gist=observation.gist,
        operation=observation.outline.operation,
        operation_argument=observation.outline.operation_argument,
    )


def alias_key(server: str) -> str:
    """An agent knows the server `my.db v2` only as `my_db_v2`, from its tools' names."""
    return as_clients_spell(server).casefold()


def as_clients_spell(name: str) -> str:
    """A client may record the tool `books.search` as `books_search`."""
    return _NOT_IN_TOOL_NAMES.sub("_", name)


def digest(*parts: str) -> str:
    """An id that two machines derive alike from the same parts."""
    return blake2b("\0".join(parts).encode(errors="replace"), digest_size=8).hexdigest()
