"""Knows when watched files may have changed: at once from events, and soon from a slow sweep."""

import os
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from itertools import chain

from forecalld.files import state_of
from forecalld.watch.file_events import FileEvents
from forecalld.watch.tree import Tree, TreeState

# watchdog runs a thread for each.
MAX_FOLDERS_HEARD = 256
MAX_LINKS_FOLLOWED = 40
QUIET_SECONDS = 0.02
MAX_SETTLE_SECONDS = 0.15
MIN_SWEEP_SECONDS = 3.0
MAX_SWEEP_SECONDS = 60.0
# A large tree is swept less often, so that sweeping takes about this share of a core.
SWEEP_SHARE = 0.0003


class ChangeDetector:
    """`wanted` picks, by name, the files to find in folders. `known` were found before."""

    def __init__(self, wanted: Callable[[str], bool], known: Iterable[str] = ()) -> None:
        self._tree = Tree(wanted, known)
        self._activity = threading.Event()
        self._names: set[str] = set()
        self._file_events = FileEvents(
            self._activity, lambda name: name in self._names or wanted(name)
        )
        self._last: TreeState | None = None
        self._idle = False
        self._cpu_seconds = 0.0

    def look(self, roots: Iterable[str]) -> TreeState:
        survey = self._tree.survey(roots)
        self._idle = survey == self._last and not self._file_events.lost
        if not self._idle and self._listen(survey):
            # Whatever happened between the survey and the new watch went unheard.
            self.wake()
        self._last = survey
        return survey

    def wait(self, quiet_seconds: float = QUIET_SECONDS) -> None:
        """Returns when a burst of events has ended, or the next sweep is due."""
        deadline = None
        timeout = self._next_sweep()
        while self._activity.wait(timeout):
            self._activity.clear()
            deadline = deadline or time.monotonic() + quiet_seconds + MAX_SETTLE_SECONDS
            if time.monotonic() > deadline:
                return
            timeout = quiet_seconds

    def wake(self) -> None:
        self._activity.set()

    def close(self) -> None:
        self._file_events.close()

    def _next_sweep(self) -> float:
        """From what the caller's whole round cost, if it found nothing to do."""
        before, self._cpu_seconds = self._cpu_seconds, time.thread_time()
        fair_pause = (self._cpu_seconds - before) / SWEEP_SHARE if self._idle and before else 0
        return min(max(fair_pause, MIN_SWEEP_SECONDS), MAX_SWEEP_SECONDS)

    def _listen(self, survey: TreeState) -> bool:
        roots = dict.fromkeys(survey.roots.values())
        steps = [step for path in {**survey.roots, **roots} for step in _steps_to(path)]
        self._names = {name for _, name in steps}
        folders: dict[str, int] = {}
        for folder in chain((folder for folder, _ in steps), map(os.path.realpath, survey.folders)):
            if len(folders) == MAX_FOLDERS_HEARD:
                break
            if folder not in folders and not _too_busy(folder):
                folders[folder] = state_of(folder).inode
        return self._file_events.cover(folders)


def _steps_to(path: str) -> Iterator[tuple[str, str]]:
    """The folders and names whose change would change this path: its own, and each link's."""
    for _ in range(MAX_LINKS_FOLLOWED):
        folder, name = os.path.split(path)
        folder = os.path.realpath(folder)
        path = os.path.join(folder, name)
        while not os.path.isdir(folder) and os.path.dirname(folder) != folder:
            folder, name = os.path.split(folder)
        yield folder, name
        try:
            path = os.path.join(folder, os.readlink(path))
        except OSError:
            return


def _too_busy(folder: str) -> bool:
    """FSEvents reports a whole tree, and the home folder's never rests."""
    home = os.path.realpath(os.path.expanduser("~"))
    return sys.platform == "darwin" and os.path.commonpath([folder, home]) == folder
