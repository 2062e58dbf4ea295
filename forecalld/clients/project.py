"""The project that a folder belongs to."""

import os
from functools import lru_cache
from pathlib import Path


@lru_cache(maxsize=64)
def _root(folder: str) -> str:
    for place in (Path(folder), *Path(folder).parents):
        # A home that is kept in git is not one project.
        if place == Path.home():
            break
        if os.path.exists(place / ".git"):
            return str(place)
    return folder


def project_of(folder: str) -> str:
    """The root of its repository, or else the folder itself."""
    return _root(folder) if os.path.isabs(folder) and len(folder) < 4096 else folder
