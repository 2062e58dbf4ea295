"""A version of Forecall as its own `setup` installs it, for measuring one beside another."""

import json
import os
import statistics
import subprocess
import tempfile
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path

from tests.bench.measure import BARE_START, interleaved, ratio
from tests.released import release
from tests.support import events
from tests.support.fake_kb import FakeKb
from tests.support.home import Home
from tests.support.sensor import Sensor


class Installed(Sensor):
    def __init__(self, home, kb=None):
        self.home, self.kb = home, kb
        where = ("--url", kb.url, "--key", kb.key) if kb else ("--local",)
        home.run("setup", *where, "--client", "claude-code", "--sensor", "--hook", "--yes")
        hooks = json.loads((home.path / ".claude" / "settings.json").read_text())["hooks"]
        # Claude Code hands the command to a shell.
        self.hook_words = ["/bin/sh", "-c", hooks["PostToolUse"][0]["hooks"][0]["command"]]
        self.start()

    def run_hook(self, event):
        """What the hook printed."""
        return self.run(self.hook_words, event)

    def run(self, words, event):
        given = events.as_bytes(event)
        done = subprocess.run(words, input=given, env=self.home.env, capture_output=True)
        assert done.returncode == 0
        return done.stdout

    def wait_until_sent(self):
        self.home.run("flush", status=None, timeout=600)
        self.status_when(lambda now: not now["queue"]["waiting"], seconds=600)

    def cpu_seconds(self):
        """What all the daemon's threads have used so far, as Linux counts it."""
        stat = Path(f"/proc/{self.home.daemon_pid()}/stat").read_text()
        user_ticks, system_ticks = stat.rpartition(")")[2].split()[11:13]
        return (int(user_ticks) + int(system_ticks)) / os.sysconf("SC_CLK_TCK")


@contextmanager
def installed(*, released=False, sending=True):
    """With `sending`, it has a KB on loopback that takes events one by one."""
    with (
        tempfile.TemporaryDirectory() as folder,
        closing(FakeKb()) as kb,
        closing(Home(Path(folder) / "home")) as home,
    ):
        if released:
            home.env["PYTHONPATH"] = str(release.unpack(Path(folder) / "source"))
        yield Installed(home, kb if sending else None)


def hook_figures(today, released, cases, rounds):
    """`cases` has, by name, what makes an event and the most bare starts that its hook may take."""
    actions = {"bare": lambda: today.run(BARE_START, b"")}
    for name, (make_event, _) in cases.items():
        for version in (today, released):
            actions[name, version] = lambda make=make_event, one=version: one.run_hook(make())
    medians = {key: statistics.median(t) for key, t in interleaved(actions, rounds).items()}
    bare = medians["bare"]
    for name, (_, at_most) in cases.items():
        figure = ratio(f"Installed hook on {name}", medians[name, today], bare, at_most)
        beside = f"{figure.baseline}; released {medians[name, released] / bare:.2f}x"
        yield replace(figure, baseline=beside)
