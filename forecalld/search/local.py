"""Local search: relevance first, then how often each tool has really worked."""

import threading
from collections.abc import Sequence
from contextlib import closing
from typing import NamedTuple

from forecalld import config
from forecalld.errors import ForecallError
from forecalld.json_values import Json
from forecalld.kb.matching import Listed
from forecalld.search import index, outcomes, relevance, reliability, sources
from forecalld.search.outcomes import ToolKey
from forecalld.search.relevance import ScoredTool
from forecalld.storage import database
from forecalld.storage.database import Sql
from forecalld.text import one_line

DEFAULT_RESULTS = 5
MAX_RESULTS = 50
MAX_TASK_CHARS = 2000
MAX_NOTES_CHARS = 20_000
# How many matches beyond those to be shown may overtake them by being more reliable.
RUNNERS_UP = 20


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


class Searcher:
    """Searches those files and folders; by default, the last `dump --all` and the watched files.

    It keeps its files open between searches, and may be shared between threads.
    """

    def __init__(self, places: Sequence[str] = ()) -> None:
        self._places = places
        self._index, self._outcomes = index.store_for(places), outcomes.store()
        self._lock = threading.Lock()

    def search(self, task: str, limit: int = DEFAULT_RESULTS) -> Found:
        check_task(task)
        with self._lock, database.reading() as db:
            if self._places:
                lists = sources.lists_at(self._places)
            else:
                lists = sources.default_lists(config.load().search.dump_folder, db)
            with self._index.use() as connection:
                tools = index.Index(connection, lists)
                if not tools.size:
                    raise NothingToSearch(self._places, tools.problems)
                matches = relevance.matches(tools, task, limit + RUNNERS_UP)
            results = self._results(tools, _distinct(matches, limit + RUNNERS_UP), db, limit)
            return Found(results, tools.size, tools.problems)

    def report_outcome(self, call_id: str, outcome: str, notes: str) -> None:
        from forecalld.privacy.excerpt import own_rules, safe_text

        safe = safe_text(notes, own_rules(config.load().redact))
        with self._lock, self._outcomes.use() as store:
            outcomes.record(store, call_id, outcome, one_line(safe, reliability.PITFALL_CHARS))

    def close(self) -> None:
        with self._lock:
            self._index.close()
            self._outcomes.close()

    def _results(
        self, tools: index.Index, matches: dict[ToolKey, ScoredTool], db: Sql | None, limit: int
    ) -> list[Json]:
        def read_lists() -> list[Listed]:
            with self._index.use():
                return tools.lists()

        evidence = reliability.evidence(db, self._outcomes, matches, read_lists)
        scores = {key: match.relevance * evidence[key].trust for key, match in matches.items()}
        best = sorted(scores, key=lambda key: (-scores[key], key))[:limit]
        with self._index.use():
            shown = {key: known for key in best if (known := tools.shown(matches[key].tool))}
        with self._outcomes.use() as store:
            call_ids = outcomes.new_call_ids(store, list(shown))
        return [
            {
                **shown[key],
                "score": round(scores[key], 2),
                **evidence[key].as_json(),
                "pitfalls": reliability.pitfalls(db, self._outcomes, key, evidence[key].alias),
                "call_id": call_id,
            }
            for key, call_id in zip(shown, call_ids, strict=True)
        ]


def search(task: str, places: Sequence[str] = (), limit: int = DEFAULT_RESULTS) -> Found:
    with closing(Searcher(places)) as searcher:
        return searcher.search(task, limit)


def check_task(task: str) -> None:
    if not task.strip():
        raise ForecallError("the task is empty", 'say what you want done, such as "send an email"')
    if len(task) > MAX_TASK_CHARS:
        raise ForecallError(
            f"the task is longer than {MAX_TASK_CHARS:,} characters", "say it in a sentence"
        )


def _distinct(matches: list[ScoredTool], count: int) -> dict[ToolKey, ScoredTool]:
    """The best, each tool once, though a watched list may repeat a dumped one."""
    found: dict[ToolKey, ScoredTool] = {}
    for match in matches:
        if len(found) < count:
            found.setdefault((match.tool.server, match.tool.tool), match)
    return found
