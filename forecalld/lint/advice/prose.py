"""Descriptions that the score overrates or underrates."""

import re
from collections.abc import Iterator
from itertools import groupby

from forecalld.json_values import Json
from forecalld.lint.reading import Pointer
from forecalld.lint.scoring import Card
from forecalld.text import utf16_length

LONG_DESCRIPTION_UNITS = 2048
_SCORING_WORDS = (
    "after always auth avoid cost credit deprecated destructive example examples expensive "
    "idempotent instead irreversible like limit max maximum min minimum must never only output "
    "paginate pagination permission prefer quota read-only require requires response result return "
    "returns should slow timeout use when yield yields"
)
_ENGLISH_WORDS = "the of to and for with from is are this that by or in on if when it an be"
# Common in Spanish, Portuguese, French, Italian, German or Dutch, and no words of English.
_FOREIGN_WORDS = (
    "el la los las de del una un para por que con y en da dos uma em não um le les des du une pour "
    "dans avec est et sur il di della che gli der die das und ein eine einen einer mit für von zu "
    "den dem nach aus zurück het een van voor"
)
_SCORING, _ENGLISH, _FOREIGN = (
    frozenset(listed.split()) for listed in (_SCORING_WORDS, _ENGLISH_WORDS, _FOREIGN_WORDS)
)


def check(card: Card) -> Iterator[tuple[Pointer, Json]]:
    words = [word.lower() for word in card.words]
    if _is_foreign(card.lowered, words):
        yield ("description",), {"code": "non_english", "words": len(words)}
    elif _is_stuffed(words):
        yield ("description",), {"code": "keyword_stuffing"}
    if (length := utf16_length(card.tool.get("description", ""))) > LONG_DESCRIPTION_UNITS:
        yield ("description",), {"code": "long_description", "length": length}


def _is_foreign(text: str, words: list[str]) -> bool:
    if not text.isascii():
        letters = "".join(filter(str.isalpha, text))
        others = len(letters) - len(letters.encode("ascii", "ignore"))
        if others >= max(2, 0.25 * len(letters)):
            return True
        words = re.findall(r"\w+", text)
    return len(_FOREIGN.intersection(words)) >= max(2, 2 * len(_ENGLISH.intersection(words)) + 1)


def _is_stuffed(words: list[str]) -> bool:
    """Padded to reach a length, or a list of the words that score."""
    count = len(words)
    letters = sum(len(word) == 1 for word in words)
    cues = _SCORING.intersection(words)
    padded = letters >= max(8, 0.4 * count) or (count >= 12 and len(set(words)) < count**0.6)
    if padded or len(cues) >= max(6, 0.45 * count):
        return True
    runs = (len(list(run)) for scores, run in groupby(words, _SCORING.__contains__) if scores)
    return len(cues) >= 3 and max(runs) >= 7
