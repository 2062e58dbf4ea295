"""The project that a folder belongs to."""

import os
from functools import lru_cache
from pathlib import Path

MAX_PATH_LENGTH = 4096


def project_of(folder: str) -> str:
    """The root of its repository, or else the folder itself. Worktrees share the main one's."""
    return _main_root(checkout_of(folder)) if _is_usable(folder) else folder


def checkout_of(folder: str) -> str:
    """The root of the files that are checked out around it, which in a worktree is its own."""
    return _root(folder) if _is_usable(folder) else folder


def _is_usable(folder: str) -> bool:
    return os.path.isabs(folder) and len(folder) < MAX_PATH_LENGTH


@lru_cache(maxsize=64)
def _root(folder: str) -> str:
    for place in (Path(folder), *Path(folder).parents):
        # A home that is kept in git is not one project.
        if place == Path.home():
            break
        if os.path.exists(place / ".git"):
            return str(place)
    return folder


@lru_cache(maxsize=64)
def _main_root(checkout: str) -> str:
    """A worktree's `.git` is a file that names a folder, whose `commondir` names the repository.

    A submodule has such a file too, but no `commondir`, and so is a project of its own.
    """
    pointer = _line_of(os.path.join(checkout, ".git"))
    if not pointer.startswith("gitdir: "):
        return checkout
    own = os.path.join(checkout, pointer.removeprefix("gitdir: "))
    common = _line_of(os.path.join(own, "commondir"))
    if not common:
        return checkout
    repository = os.path.normpath(os.path.join(own, common))
    # A bare repository has no checkout of its own.
    return os.path.dirname(repository) if os.path.basename(repository) == ".git" else repository


def _line_of(path: str) -> str:
    # Opening a pipe would block.
    if not os.path.isfile(path):
        return ""
    try:
        with open(path, "rb") as file:
            return os.fsdecode(file.readline(MAX_PATH_LENGTH)).rstrip("\r\n")
    except OSError:
        return ""
