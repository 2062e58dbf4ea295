"""Waiting on a condition, with a deadline."""

import time


def wait_until(condition, seconds=20, what=None):
    """Returns the condition's first true value."""
    deadline = time.monotonic() + seconds
    pause = 0.005
    while not (value := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what or condition}"
        time.sleep(pause)
        pause = min(pause * 1.5, 0.1)
    return value
