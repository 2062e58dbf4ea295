"""A real `forecall kb serve` on loopback."""

import re
import subprocess
import time

import httpx

from forecalld.team import keys, team_database
from tests.support.home import BIN


def sensor_body(**changes):
    """What the original sensor documents that it sends."""
    return {
        "server": "shop",
        "tool": "list_orders",
        "is_error": True,
        "error_text": "404 Not Found",
        "args_shape": {"id": {"type": "string", "length": 3}},
        "env": {"client": "claude-code"},
        **changes,
    }


class TeamServer:
    """Starts at once; `ready` waits until it answers."""

    def __init__(self, home, address=None, *options, port=0):
        self.address = address or str(home.state / "team.db")
        self._home = home
        self._errors = home.path / f"serve-{time.monotonic_ns()}.err"
        where = ["--db", address] if address else []
        with self._errors.open("w") as errors:
            self.process = subprocess.Popen(
                [BIN / "forecall", "kb", "serve", "--port", str(port), *where, *options],
                env=home.env,
                stdout=subprocess.PIPE,
                stderr=errors,
                text=True,
            )
        self.http = httpx.Client(trust_env=False, timeout=60)

    def ready(self):
        found = re.search(r"(http://\S+:(\d+))/mcp", self.process.stdout.readline())
        assert found, self._errors.read_text()
        self.origin, self.port, self.url = found[1], int(found[2]), found[0]
        assert self.http.get(f"{self.origin}/healthz").status_code == 200
        return self

    def database(self):
        return team_database.opened(self.address)

    def new_key(self, name=None, rate_limit=0, **options):
        name = name or f"key {time.monotonic_ns()}"
        with self.database() as db:
            return keys.create(db, name, rate_limit, time.time(), **options)

    def command(self, *words, **options):
        """Runs `forecall kb WORDS` on its database."""
        return self._home.run("kb", *words, "--db", self.address, **options)

    def logged(self):
        return self._errors.read_text()

    def request(self, method, path, key, headers=None, **options):
        headers = {"Authorization": f"Bearer {key}", **(headers or {})}
        return self.http.request(method, self.origin + path, headers=headers, **options)

    def post(self, path, key, body=None, **options):
        return self.request("POST", path, key, json=body, **options)

    def tool(self, key, name, **arguments):
        """A tool's result, asked for as a client of the 2025 revisions asks."""
        params = {"name": name, "arguments": arguments}
        message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
        answer = self.post("/mcp", key, message, headers={"Accept": "application/json"})
        result = answer.raise_for_status().json()["result"]
        return result.get("structuredContent", result)

    def kill(self):
        self.process.kill()
        self._finish()

    def stop(self):
        self.process.terminate()
        self._finish()
        errors = self._errors.read_text()
        assert "Traceback" not in errors, errors
        assert "bug" not in errors, errors

    def _finish(self):
        self.process.wait(30)
        self.process.stdout.close()
        self.http.close()
