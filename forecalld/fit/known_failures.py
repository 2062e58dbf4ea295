"""What really went wrong with these tools, from the local KB."""

from collections import defaultdict

from forecalld.fit.listing import Listing
from forecalld.json_values import Json
from forecalld.kb.queries import failure_groups
from forecalld.storage import database
from forecalld.text import one_line

FAILURES_PER_TOOL = 5


def real_failures(listing: Listing, server: str | None) -> tuple[str, dict[str, list[Json]]]:
    """The KB's name for the server, and each tool's most frequent failures."""
    with database.reading() as db:
        if db is None:
            return "", {}
        server = server or _same_server(listing, failure_groups(db))
        groups = failure_groups(db, server=server) if server else []
    names = {tool["name"] for tool in listing.tools}
    found: dict[str, list[Json]] = defaultdict(list)
    for group in groups:
        if group["tool"] in names and len(found[group["tool"]]) < FAILURES_PER_TOOL:
            found[group["tool"]].append(_brief(group))
    return server, dict(found)


def _same_server(listing: Listing, groups: list[Json]) -> str:
    """The one with this alias or name, else the only one whose failing tools are all here."""
    failing: dict[str, set[str]] = defaultdict(set)
    for group in groups:
        failing[group["server"]].add(group["tool"])
    for name in (listing.document.get("alias"), listing.about("name")):
        if isinstance(name, str) and name in failing:
            return name
    names = {tool["name"] for tool in listing.tools}
    fitting = [server for server, tools in failing.items() if tools <= names]
    return fitting[0] if len(fitting) == 1 else ""


def _brief(group: Json) -> Json:
    fixes = [one_line(workaround["text"], 200) for workaround in group["workarounds"][:2]]
    return {"times": group["count"], "error": one_line(group["text"], 300), "fixed_by": fixes}
