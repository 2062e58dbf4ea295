"""How often a tool has really worked, by the sensor's counts and by agents' reports."""

from collections.abc import Callable, Collection
from typing import NamedTuple

from forecalld.failure.cause import alias_key, as_clients_spell
from forecalld.json_values import Json
from forecalld.kb import matching, queries
from forecalld.kb.pitfall import Pitfall
from forecalld.kb.store import usage
from forecalld.kb.store.unrated import Unrated
from forecalld.search import outcomes
from forecalld.search.outcomes import Tally, ToolKey
from forecalld.search.storage import Store
from forecalld.storage.database import Sql
from forecalld.text import one_line

PITFALLS = 3
PITFALL_CHARS = 200
# An untried tool counts as having worked this often in this many calls.
PRIOR_RATE, PRIOR_CALLS = 0.9, 4
# The most that either failed calls or bad reports can take from a tool's relevance.
MAX_PENALTY = 0.35
ReadLists = Callable[[], list[matching.Listed]]


class TrackRecord(NamedTuple):
    observed: Tally
    reported: Tally
    # The server's name in the records of calls.
    alias: str

    @property
    def trust(self) -> float:
        """Reports are weighed apart from calls, so that a few are not lost among thousands."""
        trust = 1.0
        for calls, failures in (self.observed, self.reported):
            rate = (calls - failures + PRIOR_RATE * PRIOR_CALLS) / (calls + PRIOR_CALLS)
            trust *= 1 - MAX_PENALTY * (1 - rate)
        return trust

    def as_json(self) -> Json:
        # The sensor sees the calls that agents report on, so a sum would count them twice.
        calls, failures = self.observed if self.observed.calls else self.reported
        return {
            "calls": self.observed.calls,
            "reports": self.reported.calls,
            "failure_rate": round(failures / calls, 4) if calls else None,
        }


def evidence(
    db: Sql | None, store: Store, tools: Collection[ToolKey], read_lists: ReadLists
) -> dict[ToolKey, TrackRecord]:
    names = sorted({tool for _, tool in tools})
    observed = _observed(db, names)
    alias = {server: alias_key(server) for server, _ in tools}
    if db and (unsure := _maybe_called_otherwise(tools, observed)):
        alias |= _recorded_aliases(db, unsure, read_lists())
    with store.use() as reports:
        reported = outcomes.tallies(reports, names)
    return {
        (server, tool): TrackRecord(
            observed.get((alias[server], tool), Tally()),
            reported.get((server, tool), Tally()),
            alias[server],
        )
        for server, tool in tools
    }


def pitfalls(db: Sql | None, store: Store, key: ToolKey, alias: str) -> list[Json]:
    server, tool = key
    recorded = matching.name_in_kb(server, alias)
    known: list[Pitfall] = []
    for name in _spellings(tool):
        known += queries.pitfalls(db, server=recorded, tool=name, limit=PITFALLS) if db else []
    seen = [(one.summary, one.count, one.remedy) for one in known if not one.is_banned]
    with store.use() as reports:
        told = [(*said, "") for said in outcomes.failure_notes(reports, key, PITFALLS)]
    return [
        {
            "text": one_line(text, PITFALL_CHARS),
            "count": count,
            "workaround": one_line(fix, PITFALL_CHARS) or None,
        }
        for text, count, fix in (seen + told)[:PITFALLS]
    ]


def _spellings(tool: str) -> list[str]:
    return sorted({tool, as_clients_spell(tool)})


def _maybe_called_otherwise(tools: Collection[ToolKey], observed: Collection[ToolKey]) -> set[str]:
    """Servers with a tool whose name was called only elsewhere. Most searches have none."""
    names = {tool for _, tool in observed}
    return {s for s, tool in tools if tool in names and (alias_key(s), tool) not in observed}


def _recorded_aliases(db: Sql, servers: set[str], lists: list[matching.Listed]) -> dict[str, str]:
    unnamed = servers - {listed.server for listed in lists if listed.has_alias}
    called = matching.recorded_servers(db) if unnamed else {}
    wanted = (listed for listed in lists if listed.server in unnamed)
    return {listed.server: matching.recorded_as(listed, lists, called) for listed in wanted}


def _observed(db: Sql | None, names: list[str]) -> dict[ToolKey, Tally]:
    tallies: dict[ToolKey, Tally] = {}
    first_day, unrated = matching.first_recent_day(), Unrated(db)
    # Where one tool's true name is how a client spells another's, the true name wins.
    listed_as = {as_clients_spell(name): name for name in names} | {name: name for name in names}
    for total in usage.read_totals(db, list(listed_as), first_day) if db else ():
        # A conversation whose failures cannot be seen would make any tool look flawless.
        left_out = unrated.of_tool(total.server, total.identity, total.tool, first_day)
        key = (alias_key(total.server), listed_as[total.tool])
        calls, failures = tallies.get(key, Tally())
        tallies[key] = Tally(
            calls + max(0, total.calls - left_out.calls),
            failures + max(0, total.failures - left_out.failures),
        )
    return tallies
