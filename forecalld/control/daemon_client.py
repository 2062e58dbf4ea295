"""How commands reach the daemon: requests over its socket, and starting and stopping it."""

import json
import os
import sys
import time
from collections.abc import Callable
from contextlib import closing, suppress
from typing import Any

from forecalld import __version__, paths
from forecalld.errors import ForecallError
from forecalld.system import system
from hook import frame

# Windows opens files slowly, and its virus scanner reads each one that is new.
START_SECONDS = 40.0 if sys.platform == "win32" else 10.0
STOP_SECONDS = 8.0
REQUEST_SECONDS = 60.0
PROBE_SECONDS = 2.0
POLL_SECONDS = 0.01
CHUNK_BYTES = 1 << 16


def request(op: str, /, **params: object) -> Any:
    """The result of one operation, starting the daemon if need be."""
    start()
    return _ask(op, params, REQUEST_SECONDS)


def probe() -> dict[str, Any] | None:
    """The daemon's `pid`, `version` and `problems`, or None if none answers. Starts none."""
    try:
        return dict(_ask("ping", {}, PROBE_SECONDS))
    except _NotAnswering:
        return None


def start() -> int:
    """Returns the daemon's process id once it answers."""
    state = paths.make_state_folder()
    deadline = time.monotonic() + START_SECONDS
    spawned = False
    while (alive := _current_daemon()) is None:
        free = not _lock_is_held()
        if spawned and free and (problem := start_error()):
            raise problem
        if time.monotonic() > deadline:
            raise unresponsive()
        if not os.access(state, os.W_OK):
            raise ForecallError(
                f"cannot start the daemon: {paths.shown(state)} is read-only",
                "make it writable, or set FORECALL_HOME to another folder",
            )
        spawned |= free and system.start_daemon(str(state))
        time.sleep(POLL_SECONDS)
    return int(alive["pid"])


def stop() -> bool:
    """Returns once the daemon is gone; False if there was none."""
    pid = holder_pid()
    if pid is None:
        return False
    if not system.signal_to_stop(pid):
        # A daemon that is only starting has no pipe yet.
        _wait_for(lambda: _exchange(frame.STOP, PROBE_SECONDS) is not None, PROBE_SECONDS)
    if _wait_for(lambda: holder_pid() != pid, STOP_SECONDS):
        return True
    system.kill(pid)
    if _wait_for(lambda: holder_pid() != pid, STOP_SECONDS):
        return True
    raise ForecallError(f"the daemon (pid {pid}) does not stop", "check the disk that it writes to")


def holder_pid() -> int | None:
    """The process that holds the daemon's lock, whether or not it answers."""
    deadline = time.monotonic() + PROBE_SECONDS
    while _lock_is_held() and time.monotonic() < deadline:
        # A daemon that is only starting has not written its id yet.
        with suppress(OSError, ValueError):
            return int((paths.state_folder() / frame.LOCK).read_text())
        time.sleep(POLL_SECONDS)
    return None


def start_error() -> ForecallError | None:
    """Why the last daemon could not start."""
    try:
        message, _, hint = paths.start_error_file().read_text("utf-8").partition("\n")
    except (OSError, ValueError):
        return None
    return ForecallError(f"the daemon cannot start: {message}", hint) if message else None


def hook_last_gave_up() -> float | None:
    for name in (frame.GAVE_UP, frame.LAST_GAVE_UP):
        with suppress(OSError):
            return (paths.state_folder() / name).stat().st_mtime
    return None


def require_daemon_platform() -> None:
    """Does nothing, now that the daemon runs everywhere. Programs may still call it."""


class _NotAnswering(ForecallError):
    def __init__(self) -> None:
        super().__init__("the daemon did not answer", "run `forecall doctor`")


def _current_daemon() -> dict[str, Any] | None:
    """Stops a daemon of another version or installation, which may not know our requests."""
    alive = probe()
    if alive and (alive["version"], alive["root"]) != (__version__, paths.package_root()):
        stop()
        return None
    return alive


def _ask(op: str, params: dict[str, object], seconds: float) -> Any:
    answer = _exchange(json.dumps({"op": op, "params": params}).encode(), seconds)
    if answer is None:
        raise _NotAnswering
    reply = json.loads(answer)
    if "error" in reply:
        raise ForecallError(reply["error"], reply["hint"])
    return reply["result"]


def _exchange(payload: bytes, seconds: float) -> bytes | None:
    if len(payload) > frame.MAX_PAYLOAD_BYTES:
        raise ForecallError("the request is larger than 16 MiB", "send it in smaller parts")
    message = frame.header(frame.REQUEST, "", "", len(payload)) + payload
    state = str(paths.state_folder())
    with suppress(OSError), closing(system.connect(state, seconds)) as connection:
        connection.sendall(message)
        return frame.unpack_answer(b"".join(iter(lambda: connection.recv(CHUNK_BYTES), b"")))
    return None


def _lock_is_held() -> bool:
    return system.lock_is_held(str(paths.state_folder()))


def _wait_for(condition: Callable[[], bool], seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while not (met := condition()) and time.monotonic() < deadline:
        time.sleep(POLL_SECONDS)
    return met


def unresponsive() -> ForecallError:
    if pid := holder_pid():
        return ForecallError(
            f"the daemon (pid {pid}) is stopped or hung", "run `forecall daemon restart`"
        )
    return ForecallError("the daemon does not start", "`forecall daemon run` shows why")
