"""Runs a stdio server for the SDK's transport, as `python guard.py PARENT_PID COMMAND...`.

The SDK tells neither the server's exit status nor its process id, reads a line of any length,
and leaves the server's children running if the server itself exits. This process leads the group
that the SDK made, and ends all of it when the server or Forecall goes, even by SIGKILL.
"""

import os
import select
import signal
import subprocess
import sys
import time

MARK = "forecall-guard: "
MAX_MESSAGE_BYTES = 64 * 2**20
POLL_SECONDS = 0.02


def main(parent: int, command: list[str]) -> None:
    # The SDK signals the whole group, and we must outlast the server. Children do not inherit this.
    signal.signal(signal.SIGTERM, lambda number, frame: None)
    try:
        os.write(2, f"\n{MARK}{_serve(parent, command)}\n".encode())
    finally:
        os.killpg(os.getpid(), signal.SIGTERM)
        time.sleep(POLL_SECONDS)
        os.killpg(os.getpid(), signal.SIGKILL)


def _serve(parent: int, command: list[str]) -> str:
    """Passes the server's output on, and says how it ended."""
    output, inlet = os.pipe()
    try:
        server = subprocess.Popen(command, stdout=inlet)
    except OSError as error:
        return f"could not be started: {error.strerror}"
    line_bytes, quiet_by = 0, float("inf")
    while os.getppid() == parent and time.monotonic() < quiet_by:
        ended = server.poll() is not None
        if ended:
            # A child that it left may write for ever.
            quiet_by = min(quiet_by, time.monotonic() + 1)
        if select.select([output], [], [], 0 if ended else POLL_SECONDS)[0]:
            chunk = os.read(output, 2**16)
            line_bytes = len(chunk.rpartition(b"\n")[2]) + (0 if b"\n" in chunk else line_bytes)
            if line_bytes > MAX_MESSAGE_BYTES:
                return "sent a message larger than 64 MiB"
            sys.stdout.buffer.write(chunk)
            sys.stdout.buffer.flush()
        elif ended:
            break
    status = server.poll() or 0
    return f"was killed by signal {-status}" if status < 0 else f"exited with status {status}"


if __name__ == "__main__":
    main(int(sys.argv[1]), sys.argv[2:])
