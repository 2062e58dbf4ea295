"""The daemon's first moments. It binds its socket before any heavy import, so that hooks can
already hand over their events while the rest loads.
"""

import _socket
import os
import resource
import sys
from contextlib import suppress

from forecalld.errors import COULD_NOT_RUN
from hook import frame, spawn

BACKLOG = 1024


def main(state: str) -> int:
    """Expects the daemon's lock as `spawn.LOCK_DESCRIPTOR`."""
    os.umask(0o077)
    # A core dump would put raw text on a disk.
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    os.set_inheritable(spawn.LOCK_DESCRIPTOR, False)
    os.environ["FORECALL_HOME"] = state
    with suppress(OSError):
        os.pwrite(spawn.LOCK_DESCRIPTOR, b"%d\n" % os.getpid(), 0)
    try:
        listener = _listen(state)
        from forecalld.daemon.lifecycle import Daemon

        daemon = Daemon(listener.detach())
    except Exception as error:  # noqa: BLE001
        _report(error)
        return COULD_NOT_RUN
    # Not a return: threads that wait on a network or a disk must not keep the lock held.
    os._exit(daemon.run())


def _report(error: Exception) -> None:
    """Leaves the reason where `status` finds it. No payload has been read yet to be quoted."""
    from forecalld import paths

    hint = getattr(error, "hint", "check the state folder and the disk, or install Forecall again")
    with suppress(OSError):
        (paths.state_folder() / frame.SOCKET).unlink(missing_ok=True)
        paths.start_error_file().write_text(f"{error}\n{hint}", errors="replace")
    print(f"forecall: {error}\nhint: {hint}", file=sys.stderr)


def _listen(state: str) -> _socket.socket:
    os.chdir(state)
    # Holding the lock proves that any socket here is a dead daemon's.
    with suppress(FileNotFoundError):
        os.unlink(frame.SOCKET)
    listener = _socket.socket(_socket.AF_UNIX)
    listener.bind(frame.SOCKET)
    os.chmod(frame.SOCKET, 0o600)
    listener.listen(BACKLOG)
    os.chdir("/")
    return listener
