"""Which files the last `dump --all` stands for. Its folder may also hold older ones."""

import json
from collections.abc import Iterable
from pathlib import Path

from forecalld.files import json_in, save
from forecalld.json_values import items_of

# Hidden, and without `.json`, so that nothing takes it for a tool list.
RECORD_NAME = ".forecall-dump"


def record(folder: Path, names: Iterable[str]) -> None:
    save(folder / RECORD_NAME, json.dumps({"files": sorted(names)}).encode() + b"\n")


def names_in(folder: Path) -> list[str] | None:
    """None if the folder has no record, as when config.toml was edited to name it."""
    recorded = json_in(folder / RECORD_NAME)
    if recorded is None:
        return None
    return [name for name in items_of(recorded, "files") if isinstance(name, str)]
