"""A temporary HOME in which the installed commands run, as a user would run them."""

import fcntl
import json
import os
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from forecalld.log import BUG_MARK
from tests.support.waiting import wait_until

BIN = Path(sys.executable).parent


class Home:
    def __init__(self, path):
        self.path = path
        self.bin = BIN
        self.state = path / ".local" / "state" / "forecall"
        self.env = {"HOME": str(path), "PATH": f"{BIN}:/usr/bin:/bin", "LANG": "C.UTF-8"}
        path.mkdir(parents=True, exist_ok=True)

    def run(self, *words, stdin="", env=None, cwd=None, status=0, timeout=60):
        """Runs `forecall WORDS` and checks its exit status, unless `status` is None."""
        done = subprocess.run(
            [self.bin / "forecall", *map(str, words)],
            input=stdin if isinstance(stdin, bytes) else stdin.encode(),
            env={**self.env, **(env or {})},
            cwd=cwd or self.path,
            capture_output=True,
            timeout=timeout,
        )
        done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
        assert "Traceback (most recent" not in done.stderr, done.stderr
        assert status is None or done.returncode == status, done
        return done

    def json(self, *words, **options):
        return json.loads(self.run(*words, "--json", **options).stdout)

    def write(self, name, content):
        file = self.path / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content if isinstance(content, bytes) else content.encode())
        return file

    def daemon_pid(self):
        """The process that holds the daemon's lock, or None."""
        return wait_until(self._lock_holder, what="the daemon to write its id")[0]

    def _lock_holder(self):
        try:
            with open(self.state / "daemon.lock") as lock:
                try:
                    fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
                except BlockingIOError:
                    return [int(pid)] if (pid := lock.read().strip()) else None
        except OSError:
            pass
        return [None]

    def kill_daemon(self):
        if pid := self.daemon_pid():
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
            wait_until(lambda: self.daemon_pid() != pid, what="the daemon to die")

    def close(self):
        """Leaves no daemon behind, and fails if any border swallowed a bug."""
        self.kill_daemon()
        log = self.state / "forecall.log"
        logged = log.read_text() if log.is_file() else ""
        assert f" {BUG_MARK} in " not in logged, logged
