"""Passes on the system's reports of activity in some folders. They are hints: a survey decides."""

import os
import threading
from collections.abc import Callable
from contextlib import suppress

from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.api import ObservedWatch

# Without opens and reads, which our own reading would set off for ever.
_EVENTS: list[type[events.FileSystemEvent]] = [
    events.FileCreatedEvent,
    events.FileModifiedEvent,
    events.FileMovedEvent,
    events.FileDeletedEvent,
    events.DirCreatedEvent,
    events.DirMovedEvent,
    events.DirDeletedEvent,
]


class FileEvents(events.FileSystemEventHandler):
    def __init__(self, bell: threading.Event, matters: Callable[[str], bool]) -> None:
        self._activity = bell
        self._matters = matters
        self._watches: dict[str, tuple[int, ObservedWatch]] = {}
        # Watched folders that were deleted or moved. Their watches have gone silent, and a new
        # folder of the same name may even have the same inode.
        self.lost: set[str] = set()
        self._observer = Observer()
        self._observer.start()

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        # An exception here would end the observer, so this only takes note.
        source, target = os.fsdecode(event.src_path), os.fsdecode(event.dest_path)
        if source in self._watches and event.event_type in ("deleted", "moved"):
            self.lost.add(source)
        names = (os.path.basename(path) for path in (source, target) if path)
        if event.is_directory or self.lost or any(map(self._matters, names)):
            self._activity.set()

    def cover(self, folders: dict[str, int]) -> bool:
        """Listens to exactly these folders, given with their inodes. True if any is new."""
        lost, self.lost = self.lost, set()
        for folder, (inode, watch) in list(self._watches.items()):
            if folder in lost or folders.get(folder) != inode:
                del self._watches[folder]
                with suppress(KeyError, OSError):
                    self._observer.unschedule(watch)
        before = len(self._watches)
        for folder in [folder for folder in folders if folder not in self._watches]:
            # The sweep covers a folder that the system has no watch or thread left for.
            with suppress(OSError, RuntimeError):
                watch = self._observer.schedule(self, folder, event_filter=_EVENTS)
                self._watches[folder] = folders[folder], watch
        return len(self._watches) > before

    def close(self) -> None:
        self._observer.stop()
        self._observer.join()
