"""A home with the sensor on, wired as `setup` wires it but without starting a process."""

import json
import os
import socket
import uuid
from contextlib import ExitStack
from unittest import mock

from forecalld import config
from forecalld.posix import at_socket
from forecalld.setup import launcher
from hook import frame
from tests.support import events
from tests.support.waiting import wait_until


def _framed(event, flags):
    payload = events.as_bytes(event)
    return frame.header(frame.EVENT, flags, uuid.uuid4().hex, len(payload)) + payload


class Sensor:
    def __init__(self, home, kb=None):
        self.home = home
        with self._inside():
            launcher.write_launcher()
        self.configure({"sensor.enabled": True, "clients.claude-code": str(self._servers_file)})
        if kb:
            self.point_at(kb.url, kb.key)

    @property
    def _servers_file(self):
        return self.home.path / ".claude.json"

    def _inside(self):
        return mock.patch.dict(os.environ, FORECALL_HOME=str(self.home.state))

    def configure(self, changes):
        with self._inside():
            config.update(changes)

    def add_server(self, alias, entry):
        file = self._servers_file
        servers = json.loads(file.read_text())["mcpServers"] if file.exists() else {}
        draft = self.home.write("draft.json", json.dumps({"mcpServers": {**servers, alias: entry}}))
        draft.replace(file)

    def point_at(self, url, key):
        entry = {"type": "http", "url": url, "headers": {"Authorization": f"Bearer {key}"}}
        self.add_server("forecall", entry)
        self.configure({"kb.local": False, "kb.key_client": "claude-code"})

    def hook(self, event, options="--sensor --hint", env=None):
        return events.run_hook(self.home, event, options, env)

    def start(self):
        self.home.run("daemon", "start")

    def send(self, event, flags=frame.SENSOR):
        """The hook's frame without its process, for sending many. None if unacknowledged."""
        return frame.unpack_answer(self.exchange(_framed(event, flags)))

    def begin(self, event):
        """A connection that has sent the event, and has yet to read the answer."""
        return self._connection(_framed(event, frame.SENSOR))

    def exchange(self, message):
        with self._connection(message) as connection:
            return b"".join(iter(lambda: connection.recv(1 << 16), b""))

    def _connection(self, message):
        with ExitStack() as stack:
            connection = stack.enter_context(socket.socket(socket.AF_UNIX))
            at_socket(str(self.home.state), connection.connect)
            connection.settimeout(30)
            connection.sendall(message)
            stack.pop_all()
        return connection

    def status(self):
        return self.home.json("status")

    def status_when(self, condition, seconds=20):
        return wait_until(lambda: condition(now := self.status()) and now, seconds, "a status")

    def queued(self):
        return [entry["body"] for entry in self.home.json("log") if entry["state"] == "queued"]

    def files_holding(self, text):
        files = (file for file in self.home.state.rglob("*") if file.is_file())
        return [file.name for file in files if text.encode() in file.read_bytes()]
