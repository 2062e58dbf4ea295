"""The rule that lets a client call our read-only `kb_lookup` without asking the user."""

from forecalld.clients import jsonc
from forecalld.clients.catalog import Client
from forecalld.json_values import Json, items_of, table
from forecalld.setup import json_edit

_KEYS = ("permissions", "allow")


def is_in(document: Json, client: Client) -> bool:
    return bool(client.lookup_rule) and client.lookup_rule in _rules(document)


def set_rule(text: str, original: str, client: Client, *, wanted: bool) -> str:
    """A rule that the user had before we came is theirs, and stays."""
    rules = _rules(jsonc.loads(text))
    if not client.lookup_rule or wanted == (client.lookup_rule in rules):
        return text
    if wanted:
        return json_edit.put(text, (*_KEYS, len(rules)), client.lookup_rule)
    if is_in(jsonc.loads(original), client):
        return text
    text = json_edit.remove(text, (*_KEYS, rules.index(client.lookup_rule)))
    return json_edit.prune(text, _KEYS, original)


def _rules(document: Json) -> list[object]:
    return items_of(table(document, _KEYS[0]), _KEYS[1])
