"""The daemon's first moments. It binds its socket before any heavy import, so that hooks can
already hand over their events while the rest loads.
"""

import os
import sys
from contextlib import suppress

from forecalld.errors import COULD_NOT_RUN
from forecalld.system import system
from hook import frame

BACKLOG = 1024


def main(state: str) -> int:
    """Expects the daemon's lock as `system.LOCK_DESCRIPTOR`."""
    system.make_process_private()
    os.set_inheritable(system.LOCK_DESCRIPTOR, False)
    os.environ["FORECALL_HOME"] = state
    with suppress(OSError):
        os.write(system.LOCK_DESCRIPTOR, b"%d\n" % os.getpid())
    try:
        listener = system.listen(state, BACKLOG)
        from forecalld.daemon.lifecycle import Daemon

        daemon = Daemon(listener)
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
