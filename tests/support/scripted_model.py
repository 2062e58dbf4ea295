"""A model on loopback that answers from a script, for every client but Claude Code."""

import json
import subprocess
from contextlib import contextmanager
from pathlib import Path

from tests.support import loopback
from tests.support.outside import program

ROUTES = ("/responses", ":streamGenerateContent", "/chat/completions")


@contextmanager
def scripted_model(events_for):
    """Gives the model's address, and the list that gathers the requests it is sent."""
    requests = []

    class Model(loopback.Handler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            if not any(route in self.path for route in ROUTES):
                self.send_error(404)
                return
            requests.append(request)
            body = "".join(f"data: {json.dumps(event)}\n\n" for event in events_for(request))
            self.reply(body.encode(), "text/event-stream")

    with loopback.serving(Model) as origin:
        yield origin, requests


def bare_environment(home):
    """Built from nothing, so that a client finds no account of the person running the tests."""
    path = f"{Path(program('node')).parent}:/usr/bin:/bin"
    return {"HOME": str(home), "PATH": path, "LANG": "C.UTF-8", "NO_COLOR": "1"}


def run_client(name, words, home, env=None):
    """What the client printed, on both streams."""
    project = home / "project"
    project.mkdir(exist_ok=True)
    done = subprocess.run(
        [program(name), *words],
        cwd=project,
        env=bare_environment(home) | (env or {}),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=180,
    )
    assert done.returncode == 0, done.stdout
    return done.stdout
