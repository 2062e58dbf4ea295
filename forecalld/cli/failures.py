"""`forecall failures`: what failed, grouped by cause, and what fixed it."""

import time
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime

from forecalld import config
from forecalld.cli.options import duration_seconds, kb_location, whole_number
from forecalld.cli.output import print_json, say, warn
from forecalld.errors import ForecallError
from forecalld.json_values import Json
from forecalld.kb import queries
from forecalld.text import counted, one_line

SHOWN_GROUPS = 30
SHOWN_WORKAROUNDS = 3
LINE_CHARS = 200
SHORT_ID = 8
FILTERS = ("server", "tool", "since", "until", "text")
EVENT_WORDS = {
    "failed": "failed",
    "held": "workaround {} held",
    "missed": "workaround {} did not hold",
    "hint": "{} in the hint after a failure",
    "brief": "{} in the brief at the start of a conversation",
    "lookup": "{} in an answer of kb_lookup",
}


def configure(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s [OPTION]...\n       %(prog)s show ID [--json]"
    add = parser.add_argument
    add("action", nargs="?", choices=["show"], help="give one failure's history and workarounds")
    add("id", nargs="?", metavar="ID", help="a failure's or a record's id, or the start of it")
    add("--server", metavar="NAME", help="only this server, by alias or identity")
    add("--tool", metavar="NAME", help="only this tool")
    add("--since", type=_moment, metavar="WHEN", help="such as 2h, 7d or 2026-03-01")
    add("--until", type=_moment, metavar="WHEN", help="the end of the period")
    add("--text", "--grep", metavar="TEXT", help="only errors that hold this text, in any case")
    add(
        "--limit",
        type=whole_number(),
        metavar="N",
        help=f"default: {SHOWN_GROUPS}, and all with --json",
    )
    add("--json", action="store_true", help="print JSON")
    kb_location.add_options(parser)


def run(args: Namespace) -> int:
    if args.action:
        _show(args)
    else:
        _list(args)
    return 0


def _list(args: Namespace) -> None:
    filters = {name: getattr(args, name) for name in FILTERS}
    limit = args.limit or (None if args.json else SHOWN_GROUPS + 1)
    with kb_location.reading(args) as db:
        rows = queries.failure_groups(db, **filters, limit=limit) if db else []
    if args.json:
        print_json(rows)
    elif rows:
        say("\n".join(line for row in rows[: args.limit or SHOWN_GROUPS] for line in _listed(row)))
        more = "; --limit N lists more" if not args.limit and len(rows) > SHOWN_GROUPS else ""
        say(f"`forecall failures show ID` gives the history{more}.")
    else:
        narrowed = any(value is not None for value in filters.values())
        say("No failure matches." if narrowed else "No failures so far.")
    if not kb_location.is_team(args) and (notice := _sensor_notice()):
        (warn if args.json else say)(notice)


def _sensor_notice() -> str:
    try:
        settings = config.load()
    except config.ConfigError as error:
        return f"Nothing is being learned: {error}"
    if not settings.sensor.enabled:
        command = f"forecall setup {'--local ' * settings.kb.local}--sensor"
        return f"The sensor is off, so nothing is learned; `{command}` turns it on."
    paused = settings.paused(time.time())
    return "Forecall is paused; `forecall resume` ends that." if paused else ""


def _listed(row: Json) -> Iterator[str]:
    yield f"{row['id'][:SHORT_ID]}  {_subject(row)}  {_frequency(row)}"
    yield f"    {one_line(row['text'], LINE_CHARS) or '(no text)'}"
    for workaround in row["workarounds"][:SHOWN_WORKAROUNDS]:
        yield f"    fix: {one_line(workaround['text'], LINE_CHARS)} ({_evidence(workaround)})"
    yield ""


def _subject(row: Json) -> str:
    suspected = " (suspected)" if row["suspected"] else ""
    return f"{one_line(row['server'], 60)} / {one_line(row['tool'], 60)}{suspected}"


def _frequency(row: Json) -> str:
    if not row["count"]:
        return "not seen here"
    return f"{counted(row['count'], 'time')}, last {_when(row['last_at'])}"


def _evidence(workaround: Json) -> str:
    tries = workaround["held"] + workaround["failed"]
    parts = [f"held {workaround['held']} of {tries} times" if tries else "not yet tried"]
    if workaround["state"] != "learned":
        parts.append(workaround["state"])
    return ", ".join([*parts, "faded"] if workaround["faded"] else parts)


def _show(args: Namespace) -> None:
    if not args.id:
        raise ForecallError("`failures show` needs an id", "`forecall failures` lists them")
    with kb_location.reading(args) as db:
        if db is None:
            raise queries.UnknownId(args.id)
        details = queries.failure_details(db, args.id)
    if args.json:
        print_json(details)
    else:
        say("\n".join(_detailed(details)))


def _detailed(row: Json) -> Iterator[str]:
    yield f"Failure    {row['id']}"
    yield f"Tool       {_subject(row)}"
    if row["identity"]:
        yield f"Identity   {one_line(row['identity'])}"
    yield f"Seen       {_frequency(row)}" + (
        f", first {_when(row['first_at'])}" * bool(row["count"])
    )
    if row["arguments"]:
        passed = ", ".join(f"{name} ({kind})" for name, kind in row["arguments"].items())
        yield f"Arguments  {one_line(passed, 600)}"
    yield "\nError"
    yield from (f"  {line}" for line in row["text"].split("\n"))
    yield "\nWorkarounds"
    for workaround in row["workarounds"]:
        yield from _detailed_workaround(workaround)
    if not row["workarounds"]:
        yield f"  none yet; `forecall kb add {row['id'][:SHORT_ID]} --workaround TEXT` adds one"
    for title, part in (("History", "history"), ("Handed to an agent", "handed_over")):
        full = len(row[part]) == queries.HISTORY_ENTRIES
        yield f"\n{title}" + f" (the last {queries.HISTORY_ENTRIES})" * full
        yield from map(_event, row[part]) if row[part] else ["  nothing recorded"]


def _detailed_workaround(workaround: Json) -> Iterator[str]:
    yield f"  {workaround['id']}  {one_line(workaround['text'])}"
    yield f"      {_evidence(workaround)}; {workaround['source']} {_when(workaround['created_at'])}"
    for label, part in (("notes", "notes"), ("disputed", "dispute_reason")):
        if workaround[part]:
            yield f"      {label}: {one_line(workaround[part])}"


def _event(entry: Json) -> str:
    client = f" ({one_line(entry['client'], 40)})" if entry["client"] else ""
    words = EVENT_WORDS[entry["event"]].format(entry["record_id"][:SHORT_ID])
    return f"  {_when(entry['at'], ':%S')}  {words}{client}"


def _when(at: float, finer: str = "") -> str:
    return time.strftime(f"%Y-%m-%d %H:%M{finer}", time.localtime(at))


def _moment(text: str) -> float:
    with suppress(ArgumentTypeError):
        return time.time() - duration_seconds(text)
    with suppress(ValueError, OverflowError, OSError):
        return datetime.fromisoformat(text).timestamp()
    raise ArgumentTypeError(
        f"{text!r} is neither a duration such as 2h nor a date such as 2026-03-01"
    )
