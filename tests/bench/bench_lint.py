"""`forecall lint` as a whole process."""

import statistics
import subprocess
import tempfile
from functools import partial
from pathlib import Path

from tests.bench.measure import bare_start, duration, interleaved, ratio, seconds
from tests.bench.tool_lists import tool_list
from tests.support.home import BIN

ROUNDS = 21


def lint(*words):
    subprocess.run([BIN / "forecall", "lint", *words], input=b"", capture_output=True, check=True)


def run():
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "tools.json")
        for count, at_most in ((14, 9), (200, 20)):
            file.write_text(tool_list(count))
            actions = {"lint": partial(lint, file), "lint --json": partial(lint, file, "--json")}
            times = interleaved({**actions, "bare": bare_start}, ROUNDS)
            medians = {name: statistics.median(taken) for name, taken in times.items()}
            for name in actions:
                yield ratio(f"`{name}`, {count} tools", medians[name], medians["bare"], at_most)
        file.write_text(tool_list(2000))
        large = partial(lint, file, "--max-tools=2000", "--max-bytes=9999999")
        yield duration(
            "`lint`, 2,000 tools", statistics.median(seconds(large) for _ in range(3)), 3000
        )
