"""The report as one HTML page, with no script and nothing to fetch."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date
from itertools import starmap
from pathlib import Path

from forecalld import paths
from forecalld.json_values import Json
from forecalld.kb.pitfall import Pitfall
from forecalld.report import charts, wording
from forecalld.report.figures import DEFAULT_DAYS, health
from forecalld.report.markup import Markup, prose, tag
from forecalld.storage.database import Sql
from forecalld.text import counted, one_line

MAX_NAME_CHARS = 120
MAX_CAUSE_CHARS = 300
TOP_PITFALLS = 8
# Escaping is what keeps text inert; this is the second line of defence.
POLICY = "default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'"
NOTES = (
    "Days are UTC. Failures include results that claimed success but read as errors. "
    "Result is the mean length of an answer; tokens are estimated at four characters each."
)


def render(db: Sql, days: int = DEFAULT_DAYS) -> str:
    return page_of(health(db, days))


def page_of(report: Json) -> str:
    return document(f"Forecall report, {report['to']}", _body(report))


def style_sheet() -> str:
    return Path(__file__).with_name("page.css").read_text("utf-8")


def body_of(report: Json) -> Markup:
    """What goes into `body`. It has no `style` attribute, so a strict policy lets it show."""
    return Markup("".join(_body(report)))


def document(title: str, body: Iterable[Markup]) -> str:
    """A whole page in one file, with the style sheet in it."""
    head = tag(
        "head",
        Markup('<meta charset="utf-8">'),
        Markup(f'<meta http-equiv="Content-Security-Policy" content="{POLICY}">'),
        Markup('<meta name="viewport" content="width=device-width, initial-scale=1">'),
        tag("title", title),
        tag("style", Markup(style_sheet())),
    )
    return f"<!doctype html>\n{tag('html', head, tag('body', *body), lang='en')}\n"


def _body(report: Json) -> Iterator[Markup]:
    span = f"Forecall report · {report['from']} to {report['to']}"
    if "project" in report:
        span += f" · {paths.shown(report['project']['folder'])}"
    yield tag("header", tag("h1", "Which servers earn their place?"), tag("p", span))
    if report["servers"]:
        yield _totals(report)
        yield _charts(report)
        yield _servers(report["servers"])
    else:
        yield tag("section", tag("p", wording.summary(report)), class_="card")
    if "advice" in report and (report["servers"] or report["advice"]["told"]):
        yield _card("Advice, and what followed", *_advice(report["advice"]))
    if "definitions" in report:
        yield _card("What each server costs", *_definitions(report))
    if report.get("findings"):
        items = starmap(_findings, wording.by_fix(report["findings"]).items())
        yield _card("What to do", tag("ul", *items, class_="findings"))
    if report["unused"]:
        idle = (_unused(one, report) for one in report["unused"])
        yield _card("Configured, but not called", tag("ul", *idle, class_="unused"))
    yield tag("footer", prose(" ".join([NOTES, *wording.caveats(report)])))


def total_cards(totals: Mapping[str, str]) -> Markup:
    """A small card for each title and its figure."""
    cards = (
        tag("div", tag("dt", title), tag("dd", figure), class_="card")
        for title, figure in totals.items()
    )
    return tag("dl", *cards, class_="totals")


def _card(title: str, *parts: Markup) -> Markup:
    return tag("section", tag("h2", title), *parts, class_="card wide")


def figures_table(titles: Sequence[str], rows: Iterable[Sequence[str]]) -> Markup:
    """A name, and then figures."""

    def row(cell: str, texts: Sequence[str]) -> Markup:
        name, *figures = texts
        numbers = (tag(cell, figure, class_="number") for figure in figures)
        return tag("tr", tag(cell, name, class_="name"), *numbers)

    return tag("table", row("th", titles), *(row("td", texts) for texts in rows))


def _advice(advice: Json) -> Iterator[Markup]:
    yield tag("p", wording.advice_cost(advice))
    if advice["told"]:
        outcomes = wording.OUTCOMES.values()
        yield figures_table(["Pitfalls told", "Times", *outcomes], wording.occasion_rows(advice))
        titles = ["Pitfall", "Told", *outcomes, "Rate before", "Rate since"]
        rows = list(map(_told_pitfall, advice["pitfalls"]))
        yield figures_table(titles, rows[:TOP_PITFALLS])
        if rest := rows[TOP_PITFALLS:]:
            yield tag("details", tag("summary", f"{len(rest):,} more"), figures_table(titles, rest))
        yield tag("small", wording.AVOIDED_MEANS)


def _told_pitfall(pitfall: Json) -> list[str]:
    subject = tag("code", _name(f"{pitfall['server']} / {pitfall['tool']}"))
    when = f" (when {pitfall['when']})" if pitfall["when"] else ""
    gist = tag("small", prose(one_line(pitfall["gist"] + when, MAX_CAUSE_CHARS)), class_="identity")
    return [
        tag("div", subject, gist, class_="name", title=f"Failure {pitfall['id']}"),
        *(f"{pitfall[key]:,}" for key in ("told", *wording.OUTCOMES)),
        *(_rate(pitfall[side]) for side in ("before", "after")),
    ]


def _rate(side: Json | None) -> str:
    if not (side and side["calls"]):
        return "-"
    calls = tag("small", f"of {counted(side['calls'], 'call')}", class_="identity")
    return tag("div", wording.percent(side["failures"], side["calls"]), calls)


def _definitions(report: Json) -> Iterator[Markup]:
    yield tag("p", prose(wording.definitions_summary(report)))
    if costs := report["definitions"]:
        rows = ([_name(one["server"]), *wording.cost_cells(one)] for one in costs)
        yield figures_table(["Server", *wording.COST_COLUMNS], rows)
    if idle := [one for one in costs if one["never_called"]]:
        items = (
            tag("li", tag("b", _name(one["server"])), f": {wording.idle(one)}") for one in idle
        )
        names = tag("ul", *items, class_="name")
        yield tag("details", tag("summary", "The tools that were never called"), names)


def _unused(server: Json, report: Json) -> Markup:
    disuse = tag("small", wording.disuse(server, report))
    return tag("li", tag("b", _name(server["server"])), " ", disuse)


def _findings(fix: str, alike: list[Json]) -> Markup:
    what = (tag("p", tag("b", _name(one["server"])), ": ", prose(one["message"])) for one in alike)
    return tag("li", *what, tag("p", prose(fix), class_="fix"), class_="name")


def _totals(report: Json) -> Markup:
    totals = {
        "Calls": f"{report['calls']:,}",
        "Failed": wording.failed(report),
        "Servers called": f"{len(report['servers']):,}",
        "Tokens in results": f"≈ {wording.tokens(report)}",
    }
    return total_cards(totals)


def _charts(report: Json) -> Markup:
    daily, first = report["daily"], date.fromisoformat(report["from"])
    key = tag("small", "worked", class_="key calls"), tag("small", "failed", class_="key failures")
    calls = tag("h2", "Calls a day", *key), charts.calls_chart(daily, first)
    rate = tag("h2", "Failure rate"), charts.failure_rate_chart(daily, first)
    cards = (tag("section", *parts, class_="card") for parts in (calls, rate))
    return tag("div", *cards, class_="charts")


def _servers(servers: list[Json]) -> Markup:
    titles = (tag("span", title) for title in ("Server", "Trend", *wording.COLUMNS))
    worst = max(servers, key=lambda server: server["failures"])
    rows = (_server(server, opened=server is worst) for server in servers)
    return tag("section", tag("div", *titles, class_="row titles"), *rows, class_="card servers")


def _server(server: Json, *, opened: bool) -> Markup:
    name = tag("b", _name(", ".join(server["aliases"])))
    identity = tag("small", _name(server["identity"]), class_="identity")
    cells = _cells(server, (name, *_concerns(server), identity), charts.sparkline(server["daily"]))
    summary = tag("summary", *cells, class_="row")
    tools = (part for tool in server["tools"] for part in _tool(tool))
    return tag("details", summary, *tools, **({"open": ""} if opened else {}))


def _tool(tool: Json) -> Iterator[Markup]:
    name = tag("code", _name(tool["tool"])), *_concerns(tool)
    yield tag("div", *_cells(tool, name, ""), class_="row tool")
    if tool["top_causes"]:
        pitfalls = map(Pitfall.from_json, tool["top_causes"])
        yield tag("ul", *map(_cause, pitfalls), class_="causes")


def _cause(pitfall: Pitfall) -> Markup:
    group = pitfall.group
    text = tag("samp", one_line(pitfall.gist, MAX_CAUSE_CHARS), title=f"Failure {group.id}")
    remedy = one_line(pitfall.remedy, MAX_CAUSE_CHARS)
    fix = tag("p", prose(remedy), class_="fix") if remedy else ""
    condition = one_line(wording.condition_of(pitfall), MAX_CAUSE_CHARS)
    when = tag("p", prose(f"when {condition}")) if condition else ""
    return tag("li", tag("b", f"{pitfall.count:,}×"), tag("div", text, when, fix))


def _cells(figures: Json, name: tuple[Markup, ...], trend: str) -> Iterator[Markup]:
    yield tag("span", *name, class_="name")
    yield tag("span", trend)
    yield from (tag("span", cell) for cell in wording.cells(figures))


def _concerns(figures: Json) -> Iterator[Markup]:
    return (tag("mark", concern) for concern in figures["concerns"])


def _name(text: str) -> str:
    return one_line(text, MAX_NAME_CHARS)
