"""A search over 10,000 tools, as the MCP server makes it: from the task to the finished results."""

import json
import os
import random
import statistics
import tempfile
from contextlib import closing
from functools import partial
from pathlib import Path
from unittest import mock

from forecalld.search import local
from tests.bench.measure import duration, percentile, seconds
from tests.report.sample import observation, recording
from tests.search import accuracy
from tests.support.outside import ROOT

TOOLS = 10_000
TASK_SETS = ("tuning", "further_tuning", "held_out")


def run():
    tasks = [one["task"] for name in TASK_SETS for one in accuracy.tasks(name)]
    real = ROOT.parent / "shared" / "tools"
    lists = _real_lists(real) if real.is_dir() else _made_up_lists(tasks)
    kind = "copies of real" if real.is_dir() else "made-up"
    with tempfile.TemporaryDirectory() as made, mock.patch.dict(os.environ, FORECALL_HOME=made):
        folder = Path(made) / "lists"
        folder.mkdir()
        _fill(folder, lists)
        with closing(local.Searcher([str(folder)])) as searcher:
            first = seconds(partial(searcher.search, "warm up"))
            times = [seconds(partial(searcher.search, task)) for task in tasks]
    yield duration(f"search, {TOOLS:,} {kind} tools, median", statistics.median(times), 20)
    yield duration("search, p95", percentile(times, 0.95))
    yield duration("search, the first one, which lints and indexes them", first)


def _fill(folder, lists):
    """Every tool has a call, and every fifth a failure, so that reliability is looked up too."""
    left = TOOLS
    with recording() as record:
        for number in range(TOOLS):
            name, tools = lists[number % len(lists)]
            alias, tools = f"{name}-{number}", tools[:left]
            (folder / f"{alias}.json").write_text(json.dumps({"tools": tools}))
            for place, tool in enumerate(tools):
                record(observation(alias, tool["name"], error="" if place % 5 else "it broke"))
            if not (left := left - len(tools)):
                return


def _real_lists(folder):
    files = map(Path, accuracy.real_lists(folder))
    return [(file.stem, json.loads(file.read_text())["tools"]) for file in files]


def _made_up_lists(tasks):
    chance, words = random.Random(1), " ".join(tasks).split()

    def tool():
        name, description = (chance.choices(words, k=count) for count in (3, 30))
        return {"name": "_".join(name), "description": " ".join(description)}

    return [("server", [tool() for _ in range(25)]) for _ in range(TOOLS // 25)]
