"""The figures of the report, in the shape that `--json` prints."""

import time
from collections import Counter, defaultdict
from collections.abc import Sequence

from forecalld.json_values import Json
from forecalld.kb import queries
from forecalld.kb.pitfall import Pitfall
from forecalld.kb.pitfall_reader import PitfallReader
from forecalld.kb.store import projects, usage
from forecalld.kb.store.groups import Group
from forecalld.kb.store.unrated import Count, Unrated
from forecalld.kb.store.usage import ToolDay
from forecalld.report.durations import Run, median_and_p95, sorted_runs
from forecalld.storage.database import Sql

DEFAULT_DAYS = 30
MAX_DAYS = 366
TOP_CAUSES = 3
# Below this many calls, a rate or a percentile says too little to complain of.
MIN_CALLS_TO_JUDGE = 10
HIGH_FAILURE_RATE = 0.2
SLOW_P95_MS = 10_000
LARGE_RESULT_CHARS = 20_000
Causes = dict[tuple[str, str], list[Pitfall]]


def health(
    db: Sql | None, days: int = DEFAULT_DAYS, server: str | None = None, project: str | None = None
) -> Json:
    """The last `days` UTC days, today included. Servers and tools come busiest first."""
    span = span_of(days)
    chosen = [
        (name, rows)
        for name, rows in _by_server(_read_days(db, span, project) if db else []).items()
        if server in (None, name) or any(row.server == server for row in rows)
    ]
    causes = _causes(db, span[0] * usage.DAY_SECONDS, project) if db and chosen else {}
    all_rows = [row for _, rows in chosen for row in rows]
    unrated = Unrated(db, project or "")
    servers = [_server(rows, span, causes, unrated) for _, rows in chosen]
    calls, failures = (sum(one[key] for one in servers) for key in ("calls", "failures"))
    return {
        "days": days,
        "from": date_of(span[0]),
        "to": date_of(span[-1]),
        "calls": calls,
        "failures": failures,
        **_rated(calls, failures, unrated.among(all_rows)),
        "result_chars": sum(one["result_chars"] for one in servers),
        "daily": _daily(all_rows, span, unrated),
        "servers": sorted(servers, key=lambda one: (-one["calls"], one["server"])),
        "unused": [],
    }


def span_of(days: int) -> range:
    today = usage.day_of(time.time())
    return range(today - days + 1, today + 1)


def _read_days(db: Sql, span: range, project: str | None) -> list[ToolDay]:
    if project is None:
        return usage.read_days(db, span[0], span[-1])
    return projects.read_days(db, project, span[0], span[-1])


def date_of(day: int) -> str:
    return time.strftime("%Y-%m-%d", time.gmtime(day * usage.DAY_SECONDS))


def _by_server(rows: Sequence[ToolDay]) -> dict[str, list[ToolDay]]:
    """By package or host, else by alias. An alias that has only ever meant one package is it."""
    by_names: dict[tuple[str, str], list[ToolDay]] = defaultdict(list)
    for row in rows:
        by_names[row.server, row.identity].append(row)
    meanings = defaultdict(list)
    for alias, identity in by_names:
        if identity:
            meanings[alias].append(identity)
    servers: dict[str, list[ToolDay]] = defaultdict(list)
    for (alias, identity), own in by_names.items():
        servers[identity or (meanings[alias][0] if len(meanings[alias]) == 1 else alias)] += own
    return servers


def _causes(db: Sql, since: float, project: str | None) -> Causes:
    """The commonest of each tool. A record that nobody here has met is no cause."""
    found = queries.counted_groups(db, since=since, project=project)
    places: Counter[tuple[str, str]] = Counter()
    commonest = []
    for one in sorted(found, key=lambda one: (-one.failures, one.group.id)):
        places[_tool_of(one.group)] += 1
        if one.failures and places[_tool_of(one.group)] <= TOP_CAUSES:
            commonest.append(one)
    causes = defaultdict(list)
    for pitfall in queries.read_pitfalls(PitfallReader(db, time.time()), commonest):
        causes[_tool_of(pitfall.group)].append(pitfall)
    return causes


def _tool_of(group: Group) -> tuple[str, str]:
    return group.identity or group.server, group.tool


def _server(rows: list[ToolDay], span: range, causes: Causes, unrated: Unrated) -> Json:
    by_tool = defaultdict(list)
    calls_by_alias: Counter[str] = Counter()
    for row in rows:
        by_tool[row.tool].append(row)
        calls_by_alias[row.server] += row.calls
    aliases = sorted(calls_by_alias, key=lambda alias: (-calls_by_alias[alias], alias))
    identity = max(row.identity for row in rows)
    tools, all_runs, all_causes = [], [], []
    for tool, own in by_tool.items():
        runs = sorted_runs(own)
        all_runs += runs
        found = [cause for name in {identity, *aliases} for cause in causes.get((name, tool), ())]
        all_causes += found
        tools.append({"tool": tool, **_figures(own, runs, unrated), "top_causes": _top(found)})
    return {
        "server": aliases[0],
        "identity": identity,
        "aliases": aliases,
        **_figures(rows, all_runs, unrated),
        "top_causes": _top(all_causes),
        "tools": sorted(tools, key=lambda tool: (-tool["calls"], tool["tool"])),
        "daily": _daily(rows, span, unrated),
    }


def _figures(rows: list[ToolDay], runs: Sequence[Run], unrated: Unrated) -> Json:
    calls = sum(row.calls for row in rows)
    failures = sum(row.failures for row in rows)
    result_chars = sum(row.result_chars for row in rows)
    median, p95 = median_and_p95(runs)
    left_out = unrated.among(rows)
    rated_calls, rated_failures = calls - left_out.calls, failures - left_out.failures
    concerns = {
        "fails often": rated_calls >= MIN_CALLS_TO_JUDGE
        and rated_failures >= rated_calls * HIGH_FAILURE_RATE,
        "slow": (p95 or 0) >= SLOW_P95_MS,
        "large results": result_chars >= calls * LARGE_RESULT_CHARS,
    }
    return {
        "calls": calls,
        "failures": failures,
        "suspected": sum(row.suspected for row in rows),
        **_rated(calls, failures, left_out),
        "median_ms": median,
        "p95_ms": p95,
        "result_chars": result_chars,
        "mean_result_chars": round(result_chars / calls),
        "last_called": date_of(max(row.day for row in rows)),
        "concerns": [name for name, met in concerns.items() if met and calls >= MIN_CALLS_TO_JUDGE],
    }


def _top(causes: list[Pitfall]) -> list[Json]:
    ranked = sorted(causes, key=lambda cause: (-cause.count, cause.group.id))
    return [cause.as_json() for cause in ranked[:TOP_CAUSES]]


def _daily(rows: list[ToolDay], span: range, unrated: Unrated) -> Json:
    """A count for each day of the span, oldest first."""
    calls, failures = [0] * len(span), [0] * len(span)
    for row in rows:
        calls[row.day - span.start] += row.calls
        failures[row.day - span.start] += row.failures
    daily: Json = {"calls": calls, "failures": failures}
    if unrated.among(rows).calls:
        by_day = defaultdict(list)
        for row in rows:
            by_day[row.day].append(row)
        daily["unrated"] = [unrated.among(by_day[day])._asdict() for day in span]
    return daily


def _rated(calls: int, failures: int, left_out: Count) -> Json:
    """The rate is of the calls whose failures could be seen, and None if there were no such."""
    if not left_out.calls:
        return {"failure_rate": round(failures / calls, 4) if calls else 0.0}
    rated = calls - left_out.calls
    rate = round((failures - left_out.failures) / rated, 4) if rated else None
    return {"failure_rate": rate, "unrated": left_out._asdict()}
