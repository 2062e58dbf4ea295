"""Holds a client's files against what setup left there, and runs its hook commands."""

import os
import shutil
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from forecalld import paths
from forecalld.clients import wrapped
from forecalld.clients.catalog import OUR_ALIAS, SEARCH_ALIAS
from forecalld.clients.documents import read_document
from forecalld.clients.servers import server_from
from forecalld.doctor.check import GIVE_KEY, RUN_SETUP, Check, failure
from forecalld.doctor.hooks import check_hooks
from forecalld.errors import ForecallError
from forecalld.net import addresses
from forecalld.setup import entries, wrapping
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
    return [*checks, *check_hooks(found, install, run=run_hooks), *_wrapping(found, install)]


def _wrapping(found: ClientSurvey, install: Install | None) -> Iterator[Check]:
    if not (found.parts.wrap or (install and install.wrap)):
        return
    client, state = found.location.client, paths.state_folder()
    stale = wrapping.stale_in(read_document(found.location.servers), client)
    aliases = [one.alias for one in found.servers if one.is_wrapped]
    launchers = {alias: wrapped.launcher_file(alias, client.name, state) for alias in aliases}
    if broken := [alias for alias in aliases if alias in stale or not launchers[alias].exists()]:
        yield Check(client.title, f"the wrapping of {', '.join(broken)} is out of date", RUN_SETUP)
    elif aliases:
        yield Check(client.title, f"wrapped: {', '.join(aliases)}")
    if bare := [one.alias for one in found.servers if one.awaits_wrapping]:
        yield Check(client.title, f"not wrapped yet: {', '.join(bare)}", advice=RUN_SETUP)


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
