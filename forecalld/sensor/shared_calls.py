"""Recognises the calls that both a hook and `wrap` tell of. The first to arrive counts.

A failure and the call that puts it right may arrive first by different routes, so both routes
must file a wrapped server's calls under one conversation.
"""

import re
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from forecalld.clients.events import gemini
from forecalld.clients.events.model import Call, Event
from forecalld.clients.events.wrap import OTHER_CLIENT
from forecalld.recent import Recent
from forecalld.sensor.digests import Digests
from forecalld.sensor.directory import UNKNOWN_SERVER, Callee

REMEMBERED_CALLS = 1024
REMEMBERED_CONNECTIONS = 256
# Without an id in common, the two must have ended within this of each other.
SAME_CALL_SECONDS = 10


@dataclass
class SharedCall:
    """What the first route made of a call, for the second."""

    id: str
    # The conversation that it is filed under; "" for the hook's own.
    conversation: str
    came_twice: bool = False
    group_ids: Sequence[str] = ()
    # The agents whose advisor has seen it, and whether advice on it was given or is held.
    seen_by: set[str] = field(default_factory=set)
    is_advised: bool = False

    def filed(self, event: Event) -> Event:
        """`wrap` cannot tell subagents apart, so a wrapped server's calls have none."""
        return (
            event._replace(conversation=self.conversation, agent="") if self.conversation else event
        )


class _Link(NamedTuple):
    conversation: str
    at: float


class _Sighting(NamedTuple):
    shared: SharedCall
    # Empty for a hook.
    connection: str
    conversation: str
    client: str
    server: str
    identity: str
    tool: str
    call_id: str
    content: str
    at: float

    def is_same_call(self, other: "_Sighting") -> bool:
        if self.tool != other.tool:
            return False
        if self.call_id and other.call_id:
            return self.call_id == other.call_id
        servers, clients = {self.server, other.server}, {self.client, other.client}
        return (
            self.content == other.content
            and abs(self.at - other.at) < SAME_CALL_SECONDS
            and (len(clients) == 1 or OTHER_CLIENT in clients)
            and (
                len(servers) == 1
                or _plain(UNKNOWN_SERVER) in servers
                or (bool(self.identity) and self.identity == other.identity)
            )
        )


class SharedCalls:
    def __init__(self, digests: Digests) -> None:
        self._digests = digests
        self._by_id: Recent[str, SharedCall] = Recent(REMEMBERED_CALLS)
        # The calls that one route has told of and the other has not, the oldest first.
        self._from_hooks: deque[_Sighting] = deque(maxlen=REMEMBERED_CALLS)
        self._from_wrap: deque[_Sighting] = deque(maxlen=REMEMBERED_CALLS)
        # The conversation to file under: by connection, and by a hook's conversation and server.
        self._of_connection: Recent[str, _Link] = Recent(REMEMBERED_CONNECTIONS)
        self._of_hook: Recent[tuple[str, str], str] = Recent(REMEMBERED_CONNECTIONS)
        # By client and folder: the conversation that has taken the place of one that was cleared.
        self._cleared: Recent[tuple[str, str], _Link] = Recent(REMEMBERED_CONNECTIONS)

    def note_clear(self, event: Event, now: float) -> None:
        self._cleared[event.client, event.folder] = _Link(event.conversation, now)

    def conversation_of(self, event: Event) -> str:
        """`wrap` cannot see where a conversation begins, so it follows the hooks where it can."""
        link = self._of_connection.get(event.connection.id) if event.connection else None
        if link is None:
            return event.conversation
        cleared = self._cleared.get((event.client, event.folder))
        return (cleared if cleared and cleared.at > link.at else link).conversation

    def meet(self, event: Event, call: Call, callee: Callee, id: str, at: float) -> SharedCall:
        """The same answer whenever this call comes, by either route."""
        if known := self._by_id.get(id):
            return known
        new = self._sighting(event, call, callee, id, at)
        own, others = self._from_hooks, self._from_wrap
        if event.connection:
            own, others = others, own
        first = next(filter(new.is_same_call, others), None)
        if first:
            others.remove(first)
            first.shared.came_twice = True
            wrap, hook = (new, first) if event.connection else (first, new)
            self._link(wrap, hook, first.shared.conversation or first.conversation)
        else:
            own.append(new)
        shared = self._by_id[id] = (first or new).shared
        return shared

    def _sighting(self, event: Event, call: Call, callee: Callee, id: str, at: float) -> _Sighting:
        server = _plain(callee.server)
        filed = self.conversation_of(event)
        if not event.connection:
            filed = self._of_hook.get((event.conversation, server)) or ""
        # As a hook has them: `wrap` also sees the argument that Gemini CLI adds to every tool.
        given = gemini.servers_arguments(call.arguments)
        return _Sighting(
            shared=SharedCall(id, filed),
            connection=event.connection.id if event.connection else "",
            conversation=event.conversation,
            client=event.client,
            server=server,
            identity=callee.identity,
            tool=_plain(callee.tool),
            call_id=self._digests.lasting(call.call_id),
            content=self._digests.passing([given, call.failed]),
            at=at,
        )

    def _link(self, wrap: _Sighting, hook: _Sighting, filed_under: str) -> None:
        key = (hook.conversation, hook.server)
        # A connection that is linked already has outlived its conversation, as after `/resume`.
        has_moved_on = self._of_connection.get(wrap.connection) is not None
        name = self._of_hook.get(key) or (hook.conversation if has_moved_on else filed_under)
        self._of_hook[key] = name
        self._of_connection[wrap.connection] = _Link(name, hook.at)


@lru_cache(maxsize=512)
def _plain(name: str) -> str:
    """Clients rewrite a name's punctuation."""
    return re.sub(r"[^a-z0-9]", "_", name.lower())
