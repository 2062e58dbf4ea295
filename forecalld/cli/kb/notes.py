"""`forecall kb note` and `promote`: what a person writes down for agents."""

import time
from argparse import ArgumentParser, Namespace

from forecalld import config, paths
from forecalld.checked_json import MAX_NAME_CHARS, Fields
from forecalld.cli.kb import known_names, repository
from forecalld.cli.kb.records import say_shared, team_origin
from forecalld.cli.options import kb_location
from forecalld.cli.output import print_json, say, warn
from forecalld.cli.unheard import warn_if_unheard
from forecalld.control import daemon_client
from forecalld.errors import ForecallError
from forecalld.json_values import Json
from forecalld.kb import bans, notebook, notes_file, promotion, queries
from forecalld.kb.cleaning import Intake
from forecalld.kb.note import MAX_NOTE_CHARS, MAX_WHEN_CHARS, Note, can_match, shown_tool, tidied
from forecalld.kb.store.bans import binding
from forecalld.privacy.excerpt import own_rules
from forecalld.storage import database
from forecalld.text import storable

# For each part of a note: what it is called on the command line, and its greatest length.
_PARTS = {
    "server": ("--server", MAX_NAME_CHARS),
    "tool": ("--tool", MAX_NAME_CHARS),
    "when": ("--when", MAX_WHEN_CHARS),
    "text": ("the note", MAX_NOTE_CHARS),
}


def _note_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("text", metavar="TEXT", help=f"what agents should know, in {MAX_NOTE_CHARS} characters")
    add("--server", metavar="NAME", required=True, help="as your client calls it")
    add("--tool", metavar="PATTERN", help="such as list_orders or 'create_*' (default: any)")
    add("--when", metavar="TEXT", help="tell it after an error that contains this text")
    add("--here", action="store_true", help="do not share it with the team")
    add("--repo", action="store_true", help=f"write it to {notes_file.NAME.as_posix()}")
    add("--json", action="store_true", help="print JSON")
    kb_location.add_options(parser)


def _note(args: Namespace) -> None:
    places = sum((args.here, args.repo, kb_location.is_team(args)))
    if places > 1:
        raise ForecallError("a note goes to one place", "give one of --here, --repo and --team")
    parts = {name: _checked(name, getattr(args, name)) for name in _PARTS}
    known = [] if kb_location.is_team(args) else known_names.known_servers()
    origin = ""
    if args.repo:
        written = _write_to_repository(parts)
    elif kb_location.is_team(args):
        with kb_location.editing_team(args) as db:
            written = notebook.write(db, Intake(), Fields(parts, "options"), time.time())
    else:
        origin = "" if args.here else team_origin()
        identity = known_names.sole_identity(parts["server"], known)
        written = daemon_client.request(
            "kb.note", **parts, identity=identity, keep_original=True, share_with=origin
        )
    if not kb_location.is_team(args):
        known_names.warn_of_unknown_names(parts["server"], parts["tool"], known)
        _warn_of_ban(written)
        warn_if_unheard(parts["server"], parts["tool"], only_here=args.repo)
    if written["when"] and not can_match(written["when"]):
        warn("redaction left nothing of --when, so the note fits no error")
    _show(written, args.json)
    if origin and not args.json:
        _show_sharing(written, origin)
    elif not (origin or places or config.load().kb.local):
        warn("the note stays on this machine, as no text is being sent; `forecall status` says why")


def _checked(name: str, given: str | None) -> str:
    label, limit = _PARTS[name]
    value = tidied(storable(given or ""))
    if given is not None and not value:
        raise ForecallError(f"{label} is empty; nothing was written")
    if len(value) > limit:
        raise ForecallError(
            f"{label} has {len(value):,} characters; nothing was written",
            f"shorten it to {limit}",
        )
    return value


def _write_to_repository(parts: dict[str, str]) -> Json:
    note = notes_file.note_of(parts, own_rules(config.load().redact))
    file, is_new = repository.add(note)
    shown = {name: getattr(note, name) for name in ("id", *_PARTS)}
    return shown | {"duplicate": not is_new, "file": str(file)}


def _show(written: Json, as_json: bool) -> None:
    if as_json:
        print_json(written)
        return
    verb = "Already there as" if written["duplicate"] else "Added"
    place = f" in {paths.shown(written['file'])}" if "file" in written else ""
    say(f"{verb} note {written['id']}{place}: {written['text']}")
    subject = f"{shown_tool(written['tool'])} on {written['server']}"
    if written["when"]:
        say(f'Agents hear it when {subject} fails with "{written["when"]}".')
    else:
        say(f"Agents hear it before they first call {subject}.")
    if place and not written["duplicate"] and repository.is_in_git():
        say("Review that file and commit it, to share the note.")


def _show_sharing(written: Json, origin: str) -> None:
    shareable = written["shareable"]
    if not say_shared(origin):
        return
    if shareable["text"] != written["text"]:
        say(f"Teammates read: {shareable['text']}")
    if shareable["when"] != written["when"]:
        warn(f'teammates get --when as "{shareable["when"]}", which may not fit the same errors')


def _warn_of_ban(written: Json) -> None:
    note = Note(written["id"], "", written["server"], written["tool"], written["text"])
    with database.reading() as db:
        for ban in binding(db) if db else ():
            if bans.covers_note(ban, note):
                warn(f"this text is banned, and is not told until `forecall kb unban {ban.id}`")


def _promote_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("id", metavar="ID", help="a pitfall, a fix or a note that `forecall kb list` shows")
    add("--text", metavar="TEXT", help="your own wording of it")
    add("--json", action="store_true", help="print JSON")


def _promote(args: Namespace) -> None:
    if known := queries.one_named(args.id, repository.notes()):
        raise ForecallError(f"note {known.id} is in this repository already")
    with database.reading() as db:
        if db is None:
            raise queries.UnknownId(args.id)
        note = promotion.as_note(db, args.id, _checked("text", args.text), time.time())
    _show(_write_to_repository({name: getattr(note, name) for name in _PARTS}), args.json)


ACTIONS = (
    ("note", "write down what agents should know about a server", _note_options, _note),
    ("promote", "turn a pitfall into a note in this repository", _promote_options, _promote),
)
