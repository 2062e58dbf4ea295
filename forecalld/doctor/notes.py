"""A fault in a repository's notes costs agents those notes, and no hook can say so."""

import os
from collections.abc import Iterator

from forecalld import paths
from forecalld.clients.project import checkout_of, project_of
from forecalld.doctor.check import Check
from forecalld.kb import notes_file
from forecalld.text import counted


def check_notes() -> Iterator[Check]:
    """Those of the repository that `doctor` is run in."""
    try:
        folder = os.getcwd()
    except FileNotFoundError:
        return
    root = notes_file.root_with_notes(checkout_of(folder), project_of(folder))
    found = notes_file.read(root)
    for problem in found.problems:
        yield Check("notes", problem.described(root), "edit that file; all other advice goes on")
    if found.notes and not found.problems:
        file = paths.shown(root / notes_file.NAME)
        yield Check("notes", f"{file} has {counted(len(found.notes), 'note')}")
