"""A dump on disk: how it differs from the server's list, and saving only what differs."""

import json
from collections import defaultdict
from pathlib import Path

from forecalld.connect.dump import encode
from forecalld.files import json_in, save
from forecalld.json_values import Json, items_of, table, text_of

# These lists are sets, which many servers write in another order at each start.
_UNORDERED = ("required", "enum", "type")


def save_if_changed(file: Path, document: Json) -> bool:
    """A file that still describes the server keeps its bytes, its time of capture included."""
    saved = read_dump(file)
    if saved and saved.get("alias") == document.get("alias") and not differences(saved, document):
        return False
    save(file, encode(document))
    return True


def read_dump(file: Path) -> Json | None:
    """None unless the file holds an object with a list of tools."""
    document = table(json_in(file))
    return document if isinstance(document.get("tools"), list) else None


def differences(saved: Json, fresh: Json) -> list[str]:
    """A line for each. Neither the order of tools and keys counts, nor how the dump was taken."""
    # As it would be saved, since that changes NaN.
    saved, fresh = (json.loads(encode(one), object_hook=_in_order) for one in (saved, fresh))
    lines = [
        f"changed: {what}"
        for key, what in (("server", "the server's name or version"), ("instructions",) * 2)
        if _text(saved.get(key)) != _text(fresh.get(key))
    ]
    old, new = _by_name(saved), _by_name(fresh)
    lines += [f"added: {name}" for name in new if name not in old]
    lines += [f"removed: {name}" for name in old if name not in new]
    return lines + [f"changed: {name}" for name in new if old.get(name, new[name]) != new[name]]


def _by_name(document: Json) -> dict[str, list[str]]:
    tools = defaultdict(list)
    for tool in items_of(document, "tools"):
        tools[text_of(tool, "name") or "a tool without a name"].append(_text(tool))
    return {name: sorted(texts) for name, texts in tools.items()}


def _in_order(members: Json) -> Json:
    lists = (key for key in _UNORDERED if isinstance(members.get(key), list))
    return members | {key: sorted(members[key], key=_text) for key in lists}


def _text(value: object) -> str:
    """For comparing, since Python holds 1 and true to be equal."""
    return json.dumps(value, sort_keys=True)
