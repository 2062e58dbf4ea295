"""How long to wait before trying again."""

import random
import time

from forecalld.net.retry import retry_after as retry_after

FIRST_RETRY_SECONDS = 1.0
MAX_RETRY_SECONDS = 60.0


def retry_delay(failures: int, chance: float) -> float:
    """Between half and all of a ceiling that doubles with each failure. `chance` is in [0, 1]."""
    # The exponent is capped because a long outage would overflow a float.
    ceiling = min(MAX_RETRY_SECONDS, FIRST_RETRY_SECONDS * 2.0 ** min(failures - 1, 16))
    return ceiling * (1 + chance) / 2


class Backoff:
    """Runs on the monotonic clock, so that setting the date neither stalls nor hurries it."""

    def __init__(self) -> None:
        self._failures = 0
        self.until = 0.0

    def fail(self, at_least: float = 0.0) -> None:
        self._failures += 1
        self.until = time.monotonic() + max(at_least, retry_delay(self._failures, random.random()))

    def reset(self) -> None:
        self._failures, self.until = 0, 0.0

    @property
    def over(self) -> bool:
        return time.monotonic() >= self.until
