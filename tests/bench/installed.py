"""A version of Forecall as its own `setup` installs it, for measuring one beside another."""

import json
import os
import subprocess
import tempfile
from contextlib import closing, contextmanager
from pathlib import Path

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

    def run_hook(self, event):
        """What the hook printed."""
        return self.run(self.hook_words, event)

    def run(self, words, event):
        given = events.as_bytes(event)
        done = subprocess.run(words, input=given, env=self.home.env, capture_output=True)
        assert done.returncode == 0
        return done.stdout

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
