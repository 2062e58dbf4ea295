"""Runs a command at a pseudo-terminal, answering its questions."""

import os
import pty
import select
import subprocess
import sys
from contextlib import suppress

from tests.support.home import BIN

# Takes the terminal as the controlling one, as a shell would, so that /dev/tty is it too.
_LOGIN = "import os, sys; os.login_tty(0); os.execv(sys.argv[1], sys.argv[1:])"


def converse(home, words, answers, env=None):
    """Types each answer once its prompt is shown. Gives the exit status and all that was shown."""
    ours, theirs = pty.openpty()
    command = [sys.executable, "-c", _LOGIN, BIN / "forecall", *words]
    env = {**home.env, "BROWSER": "/bin/true", **(env or {})}
    shown, answered, waiting = b"", 0, list(answers)
    with subprocess.Popen(command, stdin=theirs, env=env, cwd=home.path) as process:
        os.close(theirs)
        try:
            while chunk := _read(ours, shown):
                shown += chunk
                if waiting and waiting[0][0].encode() in shown[answered:]:
                    answered = len(shown)
                    os.write(ours, waiting.pop(0)[1].encode() + b"\n")
            process.wait(30)
        finally:
            process.kill()
            os.close(ours)
    assert not waiting, f"never asked {waiting[0][0]!r} in:\n{shown.decode()}"
    return process.returncode, shown.decode()


def _read(terminal, shown):
    assert select.select([terminal], [], [], 60)[0], f"it waits after:\n{shown.decode()}"
    # Linux reports a closed terminal as an error.
    with suppress(OSError):
        return os.read(terminal, 4096)
    return b""
