"""What really went wrong with these tools, from the local KB."""

from collections import defaultdict

from forecalld.failure.cause import as_clients_spell
from forecalld.fit.listing import Listing
from forecalld.json_values import Json, text_of
from forecalld.kb import matching, queries
from forecalld.kb.pitfall import Pitfall
from forecalld.storage import database
from forecalld.text import one_line

FAILURES_PER_TOOL = 5


def real_failures(listing: Listing, server: str | None) -> tuple[str, dict[str, list[Json]]]:
    """The KB's name for the server, and each tool's most frequent failures."""
    with database.reading() as db:
        if db is None:
            return "", {}
        server = server or _recorded_as(listing, db)
        pitfalls = queries.pitfalls(db, server=server) if server else []
    names = {tool["name"] for tool in listing.tools}
    by_spelling = {as_clients_spell(name): name for name in sorted(names)}
    found: dict[str, list[Json]] = defaultdict(list)
    for pitfall in pitfalls:
        recorded = pitfall.group.tool
        tool = recorded if recorded in names else by_spelling.get(as_clients_spell(recorded))
        if tool and len(found[tool]) < FAILURES_PER_TOOL:
            found[tool].append(_brief(pitfall))
    return server, dict(found)


def _recorded_as(listing: Listing, db: database.Sql) -> str:
    alias, own_name = text_of(listing.document, "alias"), listing.about("name")
    tools = frozenset(tool["name"] for tool in listing.tools)
    listed = matching.Listed(alias or own_name, own_name, bool(alias), tools)
    matched = matching.recorded_as(listed, [listed], matching.recorded_servers(db))
    return matching.name_in_kb(listed.server, matched)


def _brief(pitfall: Pitfall) -> Json:
    fixes = [one_line(workaround.told_as, 200) for workaround in pitfall.standing[:2]]
    return {"times": pitfall.count, "error": one_line(pitfall.summary, 300), "fixed_by": fixes}
