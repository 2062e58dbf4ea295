"""`forecall kb list`: all that agents may be told, or all that is banned."""

import time
from argparse import ArgumentParser, Namespace
from datetime import datetime

from forecalld import config, paths
from forecalld.cli.kb import repository
from forecalld.cli.options import kb_location
from forecalld.cli.output import print_json, say, warn
from forecalld.cli.times import to_the_minute
from forecalld.kb import banning, inventory
from forecalld.kb.bans import PITFALL
from forecalld.kb.inventory import Entry
from forecalld.kb.note import shown_tool
from forecalld.kb.store.bans import Ban, binding
from forecalld.privacy import consent
from forecalld.privacy.ignore import names_server
from forecalld.setup.install import read_installed
from forecalld.sharing import withheld
from forecalld.storage.database import Sql
from forecalld.terminal import paint
from forecalld.text import counted, one_line

MAX_SHOWN_CHARS = 600
_MOMENTS = {
    inventory.BEFORE_CALL: "told before a call",
    inventory.AFTER_FAILURE: "told after a failure",
    inventory.ON_LOOKUP: "faded, so only kb_lookup gives it",
}


def _options(parser: ArgumentParser) -> None:
    parser.add_argument("--server", metavar="NAME", default="", help="only this server's")
    parser.add_argument("--banned", action="store_true", help="list the bans instead")
    parser.add_argument("--json", action="store_true", help="print JSON")
    kb_location.add_options(parser)


def _list(args: Namespace) -> None:
    in_repository = () if args.banned or kb_location.is_team(args) else repository.notes()
    with kb_location.reading(args) as db:
        banned = [
            ban
            for ban in (binding(db) if db else ())
            if not args.server or names_server(args.server, ban.server, ban.identity)
        ]
        if args.banned:
            _show_bans(banned, args.json)
            return
        if db:
            found = inventory.entries(db, in_repository, time.time(), args.server)
        else:
            found = inventory.of_notes(in_repository, args.server)
        reasons, recorded_since = {}, None
        if db and not kb_location.is_team(args):
            reasons, recorded_since = _withheld(db), _recorded_since(db, time.time())
    if not kb_location.is_team(args) and consent.is_advice_paused(config.load(), time.time()):
        warn("advice is paused, so agents hear none of this until `forecall resume`")
    if args.json:
        print_json([entry._asdict() | {"withheld": reasons.get(entry.id, "")} for entry in found])
        return
    for entry in found:
        _show(entry, reasons.get(entry.id, ""), recorded_since)
    if found:
        say("`forecall kb ban ID` stops agents from hearing one of these.")
    else:
        say("There is nothing to tell agents yet. `forecall kb note` writes a note.")
    if banned:
        say(f"`forecall kb list --banned` shows {counted(len(banned), 'ban')}.")


def _withheld(db: Sql) -> dict[str, str]:
    from forecalld.outbox.destination import Destinations

    return withheld.reasons(db, Destinations("").current(config.load()).origin)


def _recorded_since(db: Sql, now: float) -> float | None:
    """Since when every hint has been recorded. None while agents may get hints that are not."""
    settings = config.load()
    if not settings.recording(now) or settings.sensor.without:
        return None
    if any(one.parts.hint and not one.parts.sensor for one in read_installed().surveys):
        return None
    turned_on = consent.given_at(settings) or paths.config_file().stat().st_mtime
    pause_end = settings.sensor.paused_until
    resumed = pause_end.timestamp() if isinstance(pause_end, datetime) else 0
    return max(turned_on, resumed, inventory.history_kept_since(db, now))


def _last_told(entry: Entry, recorded_since: float | None) -> str:
    if entry.last_told_at:
        return to_the_minute(entry.last_told_at)
    if recorded_since is None:
        return "not recorded"
    if entry.created_at is None or entry.created_at < recorded_since:
        return f"not since {to_the_minute(recorded_since)}, and before that not recorded"
    # Of what kb_lookup answers, only the notes and the fixes are recorded.
    return "never in a hint" if entry.kind == PITFALL else "never"


def _show(entry: Entry, why_withheld: str, recorded_since: float | None) -> None:
    _show_heading(entry)
    if entry.gist or entry.when:
        say(f"  error: {one_line(entry.gist or entry.when, MAX_SHOWN_CHARS)}")
    say(f"  {one_line(entry.text, MAX_SHOWN_CHARS)}")
    source = f"{entry.source}, by {one_line(entry.author, 60)}" if entry.author else entry.source
    last = _last_told(entry, recorded_since)
    say("  ", paint("dim", f"source: {source}; {entry.evidence}"))
    say("  ", paint("dim", f"{_MOMENTS[entry.told]}; last told: {last}"))
    if why_withheld:
        say("  ", paint("yellow", f"not shared: {withheld.EXPLANATIONS[why_withheld]}"))
    say()


def _show_bans(banned: list[Ban], as_json: bool) -> None:
    if as_json:
        print_json([banning.as_json(ban) for ban in banned])
        return
    for ban in banned:
        _show_heading(ban)
        say(f"  {one_line(ban.text, MAX_SHOWN_CHARS)}")
        say("  ", paint("dim", f"banned {to_the_minute(ban.at)}"))
        say()
    say("`forecall kb unban ID` lifts a ban." if banned else "Nothing is banned.")


def _show_heading(one: Entry | Ban) -> None:
    tool = shown_tool(one.tool)
    say(paint("bold", one.id), f"  {one.kind} for {one_line(tool)} on {one_line(one.server)}")


ACTIONS = (("list", "show all that agents may be told", _options, _list),)
