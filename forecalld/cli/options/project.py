"""`--project`, for the commands that can narrow what they show to one project."""

import os
from argparse import ArgumentParser

from forecalld import paths
from forecalld.clients.project import project_of
from forecalld.errors import ForecallError
from forecalld.kb.store import projects
from forecalld.sensor.digests import KEY_NOTE, Digests
from forecalld.storage import counters
from forecalld.storage.database import Sql

NOT_FOR_A_TEAM = ForecallError("a team's KB knows no projects", "leave out --project")


def add_option(parser: ArgumentParser) -> None:
    about = "only the project of this folder (default: the current one)"
    parser.add_argument("--project", nargs="?", const=".", metavar="DIR", help=about)


def find(db: Sql | None, name: str) -> tuple[str, str]:
    """The project's folder, and its digest. A folder that is gone will do if it had calls."""
    typed = os.path.expanduser(name)
    # A client may name the folder with its links resolved, or as the user entered it.
    entered = os.path.normpath(os.path.join(os.getenv("PWD", ""), typed))
    spellings = [os.path.realpath(typed), os.path.abspath(typed)]
    if os.path.realpath(entered) == spellings[0]:
        spellings.append(entered)
    folders = [project_of(one) for one in spellings]
    if db and (key := counters.read_note(db, KEY_NOTE)):
        for folder in folders:
            digest = Digests(bytes.fromhex(key)).lasting(folder)
            if projects.is_known(db, digest):
                return folder, digest
    if not os.path.isdir(typed):
        raise ForecallError(
            f"there is no folder {paths.shown(name)}", "give --project the folder of a project"
        )
    return folders[0], "no calls"
