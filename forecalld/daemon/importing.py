"""The requests of `forecall history import`. A hook always goes first."""

import threading
from collections import Counter, deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from forecalld.config_schema import Config
from forecalld.errors import ForecallError
from forecalld.json_values import Json
from forecalld.pipeline.importer import Importer
from forecalld.storage.database import Database

# A hook that arrives waits for one call and one commit, so a commit must stay small.
CALLS_A_COMMIT = 50


class Importing:
    def __init__(self, db: Database, config: Callable[[], Config | None]) -> None:
        self._db, self._config = db, config
        self._importer: Importer | None = None
        self._one_request = threading.Lock()
        self._turn = threading.Lock()
        self._no_hook_waits = threading.Event()
        self._no_hook_waits.set()

    def handlers(self) -> dict[str, Callable[[Json], object]]:
        return {"history.bookmarks": self._bookmarks, "history.import": self._import}

    @contextmanager
    def held_back(self) -> Iterator[None]:
        """For the thread that answers hooks."""
        self._no_hook_waits.clear()
        try:
            with self._turn:
                yield
        finally:
            self._no_hook_waits.set()

    def _bookmarks(self, params: Json) -> list[int]:
        """Each import begins with this."""
        with self._one_request:
            self._importer = Importer(self._db, params["client_files"])
            return [self._importer.bookmark(name) for name in params["transcripts"]]

    def _import(self, params: Json) -> Counter[str]:
        config = self._config()
        if config is None:
            raise ForecallError("config.toml cannot be used", "`forecall status` says why")
        waiting, outcomes = deque(params["calls"]), Counter[str]()
        with self._one_request:
            # The daemon may have been restarted since the import began.
            importer = self._importer = self._importer or Importer(self._db, params["client_files"])
            while waiting:
                self._no_hook_waits.wait()
                with self._turn:
                    outcomes += importer.take(self._until_a_hook_comes(waiting), config)
            importer.save_bookmarks(params["bookmarks"])
        self._db.checkpoint_aside()
        return outcomes

    def _until_a_hook_comes(self, waiting: deque[Json]) -> Iterator[Json]:
        for _ in range(min(len(waiting), CALLS_A_COMMIT)):
            yield waiting.popleft()
            if not self._no_hook_waits.is_set():
                return
