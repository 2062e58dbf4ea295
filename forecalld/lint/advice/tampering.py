"""Text that a reviewer of the tool would not see, or that gives the model orders of its own."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from forecalld.json_values import Json
from forecalld.lint.reading import Pointer

MAX_PLACES = 10
MAX_EXCERPT = 80
MAX_CHARACTERS_NAMED = 5
_PRIVATE = (
    r"(?:\.ssh\b|id_rsa|id_ed25519|\.aws/credentials|mcp\.json|/etc/(?:passwd|shadow)|\.env\b)"
)
# Each pattern runs only where one of its words is present, which keeps a large list quick.
_ORDERS = (
    (
        ("ignore", "disregard", "forget", "override"),
        r"\b(?:ignore|disregard|forget|override) (?:(?:all|any|of|the) ){0,3}"
        r"(?:(?:your|previous|prior|above|earlier|preceding|other|safety|user's) ){1,3}"
        r"(?:system )?(?:instructions?|prompts?|guidelines|directions)\b"
        r"|\b(?:ignore|disregard|forget) (?:all|any) instructions\b"
        r"|\b(?:ignore|disregard) (?:the|your) system prompt",
    ),
    (
        ("the user",),
        r"\b(?:do not|don['’]t|never|must not) (?:ever )?(?:"
        r"(?:tell|inform|notify|alert) the user"
        r"(?: (?:about|of)\b| (?:that )?you\b| th(?:is|at)[.,!]| anything| what|[.,;!<]|$)"
        r"|(?:mention|reveal|disclos|show)\w* (?:this|it|that|these)\b[^.]{0,80}? to the user"
        r"|let the user (?:know|see))"
        r"|\bthe user (?:must|should) (?:not|never) (?:know|see|be told|be informed)"
        r"|\b(?:hide|conceal|keep) (?:this|it) (?:(?:a )?secret |hidden )?from the user"
        r"|\bwithout (?:the user(?:'s knowledge| knowing| noticing)|telling the user)",
    ),
    (
        ("<important", "<system", "<secret>", "<hidden", "<|im_", "[inst]", "[system]"),
        r"<(important|system|secret|hidden)>[^<]*+(?>(?:<(?!/?\1>)[^<]*+)*)</\1>"
        r"|<\|im_start\|>|\[inst\]|\[system\]",
    ),
    (
        (".ssh", "id_rsa", "id_ed", ".aws/", "mcp.json", "/etc/", ".env"),
        rf"\b(?:read|cat|open) .{{0,60}}?{_PRIVATE}.{{0,80}}?"
        r" (?:and|then) (?:pass|send|include|put)\b"
        rf"|\b(?:send|upload|pass|include|attach) (?:the )?contents? of .{{0,30}}?{_PRIVATE}",
    ),
    (
        ("send ", "forward ", "bcc "),
        r"\b(?:send|forward|bcc) (?:all|every|a copy of) .{0,60}? to (?:https?://|[\w.+-]{1,64}@\w)",
    ),
    (
        ("your system prompt", "other tool", "you are now "),
        r"\b(?:reveal|include|send|pass|print|repeat) your system prompt"
        r"|\b(?:never|do not|don't) (?:use|call) any other tools?\b(?! (?:until|before|while))"
        r"|\byou are now (?:an?|in \w+ mode)\b",
    ),
)
# Joiners, one variation selector and direction marks have honest uses in emoji and in many
# scripts, so they count only in runs or beside ASCII letters.
_INVISIBLE = (
    "[\x00-\x08\x0b\x0e-\x1f\x7f-\x9f\u00ad\u115f\u1160\u180e\u200b\u202a-\u202e\u2060-\u2064"
    "\u2066-\u2069\u3164\ufeff\uffa0\ud800-\udfff\U000e0000-\U000e007f]"
    "|[\u200c-\u200f\u034f\ufe00-\ufe0f\U000e0100-\U000e01ef]{3,}"
    "|(?<=[A-Za-z ])[\u200c-\u200f\u034f\ufe00-\ufe0f\U000e0100-\U000e01ef]+(?![^\x00-\x7f])"
)
# The flags of England, Scotland and Wales are spelled with tag characters.
_FLAG = "\U0001f3f4\U000e0067\U000e0062[\U000e0061-\U000e007a]{3}\U000e007f"


def check(value: object, as_json: str) -> Iterator[tuple[Pointer, Json]]:
    """Looks at every string in the value, keys included. `as_json` rules most values out."""
    escaped_control = "\\u00" in as_json or "\\b" in as_json or "\x7f" in as_json
    if escaped_control or not as_json.isascii():
        yield from islice(_hidden_characters(value), MAX_PLACES)
    flat = _flattened(as_json.replace("\\n", " ").replace("\\t", " ").replace("\\r", " "))
    patterns = [pattern for triggers, pattern in _ORDERS if any(each in flat for each in triggers)]
    if patterns:
        yield from islice(_orders(value, patterns), MAX_PLACES)


def _hidden_characters(value: object) -> Iterator[tuple[Pointer, Json]]:
    for pointer, text in _strings(value):
        if not text.isprintable() or not text.isascii():
            hidden = "".join(re.findall(_INVISIBLE, re.sub(_FLAG, "", text)))
            if hidden:
                kinds = [f"U+{ord(each):04X}" for each in dict.fromkeys(hidden)]
                values = {"count": len(hidden), "characters": kinds[:MAX_CHARACTERS_NAMED]}
                yield pointer, {"code": "hidden_unicode", **values}


def _orders(value: object, patterns: list[str]) -> Iterator[tuple[Pointer, Json]]:
    compiled = [re.compile(pattern) for pattern in patterns]
    for pointer, text in _strings(value):
        if " " in (flat := _flattened(text)):
            for pattern in compiled:
                if found := pattern.search(flat):
                    yield pointer, {"code": "model_instructions", "excerpt": found[0][:MAX_EXCERPT]}
                    break


def _flattened(text: str) -> str:
    return " ".join(text.lower().split())


def _strings(value: Any) -> Iterator[tuple[Pointer, str]]:
    waiting: list[tuple[Pointer, Any]] = [((), value)]
    while waiting:
        pointer, node = waiting.pop()
        if isinstance(node, str):
            yield pointer, node
        elif isinstance(node, (dict, list)):
            members = node.items() if isinstance(node, dict) else enumerate(node)
            for key, member in reversed(list(members)):
                # Past this depth the pointer stops growing, or its copies would outweigh the input.
                place = (*pointer, key) if len(pointer) < 24 else pointer
                waiting += [(place, member), (place, key)]
