"""Tells a tool's own answer from that of the session or the gateway in front of it."""

import json
import re

from mcp.types import INVALID_PARAMS, METHOD_NOT_FOUND

from forecalld.connect.channel import Answer, refused
from forecalld.connect.reply import Reply, read_reply

# These statuses come from what stands before a tool, and say nothing about the tool itself.
TURNED_AWAY = (401, 403, 429, 502, 503, 504)
SESSION_ENDED = 404
# The specification asks for 404, but servers that follow the SDKs' examples say this with 400.
_NO_SESSION = re.compile(r"(?i)session[ -]id|session (?:not found|expired)|not initialized")
# What the SDK puts in place of an HTTP body that is no JSON-RPC.
_SDK_STAND_IN = "Server returned an error response"


def ends_session(answer: Answer) -> bool:
    if not answer.error or answer.error.code in (METHOD_NOT_FOUND, INVALID_PARAMS):
        return False
    says_so = bool(_NO_SESSION.search(answer.error.message))
    return answer.status == SESSION_ENDED or (answer.status == 400 and says_so)


def as_reply(answer: Answer) -> Reply:
    if answer.error is None:
        return read_reply(answer.result)
    if answer.status and answer.error.message == _SDK_STAND_IN:
        return Reply("no_answer", str(refused(answer.status)), hint="see the server's log")
    data = "" if answer.error.data is None else f"\n{json.dumps(answer.error.data)}"
    raw = {"error": answer.error.model_dump(exclude_unset=True)}
    return Reply("error", answer.error.message + data, raw=raw)
