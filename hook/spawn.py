"""Starts the daemon on POSIX, at most one, holding nothing of the process that started it."""

import fcntl
import posix
import sys

from hook import frame

LOCK_DESCRIPTOR = 3
PACKAGE_ROOT = __file__.rsplit("/", 2)[0]
# A client's environment holds its secrets, so the daemon gets only these.
KEPT_VARIABLES = (
    *("HOME", "PATH", "LANG", "LANGUAGE", "LC_ALL", "LC_CTYPE", "LC_MESSAGES", "TZ"),
    *("DISPLAY", "WAYLAND_DISPLAY", "DBUS_SESSION_BUS_ADDRESS", "XDG_RUNTIME_DIR"),
)


def take_lock(state: str) -> int | None:
    """The daemon's lock, or None while another process holds it."""
    lock = posix.open(f"{state}/{frame.LOCK}", posix.O_RDWR | posix.O_CREAT, 0o600)
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        posix.close(lock)
        return None
    # The id in it is a dead daemon's, and may be another program's by now.
    posix.ftruncate(lock, 0)
    return lock


def start_daemon(state: str) -> bool:
    """False when there is a daemon already, or none can be started."""
    try:
        lock = take_lock(state)
        if lock is None:
            return False
        try:
            if (child := posix.fork()) == 0:
                _detach(state, lock)
            posix.waitpid(child, 0)
        finally:
            posix.close(lock)
    except OSError:
        return False
    return True


def become_daemon(state: str, lock: int) -> None:
    """Replaces this process with the daemon, which inherits the lock."""
    posix.dup2(lock, LOCK_DESCRIPTOR)
    posix.set_inheritable(LOCK_DESCRIPTOR, True)
    # An inherited pipe would keep the client waiting for as long as the daemon lives.
    posix.closerange(LOCK_DESCRIPTOR + 1, min(posix.sysconf("SC_OPEN_MAX"), 1 << 16))
    names = [name.encode() for name in KEPT_VARIABLES]
    kept = {name: posix.environ[name] for name in names if name in posix.environ}
    command = [sys.executable, *frame.DAEMON_ARGUMENTS, PACKAGE_ROOT, state]
    posix.execve(sys.executable, command, kept)


def _detach(state: str, lock: int) -> None:
    """Forks again, so that a long-lived starter is not left with a child to reap."""
    try:
        posix.setsid()
        if posix.fork() == 0:
            lock = fcntl.fcntl(lock, fcntl.F_DUPFD, LOCK_DESCRIPTOR)
            null = posix.open("/dev/null", posix.O_RDWR)
            for stream in (0, 1, 2):
                posix.dup2(null, stream)
            become_daemon(state, lock)
    finally:
        posix._exit(0)
