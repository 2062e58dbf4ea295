"""Why a server died, from the end of its standard error."""

import os
import re

KEPT_BYTES = 8192
MIN_SECRET_CHARS = 6
_ERROR = r"(?i)error|exception|fatal|panic|cannot|missing|required|not found|not set"
_SECRET_NAME = r"(?i)key|token|secret|pass|credential|auth"


class LastWords:
    def __init__(self) -> None:
        self._tail = b""

    def add(self, chunk: bytes) -> None:
        tail = self._tail + chunk
        # Half a line could be half a secret, which redaction would not recognise.
        self._tail = tail[-KEPT_BYTES:].partition(b"\n")[2] if len(tail) > KEPT_BYTES else tail

    def forget(self) -> None:
        self._tail = b""

    def reason(self) -> str:
        """One line, as a log may hold anything. Indented lines are stack frames and source."""
        text = re.sub(r"\x1b\[[0-9;]*m", "", self._tail.decode(errors="replace"))
        lines = [line for line in text.splitlines() if line[:1].strip()]
        errors = [line for line in lines if re.search(_ERROR, line)]
        reason = (errors or lines or [""])[-1]
        # Only we know the server's variables, so the daemon could not take these out.
        for name, value in os.environ.items():
            if len(value) >= MIN_SECRET_CHARS and re.search(_SECRET_NAME, name):
                reason = reason.replace(value, "<SECRET>")
        return reason
