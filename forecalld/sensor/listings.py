"""The identities of each client's servers, kept current without parsing a large file for a hook.

Claude Code rewrites `.claude.json` all the time, and it can grow to tens of megabytes. Parsing
holds Python's lock, so a thread would still stall every hook. A child process does it instead.
"""

import json
import os
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from forecalld import paths
from forecalld.clients import servers
from forecalld.clients.documents import read_document
from forecalld.clients.large_json import LARGE_BYTES
from forecalld.errors import ForecallError
from forecalld.files import Stamp, stamp
from forecalld.json_values import Json
from forecalld.recent import Recent
from forecalld.sensor.identity import identify

REMEMBERED_PROJECTS = 64
REMEMBERED_ALIASES = 1000
CHILD_SECONDS = 20
# A file that keeps changing is read again only after this many times as long as a reading takes.
REST_FACTOR = 20
_CHILD = (
    "import sys; sys.path.insert(0, sys.argv[1]); "
    "from forecalld.sensor.listings import print_server_part; print_server_part(*sys.argv[2:])"
)


class _Part(NamedTuple):
    """What a large file said of servers. `document` is None until it has been readable."""

    stamp: Stamp
    document: Json | None


class _LargeFile:
    def __init__(self, client: str, file: str) -> None:
        self._client, self._file = client, file
        self.part: _Part | None = None
        self._reader: threading.Thread | None = None
        self._rests_until = 0.0

    def refresh(self, *, wait: bool) -> None:
        if wait and self._reader:
            self._reader.join()
        is_reading = self._reader and self._reader.is_alive()
        if is_reading or (self.part and self.part.stamp == stamp(self._file)):
            return
        if wait:
            self._read()
        elif time.monotonic() >= self._rests_until:
            self._reader = threading.Thread(target=self._read, daemon=True)
            self._reader.start()

    def _read(self) -> None:
        began, version = time.monotonic(), stamp(self._file)
        document = self.part.document if self.part else None
        words = [sys.executable, "-P", "-c", _CHILD, paths.package_root(), self._client, self._file]
        with suppress(OSError, ValueError, subprocess.SubprocessError):
            done = subprocess.run(words, capture_output=True, timeout=CHILD_SECONDS, check=True)
            document = json.loads(done.stdout)
        self.part = _Part(version, document)
        self._rests_until = time.monotonic() + (time.monotonic() - began) * REST_FACTOR


def print_server_part(client: str, file: str) -> None:
    """The child process."""
    if sys.platform != "win32":
        os.nice(10)
    json.dump(servers.server_part(client, read_document(Path(file))), sys.stdout, default=str)


class _Listing(NamedTuple):
    files: list[Path]
    stamps: list[Stamp]
    identities: dict[str, str]


class Listings:
    def __init__(self) -> None:
        self._listings: Recent[tuple[str, str, str], _Listing] = Recent(REMEMBERED_PROJECTS)
        self._large: dict[tuple[str, str], _LargeFile] = {}
        self._awaited: Recent[tuple[str, str], bool] = Recent(REMEMBERED_ALIASES)

    def prepare(self, client: str, file: str) -> None:
        """Starts on a large file, so that it has been read by the time of the first call."""
        if large := self._large_file(client, file):
            large.refresh(wait=False)

    def identities(self, client: str, file: str, folder: str, alias: str) -> dict[str, str]:
        """By alias. A large file's last reading will do, unless it lacks an alias that is new.

        Then this waits, as a call without its identity could slip past `[ignore]`.
        """
        if not file:
            return {}
        key, large = (client, file, folder[:4096]), self._large_file(client, file)
        if large is None:
            return self._current(key, None)
        large.refresh(wait=large.part is None)
        found = self._current(key, large.part)
        if alias not in found and not self._awaited.get((file, alias)):
            self._awaited[file, alias] = True
            large.refresh(wait=True)
            return self._current(key, large.part)
        return found

    def _large_file(self, client: str, file: str) -> _LargeFile | None:
        with suppress(OSError, ValueError):
            if os.path.getsize(file) > LARGE_BYTES:
                return self._large.setdefault((client, file), _LargeFile(client, file))
        return None

    def _current(self, key: tuple[str, str, str], part: _Part | None) -> dict[str, str]:
        client, file, folder = key
        last = self._listings.get(key)
        files = last.files if last else servers.server_files(client, file, folder)
        stamps = [part.stamp if part else stamp(files[0]), *map(stamp, files[1:])]
        if last and last.stamps == stamps:
            return last.identities
        # A file caught half-written must not split a server's history in two.
        identities = last.identities if last else {}
        with suppress(ForecallError):
            document = part.document if part else read_document(files[0])
            if document is not None:
                found = servers.configured_servers(client, files[0], document, folder)
                identities = {one.alias: identify(one.command, one.url) for one in found}
        self._listings[key] = _Listing(files, stamps, identities)
        return identities
