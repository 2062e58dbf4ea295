"""The daemon's end of an import: it stores the calls, and how far each transcript was read."""

import time
from collections import Counter
from collections.abc import Iterable, Mapping

from forecalld.clients.transcripts import wire
from forecalld.config_schema import Config
from forecalld.json_values import Json
from forecalld.pipeline.past_calls import PastCalls
from forecalld.storage import counters
from forecalld.storage.database import Sql


class Importer:
    def __init__(self, db: Sql, client_files: Mapping[str, str]) -> None:
        self._db, self._calls = db, PastCalls(db, client_files)

    def take(self, calls: Iterable[Json], config: Config) -> Counter[str]:
        """In one commit. Gives the `calls` and the `failed` that are new, and those skipped."""
        outcomes = Counter[str]()
        with self._calls.recorder.one_commit():
            for past, result_chars in map(wire.from_json, calls):
                recorded = self._calls.record(past, config, result_chars)
                if isinstance(recorded, str):
                    outcomes[recorded] += 1
                else:
                    outcomes.update(calls=1, failed=int(recorded.call.failed))
        return outcomes

    def bookmark(self, transcript: str) -> int:
        return counters.read_bookmark(self._db, self._key(transcript))

    def save_bookmarks(self, positions: Mapping[str, int]) -> None:
        with self._db.transaction():
            for transcript, position in positions.items():
                counters.write_bookmark(self._db, self._key(transcript), position, time.time())

    def _key(self, transcript: str) -> str:
        """Not the one under which hooks follow the same file, since they skip other calls."""
        return self._calls.digests.lasting("import", transcript)
