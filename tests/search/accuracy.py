"""How often the right tool is found for the model-labelled tasks, beside plain BM25.

`python -m tests.search.accuracy` prints the table. Only the tuning tasks' misses can be listed
(`--misses`): whoever changes the ranking must not learn from the held-out or independent ones.
"""

import json
import os
import re
import sqlite3
import sys
import tempfile
from pathlib import Path

from forecalld.search import local
from tests.support.outside import ROOT

HERE = Path(__file__).parent


def real_lists(folder):
    names = [line.split("\t")[0] for line in (folder / "SOURCES.tsv").read_text().splitlines()[1:]]
    return [str(folder / f"{name}.json") for name in names]


def tasks(name):
    lines = (HERE / f"tasks_{name}.jsonl").read_text("utf-8").splitlines()
    return list(map(json.loads, lines))


def forecall(files):
    return lambda task: [f"{r['server']}/{r['tool']}" for r in local.search(task, files).results]


def plain_bm25(files):
    """FTS5 as it comes, over each tool's name and description, for any of the task's words."""
    db = sqlite3.connect(":memory:")
    db.execute("CREATE VIRTUAL TABLE tools USING fts5(label UNINDEXED, name, description)")
    for file in map(Path, files):
        for tool in json.loads(file.read_text())["tools"]:
            row = (f"{file.stem}/{tool['name']}", tool["name"], tool.get("description", ""))
            db.execute("INSERT INTO tools VALUES (?, ?, ?)", row)

    def search(task):
        query = " OR ".join(f'"{word}"' for word in re.findall(r"\w+", task))
        return [r[0] for r in db.execute("SELECT * FROM tools(?) ORDER BY rank LIMIT 5", (query,))]

    return search


def share_found(search, labelled, within):
    found = [not set(search(one["task"])[:within]).isdisjoint(one["tools"]) for one in labelled]
    return sum(found) / len(found)


def main(options):
    files = real_lists(ROOT.parent / "shared" / "tools")
    if "--misses" in options:
        for one in tasks("tuning") + tasks("further_tuning"):
            if set(found := forecall(files)(one["task"])).isdisjoint(one["tools"]):
                print(one["task"], one["tools"], found)
        return
    print("| Tasks | Ranking | First | In the top 5 |\n|---|---|---|---|")
    for name in ("tuning", "further_tuning", "held_out", "independent"):
        for ranking in (forecall, plain_bm25):
            first, top = (share_found(ranking(files), tasks(name), within) for within in (1, 5))
            print(f"| {name} | {ranking.__name__} | {first:.0%} | {top:.0%} |")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as state:
        os.environ["FORECALL_HOME"] = state
        main(sys.argv[1:])
