"""Our hooks in a client's JSON, known by their command: clients refuse any key of ownership."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from forecalld.clients import jsonc
from forecalld.clients.catalog import Client, HookEvent
from forecalld.json_values import items_of, table
from forecalld.setup import json_edit
from forecalld.setup.json_edit import Keys
from forecalld.setup.launcher import hook_fields
from forecalld.shells import is_hook_command

# As the npm package wrote it, or as someone would by hand.
_OLD = re.compile(
    r"(?:\S*npx(?: -y| --yes)? )?(?:\S*/)?forecall(?:@\S+)? hook(?: --sensor| --hint)*"
)


@dataclass(frozen=True)
class Hook:
    # Under `hooks`: the event, its group if the client has groups, and the hook's place in that.
    keys: Keys
    command: str
    matcher: object = None
    # The matcher of its group is then also that of someone else's hook.
    shares_group: bool = False

    @property
    def event(self) -> str:
        return str(self.keys[1])

    @property
    def item_keys(self) -> Keys:
        """Its item in the event's list, which is either its group or the hook itself."""
        return self.keys[:3]

    @property
    def old(self) -> bool:
        return not is_hook_command(self.command)

    @property
    def sensor(self) -> bool:
        return " --sensor" in self._flags

    @property
    def hint(self) -> bool:
        return " --hint" in self._flags or not self.sensor

    @property
    def _flags(self) -> str:
        return self.command.rpartition("hook")[2]


def our_hooks(document: dict[str, Any]) -> list[Hook]:
    return [
        _hook_at(document, keys, command)
        for keys, hook in _all_hooks(document)
        if isinstance(command := table(hook).get("command"), str)
        if is_hook_command(command) or _OLD.fullmatch(command.strip())
    ]


def _hook_at(document: dict[str, Any], keys: Keys, command: str) -> Hook:
    _, event, index, *in_group = keys
    item = document["hooks"][event][index]
    shares_group = bool(in_group) and len(item["hooks"]) > 1
    return Hook(keys, command, item.get("matcher"), shares_group)


def has_stale_matcher(hook: Hook, client: Client, *, hint: bool) -> bool:
    """It is one that we wrote, and not the one for now. One that the user edited is theirs."""
    for event in client.hook_events:
        if event.name == hook.event and event.hint_matcher:
            return hook.matcher == event.matcher_for(hint=not hint)
    return False


def wanted_events(
    client: Client, *, sensor: bool, hint: bool, guard: bool = False
) -> list[HookEvent]:
    wanted = {"sensor": sensor, "hint": hint, "guard": guard and hint}
    return [event for event in client.hook_events if any(wanted[role] for role in event.roles)]


def set_hooks(
    text: str, original: str, client: Client, *, sensor: bool, hint: bool, guard: bool = False
) -> str:
    """With exactly one hook of ours on each event that is needed, and none elsewhere."""
    wanted = wanted_events(client, sensor=sensor, hint=hint, guard=guard)
    events = {event.name: replace(event, matcher=event.matcher_for(hint=hint)) for event in wanted}
    can_hint = bool(wanted_events(client, sensor=False, hint=True))
    fields = hook_fields(client.name, sensor=sensor, hint=hint and can_hint)
    found = our_hooks(jsonc.loads(text))
    # Codex trusts a hook by its position, so ours is updated where it stands.
    stale = [hook for hook in found if has_stale_matcher(hook, client, hint=hint)]
    usable = [hook for hook in found if not hook.old and not (hook in stale and hook.shares_group)]
    kept = {hook.event: hook for hook in reversed(usable) if hook.event in events}
    for hook in kept.values():
        for key, value in fields.items():
            text = json_edit.put(text, (*hook.keys, key), value)
        if hook in stale:
            text = json_edit.put(text, (*hook.item_keys, "matcher"), events[hook.event].matcher)
    for name, event in events.items():
        if name not in kept:
            text = _appended(text, client, event, fields)
    for hook in reversed(found):
        if hook not in kept.values():
            text = _without(text, hook, original)
    return _without_header(text, client, original) if found and not events else text


def _all_hooks(document: dict[str, Any]) -> Iterator[tuple[Keys, object]]:
    events = table(document, "hooks")
    for event in events:
        for index, item in enumerate(items_of(events, event)):
            yield ("hooks", event, index), item
            for place, hook in enumerate(items_of(item, "hooks")):
                yield ("hooks", event, index, "hooks", place), hook


def _appended(text: str, client: Client, event: HookEvent, fields: dict[str, str]) -> str:
    document = jsonc.loads(text)
    for key, value in client.hooks_header.items():
        if key not in document:
            text = json_edit.put(text, (key,), value)
    hook = {**client.hook_fields, **fields}
    matcher = {"matcher": event.matcher} if event.matcher else {}
    item = {**matcher, "hooks": [hook]} if client.grouped_hooks else {**hook, **matcher}
    position = len(items_of(table(document, "hooks"), event.name))
    return json_edit.put(text, ("hooks", event.name, position), item)


def _without(text: str, hook: Hook, original: str) -> str:
    # Others of its group may have been removed since it was found.
    hook = _hook_at(jsonc.loads(text), hook.keys, hook.command)
    text = json_edit.remove(text, hook.keys if hook.shares_group else hook.item_keys)
    return json_edit.prune(text, ("hooks", hook.event), original)


def _without_header(text: str, client: Client, original: str) -> str:
    """Unless hooks that the user has added since need it."""
    before = jsonc.loads(original)
    if table(jsonc.loads(text), "hooks") in ({}, table(before, "hooks")):
        for key in client.hooks_header.keys() - before.keys():
            text = json_edit.prune(json_edit.remove(text, (key,)), (), original)
    return text
