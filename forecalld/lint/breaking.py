"""What changed in one tool for those who call it: what breaks them, and what only differs."""

import json
from collections.abc import Iterator

from forecalld.json_values import Json, table
from forecalld.lint.comparison.walk import HARMLESS, Change, Walk
from forecalld.lint.shapes import TooIntricate

# The codes of the changes that break nobody.
NOTES = frozenset(
    (
        "text_changed",
        "hint_changed",
        "default_noted",
        "argument_added",
        "output_added",
        "schema_changed",
    )
)
# What a hint means when it is absent. For each, that is also the value that promises less.
_HINT_DEFAULTS = {
    "readOnlyHint": False,
    "destructiveHint": True,
    "idempotentHint": False,
    "openWorldHint": True,
}
_ARGUMENT_CODES = {
    "member_removed": "argument_removed",
    "member_added": "argument_added",
    "required": "newly_required",
    "type": "type_changed",
    "value_removed": "values_removed",
    "limit": "limit_tightened",
    "closed": "schema_closed",
    "condition": "condition_changed",
    "default": "default_changed",
}
_OUTPUT_CODES = {
    "member_removed": "output_removed",
    "member_added": "output_added",
    "required": "output_optional",
    "type": "output_changed",
    "limit": "output_changed",
    "value_removed": "output_values_added",
    "values_limited": "output_unlimited",
    "condition": "condition_changed",
}
_ABOUT_VALUES = ("value_removed", "values_limited")


def breaking_changes(old_schema: Json, new_schema: Json) -> list[Json]:
    """A change in a definition that several arguments share is named at the first of them."""
    changes = schema_changes("inputSchema", old_schema, new_schema)
    return [change for change in changes if change["code"] not in NOTES]


def tool_changes(old: Json, new: Json) -> Iterator[Json]:
    """Between two definitions of one tool. Those with a code in NOTES break nobody."""
    yield from _hint_changes(table(old, "annotations"), table(new, "annotations"))
    for key in ("title", "description"):
        yield from text_changes(key, old.get(key, ""), new.get(key, ""))
    yield from schema_changes("inputSchema", table(old, "inputSchema"), table(new, "inputSchema"))
    if "outputSchema" in old and "outputSchema" in new:
        yield from schema_changes("outputSchema", old["outputSchema"], new["outputSchema"])
    elif "outputSchema" in old or "outputSchema" in new:
        code = "output_added" if "outputSchema" in new else "output_removed"
        yield {"code": code, "param": "outputSchema"}


def text_changes(subject: str, old: str, new: str) -> Iterator[Json]:
    if old != new:
        yield {"code": "text_changed", "subject": subject, "from": old, "to": new}


def schema_changes(key: str, old: Json, new: Json) -> list[Json]:
    """`key` is `inputSchema` or `outputSchema`."""
    # As text, since Python holds 1 and true to be equal.
    if json.dumps(old, sort_keys=True) == json.dumps(new, sort_keys=True):
        return []
    is_result = key == "outputSchema"
    walk = Walk(new, old, is_result=True) if is_result else Walk(old, new, is_result=False)
    found: dict[Change, None] = {}
    unfinished = []
    try:
        for change in walk.changes():
            found[change] = None
    except (TooIntricate, RecursionError):
        unfinished.append({"code": "not_comparable"})
    return [*_worded(list(found), key), *unfinished] or [{"code": "schema_changed", "subject": key}]


def _worded(changes: list[Change], key: str) -> list[Json]:
    """The values that one argument lost make one change."""
    is_result = key == "outputSchema"
    codes = _OUTPUT_CODES if is_result else _ARGUMENT_CODES
    retyped = {change.path for change in changes if change.kind == "type"}
    broken = {change.path for change in changes if change.kind not in HARMLESS}
    worded: dict[object, Json] = {}
    for change in changes:
        kind, path = change.kind, change.path
        if kind in _ABOUT_VALUES and path in retyped:
            continue
        if kind == "member_added" and path in broken:
            continue
        param = f"{key}.{path}" if is_result and path else path or key
        head: Json = {"code": codes.get(kind, kind), "param": param}
        old, new = (change.wide, change.narrow) if is_result else (change.narrow, change.wide)
        if kind in _ABOUT_VALUES:
            worded.setdefault((kind, path), {**head, "values": []})["values"].append(old or new)
        elif kind == "text_changed":
            worded[change] = next(text_changes(param, old, new), {})
        else:
            # The code `type_changed` says which keyword it is.
            if change.keyword and head["code"] != "type_changed":
                head["keyword"] = change.keyword
            if old or new:
                head |= {"from": old or None, "to": new or None}
            worded[change] = head
    for one in worded.values():
        one.get("values", []).sort()
    return list(filter(None, worded.values()))


def _hint_changes(old: Json, new: Json) -> Iterator[Json]:
    for hint, default in _HINT_DEFAULTS.items():
        if old.get(hint) != new.get(hint):
            promised, promises = (_promises(side, hint, default) for side in (old, new))
            code = "effects_changed" if promised and not promises else "hint_changed"
            was, now = (json.dumps(side[hint]) if hint in side else None for side in (old, new))
            yield {"code": code, "keyword": hint, "from": was, "to": now}
    yield from text_changes("annotations.title", old.get("title", ""), new.get("title", ""))


def _promises(hints: Json, hint: str, default: bool) -> bool:
    """A tool that only reads destroys nothing and can be repeated, whatever those hints say."""
    follows = hints.get("readOnlyHint") and hint in ("destructiveHint", "idempotentHint")
    return bool(follows or hints.get(hint, default) != default)
