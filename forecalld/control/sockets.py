"""Reaches the daemon's socket however long its path is."""

import os
from collections.abc import Callable

# macOS allows 103 bytes in a socket's address, and Linux 107.
MAX_ADDRESS_BYTES = 100


def at_socket(state: str, action: Callable[[str], None]) -> None:
    """Calls `bind` or `connect` with the socket's address, from inside its folder if need be."""
    from hook.frame import SOCKET

    address = os.path.join(state, SOCKET)
    if len(os.fsencode(address)) <= MAX_ADDRESS_BYTES:
        action(address)
        return
    here = os.open(".", getattr(os, "O_PATH", os.O_RDONLY))
    try:
        os.chdir(state)
        action(SOCKET)
    finally:
        os.fchdir(here)
        os.close(here)
