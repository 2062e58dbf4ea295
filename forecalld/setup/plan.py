"""From the parts that a client should have to the new text of each of its files. Writes nothing."""

import os
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from forecalld import paths
from forecalld.clients import jsonc
from forecalld.clients.catalog import OUR_ALIAS, OUR_SERVERS, SEARCH_ALIAS
from forecalld.clients.documents import parse_document, read_text
from forecalld.clients.locations import Location
from forecalld.errors import ForecallError
from forecalld.json_values import Json, table
from forecalld.setup import allow_rule, entries, hooks, instructions, wrapping
from forecalld.setup.lines import CannotEdit, newline_of
from forecalld.setup.parts import NOTHING, Parts
from forecalld.setup.state import Ledger
from forecalld.text import utf16_length

OTHERS_MAY_USE = 0o077
# Is told of an error that does not stop the rest of the work.
OnError = Callable[[ForecallError], None]


@dataclass(frozen=True)
class Change:
    file: Path
    location: Location
    parts: Parts
    # None for a file that does not exist.
    old: str | None
    new: str | None

    @property
    def holds_key(self) -> bool:
        is_servers = self.file == self.location.servers
        return is_servers and entries.holds_key(self.location.client, self.parts.kb)

    @property
    def exposes_key(self) -> bool:
        mode = self.file.stat().st_mode if self.old is not None and os.name == "posix" else 0
        return self.holds_key and bool(mode & OTHERS_MAY_USE)

    @property
    def needed(self) -> bool:
        return self.old != self.new or self.exposes_key

    def documents(self) -> tuple[Json, Json]:
        """Before and after, for a file of settings."""
        return parse_document(self.file, self.old or ""), parse_document(self.file, self.new or "")

    @property
    def may_wrap(self) -> bool:
        return _may_wrap(self.file, self.location)

    def keys(self) -> set[str]:
        """Our key, before and after, so that neither is shown or copied."""
        client, found = self.location.client, [self.parts.kb]
        if self.file == self.location.servers:
            servers = table(parse_document(self.file, self.old or ""), client.servers_key)
            found.append(table(servers, OUR_ALIAS))
        return {access.key for entry in found if (access := entries.access_of(client, entry))}


@dataclass(frozen=True)
class ClientPlan:
    location: Location
    parts: Parts
    changes: list[Change]
    # False when a file had to be left out, so that the client is not recorded as done.
    whole: bool = True


def client_error(location: Location, error: ForecallError) -> ForecallError:
    """The same error, saying which client it concerns."""
    return ForecallError(f"{location.client.title}: {error}", error.hint)


def files_of(location: Location) -> list[Path]:
    files = (location.servers, location.hooks, location.instructions)
    return list(dict.fromkeys(file for file in files if file))


def plan_client(location: Location, parts: Parts, ledger: Ledger) -> list[Change]:
    """The changes that are needed. Raises if any file has no safe place for its part."""
    changes = [plan_file(file, location, parts, ledger) for file in files_of(location)]
    install = ledger.install_at(location)
    earlier = install.location() if install else location
    # The client reads another file of instructions now, so our block moves.
    if earlier.instructions and not same_file(earlier.instructions, location.instructions):
        changes.append(plan_file(earlier.instructions, earlier, NOTHING, ledger))
    return [change for change in changes if change.needed]


def plan_file(file: Path, location: Location, parts: Parts, ledger: Ledger) -> Change:
    old = read_text(file)
    # A broken file with nothing of ours in it is no obstacle to a removal.
    if parts == NOTHING and "forecall" not in (old or ""):
        return Change(file, location, parts, old, old)
    record = ledger.original_of(file)
    original = record.text() if record else ""
    start = _seeded(old or "", file, location)
    try:
        new = _edited(start, _seeded(original or "", file, location), file, location, parts)
        if _may_wrap(file, location):
            without_args = record.without_args if record else []
            new = wrapping.set_wrapped(new, location.client, without_args, wanted=parts.wrap)
    except (CannotEdit, RecursionError) as error:
        problem = error if isinstance(error, CannotEdit) else "it is nested too deeply"
        raise ForecallError(
            f"cannot edit {paths.shown(file)}: {problem}; it was left as it is",
            "change that, then run the command again",
        ) from None
    if new == start:
        return Change(file, location, parts, old, old)
    emptied = record and _only_seed(new, original, file, location)
    return Change(file, location, parts, old, original if emptied else new)


def has_ours(change: Change, text: str | None) -> bool:
    """Whether that text of the change's file holds any part of ours."""
    file, location = change.file, change.location
    if file == location.instructions:
        return instructions.has_block(text or "")
    document = parse_document(file, text or "")
    servers = table(document, location.client.servers_key)
    has_entry = any(entries.is_ours(servers.get(alias)) for alias in OUR_SERVERS)
    has_rule = change.parts.allow_lookup and allow_rule.is_in(document, location.client)
    is_wrapped = bool(wrapping.wrapped_in(document, location.client))
    return has_entry or has_rule or is_wrapped or bool(hooks.our_hooks(document))


def within_limit(location: Location, parts: Parts) -> Parts:
    """Without the instructions where they would push the user's own past the client's limit."""
    limit = location.client.instructions_limit
    if limit and location.instructions and parts.instructions:
        text = read_text(location.instructions) or ""
        return replace(parts, instructions=utf16_length(instructions.with_block(text)) <= limit)
    return parts


def check_writable(change: Change) -> Change:
    """A rename would replace a read-only file without a word, so this asks first."""
    real = Path(os.path.realpath(change.file))
    folder = next(parent for parent in real.parents if os.path.exists(parent))
    for path in (real, folder) if change.old is not None else (folder,):
        if not path.stat().st_mode & 0o222 or not os.access(path, os.W_OK):
            raise ForecallError(
                f"cannot change {paths.shown(change.file)}: "
                f"{'it' if path == real else paths.shown(path)} is read-only",
                "make it writable, then run the command again",
            )
    return change


def same_file(one: Path, other: Path | None) -> bool:
    return other is not None and os.path.realpath(one) == os.path.realpath(other)


def _edited(text: str, original: str, file: Path, location: Location, parts: Parts) -> str:
    client = location.client
    if file == location.instructions:
        if not parts.instructions:
            return instructions.without_block(text)
        return instructions.with_block(text, short=parts.advice_comes)
    servers = table(parse_document(file, text), client.servers_key)
    if file == location.servers:
        for alias, entry in ((OUR_ALIAS, parts.kb), (SEARCH_ALIAS, parts.search)):
            if entries.must_change(alias, servers.get(alias), entry):
                text = entries.set_entry(text, original, file, client, alias, entry)
    if file == location.hooks:
        wanted = {"sensor": parts.sensor, "hint": parts.hint, "guard": parts.guard}
        text = hooks.set_hooks(text, original, client, **wanted)
        text = allow_rule.set_rule(text, original, client, wanted=parts.allow_lookup)
    return text


def _may_wrap(file: Path, location: Location) -> bool:
    return file == location.servers and location.client.needs_wrap


def _seeded(text: str, file: Path, location: Location) -> str:
    """With what a file that is new or blank needs before it can take an edit."""
    if file == location.instructions:
        return text or location.client.instructions_header
    if file.suffix == ".toml" or not jsonc.is_blank(text):
        return text
    newline = newline_of(text)
    open_line = text.removeprefix(jsonc.BOM) and not text.endswith("\n")
    return f"{text}{newline if open_line else ''}{{}}{newline}"


def _only_seed(text: str, original: str | None, file: Path, location: Location) -> bool:
    seed = _seeded(original or "", file, location)
    return text.strip() == seed.strip() if original is None else text == seed
