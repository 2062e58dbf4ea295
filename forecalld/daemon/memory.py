"""Keeps a long-lived process small and its garbage collection cheap."""

import gc
from contextlib import suppress

ALLOCATIONS_A_COLLECTION = 20_000


def settle() -> None:
    """For when the modules are loaded. They live to the end, and an event leaves no cycles."""
    gc.freeze()
    gc.set_threshold(ALLOCATIONS_A_COLLECTION)


def give_back() -> None:
    """httpx leaves each batch's body in a cycle, and glibc keeps freed pages until it is asked."""
    gc.collect()
    with suppress(ImportError, OSError, AttributeError):
        import ctypes

        ctypes.CDLL(None).malloc_trim(0)
