"""Holds a client's files against what setup left there, and runs its hook commands."""

import os
import shutil
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from forecalld import paths
from forecalld.clients.catalog import OUR_ALIAS, SEARCH_ALIAS
from forecalld.clients.documents import read_document
from forecalld.clients.locations import Location
from forecalld.clients.servers import server_from
from forecalld.doctor.check import GIVE_KEY, RUN_SETUP, Check, failure
from forecalld.errors import ForecallError
from forecalld.json_values import table
from forecalld.net import addresses
from forecalld.setup import entries, hooks, launcher
from forecalld.setup.entries import Entry
from forecalld.setup.parts import ClientSurvey
from forecalld.setup.plan import OTHERS_MAY_USE, within_limit
from forecalld.setup.quirks import syntax_problems
from forecalld.setup.state import Install


def check_client(found: ClientSurvey, install: Install | None, *, run_hooks: bool) -> list[Check]:
    title = found.location.client.title
    if found.error:
        return [failure(title, found.error)]
    checks = [failure(title, problem) for problem in syntax_problems(found.location)]
    wants_kb = install.kb if install else found.parts.search is None
    if wants_kb or found.parts.kb:
        checks += [_entry(found, OUR_ALIAS, found.parts.kb), *_instructions(found)]
    if found.parts.search or (install and install.search):
        checks.append(_entry(found, SEARCH_ALIAS, found.parts.search))
    return [*checks, *_hooks(found, install, run=run_hooks)]


def _entry(found: ClientSurvey, alias: str, entry: Entry | None) -> Check:
    title, file = found.location.client.title, paths.shown(found.location.servers)
    if entry is None:
        return Check(title, f"the `{alias}` server is missing from {file}", RUN_SETUP)
    try:
        _check_entry(found, alias, entry)
    except ForecallError as error:
        return Check(title, f"the `{alias}` server in {file}: {error}", error.hint)
    return Check(title, f"the `{alias}` server is in {file}")


def _check_entry(found: ClientSurvey, alias: str, entry: Entry) -> None:
    client, file = found.location.client, found.location.servers
    server = server_from(client.name, alias, entry)
    if server is None:
        raise ForecallError("it is switched off", f"switch it on in {client.title}")
    if server.url and not client.url_key:
        raise ForecallError("a `url` entry makes the app drop every server", RUN_SETUP)
    if server.command and "mcp" not in server.command:
        raise ForecallError("it is the npm package's entry", f"{RUN_SETUP} to take it over")
    if server.command and shutil.which(server.command[0]) is None:
        raise ForecallError(f"its program {server.command[0]} is gone", RUN_SETUP)
    if alias != OUR_ALIAS or found.local:
        return
    if found.access is None:
        raise ForecallError("it has no key", GIVE_KEY)
    addresses.origin(found.access.url)
    if os.name == "posix" and entries.holds_key(client, entry) and _others_may_read(file):
        raise ForecallError("other users can read its key", RUN_SETUP)


def _others_may_read(file: Path) -> bool:
    return bool(file.stat().st_mode & OTHERS_MAY_USE)


def _instructions(found: ClientSurvey) -> Iterator[Check]:
    location, title = found.location, found.location.client.title
    if location.instructions is None:
        return
    file = paths.shown(location.instructions)
    if found.parts.instructions:
        yield Check(title, f"the instructions are in {file}")
    elif within_limit(location, replace(found.parts, instructions=True)).instructions:
        yield Check(title, f"the instructions are missing from {file}", RUN_SETUP)
    else:
        yield Check(title, f"the instructions are left out, as {file} has no room for them")


def _hooks(found: ClientSurvey, install: Install | None, *, run: bool) -> Iterator[Check]:
    location, parts, title = found.location, found.parts, found.location.client.title
    if location.hooks is None:
        return
    file, document = paths.shown(location.hooks), read_document(location.hooks)
    ours = hooks.our_hooks(document)
    expected = parts if ours or install is None else install
    events = hooks.wanted_events(location.client, sensor=expected.sensor, hint=expected.hint)
    present = {hook.event for hook in ours}
    if any(hook.old for hook in ours):
        yield Check(title, f"{file} has the npm package's hook", f"{RUN_SETUP} to take it over")
    elif missing := [event.name for event in events if event.name not in present]:
        yield Check(title, f"{file} lacks our hook on {', '.join(missing)}", RUN_SETUP)
    if ours:
        yield from _switched_off(location, document, ours)
    if run:
        for command in dict.fromkeys(hook.command for hook in ours if not hook.old):
            yield _run_hook(title, command, sorted(present))


def _switched_off(
    location: Location, document: dict[str, object], ours: list[hooks.Hook]
) -> Iterator[Check]:
    title, file = location.client.title, paths.shown(location.hooks or "")
    gemini = table(document, "hooksConfig")
    listed = gemini["disabled"] if isinstance(gemini.get("disabled"), list) else []
    if document.get("disableAllHooks") is True:
        yield Check(title, f"`disableAllHooks` is on in {file}", "turn it off")
    if gemini.get("enabled") is False or OUR_ALIAS in listed:
        yield Check(title, f"`hooksConfig` in {file} switches our hook off", "switch it on")
    if location.client.hooks_need_trust and (untrusted := _untrusted(location, ours)):
        # Trust is the user's own step, taken after setup, so its absence is no failure of ours.
        yield Check(title, f"note: {', '.join(untrusted)} will not run until trusted with /hooks")


def _untrusted(location: Location, ours: list[hooks.Hook]) -> list[str]:
    """The events for whose hook Codex has noted no trust. Its hashes are its own to check."""
    trusted = table(read_document(location.servers), "hooks", "state")
    places = {tuple(key.replace("_", "").rsplit(":", 3)[1:]) for key in trusted}
    return [
        hook.event
        for hook in ours
        if (hook.event.lower(), str(hook.keys[2]), str(hook.keys[-1])) not in places
    ]


def _run_hook(title: str, command: str, events: list[str]) -> Check:
    try:
        launcher.run_sample(command, "a test event from `forecall doctor`", {})
    except ForecallError as error:
        return failure(title, error)
    return Check(title, f"the hook on {', '.join(events)} reaches the daemon")
