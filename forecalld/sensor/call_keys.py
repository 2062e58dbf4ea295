"""The keys by which a call in a transcript is known to be one that a hook has recorded."""

import json

from forecalld.clients.events.model import Call, Event
from forecalld.clients.transcripts.model import scope_of
from forecalld.sensor.digests import Digests

# The clients whose transcripts can be imported, though their hooks give a call no id.
HOOKS_WITHOUT_IDS = ("gemini",)


def by_id(event: Event, call: Call, digests: Digests) -> int:
    return _key(digests.lasting("id", scope_of(event, call), call.call_id))


def by_content(event: Event, call: Call, digests: Digests) -> int:
    arguments = json.dumps(call.arguments, sort_keys=True)
    # `wrap` does not know the conversation's name.
    conversation = "" if event.connection else event.conversation
    return _key(digests.lasting("content", conversation, call.server, call.tool, arguments))


def _key(digest: str) -> int:
    """Eight bytes, which SQLite stores as a row's own number."""
    return int.from_bytes(bytes.fromhex(digest[:16]), signed=True)
