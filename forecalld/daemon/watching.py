"""Runs the watches on a thread. Until there is one, neither watchdog nor the linter is loaded."""

import sqlite3
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from forecalld import log
from forecalld.config_schema import Config
from forecalld.errors import ForecallError
from forecalld.json_values import Json
from forecalld.storage.database import Sql
from forecalld.watch import store

if TYPE_CHECKING:
    from forecalld.watch.watcher import Watcher

STOP_SECONDS = 3


class Watching:
    def __init__(self, db: Sql, config: Callable[[], Config | None]) -> None:
        self._db = db
        self._config = config
        self._lock = threading.RLock()
        self._watcher: Watcher | None = None
        self._thread: threading.Thread | None = None
        self._stopping = False

    @property
    def active(self) -> bool:
        return bool(self._db.query("SELECT 1 FROM watch_roots LIMIT 1"))

    def start(self) -> None:
        with self._lock:
            if not self._stopping and self.active:
                self._running_watcher()

    def stop(self) -> None:
        self._stopping = True
        if self._watcher and self._thread:
            self._watcher.detector.wake()
            self._thread.join(STOP_SECONDS)

    def requests(self) -> dict[str, Callable[[dict[str, Any]], object]]:
        return {"watch.add": self._add, "watch.remove": self._remove, "watch.list": self._list}

    def _add(self, params: Json) -> Json:
        from forecalld.watch.relint import Limits

        with self._lock:
            self._running_watcher().add(params["paths"], Limits(**params.get("limits", {})))
            return self._list(params)

    def _remove(self, params: Json) -> Json:
        with self._lock:
            self._running_watcher().remove(params["paths"])
            return self._list(params)

    def _list(self, _params: Json) -> Json:
        with self._lock:
            if self._watcher or self.active:
                self._refresh(self._running_watcher())
            folders = [root.path for root in store.read_roots(self._db) if root.is_folder]
            outgrown = self._watcher.outgrown if self._watcher else []
            return {"files": store.read_watches(self._db), "folders": folders, "outgrown": outgrown}

    def _running_watcher(self) -> "Watcher":
        if self._stopping:
            raise ForecallError("the daemon is stopping", "run the command again")
        if self._watcher is None:
            from forecalld.watch.watcher import Watcher

            self._watcher = Watcher(self._db)
            self._thread = threading.Thread(
                target=self._follow, args=[self._watcher], name="watch", daemon=True
            )
            self._thread.start()
        return self._watcher

    def _follow(self, watcher: "Watcher") -> None:
        while not self._stopping:
            # On a full disk the file stays unread, and the next sweep tries again.
            with log.border("the watches"), suppress(sqlite3.DatabaseError), self._lock:
                self._refresh(watcher)
            watcher.detector.wait()
        watcher.detector.close()

    def _refresh(self, watcher: "Watcher") -> None:
        if (worse := watcher.refresh()) and (config := self._config()) and config.watch.notify:
            from forecalld.watch.notify import announce

            threading.Thread(target=announce, args=[worse], daemon=True).start()
