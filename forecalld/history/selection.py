"""The part of the history that the user has asked for."""

import os
from collections.abc import Iterable, Iterator
from pathlib import PurePath
from typing import NamedTuple

from forecalld.clients.locations import locate
from forecalld.clients.project import project_of
from forecalld.clients.transcripts import finding
from forecalld.clients.transcripts.finding import READERS, Transcript
from forecalld.clients.transcripts.model import Losses, Past
from forecalld.config_schema import Config

CLIENTS = tuple(READERS)


class Selection(NamedTuple):
    clients: tuple[str, ...] = CLIENTS
    since: float = 0.0
    # A folder. Those below it and the other worktrees of its repository belong to it.
    project: str = ""

    @property
    def takes_whole_files(self) -> bool:
        return not (self.since or self.project)

    def transcripts(self, losses: Losses) -> list[Transcript]:
        found = finding.find(self.clients, losses)
        return [one for one in found if one.changed_at >= self.since]

    def among(self, timeline: Iterable[Past]) -> Iterator[Past]:
        in_project: dict[str, bool] = {}
        for past in timeline:
            folder = past.event.folder
            if folder not in in_project:
                in_project[folder] = self._is_in_project(folder)
            if past.at >= self.since and in_project[folder]:
                yield past

    def _is_in_project(self, folder: str) -> bool:
        if not self.project:
            return True
        spellings = (self.project, os.path.realpath(self.project))
        places = (PurePath(folder), PurePath(project_of(folder)))
        return any(place.is_relative_to(project_of(root)) for place in places for root in spellings)


EVERYTHING = Selection()


def client_files(config: Config) -> dict[str, str]:
    """Each client's file of servers, which gives a server the identity that hooks give it."""
    return {client: str(locate(client).servers) for client in CLIENTS} | dict(config.clients)
