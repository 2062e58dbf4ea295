"""The history as one HTML page."""

from collections.abc import Iterator

from forecalld.history import wording
from forecalld.json_values import Json
from forecalld.report.markup import Markup, tag
from forecalld.report.page import document, figures_table, total_cards

LISTED_INVENTED = 30
NOTES = (
    "A refused call never reached its server, and is not among the calls. Failures include "
    "results that claimed success but read as errors. The warnings were counted by playing the "
    "history through Forecall in the order in which it happened. Whether an agent would have "
    "heeded a warning is not known."
)


def page_of(summary: Json) -> str:
    return document("Forecall history", _body(summary))


def _body(summary: Json) -> Iterator[Markup]:
    about = f"{wording.headline(summary)} {wording.sources(summary)}"
    yield tag("header", tag("h1", "What went wrong in your MCP calls?"), tag("p", about))
    yield _totals(summary)
    if mistakes := summary["mistakes"]:
        title = tag("h2", wording.mistakes_title(mistakes))
        yield tag(
            "section", title, tag("ul", *map(_mistake, mistakes), class_="causes"), class_="card"
        )
    if summary["servers"]:
        table = figures_table(wording.SERVER_TITLES, map(wording.server_cells, summary["servers"]))
        yield tag("section", tag("h2", "Servers"), table, class_="card")
    if invented := wording.invented(summary, LISTED_INVENTED):
        yield tag("section", tag("p", invented, class_="name"), class_="card")
    yield tag("footer", f"{NOTES} {wording.passed_over(summary['passed_over'])}".rstrip())


def _totals(summary: Json) -> Markup:
    titles = {
        "calls": "Calls",
        "failed": "Failed",
        "refused": "Refused",
        "repeats": "Mistakes repeated later",
        "warned_in_time": "Of those, warned of in time",
    }
    return total_cards({title: f"{summary[key]:,}" for key, title in titles.items()})


def _mistake(mistake: Json) -> Markup:
    facts = f" {wording.how_often(mistake)}, {mistake['warned_in_time']:,} warned of in time"
    parts = [
        tag("p", tag("code", wording.subject(mistake)), tag("small", facts)),
        tag("p", tag("samp", wording.cause(mistake))),
    ]
    if mistake["fix"]:
        parts.append(tag("p", mistake["fix"], class_="fix"))
    return tag("li", tag("b", f"{mistake['count']:,}×"), tag("div", *parts))
