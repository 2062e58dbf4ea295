"""What everyday words mean in the words that tools use, from synonyms.txt. All are stems."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import NamedTuple

from forecalld.search.terms import stems

# How surely a synonym, and a word that is only related, means what was said.
SAME_MEANING = 0.8
RELATED = 0.65
ACTIONS = {
    "read": "get list read search find show fetch retrieve query describe view check look see "
    "inspect browse count display print lookup",
    "create": "create add make new insert append post send put save store write upload attach",
    "update": "update change edit modify patch replace rename move fix adjust set",
    "delete": "delete remove drop destroy erase clear wipe purge uninstall del discard",
}
Phrase = tuple[str, ...]


class _Thesaurus(NamedTuple):
    forms: dict[Phrase, dict[Phrase, float]]
    actions: dict[str, str]


def forms_of(phrase: Phrase) -> dict[Phrase, float]:
    """Other ways to put it, and how surely each means the same."""
    return dict(_loaded().forms.get(phrase, {}))


def actions_in(terms: Iterable[str]) -> set[str]:
    """The keys of ACTIONS that the verbs among these belong to."""
    actions = _loaded().actions
    return {actions[term] for term in terms if term in actions}


def verbs_of(actions: set[str]) -> set[str]:
    return {verb for verb, action in _loaded().actions.items() if action in actions}


@cache
def _loaded() -> _Thesaurus:
    text = Path(__file__).with_name("synonyms.txt").read_text("utf-8")
    lines = [line for line in text.splitlines() if line and not line.startswith("#")]
    stem = stems(" ".join([*lines, *ACTIONS.values()]).replace(",", " ").split())

    def phrases(listed: str) -> list[Phrase]:
        return [tuple(stem[word] for word in item.split()) for item in listed.split(",")]

    forms: dict[Phrase, dict[Phrase, float]] = {}
    for line in lines:
        left, arrow, right = line.partition(" > ")
        meanings, sureness = (phrases(right), RELATED) if arrow else (phrases(left), SAME_MEANING)
        for phrase in phrases(left):
            own = forms.setdefault(phrase, {})
            own |= {form: max(sureness, own.get(form, 0)) for form in meanings if form != phrase}
    actions = {stem[verb]: action for action, verbs in ACTIONS.items() for verb in verbs.split()}
    return _Thesaurus(forms, actions)
