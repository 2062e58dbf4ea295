"""The daemon's first moments. It binds its socket before any heavy import, so that hooks can
already hand over their events while the rest loads.
"""

import _socket
import os
import resource
from contextlib import suppress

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
    except OSError as error:
        os.write(
            2, f"forecall: cannot listen in {state}: {error.strerror}\n".encode(errors="replace")
        )
        return 2
    from forecalld.daemon.lifecycle import live

    # Not `sys.exit`: threads that wait on a network or a disk must not keep the lock held.
    os._exit(live(listener.detach()))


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
