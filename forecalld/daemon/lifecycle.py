"""When the daemon stays, when it leaves, and how."""

import os
import signal
import socket
import sqlite3
import sys
import time
from contextlib import suppress
from enum import Enum
from itertools import cycle, islice

from forecalld import log, paths
from forecalld.config import Config
from forecalld.daemon import memory
from forecalld.daemon.app import App
from forecalld.daemon.pipe_server import Listener, PipeServer
from forecalld.daemon.requests import is_ping
from forecalld.daemon.server import Delivery, Server
from forecalld.files import stamp
from forecalld.storage import daemon_database
from forecalld.system import system
from hook import frame

FIRST_TICK_SECONDS = 0.5
TICK_SECONDS = 3.0
FILES_A_TICK = 32
BACKLOG_SECONDS = 1.0
# Any failure makes a service manager start the daemon again.
RESTART_STATUS = 75


class Leaving(Enum):
    STOPPED = "it was told to stop"
    IDLE = "it was idle"
    UPGRADED = "its installed files changed"
    DISPLACED = "its own files were deleted or replaced"
    DAMAGED = "its database is damaged"


class Daemon:
    def __init__(self, listener_descriptor: int | Listener) -> None:
        """Takes a socket's descriptor or, on Windows, a named pipe."""
        self._db = db = daemon_database.open_database()
        self._app = App(db)
        self._server = (
            Server(socket.socket(fileno=listener_descriptor), self._handle)
            if isinstance(listener_descriptor, int)
            else PipeServer(listener_descriptor, self._handle)
        )
        self._state = str(paths.state_folder())
        self._inodes = {
            f"{self._state}/{frame.LOCK}": os.fstat(system.LOCK_DESCRIPTOR).st_ino,
            str(db.file): _inode(str(db.file)),
        }
        self._socket = f"{self._state}/{frame.SOCKET}"
        self._socket_inode = _inode(self._socket)
        self._installed = [(file, _content_stamp(file)) for file in _installed_files()]
        self._turns = cycle(self._installed)
        self._last_call = time.monotonic()
        self._leaving: Leaving | None = None
        for number in system.STOP_SIGNALS:
            signal.signal(number, self._on_signal)

    def run(self) -> int:
        """Serves until there is a reason to leave, and returns the exit status."""
        with suppress(OSError):
            paths.start_error_file().unlink()
        memory.settle()
        with log.border("the daemon"):
            return self._leave(self._serve())
        return RESTART_STATUS

    def _serve(self) -> Leaving:
        next_tick = time.monotonic() + FIRST_TICK_SECONDS
        while not self._leaving:
            self._server.poll(max(0, next_tick - time.monotonic()))
            if time.monotonic() >= next_tick:
                next_tick = time.monotonic() + TICK_SECONDS
                self._leaving = self._leaving or self._reason_to_leave(thorough=True)
                if not self._leaving:
                    self._app.tick()
        return self._leaving

    def _on_signal(self, *_: object) -> None:
        self._leaving = Leaving.STOPPED

    def _handle(self, deliveries: list[Delivery]) -> None:
        self._last_call = time.monotonic()
        self._leaving = self._leaving or self._reason_to_leave(thorough=False)
        # What cannot be stored, and what needs a daemon that stays, is left to the successor.
        cannot_store = self._leaving in (Leaving.DISPLACED, Leaving.DAMAGED)
        events = []
        for incoming, reply in deliveries:
            if cannot_store or (self._leaving and is_ping(incoming)):
                reply(None)
            elif incoming.kind == frame.EVENT:
                events.append((incoming, reply))
            elif incoming.payload == frame.STOP:
                self._leaving = self._leaving or Leaving.STOPPED
                reply(b"")
            else:
                self._app.take_request(incoming, reply)
        self._app.take_events(events)

    def _reason_to_leave(self, *, thorough: bool) -> Leaving | None:
        if any(_inode(file) != inode for file, inode in self._inodes.items()):
            return Leaving.DISPLACED
        if self._db.damaged:
            return Leaving.DAMAGED
        # An installer rewrites every file, so the first is enough; the rest take turns.
        files = [self._installed[0], *islice(self._turns, FILES_A_TICK if thorough else 0)]
        if any(_content_stamp(file) != was for file, was in files):
            return Leaving.UPGRADED
        if thorough and _inode(self._socket) != self._socket_inode:
            return Leaving.DISPLACED
        return Leaving.IDLE if thorough and self._is_idle() else None

    def _is_idle(self) -> bool:
        minutes = (self._app.settings.current() or Config()).daemon.idle_minutes
        return time.monotonic() - self._last_call > minutes * 60 and not self._app.has_work()

    def _leave(self, reason: Leaving) -> int:
        """Unlinks the socket, answers the backlog, and only then lets go of the lock."""
        log.note(f"the daemon leaves: {reason.value}")
        if reason is Leaving.DISPLACED:
            # The paths may be a successor's by now, so nothing more is touched.
            return 0
        with suppress(OSError):
            os.unlink(self._socket)
        deadline = time.monotonic() + BACKLOG_SECONDS
        while self._server.poll(0.01) and time.monotonic() < deadline:
            pass
        wants_successor = reason in (Leaving.UPGRADED, Leaving.DAMAGED) and self._app.has_work()
        self._app.stop()
        self._close_database()
        if wants_successor and os.path.exists(sys.executable):
            with suppress(OSError):
                os.close(system.LOCK_DESCRIPTOR)
                system.start_daemon(self._state)
        return 0 if reason in (Leaving.STOPPED, Leaving.IDLE) else RESTART_STATUS

    def _close_database(self) -> None:
        with suppress(sqlite3.Error, OSError):
            if self._db.damaged:
                if not system.RENAMES_OPEN_FILES:
                    self._db.close()
                daemon_database.set_aside()
            else:
                self._db.scrub()


def _installed_files() -> list[str]:
    ours = ("forecalld", "hook", "redaction")
    modules = sorted(item for item in sys.modules.items() if item[0].partition(".")[0] in ours)
    return [module.__file__ for _, module in modules if module.__file__]


def _content_stamp(file: str) -> object:
    """Without the change time, which moves whenever uv links the file into another environment."""
    found = stamp(file)
    return found and found[:3]


def _inode(file: str) -> int | None:
    found = stamp(file)
    return found[0] if found else None
