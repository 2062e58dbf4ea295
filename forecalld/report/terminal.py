"""The report as lines of text."""

from collections.abc import Iterator, Sequence

from rich.cells import cell_len, set_cell_size

from forecalld.json_values import Json
from forecalld.kb.pitfall import Pitfall
from forecalld.report import wording
from forecalld.text import counted, one_line

MAX_NAME_CHARS = 44
TOP_TOOLS = 8
TOP_CAUSES = 10


def lines(report: Json, width: int, *, every_tool: bool) -> Iterator[str]:
    if report["servers"]:
        failed = "" if report["failure_rate"] is None else f"{wording.failed(report)} failed, and "
        yield (
            f"{counted(report['calls'], 'call')} to {counted(len(report['servers']), 'server')} "
            f"from {report['from']} to {report['to']}: "
            f"{failed}results came to about {wording.tokens(report)} tokens."
        )
        if note := wording.unrated_note(report):
            yield note
        yield ""
        yield from _aligned(list(_rows(report["servers"], None if every_tool else TOP_TOOLS)))
    else:
        yield f"No calls were recorded in the last {counted(report['days'], 'day')}."
    yield from _causes(report["servers"], width)
    if report["unused"]:
        yield "\nConfigured, but not called"
        yield from (
            f"  {one_line(server['server'], MAX_NAME_CHARS)}: {wording.disuse(server)}"
            for server in report["unused"]
        )


def _rows(servers: Sequence[Json], most: int | None) -> Iterator[tuple[str, ...]]:
    yield ("Server and tool", *wording.COLUMNS, "")
    for server in servers:
        yield _row("", ", ".join(server["aliases"]), server)
        shown = server["tools"][:most]
        yield from (_row("  ", tool["tool"], tool) for tool in shown)
        if hidden := len(server["tools"]) - len(shown):
            yield (f"  and {hidden:,} more (--all)", *[""] * (len(wording.COLUMNS) + 1))


def _row(indent: str, name: str, figures: Json) -> tuple[str, ...]:
    concerns = ", ".join(figures["concerns"])
    return (indent + one_line(name, MAX_NAME_CHARS), *wording.cells(figures), concerns)


def _aligned(rows: Sequence[tuple[str, ...]]) -> Iterator[str]:
    """Laid out by hand, since a rich table takes seconds over a thousand rows."""
    first, *widths, _ = (max(map(cell_len, column)) for column in zip(*rows, strict=True))
    for name, *figures, concerns in rows:
        padded = (figure.rjust(width) for figure, width in zip(figures, widths, strict=True))
        yield "  ".join([set_cell_size(name, first), *padded, concerns]).rstrip()


def _causes(servers: Sequence[Json], width: int) -> Iterator[str]:
    causes = [
        (server["server"], Pitfall.from_json(cause))
        for server in servers
        for tool in server["tools"]
        for cause in tool["top_causes"]
    ]
    if causes:
        yield "\nTop causes (`forecall failures show ID` has the history)"
    for server, pitfall in sorted(causes, key=lambda pair: -pair[1].count)[:TOP_CAUSES]:
        where = one_line(f"{server} {pitfall.group.tool}", 2 * MAX_NAME_CHARS)
        yield f"  {pitfall.count:,}x {where}  [{pitfall.group.id}]"
        yield f"      {one_line(pitfall.gist, width - 6)}"
        if pitfall.trigger:
            yield f"      {one_line(f'when {pitfall.trigger}', width - 6)}"
        if remedy := pitfall.remedy:
            yield f"      {one_line(f'fix: {remedy}', width - 6)}"
