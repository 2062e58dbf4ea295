"""Changes to an input schema after which a call that used to be valid no longer is."""

import json
from collections import deque
from collections.abc import Iterator
from typing import Any

from forecalld.json_values import Json
from forecalld.lint.shapes import Shape, Shapes, TooIntricate, type_names


def breaking_changes(old_schema: Json, new_schema: Json) -> list[Json]:
    """A change in a definition that several arguments share is named at the first of them."""
    # As text, since Python holds 1 and true to be equal.
    if json.dumps(old_schema) == json.dumps(new_schema):
        return []
    changes: list[Json] = []
    try:
        for change in _walk(Shapes(old_schema), Shapes(new_schema)):
            changes.append(change)
    except TooIntricate:
        changes.append({"code": "not_comparable"})
    return changes


def _walk(olds: Shapes, news: Shapes) -> Iterator[Json]:
    waiting: deque[tuple[str, Any, Any]] = deque([("", olds.root, news.root)])
    opened: set[tuple[int, ...]] = set()
    while waiting:
        path, old_node, new_node = waiting.popleft()
        old, new = olds.of(old_node), news.of(new_node)
        if path:
            yield from _narrowed(path, old, new)
        insides = (id(old.properties), id(new.properties), id(old.items), id(new.items))
        key = (*insides, hash(old.required), hash(new.required))
        if key in opened or _nothing_in_common(old, new):
            continue
        opened.add(key)
        olds.spend(1 + len(old.properties) + len(path) // 8)
        prefix = f"{path}." if path else ""
        yield from _members_changed(prefix, old, new)
        kept = (name for name in old.properties if name in new.properties)
        waiting += ((prefix + name, old.properties[name], new.properties[name]) for name in kept)
        if new.items is not None and (old.types is None or "array" in old.types):
            waiting.append((f"{path}[]", old.items, new.items))


def _nothing_in_common(old: Shape, new: Shape) -> bool:
    """After a change of type, what lay inside the old one is not worth listing."""
    if old.types is None or new.types is None:
        return False
    return not old.types & new.types & {"object", "array"}


def _narrowed(path: str, old: Shape, new: Shape) -> Iterator[Json]:
    if new.types is not None and (old.types is None or not old.types <= new.types):
        names = {"from": type_names(old.types), "to": type_names(new.types)}
        yield {"code": "type_changed", "param": path, **names}
    elif new.values is not None and old.values is None:
        yield {"code": "values_limited", "param": path, "values": sorted(new.values)}
    elif new.values is not None and old.values is not None and old.values - new.values:
        yield {"code": "values_removed", "param": path, "values": sorted(old.values - new.values)}


def _members_changed(prefix: str, old: Shape, new: Shape) -> Iterator[Json]:
    for name in old.properties:
        if name not in new.properties:
            yield {"code": "argument_removed", "param": prefix + name}
    for name in sorted(new.required - old.required):
        yield {"code": "newly_required", "param": prefix + name}
