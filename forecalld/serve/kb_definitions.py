"""The four `kb_*` tools as agents see them. Every conversation pays for these words."""

from forecalld.checked_json import MAX_NAME_CHARS
from forecalld.json_values import Json
from forecalld.kb.cleaning import MAX_WORKAROUND_CHARS

INSTRUCTIONS = (
    "Forecall remembers how MCP tools failed and what fixed them. Call kb_lookup after a tool "
    "fails, and before the first use of an unfamiliar one. Say how its advice went with "
    "kb_confirm, and record a fix of your own with kb_report."
)


def _text(description: str, **limits: object) -> Json:
    return {"type": "string", "description": description, **limits}


_SERVER = _text("The MCP server's name, e.g. `github`", maxLength=MAX_NAME_CHARS)
_TOOL = _text("The tool's name, e.g. `create_issue`", maxLength=MAX_NAME_CHARS)
_ERROR_TEXT = _text("The error, verbatim", minLength=1)
_ARGS_SHAPE = {
    "type": "object",
    "description": 'Argument names and types, no values, e.g. {"limit": {"type": "number"}}',
}
_RECORD_ID = _text("The id returned by kb_lookup, e.g. `3f2a9c0d41b7e865`", maxLength=64)


def _tool(name: str, description: str, required: Json, optional: Json, **hints: bool) -> Json:
    return {
        "name": name,
        "description": description,
        "inputSchema": {
            "type": "object",
            "properties": required | optional,
            "required": list(required),
            "additionalProperties": False,
        },
        "annotations": {**hints, "openWorldHint": False},
    }


TOOLS = [
    _tool(
        "kb_lookup",
        "Find known workarounds for an MCP tool. Use when a call fails, instead of retrying: pass "
        'server, tool and error_text. Before calling an unfamiliar tool, pass mode "preflight" '
        "and args_shape. Returns exact and near matches (max 5), best first, each with record_id, "
        "workaround, state and evidence. Read-only.",
        {"server": _SERVER, "tool": _TOOL},
        {
            "error_text": _ERROR_TEXT,
            "mode": _text("Default: `error` if error_text is given", enum=["error", "preflight"]),
            "args_shape": _ARGS_SHAPE,
        },
        readOnlyHint=True,
    ),
    _tool(
        "kb_report",
        "Create a record of a workaround that you found, for later agents. Use only when it made "
        "a failing call succeed; if kb_lookup already gave it, prefer kb_confirm. Never include "
        "secrets, though text is redacted. Returns the record_id and what was redacted. "
        "Idempotent: the same report gives the same record.",
        {
            "server": _SERVER,
            "tool": _TOOL,
            "error_text": _ERROR_TEXT,
            "workaround": _text(
                'What to do, e.g. "pass since as an ISO date"', maxLength=MAX_WORKAROUND_CHARS
            ),
        },
        {
            "notes": _text("The cause, or when it applies", maxLength=MAX_WORKAROUND_CHARS),
            "args_shape": _ARGS_SHAPE,
        },
        destructiveHint=False,
        idempotentHint=True,
    ),
    _tool(
        "kb_confirm",
        "Send the outcome of a workaround, `worked` or `failed`, which ranks it for others. Use "
        "when you have tried a record, after the retry; do not use it for one you only read. "
        "Returns the record's state and counts. Limit: one vote per caller, and the latest stands.",
        {
            "record_id": _RECORD_ID,
            "outcome": _text("Whether the call then succeeded", enum=["worked", "failed"]),
        },
        {},
        destructiveHint=False,
        idempotentHint=True,
    ),
    _tool(
        "kb_dispute",
        "Remove a wrong or harmful record from all hints and look-ups, e.g. one that says to skip "
        "a safety check. Use only when the advice itself is bad; if it merely did not help, use "
        "kb_confirm instead. Returns its new state. This cannot be undone by an agent.",
        {"record_id": _RECORD_ID},
        {"reason": _text("What is wrong with it", maxLength=MAX_WORKAROUND_CHARS)},
        destructiveHint=True,
        idempotentHint=True,
    ),
]
