"""Reaching, starting, stopping and being the daemon on POSIX, and keeping its files private.

The daemon loads this before it binds its socket, so the imports are few.
"""

import _socket
import fcntl
import os
import resource
import signal
from collections.abc import Callable
from contextlib import suppress

from hook import frame, spawn

LOCK_DESCRIPTOR = spawn.LOCK_DESCRIPTOR
STOP_SIGNALS = (signal.SIGTERM, signal.SIGINT, signal.SIGHUP)
RENAMES_OPEN_FILES = True
# macOS allows 103 bytes in a socket's address, and Linux 107.
MAX_ADDRESS_BYTES = 100

take_lock = spawn.take_lock
start_daemon = spawn.start_daemon
become_daemon = spawn.become_daemon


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


def connect(state: str, seconds: float) -> _socket.socket:
    connection = _socket.socket(_socket.AF_UNIX)
    try:
        connection.settimeout(seconds)
        at_socket(state, connection.connect)
    except OSError:
        connection.close()
        raise
    return connection


def listen(state: str, backlog: int) -> int:
    """The descriptor of a socket that only this user can connect to."""
    os.chdir(state)
    # Holding the lock proves that any socket here is a dead daemon's.
    with suppress(FileNotFoundError):
        os.unlink(frame.SOCKET)
    listener = _socket.socket(_socket.AF_UNIX)
    listener.bind(frame.SOCKET)
    os.chmod(frame.SOCKET, 0o600)
    listener.listen(backlog)
    os.chdir("/")
    return listener.detach()


def lock_is_held(state: str) -> bool:
    try:
        with open(os.path.join(state, frame.LOCK), "rb") as lock:
            fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return False


def signal_to_stop(pid: int) -> bool:
    """False where there is no such signal."""
    with suppress(ProcessLookupError):
        os.kill(pid, signal.SIGTERM)
        # A process that is suspended would not act on it.
        os.kill(pid, signal.SIGCONT)
    return True


def kill(pid: int) -> None:
    with suppress(ProcessLookupError):
        os.kill(pid, signal.SIGKILL)


def make_process_private() -> None:
    os.umask(0o077)
    # A core dump would put raw text on a disk.
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


def make_folder_private(folder: str) -> None:
    if (mode := os.stat(folder).st_mode) & 0o077:
        os.chmod(folder, mode & 0o700)


def copy_access(source: str, target: str) -> None:
    """Gives a file the owner of the one that it will replace."""
    found = os.stat(source)
    with suppress(PermissionError):
        os.chown(target, found.st_uid, found.st_gid)


def despite_readers(change: Callable[[], object]) -> None:
    """Replaces or deletes a file, which no reader can hinder here."""
    change()


def give_back_memory() -> None:
    """glibc keeps freed pages until it is asked."""
    with suppress(ImportError, OSError, AttributeError):
        import ctypes

        ctypes.CDLL(None).malloc_trim(0)
