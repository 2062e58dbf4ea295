"""Takes events to the daemon, in order and on a thread, so that no call waits for it."""

import os
import threading
import time
from collections import deque

import hook
from hook import frame

# How long a failure waits for its advice. A daemon that has been silent that long gets no more.
PATIENCE_SECONDS = 0.4
MAX_WAITING_BYTES = 4 * 2**20
FIRST_RETRY_SECONDS = 0.25
MAX_RETRY_SECONDS = 60
POLL_SECONDS = 0.02


class Parcel:
    def __init__(self, message: bytes) -> None:
        self.message = message
        self.answer: bytes | None = None


class Courier:
    def __init__(self, state: str, switch: str) -> None:
        self._state, self._switch = state, switch
        self._changed = threading.Condition()
        self._waiting: deque[Parcel] = deque()
        self._waiting_bytes = 0
        self._silent_since = 0.0
        # Events for which there was no room, and which the daemon has yet to hear of.
        self._lost = 0
        threading.Thread(target=self._deliver_all, daemon=True).start()

    def send(self, event: bytes, flags: str = frame.SENSOR + frame.HINT) -> Parcel:
        """The settings decide what is recorded and advised, so the flags ask for both."""
        parcel = Parcel(frame.header(frame.EVENT, flags, os.urandom(12).hex(), len(event)) + event)
        with self._changed:
            if self._waiting_bytes > MAX_WAITING_BYTES:
                parcel.answer = b""
                self._lost += 1
                return parcel
            if not self._waiting:
                self._silent_since = time.monotonic()
            self._waiting.append(parcel)
            self._waiting_bytes += len(parcel.message)
            self._changed.notify_all()
        return parcel

    def patience(self) -> float:
        """The seconds for which an answer is worth waiting, from now."""
        silence = time.monotonic() - self._silent_since if self._waiting else 0
        return max(0, PATIENCE_SECONDS - silence)

    def answer_to(self, parcel: Parcel, seconds: float) -> bytes:
        with self._changed:
            self._changed.wait_for(lambda: parcel.answer is not None, seconds)
        return parcel.answer or b""

    def catch_up(self) -> bool:
        """True once all is delivered. It waits while the daemon answers or is still starting."""
        deadline = time.monotonic() + hook.DEADLINE_SECONDS
        with self._changed:
            while self._waiting and time.monotonic() < deadline:
                if not (self.patience() or self._is_starting()):
                    break
                self._changed.wait(POLL_SECONDS)
            return not self._waiting

    def _is_starting(self) -> bool:
        """Whoever starts a daemon writes to its lock file."""
        try:
            age = time.time() - os.stat(os.path.join(self._state, frame.LOCK)).st_mtime
        except OSError:
            return False
        return max(age, time.monotonic() - self._silent_since) < hook.DEADLINE_SECONDS

    def _deliver_all(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._waiting)
                parcel = self._waiting[0]
            answer = self._deliver(parcel.message)
            with self._changed:
                parcel.answer = answer
                self._waiting_bytes -= len(self._waiting.popleft().message)
                self._silent_since = time.monotonic()
                if self._lost and not self._waiting:
                    self.send(b'{"forecall_wrap": "-", "lost": %d}' % self._lost)
                    self._lost = 0
                self._changed.notify_all()

    def _deliver(self, message: bytes) -> bytes:
        """Where Forecall is not set up, or no longer, no daemon is started."""
        pause = FIRST_RETRY_SECONDS
        while os.path.exists(self._switch):
            try:
                deadline = time.monotonic() + hook.DEADLINE_SECONDS
                if (answer := hook.deliver(self._state, message, deadline)) is not None:
                    return answer
            except (OSError, ImportError):
                # The state folder or the package has just been deleted.
                pass
            time.sleep(pause)
            pause = min(2 * pause, MAX_RETRY_SECONDS)
        return b""
