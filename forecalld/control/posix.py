"""What a command needs from a POSIX system to reach, start and stop the daemon."""

import fcntl
import os
import signal
import socket
from collections.abc import Callable
from contextlib import suppress

from hook import frame, spawn

# macOS allows 103 bytes in a socket's address, and Linux 107.
MAX_ADDRESS_BYTES = 100


def at_socket(state: str, action: Callable[[str], None]) -> None:
    """Calls `bind` or `connect` with the socket's address, from inside its folder if need be."""
    address = os.path.join(state, frame.SOCKET)
    if len(os.fsencode(address)) <= MAX_ADDRESS_BYTES:
        action(address)
        return
    here = os.open(".", getattr(os, "O_PATH", os.O_RDONLY))
    try:
        os.chdir(state)
        action(frame.SOCKET)
    finally:
        os.fchdir(here)
        os.close(here)


def exchange(state: str, message: bytes, seconds: float) -> bytes:
    """All that the daemon sends back, which is nothing if it cannot be reached."""
    with suppress(OSError), socket.socket(socket.AF_UNIX) as connection:
        connection.settimeout(seconds)
        at_socket(state, connection.connect)
        connection.sendall(message)
        return b"".join(iter(lambda: connection.recv(1 << 16), b""))
    return b""


def lock_is_held(state: str) -> bool:
    try:
        with open(os.path.join(state, frame.LOCK), "rb") as lock:
            fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return False


def start(state: str) -> bool:
    """False when there is a daemon already, or none can be started."""
    return spawn.start_daemon(state)


def ask_to_stop(pid: int) -> None:
    with suppress(ProcessLookupError):
        os.kill(pid, signal.SIGTERM)
        # A process that is suspended would not act on it.
        os.kill(pid, signal.SIGCONT)


def kill(pid: int) -> None:
    with suppress(ProcessLookupError):
        os.kill(pid, signal.SIGKILL)
