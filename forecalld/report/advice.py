"""What agents were told and what followed, in the shape that `--json` prints."""

import time
from collections import defaultdict
from collections.abc import Sequence

from forecalld.json_values import Json
from forecalld.kb.pitfall import Pitfall
from forecalld.kb.pitfall_reader import PitfallReader
from forecalld.kb.store import effects, groups, history, usage
from forecalld.kb.store.effects import Followed, Rates
from forecalld.kb.store.groups import Group
from forecalld.report.figures import date_of, span_of
from forecalld.report.wording import condition_of
from forecalld.storage.database import Sql


def advice_given(db: Sql | None, report: Json, project: str | None, *, one_server: bool) -> Json:
    """For the period and the servers of `report`. The most told pitfall comes first.

    A message may name several servers, so there is no cost for `one_server`.
    """
    first_day = span_of(report["days"])[0]
    followed = effects.read_followed(db, first_day * usage.DAY_SECONDS, project) if db else []
    by_group = defaultdict(list)
    for row in followed:
        by_group[row.group_id].append(row)
    told = _read_pitfalls(db, list(by_group)) if db else []
    if one_server:
        told = [one for one in told if _is_among(one.group, report["servers"])]
    rows = [row for one in told for row in by_group[one.group.id]]
    rates = effects.read_rates(db) if db else {}
    pitfalls = [_pitfall(one, by_group[one.group.id], rates.get(one.group.id)) for one in told]
    messages, chars = effects.read_cost(db, first_day, project) if db else (0, 0)
    return {
        "messages": None if one_server else messages,
        "chars": None if one_server else chars,
        **_outcomes(rows),
        "occasions": {
            occasion: _outcomes([row for row in rows if row.occasion == occasion])
            for occasion in effects.OCCASIONS
        },
        "pitfalls": sorted(pitfalls, key=lambda one: (-one["told"], one["id"])),
    }


def _read_pitfalls(db: Sql, ids: list[str]) -> list[Pitfall]:
    reader, step = PitfallReader(db, time.time()), history.GROUPS_A_QUERY
    parts = (ids[start : start + step] for start in range(0, len(ids), step))
    return [one for part in parts for one in reader.read(groups.read_many(db, part))]


def _is_among(group: Group, servers: Sequence[Json]) -> bool:
    return any(
        group.identity == server["identity"]
        if group.identity and server["identity"]
        else group.server in server["aliases"]
        for server in servers
    )


def _outcomes(rows: Sequence[Followed]) -> Json:
    counts = dict.fromkeys(effects.OUTCOMES, 0)
    for row in rows:
        counts[row.outcome] += row.agents
    return {"told": sum(counts.values()), **counts}


def _pitfall(pitfall: Pitfall, rows: Sequence[Followed], rates: Rates | None) -> Json:
    return {
        "id": pitfall.group.id,
        "server": pitfall.group.server,
        "tool": pitfall.group.tool,
        "gist": pitfall.gist,
        "when": condition_of(pitfall),
        **_outcomes(rows),
        "first_told": date_of(usage.day_of(rates.first_told_at)) if rates else None,
        "before": _rate(rates.calls_before, rates.failures_before) if rates else None,
        "after": _rate(rates.calls_after, rates.failures_after) if rates else None,
    }


def _rate(calls: int, failures: int) -> Json:
    rate = round(failures / calls, 4) if calls else None
    return {"calls": calls, "failures": failures, "rate": rate}
