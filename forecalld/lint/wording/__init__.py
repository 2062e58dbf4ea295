"""The report's sentences. Each language is a table with the same keys."""

from importlib import import_module
from typing import Any

from forecalld.lint import TARGETS, UNCONFIRMED
from forecalld.text import printable

LANGUAGES = ("en", "ja")


class Wording:
    def __init__(self, lang: str) -> None:
        self._table: dict[str, str] = import_module(f"{__name__}.{lang}").SENTENCES

    def __call__(self, key: str, /, **values: Any) -> str:
        """The sentence, with its values made safe to print."""
        return self._table[key].format_map({name: _shown(each) for name, each in values.items()})

    def issue(self, issue: dict[str, Any]) -> str:
        """The sentence for an issue, a piece of advice or a breaking change."""
        values = {key: self("unset") if each is None else each for key, each in issue.items()}
        if "cause" in issue:
            values["cause"] = self(f"cause.{issue['cause']}", **values)
        if "sources" in issue:
            values["clients"] = [self._client(*each) for each in issue["sources"].items()]
        return self(issue["code"], **values)

    def _client(self, target: str, source: str) -> str:
        title = TARGETS[target]
        return self("unconfirmed", client=title) if source == UNCONFIRMED else title


def inline(text: str) -> str:
    """A name from the input, on one line, with nothing hidden or collapsed."""
    return printable(text).replace("\n", "\\n").replace("\t", "\\t")


def _shown(value: object) -> object:
    if isinstance(value, list):
        value = ", ".join(map(str, value))
    return inline(value) if isinstance(value, str) else value
