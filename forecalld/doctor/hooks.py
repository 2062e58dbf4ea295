"""Whether a client's hooks are all there, may run, and reach the daemon."""

from collections.abc import Iterator
from pathlib import Path

from forecalld import paths
from forecalld.clients.catalog import OUR_ALIAS
from forecalld.clients.documents import read_document
from forecalld.clients.locations import Location
from forecalld.doctor.check import RUN_SETUP, Check, failure
from forecalld.errors import ForecallError
from forecalld.files import json_in
from forecalld.json_values import Json, items_of, table
from forecalld.setup import hooks, launcher
from forecalld.setup.parts import ClientSurvey
from forecalld.setup.state import Install

TRUST_THEM = "type /hooks in Codex, and trust them"


def check_hooks(found: ClientSurvey, install: Install | None, *, run: bool) -> Iterator[Check]:
    location, parts, title = found.location, found.parts, found.location.client.title
    if location.hooks is None:
        return
    file, document = paths.shown(location.hooks), read_document(location.hooks)
    ours = hooks.our_hooks(document)
    expected = parts if ours or install is None else install
    events = hooks.wanted_events(location.client, sensor=expected.sensor, hint=expected.hint)
    missing = [event for event in events if event.name not in {hook.event for hook in ours}]
    newer = [event.name for event in missing if event.is_newer]
    if parts.hint and any(hooks.has_stale_matcher(one, location.client, hint=True) for one in ours):
        newer.append("the loading of tools")
    if any(hook.old for hook in ours):
        yield Check(title, f"{file} has the npm package's hook", f"{RUN_SETUP} to take it over")
    elif lacking := [event.name for event in missing if not event.is_newer]:
        yield Check(title, f"{file} lacks our hook on {', '.join(lacking)}", RUN_SETUP)
    elif newer:
        message = f"running setup again would add hooks on {' and '.join(newer)}"
        yield Check(title, f"{message}, which advise before a first call", advice=RUN_SETUP)
    if ours:
        yield from _switched_off(location, document)
        yield from _trust(location, ours)
    for command in dict.fromkeys(hook.command for hook in ours if not hook.old):
        if not launcher.is_ours(command):
            yield Check(title, f"the hook in {file} belongs to another home or folder", RUN_SETUP)
        elif run:
            yield _run_hook(title, command, sorted({hook.event for hook in ours}))


def _switched_off(location: Location, document: Json) -> Iterator[Check]:
    client, file = location.client, paths.shown(location.hooks or "")
    if client.settings_name:
        settings = location.servers.with_name(client.settings_name)
        file, document = paths.shown(settings), table(json_in(settings))
    gemini = table(document, "hooksConfig")
    if document.get("disableAllHooks") is True:
        yield Check(client.title, f"`disableAllHooks` is on in {file}", "turn it off")
    if gemini.get("enabled") is False or OUR_ALIAS in items_of(gemini, "disabled"):
        yield Check(client.title, f"`hooksConfig` in {file} switches our hook off", "switch it on")
    features = table(read_document(location.servers), "features") if client.hooks_need_trust else {}
    if features.get("hooks", features.get("codex_hooks")) is False:
        message = f"`[features] hooks = false` in {paths.shown(location.servers)} stops every hook"
        yield Check(client.title, message, "set it to true, or take the line out")
    for managed in _managed_files(client.managed_folders):
        for setting in ("allowManagedHooksOnly", "disableAllHooks"):
            if table(json_in(managed)).get(setting) is True:
                message = f"`{setting}` in {managed} stops our hook"
                yield Check(client.title, message, "ask whoever manages this machine to allow it")


def _managed_files(folders: tuple[str, ...]) -> Iterator[Path]:
    for folder in map(Path, folders):
        yield folder / "managed-settings.json"
        yield from sorted(folder.glob("managed-settings.d/*.json"))


def _trust(location: Location, ours: list[hooks.Hook]) -> Iterator[Check]:
    if untrusted := untrusted_events(location, ours):
        message = f"{', '.join(untrusted)} will not run until trusted with /hooks"
        yield Check(location.client.title, message, advice=TRUST_THEM)


def untrusted_events(location: Location, ours: list[hooks.Hook]) -> list[str]:
    """The events for whose hook Codex has noted no trust. Its hashes are its own to check."""
    if not location.client.hooks_need_trust:
        return []
    trusted = table(read_document(location.servers), "hooks", "state")
    places = {tuple(key.replace("_", "").rsplit(":", 3)[1:]) for key in trusted}
    return [
        hook.event
        for hook in ours
        if (hook.event.lower(), str(hook.keys[2]), str(hook.keys[-1])) not in places
    ]


def has_trusted_hook(found: ClientSurvey) -> bool:
    """Every client but Codex runs a hook without being asked."""
    if found.error or not found.location.hooks:
        return False
    ours = hooks.our_hooks(read_document(found.location.hooks))
    return len(untrusted_events(found.location, ours)) < len(ours)


def _run_hook(title: str, command: str, events: list[str]) -> Check:
    try:
        launcher.run_sample(command, "a test event from `forecall doctor`", {})
    except ForecallError as error:
        return failure(title, error)
    return Check(title, f"the hook on {', '.join(events)} reaches the daemon")
