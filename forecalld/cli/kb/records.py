"""`forecall kb add`, `forget`, `export` and `import`.

This machine's KB is changed through the daemon, its only writer; a team's directly.
"""

import sys
import time
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from contextlib import nullcontext
from pathlib import Path

from forecalld import config, files, paths
from forecalld.checked_json import Fields
from forecalld.cli.kb import known_names, repository
from forecalld.cli.options import kb_location, project
from forecalld.cli.output import print_json, say, warn
from forecalld.control import daemon_client
from forecalld.errors import ForecallError
from forecalld.json_values import Json
from forecalld.kb import editing, exchange, export_file, notebook, notes_file, queries
from forecalld.kb.cleaning import Intake
from forecalld.kb.note import shown_tool
from forecalld.kb.store import provenance
from forecalld.kb.store.groups import Group
from forecalld.privacy import gate
from forecalld.privacy.ignore import names_server
from forecalld.sharing import withheld
from forecalld.storage import database
from forecalld.storage.database import Sql
from forecalld.team import team_database
from forecalld.text import counted, one_line


def _add_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("failure", nargs="?", metavar="ID", help="a failure that `forecall failures` lists")
    add("--server", metavar="NAME", help="with --tool and --error, instead of ID")
    add("--tool", metavar="NAME")
    add("--error", "--error-text", dest="text", metavar="TEXT", help="the error, verbatim")
    add("--workaround", metavar="TEXT", required=True, help="what an agent should do")
    add("--notes", metavar="TEXT", help="shown by kb_lookup, and not in hints")
    add("--here", action="store_true", help="do not share it with the team")
    add("--json", action="store_true", help="print JSON")
    kb_location.add_options(parser)


def _add(args: Namespace) -> None:
    described = (args.server, args.tool, args.text)
    is_named_once = not any(described) if args.failure else all(described)
    if not is_named_once:
        raise ForecallError(
            "name the failure by its ID, or by all of --server, --tool and --error",
            "`forecall failures` lists the ids",
        )
    names = ("failure", "server", "tool", "text", "workaround", "notes")
    params = {name: getattr(args, name) for name in names}
    origin = ""
    if kb_location.is_team(args):
        with kb_location.editing_team(args) as db:
            added = editing.add(db, Intake(), Fields(params, "options"), time.time())
    else:
        origin = "" if args.here else team_origin()
        added = daemon_client.request("kb.add", **params, share_with=origin)
        if args.server:
            known_names.warn_of_unknown_names(args.server, args.tool, known_names.known_servers())
    if args.json:
        print_json(added)
        return
    verb = "Already there as" if added["duplicate"] else "Added"
    say(f"{verb} record {added['id']} of failure {added['failure']}: {one_line(added['text'])}")
    if origin:
        say_shared(origin)


def say_shared(origin: str) -> bool:
    """False if it is known that teammates will not get it."""
    with database.reading() as db:
        is_read_only = db is not None and withheld.is_read_only(db, origin)
    if is_read_only:
        say(f"Teammates will not get it, as your key for {origin} may only read.")
        return False
    say(
        f"If {origin} is a team's KB that takes text from your key, it is shared there at the next "
        "sync. Under review, teammates get it once an admin has approved it."
    )
    return True


def team_origin() -> str:
    """Where a text written now may be sent, if anywhere."""
    from forecalld.outbox import ceiling
    from forecalld.outbox.destination import Destinations

    settings = config.load()
    with database.reading() as db:
        allowed = gate.under_ceiling(settings, ceiling.read(db)) if db else settings
    if not settings.sending(time.time()) or not gate.lets_notes_out(allowed):
        return ""
    return Destinations("").current(settings).origin


def _forget_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("ids", nargs="+", metavar="ID", help="a record, or a failure with all of its records")
    add("--here", action="store_true", help="leave the team's copy alone")
    kb_location.add_options(parser)


def _forget(args: Namespace) -> None:
    if kb_location.is_team(args) or _is_only_a_server():
        with kb_location.editing_team(args) as db:
            gone = editing.forget(db, args.ids, tell_team=False)
    else:
        _refuse_repository_notes(args.ids)
        gone = daemon_client.request("kb.forget", ids=args.ids, here=args.here)
    failures = f"{counted(gone['failures'], 'failure')} and " if gone["failures"] else ""
    say(f"Forgot {failures}{counted(gone['records'], 'record')}.")
    for one in gone["named"]:
        described = f"{shown_tool(one['tool'])} on {one['server']}: {one['text']}"
        say(f"  {one['id']}  {one_line(described, 300)}")
    for origin in gone["teams"]:
        say(f"The next sync deletes it at {origin}, for everyone, if your key may do that.")
    if gone["records"]:
        say("What is forgotten can come back. To prevent that, use `forecall kb ban ID` instead.")


def _refuse_repository_notes(names: list[str]) -> None:
    in_repository = repository.notes()
    for name in names:
        if found := queries.one_named(name, in_repository):
            raise ForecallError(
                f"note {found.id} is in this repository's {notes_file.NAME.as_posix()}",
                f"delete it there, or run `forecall kb ban {found.id}` to stop it for yourself",
            )


def _is_only_a_server() -> bool:
    return team_database.default_file().exists() and not paths.database_file().exists()


def _export_options(parser: ArgumentParser) -> None:
    parser.add_argument("file", nargs="?", metavar="FILE", help="default: standard output")
    parser.add_argument("-o", "--output", metavar="FILE", help="the same as FILE")
    parser.add_argument("--json", action="store_true", help="an export is always JSON")
    parser.add_argument("--server", metavar="NAME", default="", help="only this server's")
    project.add_option(parser)
    kb_location.add_options(parser)


def _export(args: Namespace) -> None:
    if args.project is not None and kb_location.is_team(args):
        raise project.NOT_FOR_A_TEAM
    with kb_location.reading(args) as db:
        found = list(exchange.exported(db, _selection(db, args))) if db else []
    if not found and (args.server or args.project is not None):
        warn("nothing in the KB fits that choice; `forecall kb list` shows what it has")
    text = export_file.as_text(found)
    name = args.output or args.file or "-"
    if name in ("-", "/dev/stdout"):
        sys.stdout.write(text)
        return
    file = Path(name)
    files.save(file, text.encode(), 0o600)
    say(f"Wrote {_amount(found)} to {paths.shown(file)}.")


def _selection(db: Sql, args: Namespace) -> Callable[[Group], bool]:
    """A note belongs to each project that has called its server."""
    digest = None
    if args.project is not None:
        _, digest = project.find(db, args.project)
    met = provenance.met_in(db, digest) if digest else set()
    used = provenance.servers_used(db, digest)

    def is_wanted(group: Group) -> bool:
        if args.server and not names_server(args.server, group.server, group.identity):
            return False
        if digest and group.is_note:
            return any(notebook.heading_as_note(group).is_for_server(*one) for one in used)
        return not digest or group.id in met

    return is_wanted


def _import_options(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="an export, or - for standard input")
    kb_location.add_options(parser)


def _import(args: Namespace) -> None:
    intake, now = Intake(), time.time()
    found = export_file.read(_read_bytes(args.file), intake, now)
    size = editing.IMPORT_GROUPS
    parts = [{"groups": found[start : start + size]} for start in range(0, len(found), size)]
    if kb_location.is_team(args):
        with kb_location.editing_team(args, create=True) as db:
            new = sum(editing.take(db, intake, Fields(part, "groups"), now) for part in parts)
    else:
        new = sum(daemon_client.request("kb.import", **part) for part in parts)
    say(f"Imported {_amount(found)}; {counted(new, 'record')} new.")


def _read_bytes(name: str) -> bytes:
    with nullcontext(sys.stdin.buffer) if name == "-" else open(name, "rb") as file:
        return file.read(export_file.MAX_IMPORT_BYTES + 1)


def _amount(found: list[Json]) -> str:
    known = sum(len(group["records"]) for group in found)
    return f"{counted(len(found), 'failure')} with {counted(known, 'record')}"


ACTIONS = (
    ("add", "write down a workaround", _add_options, _add),
    ("forget", "delete records or failures", _forget_options, _forget),
    ("export", "write all failures and records as JSON", _export_options, _export),
    ("import", "merge an export into this KB", _import_options, _import),
)
