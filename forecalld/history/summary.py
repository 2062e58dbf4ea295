"""What a replay has shown, as the JSON that `forecall history` prints and draws."""

import time
from collections import Counter, defaultdict
from contextlib import closing

from forecalld.clients.transcripts.model import Losses
from forecalld.clients.transcripts.timeline import Advance, Timeline
from forecalld.config_schema import Config
from forecalld.failure.nature import Nature, nature_of
from forecalld.history.replay import Replay, Tally
from forecalld.history.selection import Selection
from forecalld.json_values import Json
from forecalld.kb.pitfall import Pitfall
from forecalld.kb.pitfall_reader import PitfallReader
from forecalld.kb.store import groups, usage
from forecalld.kb.store.groups import Group
from forecalld.storage.database import Sql

LISTED_MISTAKES = 20
# The commonest groups are read whole, in order to find those among them that have a fix.
MAX_CANDIDATES = 200


class Study:
    """Reads the history and replays it. It writes to no file."""

    def __init__(self, selection: Selection, config: Config) -> None:
        self._selection, self._losses = selection, Losses()
        # Someone who has not yet chosen is shown what the recommended setup would do.
        recommended = config._replace(advice=config.advice._replace(values=True))
        self._config = config if config.sensor.enabled else recommended
        self._transcripts = selection.transcripts(self._losses)
        self.bytes_to_read = sum(one.size for one in self._transcripts)

    def run(self, advance: Advance) -> Json:
        replay = Replay(self._config)
        with closing(replay.db):
            timeline = Timeline(self._transcripts, {}, self._losses, advance)
            for past in self._selection.among(timeline):
                replay.take(past)
            return _summary_of(replay, len(self._transcripts), self._losses)


def _summary_of(replay: Replay, transcripts: int, losses: Losses) -> Json:
    tally, days = replay.tally, usage.read_days(replay.db, 0, usage.day_of(time.time()))
    repeated = [group for group in _mistakes(replay.db) if tally.met[group.id] > 1]
    # Fixes fade with time, and a history that ended long ago still had them.
    listed = most_repeated(replay.db, tally.last_at or 0.0, LISTED_MISTAKES)
    return {
        "calls": tally.calls.total(),
        "failed": sum(day.failures for day in days),
        "suspected": sum(day.suspected for day in days),
        "refused": tally.refusals.total(),
        "repeats": sum(tally.met[group.id] - 1 for group in repeated),
        "warned_in_time": sum(tally.warned[group.id] for group in repeated),
        "first_at": tally.first_at,
        "last_at": tally.last_at,
        "transcripts": transcripts,
        "clients": dict(tally.calls.most_common()),
        "servers": _servers(days, tally),
        "mistakes": [
            {**mistake_as_json(pitfall), "warned_in_time": tally.warned[pitfall.group.id]}
            for pitfall in listed
        ],
        "invented_tools": [
            {"server": server, "tool": tool, "count": count}
            for (server, tool, is_invented), count in tally.refusals.most_common()
            if is_invented
        ],
        "ignored": tally.skipped["ignored"],
        "passed_over": dict(+(losses + Losses(unknown_lines=tally.skipped["unreadable"]))),
    }


def most_repeated(db: Sql, now: float, limit: int) -> list[Pitfall]:
    """Without a fix, a mistake must have been repeated, and its error must say something."""
    found = sorted(_mistakes(db), key=_how_often, reverse=True)[:MAX_CANDIDATES]
    pitfalls = PitfallReader(db, now).read(found)
    telling = [one for one in pitfalls if one.remedy or (one.count > 1 and one.gist)]
    telling.sort(key=lambda one: (*_how_often(one.group), bool(one.remedy)), reverse=True)
    return telling[:limit]


def mistake_as_json(pitfall: Pitfall) -> Json:
    group = pitfall.group
    return {
        "server": group.server,
        "tool": group.tool,
        "count": pitfall.count,
        "conversations": group.conversations,
        "gist": pitfall.gist,
        "trigger": pitfall.trigger,
        "fix": pitfall.remedy,
    }


def _mistakes(db: Sql) -> list[Group]:
    """An outage or a rate limit is a failure, but not the agent's mistake."""
    found = groups.between(db, 0.0, float("inf"), "")
    return [one for one in found if one.failures and nature_of(one.gist) is not Nature.PASSING]


def _how_often(group: Group) -> tuple[int, int]:
    return group.conversations, group.failures


def _servers(days: list[usage.ToolDay], tally: Tally) -> list[Json]:
    servers: dict[str, Counter[str]] = defaultdict(lambda: Counter(calls=0, failed=0, refused=0))
    for day in days:
        servers[day.server].update(calls=day.calls, failed=day.failures)
    for (server, _, _), count in tally.refusals.items():
        servers[server].update(refused=count)
    busiest = sorted(servers, key=lambda name: (-servers[name]["calls"], name))
    return [{"server": name, **servers[name]} for name in busiest]
