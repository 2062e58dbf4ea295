"""The report as lines of text."""

from collections.abc import Iterator, Sequence

from forecalld.cli.layout import figure_columns, heading, table
from forecalld.json_values import Json
from forecalld.kb.pitfall import Pitfall
from forecalld.report import wording
from forecalld.report.figures import MIN_CALLS_TO_JUDGE
from forecalld.terminal import Style, paint, styled
from forecalld.text import counted, one_line

MAX_NAME_CHARS = 44
MAX_TEXT_CHARS = 200
TOP_TOOLS = 8
TOP_CAUSES = 10
TOP_PITFALLS = 5


def lines(report: Json, width: int | None, *, every_tool: bool) -> Iterator[str]:
    """Tables fit the width. Sentences are left for `say` to break."""
    yield wording.summary(report)
    yield from wording.caveats(report)
    if report["servers"]:
        yield ""
        rows = _rows(report["servers"], None if every_tool else TOP_TOOLS)
        yield from table(figure_columns("Server and tool", *wording.COLUMNS), rows, width=width)
    yield from _causes(report["servers"])
    if "advice" in report and (report["servers"] or report["advice"]["told"]):
        yield from _advice(report["advice"], width, None if every_tool else TOP_PITFALLS)
    if "definitions" in report:
        yield from _definitions(report, width)
        yield from _idle_tools(report["definitions"] if every_tool else ())
    yield from _findings(report.get("findings", ()))
    yield from _unused(report)


def _rows(servers: Sequence[Json], most: int | None) -> Iterator[Sequence[str]]:
    for server in servers:
        yield _row(paint("bold", _name(", ".join(server["aliases"]))), server)
        shown = server["tools"][:most]
        yield from (_row(f"  {_name(tool['tool'])}", tool) for tool in shown)
        if hidden := len(server["tools"]) - len(shown):
            yield (paint("dim", f"  and {hidden:,} more (--all)"), *[""] * len(wording.COLUMNS))


def _row(name: str, figures: Json) -> list[str]:
    styles: list[Style | None] = [
        "yellow" if concern in figures["concerns"] else None for concern in wording.CONCERNS
    ]
    return [name, *map(paint, styles, wording.cells(figures))]


def _causes(servers: Sequence[Json]) -> Iterator[str]:
    causes = [
        (server["server"], Pitfall.from_json(cause))
        for server in servers
        for tool in server["tools"]
        for cause in tool["top_causes"]
    ]
    if causes:
        yield heading("Top causes", "`forecall failures show ID` has the history")
    for server, pitfall in sorted(causes, key=lambda pair: -pair[1].count)[:TOP_CAUSES]:
        group = pitfall.group
        yield _title(group.id, server, group.tool, paint("red", counted(pitfall.count, "time")))
        yield f"    {_text(pitfall.gist)}"
        if condition := wording.condition_of(pitfall):
            yield f"    when: {_text(condition)}"
        if remedy := pitfall.remedy:
            yield styled("    ", paint("green", "fix:"), f" {_text(remedy)}")


def _title(group_id: str, server: str, tool: str, times: str) -> str:
    return styled("  ", paint("dim", group_id), f"  {_name(server)} / {_name(tool)}, ", times)


def _advice(advice: Json, width: int | None, most: int | None) -> Iterator[str]:
    yield heading("Advice, and what followed")
    if cost := wording.advice_cost(advice):
        yield f"  {cost}\n" if advice["told"] else f"  {cost}"
    if not advice["told"]:
        return
    heads = figure_columns("Pitfalls told", "Times", *wording.OUTCOMES.values())
    yield from table(heads, wording.occasion_rows(advice), 2, width)
    yield paint("dim", f"  {wording.AVOIDED_MEANS}")
    yield ""
    shown = advice["pitfalls"][:most]
    for pitfall in shown:
        told = f"told {counted(pitfall['told'], 'time')}"
        yield _title(pitfall["id"], pitfall["server"], pitfall["tool"], told)
        yield f"    {_text(pitfall['gist'])}"
        if pitfall["when"]:
            yield f"    when: {_text(pitfall['when'])}"
        yield f"    then: {wording.outcomes(pitfall)}"
        if pitfall["first_told"]:
            before, after = wording.rate(pitfall["before"]), wording.rate(pitfall["after"])
            first = f"it was first told, on {pitfall['first_told']}"
            yield f"    rate: {before} before {first}, and {after} since"
    if hidden := len(advice["pitfalls"]) - len(shown):
        yield paint("dim", f"  and {hidden:,} more (--all)")


def _definitions(report: Json, width: int | None) -> Iterator[str]:
    yield heading("What each server costs")
    yield f"  {wording.definitions_summary(report)}"
    if report["definitions"]:
        rows = ([_name(one["server"]), *wording.cost_cells(one)] for one in report["definitions"])
        yield ""
        yield from table(figure_columns("Server", *wording.COST_COLUMNS), rows, 2, width)


def _idle_tools(costs: Sequence[Json]) -> Iterator[str]:
    if idle := [one for one in costs if one["never_called"]]:
        yield heading("Tools that were never called")
        yield from (f"  - {_name(one['server'])}: {wording.idle(one)}" for one in idle)


def _findings(findings: Sequence[Json]) -> Iterator[str]:
    if findings:
        yield heading("What to do")
    for fix, alike in wording.by_fix(findings).items():
        for finding in alike:
            style: Style = "red" if finding["kind"] == "not_starting" else "yellow"
            yield styled("  - ", paint(style, _name(finding["server"])), f": {finding['message']}")
        yield styled("    ", paint("green", "fix:"), f" {fix}")


def _unused(report: Json) -> Iterator[str]:
    named = {finding["server"] for finding in report.get("findings", ())}
    unused = [server for server in report["unused"] if server["server"] not in named]
    if unused:
        yield heading("Configured, but not called")
    for server in unused:
        yield f"  {_name(server['server'])}: {wording.disuse(server, report)}"
    if report["calls"] >= MIN_CALLS_TO_JUDGE and any(one["observed"] for one in unused):
        yield styled("  ", paint("green", "fix:"), f" {wording.UNUSED_FIX}")


def _name(text: str) -> str:
    return one_line(text, MAX_NAME_CHARS)


def _text(text: str) -> str:
    return one_line(text, MAX_TEXT_CHARS)
