"""JSON that reports a failure, read as far as it goes when it was cut."""

import json
import re
from typing import Any

from forecalld.failure.suspect_prose import failing_line
from redaction.names import wordset

MAX_DEPTH = 6
MAX_MEMBERS = 24
# In a longer result, only an explicit field counts.
BRIEF_CHARS = 1500

_OPENS_JSON = re.compile(r'\s*+(?:```(?:json)?\s*+)?(?=\{\s*+["\']|\[\s*+[{"]|")')
_KEY = re.compile(r'\s*+[{,]\s*+"([^"\\]{0,100})"\s*+:\s*+')
# A redacted number leaves its placeholder without quotes.
_BARE_PLACEHOLDER = re.compile(r'(?<=":) ?(<[A-Z]+>)')
_CUES = ("rror", "RROR", "false", "False", "fail", "Fail", "FAIL", "essage", '"detail"')
_PYTHON_WORDS = {"True": "true", "False": "false", "None": "null"}
_PYTHON_VALUE = re.compile(r"""'((?>(?:[^'\\]|\\.)*))'?|"(?>(?:[^"\\]|\\.)*)"?|True|False|None""")

_VERDICTS = ("success", "ok", "successful", "succeeded", "issuccess")
_ERRORS = wordset(
    "error err errormessage errormsg errmsg errordescription exception errortext fault"
)
_ERROR_LISTS = ("errors", "errormessages")
_MESSAGES = ("message", "msg", "errordescription", "detail", "reason", "stderr")
_MESSAGES_BESIDE_CODE = ("details", "description", "info", "title")
_STATES = ("status", "result", "type", "object", "outcome")
_CODES = ("code", "errorcode", "errcode", "status", "statuscode", "httpstatus")
_FAILED = wordset(
    "error err fail failed failure notfound unauthorized forbidden invalidrequest requestdenied"
)
_NO_ERROR = ("", "none", "null", "ok", "false", "0", "no error", "success", "n/a", "-")
_ENVELOPES = wordset(
    "result results data response body content text output value payload message detail"
)
# A gateway or a dispatcher wraps what it passes on in an object that says where that came from.
_ROUTE_KEYS = wordset(
    "action actionname backend command connector endpoint function functionname integration "
    "mcpserver method op operation provider server serverid servername service servicename tool "
    "toolkit toolname upstream"
)
_ABOUT_THE_CALL = wordset(
    "args arguments callid category categoryname duration durationms elapsed id input name "
    "parameters params requestid session sessionid status time timestamp toolcallid traceid type"
)
_LOG_KEYS = wordset("level severity logger conclusion jobid runid taskid attempts")
_BESIDE_MESSAGE = wordset(
    "message code status type hint suggestion details documentationurl requestid query tool"
)
_SCHEMA_TYPES = ("string", "object", "array", "number", "integer", "boolean")
# An object with these describes something that failed elsewhere, such as a job or a log entry.
_RECORD_KEYS = wordset(
    "id uuid name createdat created updatedat startedat finishedat completedat author conclusion "
    "level severity logger duration attempts jobid runid taskid number labels sha culprit "
    "firstseen lastseen started finished task job workflow ts"
)
# An object with one of these is a checker's findings.
_FINDINGS_KEYS = wordset("warnings warning warn valid isvalid passed warningcount diagnostics")

_decode = json.JSONDecoder(strict=False).raw_decode


def failing_message(text: str, depth: int = 0) -> str | None:
    """What a result in JSON, or else in plain text, says went wrong."""
    opening = _OPENS_JSON.match(text)
    if not opening:
        return failing_line(text)
    start = text[:BRIEF_CHARS]
    if len(text) > 300 and not any(cue in start or cue in text[-500:] for cue in _CUES):
        return None
    value = _read(_as_json(text[opening.end() :]), 0, depth)
    return failing_line(text) if value is None else _failure(value, depth, len(text) <= BRIEF_CHARS)


def _as_json(text: str) -> str:
    if text.startswith("{'"):
        text = _PYTHON_VALUE.sub(_from_python, text[:BRIEF_CHARS])
    return _BARE_PLACEHOLDER.sub(r'"\1"', text) if ">" in text else text


def _from_python(found: re.Match[str]) -> str:
    return _PYTHON_WORDS.get(found[0], found[0]) if found[1] is None else json.dumps(found[1])


def _read(text: str, position: int, depth: int) -> Any:
    try:
        value, end = _decode(text, position)
    except (ValueError, RecursionError):
        return _read_cut(text, position, depth) if depth < MAX_DEPTH else None
    # More values after the first make it a log of JSON lines, and more words a quotation.
    rest = text[end : end + 40].strip("` \n")
    return None if rest and (rest[0] in "{[" or isinstance(value, str)) else value


def _read_cut(text: str, position: int, depth: int) -> Any:
    if text.startswith('"', position):
        return text[position + 1 :]
    members: dict[str, Any] = {}
    while len(members) <= MAX_MEMBERS and (key := _KEY.match(text, position)):
        try:
            members[key[1]], position = _decode(text, key.end())
        except (ValueError, RecursionError):
            cut = _read_cut(text, key.end(), depth + 1) if depth < MAX_DEPTH else None
            members[key[1]] = cut or [True]
            break
    return members or None


def _failure(value: Any, depth: int, brief: bool) -> str | None:
    if depth > MAX_DEPTH:
        return None
    if isinstance(value, str):
        return failing_message(value, depth + 1)
    if isinstance(value, list):
        found = [_failure(item, depth, brief) for item in value] if len(value) <= 3 else []
        return found[0] if found and all(found) else None
    if not isinstance(value, dict) or len(value) > MAX_MEMBERS:
        return None
    fields = {key.lower().replace("_", ""): member for key, member in value.items()}
    if passed_on := _passed_on(fields, depth, brief):
        return passed_on
    if fields.get("iserror") is True or any(fields.get(key) is False for key in _VERDICTS[:1]):
        return None if _is_record(fields) and depth else _message(fields) or "success: false"
    if _is_record(fields) or any(fields.get(key) is True for key in _VERDICTS):
        return None
    return _declared(fields) or _wrapped(fields, depth, brief)


def _passed_on(fields: dict[str, Any], depth: int, brief: bool) -> str | None:
    """A failure inside a gateway's wrapper, whose own status says only that it got an answer."""
    is_routed = any(isinstance(fields[key], str) for key in _ROUTE_KEYS.intersection(fields))
    if not is_routed or not _LOG_KEYS.isdisjoint(fields):
        return None
    inner = {key: fields[key] for key in fields if key not in _ROUTE_KEYS | _ABOUT_THE_CALL}
    content = {k: v for k, v in inner.items() if v and isinstance(v, str | list | dict)}
    wrapped = [value for key, value in content.items() if key in _ENVELOPES]
    if not wrapped and any(_said(inner[key]) for key in _ERRORS.intersection(inner)):
        is_report = any(isinstance(value, list) for value in content.values())
        return None if is_report and _has_results(content) else _message(fields)
    if not wrapped and len(content) == 1:
        wrapped = [value for value in content.values() if isinstance(value, dict)]
    # Rows that a tool has read are its answer, whatever they hold, and so is a command's output.
    answers = [one for one in wrapped if not isinstance(one, list) or _is_blocks(one)]
    if len(answers) != len(wrapped) or "command" in fields:
        answers = [one for one in answers if isinstance(one, dict)]
    found = [_failure(answer, depth + 1, brief) for answer in answers]
    return found[0] if found and all(found) else None


def _is_blocks(items: list[Any]) -> bool:
    return all(isinstance(item, dict) and item.get("type") == "text" for item in items)


def _is_record(fields: dict[str, Any]) -> bool:
    marks = len(_RECORD_KEYS.intersection(fields)) + ("title" in fields and "detail" not in fields)
    has_state = any(isinstance(fields.get(key), str) for key in ("status", "state"))
    return marks + has_state >= 2 or not _FINDINGS_KEYS.isdisjoint(
        k for k in fields if fields[k] is not None
    )


def _declared(fields: dict[str, Any]) -> str | None:
    """A failure that one of the object's own fields declares."""
    states = [
        str(fields[key]).lower().replace("_", "")
        for key in _STATES
        if isinstance(fields.get(key), str)
    ]
    if "success" in states or "ok" in states:
        return None
    message = _message(fields)
    if any(fields.get(key) is False for key in _VERDICTS) or not _FAILED.isdisjoint(states):
        return message or "status: failed"
    if fields.get("error") is True or any(
        _said(fields[key]) for key in _ERRORS.intersection(fields)
    ):
        return message or "error: true"
    if any(_said(fields.get(key)) for key in _ERROR_LISTS) and not _has_results(fields):
        return message
    codes = [code for key in _CODES if type(code := fields.get(key)) is int]
    is_failure_code = any(400 <= code < 600 or -32768 <= code <= -32000 for code in codes)
    if is_failure_code or fields.get("errcode") or fields.get("errorcode"):
        return message or (f"status {codes[0]}" if codes and "body" in fields else None)
    is_failed_command = fields.get("exitcode", fields.get("returncode")) and not fields.get(
        "stdout"
    )
    return message if is_failed_command else None


def _has_results(fields: dict[str, Any]) -> bool:
    def filled(value: Any) -> bool:
        return (
            any(value.values())
            if isinstance(value, dict)
            else isinstance(value, list) and bool(value)
        )

    return any(
        filled(fields[key]) for key in fields if key not in (*_ERROR_LISTS, "extensions", "meta")
    )


def _wrapped(fields: dict[str, Any], depth: int, brief: bool) -> str | None:
    """A failure that is the object's only content."""
    filled = [
        key for key, value in fields.items() if value and isinstance(value, str | list | dict)
    ]
    if brief and "message" in filled and _BESIDE_MESSAGE.issuperset(filled):
        return _failure(fields["message"], depth + 1, brief)
    filled = [key for key in filled if key != "type"]
    if len(filled) != 1:
        return None
    key, value = filled[0], fields[filled[0]]
    # Results keyed by the file that was asked for, and a search hit that leads nowhere.
    is_keyed = isinstance(value, dict) and ("/" in key or "." in key)
    is_dead_hit = key == "title" and fields.get("url") == ""
    if key in _ENVELOPES or key.endswith("results") or is_keyed or is_dead_hit:
        is_rows = isinstance(value, list) and key in ("data", "value")
        return None if is_rows else _failure(value, depth + 1, brief)
    return None


def _message(fields: dict[str, Any], depth: int = 0) -> str:
    """The object's code and its words for what went wrong, and none of its other values."""
    code = next((str(fields[key]) for key in _CODES if _is_code(fields.get(key))), "")
    errors = (*sorted(_ERRORS.intersection(fields)), *_ERROR_LISTS)
    error = next(filter(None, (_said(fields.get(key), depth) for key in errors)), "")
    if " " in error and not code:
        # The error has said it all, and a `message` beside it may be the one that was not sent.
        return error
    keys = (*_MESSAGES, *(_MESSAGES_BESIDE_CODE if code or depth else ()))
    message = next(filter(None, (_said(fields.get(key), depth) for key in keys)), "")
    said = dict.fromkeys(filter(None, (code, error, message)))
    return ": ".join(said) if error or message else ""


def _is_code(value: Any) -> bool:
    if type(value) is int:
        return abs(value) < 1_000_000
    return isinstance(value, str) and len(value) < 60 and value.lower() not in _FAILED


def _said(value: Any, depth: int = 0) -> str:
    if isinstance(value, str):
        return "" if value.strip().lower() in _NO_ERROR else value
    if depth >= MAX_DEPTH or not value:
        return ""
    if isinstance(value, list):
        return _said(value[0], depth + 1)
    if not isinstance(value, dict) or value.get("code") in (0, "ok", "OK"):
        return ""
    if value.get("type") in _SCHEMA_TYPES and "message" not in value:
        return ""
    fields = {key.lower().replace("_", ""): member for key, member in value.items()}
    code = fields.get("code")
    return _message(fields, depth + 1) or (str(code) if _is_code(code) else "")
