"""Where the tool lists of wrapped servers are kept. The daemon writes them, and commands read."""

import re
import time
from contextlib import suppress
from pathlib import Path

from forecalld import paths

FOLDER_NAME = "wrapped-tools"
# A server that has not started for this long has probably been removed.
CURRENT_SECONDS = 30 * 86400
MAX_NAME_CHARS = 60


def file_of(alias: str) -> Path:
    name = re.sub(r"[^\w-]", "_", alias)[:MAX_NAME_CHARS]
    return paths.state_folder() / FOLDER_NAME / f"{name}.json"


def current_files() -> list[Path]:
    files = (paths.state_folder() / FOLDER_NAME).glob("*.json")
    oldest = time.time() - CURRENT_SECONDS
    with suppress(OSError):
        return sorted(file for file in files if file.stat().st_mtime > oldest)
    return []
