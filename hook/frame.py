"""What the hook, the commands and the daemon agree on. Built-in modules only.

A frame is one header line, `forecall/VERSION KIND FLAGS NONCE LENGTH`, then LENGTH bytes. An
answer is a line with its length, then that many bytes. Receiving it is the acknowledgement.
"""

VERSION = 1
EVENT = "event"
REQUEST = "request"
SENSOR = "s"
HINT = "h"
TOO_LARGE = "x"
MAX_PAYLOAD_BYTES = 16 * 1024 * 1024
# The request that stands in for SIGTERM, which Windows lacks.
STOP = b'{"op": "stop", "params": {}}'
# An event with this key is answered with what the sensor made of it, and is not kept or sent.
TEST_MARK = "forecall_test"

# What Python is started with to be the daemon, before the packages' folder and the state folder.
DAEMON_ARGUMENTS = (
    *("-P", "-X", "utf8", "-c"),
    "import sys; sys.argv[1] in sys.path or sys.path.insert(0, sys.argv[1]); "
    "from forecalld.daemon.boot import main; sys.exit(main(sys.argv[2]))",
)

# Files in the state folder. On Windows, the first holds the name of the daemon's pipe.
SOCKET = "daemon.sock"
LOCK = "daemon.lock"
GAVE_UP = "hook-gave-up"
LAST_GAVE_UP = "hook-last-gave-up"


def header(kind: str, flags: str, nonce: str, length: int) -> bytes:
    return f"forecall/{VERSION} {kind} {flags or '-'} {nonce or '-'} {length}\n".encode()


def pack_answer(answer: bytes) -> bytes:
    return b"%d\n%b" % (len(answer), answer)


def unpack_answer(received: bytes) -> bytes | None:
    """None until the whole answer is there."""
    length, newline, answer = received.partition(b"\n")
    return answer if newline and length == b"%d" % len(answer) else None
