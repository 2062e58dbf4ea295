"""Keeps each repository's notes at hand for the hooks, which a slow disk must not hold up."""

import os
import threading

from forecalld import log
from forecalld.clients.project import checkout_of, project_of
from forecalld.kb import notes_file
from forecalld.kb.note import Note
from forecalld.privacy.excerpt import Rules
from forecalld.recent import Recent

MAX_REPOSITORIES = 16
WAIT_SECONDS = 0.5


class RepositoryNotes:
    def __init__(self) -> None:
        self._repositories: Recent[str, _Repository] = Recent(MAX_REPOSITORIES)

    def around(self, folder: str, rules: Rules) -> tuple[Note, ...]:
        """As the file is now, or as it last was if it cannot be read in time."""
        if not os.path.isabs(folder):
            return ()
        checkout = checkout_of(folder)
        repository = self._repositories.get(checkout) or _Repository(checkout, project_of(folder))
        self._repositories[checkout] = repository
        return repository.notes(rules)


class _Repository:
    def __init__(self, checkout: str, project: str) -> None:
        self._checkout, self._project = checkout, project
        self._folders = {os.path.join(root, notes_file.NAME.parent) for root in (checkout, project)}
        self._parsed_from: tuple[bytes, Rules] = (b"", ())
        self._notes: tuple[Note, ...] = ()
        self._reading: threading.Thread | None = None

    def notes(self, rules: Rules) -> tuple[Note, ...]:
        # A read that is stuck has been waited for once, and that is all that it may cost.
        if self._reading and self._reading.is_alive():
            return self._notes
        # Most repositories have no notes. This follows no link, which could lead to any disk.
        if not any(map(os.path.lexists, self._folders)):
            return ()
        self._reading = threading.Thread(target=self._read, args=(rules,), daemon=True)
        self._reading.start()
        self._reading.join(WAIT_SECONDS)
        return self._notes

    def _read(self, rules: Rules) -> None:
        with log.border("a repository's notes"):
            root = notes_file.root_with_notes(self._checkout, self._project)
            try:
                content = notes_file.content_of(root)
            except notes_file.Unusable:
                content = b""
            if (content, rules) == self._parsed_from:
                return
            self._parsed_from = (content, rules)
            try:
                self._notes = notes_file.parse(content, rules).notes
            except notes_file.Unusable:
                self._notes = ()
