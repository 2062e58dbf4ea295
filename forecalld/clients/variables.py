"""Fills in the placeholders of a server's entry, such as `${NAME}`, as its client would."""

import os
import re
from collections.abc import Mapping
from pathlib import Path

from forecalld.clients.catalog import Client

# `${NAME}`, `${env:NAME}` and `${NAME:-default}`; a bare `$NAME`, which Gemini also takes; and
# those whose value only the client holds, such as `${input:key}`.
PLACEHOLDER = re.compile(
    r"\$\{(?P<env>env:)?(?P<name>\w++|/)(?::-(?P<default>[^{}]*+))?\}|\$(?P<bare>\w+)"
    r"|\$\{(?P<held>(?:input:|command:|config:|file:|workspaceFolder:|user_config\.)[^{}]++)\}"
)
PROJECT_NAMES = ("workspaceFolder", "workspaceRoot", "workspacePath", "CLAUDE_PROJECT_DIR")


class Variables:
    def __init__(self, client: Client, project: str, more: Mapping[str, str] | None = None) -> None:
        self._client = client
        self._project = project
        self._more = more or {}

    def fill(self, text: str) -> str:
        """A placeholder without a value stays as written."""

        def filled(found: re.Match[str]) -> str:
            value = self._value(found)
            return found[0] if value is None else value

        return PLACEHOLDER.sub(filled, text)

    def unfilled(self, text: str) -> list[re.Match[str]]:
        return [found for found in PLACEHOLDER.finditer(text) if self._value(found) is None]

    def _value(self, found: re.Match[str]) -> str | None:
        client = self._client
        if not client.expands_variables or (found["bare"] and not client.expands_bare_variables):
            return found[0]
        name = name_in(found)
        value = self._more.get(name, self._built_in().get(name, os.environ.get(name)))
        return value if value or found["default"] is None else str(found["default"])

    def _built_in(self) -> dict[str, str]:
        known = {"userHome": str(Path.home()), "pathSeparator": os.sep, "/": os.sep}
        if self._project:
            known |= dict.fromkeys(PROJECT_NAMES, self._project)
            known["workspaceFolderBasename"] = Path(self._project).name
        return known


def name_in(placeholder: re.Match[str]) -> str:
    return placeholder["name"] or placeholder["bare"] or placeholder["held"]
