"""Local search: relevance first, then how often each tool has really worked."""

import time
from collections.abc import Sequence
from typing import NamedTuple

from forecalld import config, database
from forecalld.database import Sql
from forecalld.errors import ForecallError
from forecalld.kb.cause import alias_key
from forecalld.kb.queries import failure_groups
from forecalld.kb.store import usage
from forecalld.observation import Json
from forecalld.report.wording import remedy
from forecalld.search import index, outcomes, relevance, sources
from forecalld.search.outcomes import Tally, ToolKey
from forecalld.text import one_line, storable

DEFAULT_RESULTS = 5
MAX_RESULTS = 50
MAX_TASK_CHARS = 2000
MAX_NOTES_CHARS = 20_000
OBSERVED_DAYS = 30
PITFALLS = 3
PITFALL_CHARS = 200
# An untried tool counts as having worked this often in this many calls.
PRIOR_RATE, PRIOR_CALLS = 0.9, 4
# The most that either failed calls or bad reports can take from a tool's relevance.
MAX_PENALTY = 0.35


class NothingToSearch(ForecallError):
    def __init__(self, places: Sequence[str], problems: Sequence[str]) -> None:
        why = f" ({problems[0]})" if problems else ""
        super().__init__(
            f"there are no tools to search{f' in {places[0]}' if places else ' yet'}{why}",
            "`forecall dump --all DIR` saves the tool lists of your servers",
        )


class Found(NamedTuple):
    results: list[Json]
    searched: int
    # A line for each file that could not be read.
    problems: list[str]


def search(task: str, places: Sequence[str] = (), limit: int = DEFAULT_RESULTS) -> Found:
    """Searches those files and folders; by default, the last `dump --all` and the watched files."""
    check_task(task)
    with database.reading() as db:
        if places:
            lists = sources.lists_at(places)
        else:
            lists = sources.default_lists(config.load().search.dump_folder, db)
        with index.opened(places) as tools:
            tools.refresh(lists)
            searched, problems = tools.size(), tools.problems()
            if not searched:
                raise NothingToSearch(places, problems)
            matches = relevance.matches(tools, task, 2 * limit)
        return Found(_ranked(matches, db, limit), searched, problems)


def report_outcome(call_id: str, outcome: str, notes: str) -> None:
    from redaction import head, redact, user_rules

    own = config.load().redact
    safe = redact(head(storable(notes), MAX_NOTES_CHARS), rules=user_rules(own.words, own.patterns))
    with outcomes.opened() as store:
        outcomes.record(store, call_id, outcome, one_line(safe, PITFALL_CHARS))


def check_task(task: str) -> None:
    if not task.strip():
        raise ForecallError("the task is empty", 'say what you want done, such as "send an email"')
    if len(task) > MAX_TASK_CHARS:
        raise ForecallError(
            f"the task is longer than {MAX_TASK_CHARS:,} characters", "say it in a sentence"
        )


def _ranked(matches: list[relevance.Match], db: Sql | None, limit: int) -> list[Json]:
    # A watched list is often a newer copy of a dumped one.
    unique: dict[ToolKey, relevance.Match] = {}
    for match in matches:
        unique.setdefault((match.shown["server"], match.shown["tool"]), match)
    names = sorted({tool for _, tool in unique})
    observed = _observed(db, names)
    with outcomes.opened() as store:
        reported = outcomes.tallies(store, names)
        evidence = {
            key: (observed.get((alias_key(key[0]), key[1]), Tally()), reported.get(key, Tally()))
            for key in unique
        }
        scores = {key: unique[key].relevance * _trust(evidence[key]) for key in unique}
        best = sorted(unique, key=lambda key: (-scores[key], key))[:limit]
        return [
            {
                **unique[key].shown,
                "call_id": call_id,
                "score": round(scores[key], 2),
                **_record(*evidence[key]),
                "pitfalls": _pitfalls(db, store, key),
            }
            for key, call_id in zip(best, outcomes.new_call_ids(store, best), strict=True)
        ]


def _observed(db: Sql | None, names: list[str]) -> dict[ToolKey, Tally]:
    first_day = usage.day_of(time.time()) - OBSERVED_DAYS + 1
    tallies: dict[ToolKey, Tally] = {}
    for total in usage.read_totals(db, names, first_day) if db else ():
        key = (alias_key(total.server), total.tool)
        calls, failures = tallies.get(key, Tally())
        tallies[key] = Tally(calls + total.calls, failures + total.failures)
    return tallies


def _trust(tallies: Sequence[Tally]) -> float:
    """Reports are weighed apart from calls, so that a few are not lost among thousands."""
    trust = 1.0
    for calls, failures in tallies:
        rate = (calls - failures + PRIOR_RATE * PRIOR_CALLS) / (calls + PRIOR_CALLS)
        trust *= 1 - MAX_PENALTY * (1 - rate)
    return trust


def _record(observed: Tally, reported: Tally) -> Json:
    # The sensor sees the calls that agents report on, so adding the two would count them twice.
    calls, failures = observed if observed.calls else reported
    return {
        "calls": observed.calls,
        "reports": reported.calls,
        "failure_rate": round(failures / calls, 4) if calls else None,
    }


def _pitfalls(db: Sql | None, store: database.Database, key: ToolKey) -> list[Json]:
    server, tool = key
    groups = failure_groups(db, server=server, tool=tool, limit=PITFALLS) if db else []
    seen = [(group["text"], group["count"], remedy(group)) for group in groups]
    told = [(notes, count, "") for notes, count in outcomes.failure_notes(store, key, PITFALLS)]
    return [
        {
            "text": one_line(text, PITFALL_CHARS),
            "count": count,
            "workaround": one_line(fix, PITFALL_CHARS) or None,
        }
        for text, count, fix in (seen + told)[:PITFALLS]
    ]
