"""Keeps a long-lived process small and its garbage collection cheap."""

import gc

from forecalld.system import system

ALLOCATIONS_A_COLLECTION = 20_000


def settle() -> None:
    """For when the modules are loaded. They live to the end, and an event leaves no cycles."""
    gc.freeze()
    gc.set_threshold(ALLOCATIONS_A_COLLECTION)


def give_back() -> None:
    """httpx leaves each batch's body in a cycle."""
    gc.collect()
    system.give_back_memory()
