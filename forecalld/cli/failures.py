"""`forecall failures`: what failed, grouped by cause, and what fixed it."""

import math
import time
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from itertools import groupby

from forecalld import config
from forecalld.cli.layout import fields, heading
from forecalld.cli.options import kb_location, moment, project, whole_number
from forecalld.cli.output import print_json, say, say_lines, warn
from forecalld.cli.times import to_the_minute, to_the_second
from forecalld.errors import ForecallError
from forecalld.json_values import Json
from forecalld.kb import queries
from forecalld.kb.pitfall import Pitfall, RatedWorkaround
from forecalld.report.wording import condition_of
from forecalld.terminal import cells, columns, paint, styled
from forecalld.text import counted, one_line

SHOWN_GROUPS = 30
SHOWN_WORKAROUNDS = 3
LINE_CHARS = 200
FILTERS = ("server", "tool", "since", "until", "text")
EVENT_WORDS = {
    "failed": "failed",
    "held": "workaround {} held",
    "missed": "workaround {} did not hold",
    "hint": "{} in the hint after a failure",
    "brief": "{} in the brief at the start of a conversation",
    "before": "{} before the first call",
    "refused": "refused a call",
    "repaired": "repaired a call with {}",
    "lookup": "{} in an answer of kb_lookup",
}


def configure(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s [OPTION]...\n       %(prog)s show ID [--json]"
    add = parser.add_argument
    add("action", nargs="?", choices=["show"], help="give one failure's history and workarounds")
    add("id", nargs="?", metavar="ID", help="a failure's or a record's id, or the start of it")
    add("--server", metavar="NAME", help="only this server, by alias or identity")
    add("--tool", metavar="NAME", help="only this tool")
    project.add_option(parser)
    add("--since", type=moment, metavar="WHEN", help="such as 2h, 7d or 2026-03-01")
    add("--until", type=moment, metavar="WHEN", help="the end of the period")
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
    if args.project is not None and kb_location.is_team(args):
        raise project.NOT_FOR_A_TEAM
    with kb_location.reading(args) as db:
        if args.project is not None:
            _, filters["project"] = project.find(db, args.project)
        pitfalls = queries.pitfalls(db, **filters, limit=limit) if db else []
    if args.json:
        print_json([pitfall.as_json() for pitfall in pitfalls])
    elif pitfalls:
        shown = pitfalls[: args.limit or SHOWN_GROUPS]
        say_lines(line for pitfall in shown for line in _listed(pitfall))
        more = "; --limit N lists more" if len(pitfalls) > len(shown) else ""
        say(f"`forecall failures show ID` gives the history{more}.")
    else:
        past = "" if kb_location.is_team(args) else " `forecall history` shows earlier ones."
        narrowed = any(value is not None for value in filters.values())
        say("No failure matches." if narrowed else f"No failures so far.{past}")
    if not kb_location.is_team(args) and (notice := _sensor_notice()):
        if args.json:
            warn(notice)
        else:
            say(notice)


def _sensor_notice() -> str:
    try:
        settings = config.load()
    except config.ConfigError as error:
        return f"Nothing is being learned: {error}"
    if not settings.sensor.enabled:
        options = "--local --sensor" if settings.kb.local else "--sensor"
        return f"The sensor is off, so nothing is learned; `forecall setup {options}` turns it on."
    paused = settings.paused(time.time())
    return "Forecall is paused; `forecall resume` ends that." if paused else ""


def _listed(pitfall: Pitfall) -> Iterator[str]:
    group = pitfall.group
    title = styled(paint("dim", group.id), "  ", paint("bold", _subject(pitfall)))
    frequency = paint("red" if pitfall.count else "dim", _frequency(pitfall))
    fits = cells(f"{title}  {frequency}") <= (columns() or math.inf)
    yield styled(title, "  " if fits else "\n    ", frequency)
    yield f"    {one_line(pitfall.gist, LINE_CHARS) or '(no text)'}"
    if condition := condition_of(pitfall):
        yield f"    when: {one_line(condition, LINE_CHARS)}"
    for workaround in [one for one in pitfall.workarounds if one.told_as][:SHOWN_WORKAROUNDS]:
        fix = f" {one_line(workaround.told_as, LINE_CHARS)} "
        yield styled(
            "    ", paint("green", "fix:"), fix, paint("dim", f"({_evidence(workaround)})")
        )
    yield ""


def _subject(pitfall: Pitfall) -> str:
    group = pitfall.group
    suspected = " (suspected)" if group.suspected else ""
    banned = " (banned)" if pitfall.is_banned else ""
    return f"{one_line(group.server, 60)} / {one_line(group.tool, 60)}{suspected}{banned}"


def _frequency(pitfall: Pitfall) -> str:
    if not pitfall.count:
        return "not seen here"
    return f"{counted(pitfall.count, 'time')}, last {to_the_minute(pitfall.group.last_at)}"


def _evidence(workaround: RatedWorkaround) -> str:
    tries = workaround.held + workaround.failed
    parts = [f"held {workaround.held} of {tries} times" if tries else "not yet tried"]
    if workaround.state != "learned":
        parts.append(workaround.state)
    if workaround.faded:
        parts.append("faded")
    if workaround.banned:
        parts.append("banned")
    if not workaround.told_as:
        parts.append("not told to agents")
    return ", ".join(parts)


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
        say_lines(_detailed(details))


def _detailed(details: Json) -> Iterator[str]:
    pitfall = Pitfall.from_json(details)
    group = pitfall.group
    first = f", first {to_the_minute(group.first_at)}" if pitfall.count else ""
    passed = ", ".join(f"{name} ({kind})" for name, kind in details["arguments"].items())
    about = {
        "Failure": group.id,
        "Tool": _subject(pitfall),
        "Identity": one_line(group.identity),
        "Seen": _frequency(pitfall) + first,
        "Gist": one_line(pitfall.gist),
        "When": one_line(condition_of(pitfall)),
        "Arguments": one_line(passed, 600),
    }
    yield from fields((label, value) for label, value in about.items() if value)
    yield heading("Error")
    yield from (f"  {line}" for line in group.text.rstrip().split("\n"))
    yield heading("Workarounds")
    for workaround in details["workarounds"]:
        yield from _detailed_workaround(workaround)
    if not pitfall.workarounds:
        yield f"  none yet; `forecall kb add {group.id} --workaround TEXT` adds one"
    yield from _events("History", details["history"])
    yield from _events("Handed to an agent", details["handed_over"])
    if details["guard"]:
        yield from _events("The guard", details["guard"])


def _detailed_workaround(details: Json) -> Iterator[str]:
    workaround = RatedWorkaround.from_json(details)
    author = f" by {one_line(details['author'], 60)}" if details.get("author") else ""
    origin = f"{workaround.source} {to_the_minute(details['created_at'])}{author}"
    yield styled("  ", paint("dim", workaround.id), f"  {one_line(workaround.text)}")
    yield f"      {_evidence(workaround)}; {origin}"
    if workaround.notes:
        yield f"      notes: {one_line(workaround.notes)}"
    if details["dispute_reason"]:
        yield f"      disputed: {one_line(details['dispute_reason'])}"


def _events(title: str, entries: list[Json]) -> Iterator[str]:
    if len(entries) == queries.HISTORY_ENTRIES:
        title += f" (the last {len(entries)})"
    yield heading(title)
    for words, alike in groupby(entries, _event):
        first, *rest = (entry["at"] for entry in alike)
        more = f", and {len(rest)} more by {to_the_minute(rest[-1])}" if rest else ""
        yield styled("  ", paint("dim", to_the_second(first)), f"  {words}{more}")
    if not entries:
        yield "  nothing recorded"


def _event(entry: Json) -> str:
    client = f" ({one_line(entry['client'], 40)})" if entry["client"] else ""
    words = EVENT_WORDS[entry["event"]].format(entry["record_id"] or "the gist")
    return words + client
