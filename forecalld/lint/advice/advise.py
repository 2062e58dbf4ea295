"""Runs every check of the advice, and estimates what each tool costs."""

import json
import math
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from forecalld.json_values import Json
from forecalld.lint.advice import prose, refused, schemas, tampering
from forecalld.lint.reading import Pointer
from forecalld.lint.report import SEVERITIES, Assessment
from forecalld.lint.scoring import Card

CHARACTERS_A_TOKEN = 4
COSTLY_TOKENS = 2500
_SENT_TO_MODEL = ("name", "description", "inputSchema")
SEVERITY_OF = {
    "hidden_unicode": "critical",
    "model_instructions": "critical",
    "duplicate_name": "critical",
    "refused_name": "major",
    "refused_schema": "major",
    "keyword_stuffing": "major",
    "shapeless_object": "minor",
    "hidden_arguments": "minor",
    "described_elsewhere": "minor",
    "unused_definitions": "minor",
    "non_english": "minor",
    "long_description": "minor",
    "costly_tool": "minor",
}


class Tip(NamedTuple):
    # None for the server's instructions.
    tool: int | None
    pointer: Pointer
    issue: Json


class Advice(NamedTuple):
    # Worst first.
    tips: list[Tip]
    # Each tool's estimated cost in the model's context.
    tokens: list[int]


def advise(assessment: Assessment, *, thorough: bool = False) -> Advice:
    """`thorough` adds the slow checks, which a plain `lint` that only counts the advice spares."""
    tool_list, cards = assessment.tool_list, assessment.cards
    alias = refused.likely_alias(tool_list.document)
    tips = [
        _tip(None, ("instructions",), values)
        for _, values in tampering.check(tool_list.instructions, _compact(tool_list.instructions))
    ]
    tokens = []
    for index, card in enumerate(cards):
        sent = as_sent(card.tool)
        tokens.append(estimate_tokens(sent))
        rest = _compact([value for key, value in card.tool.items() if key not in _SENT_TO_MODEL])
        found = [*tampering.check(card.tool, sent + rest), *prose.check(card)]
        found += schemas.check_references(card, sent)
        if not tool_list.are_entries:
            found += schemas.check_objects(card.schema) if thorough else ()
            found += refused.check_accepted(card.tool, alias, thorough=thorough)
        if tokens[-1] > COSTLY_TOKENS:
            found.append(((), {"code": "costly_tool", "tokens": tokens[-1]}))
        tips += [_tip(index, pointer, values) for pointer, values in found]
    tips += _duplicates(cards)
    return Advice(sorted(tips, key=lambda tip: SEVERITIES.index(tip.issue["severity"])), tokens)


def _tip(tool: int | None, pointer: Pointer, values: Json) -> Tip:
    return Tip(tool, pointer, {"severity": SEVERITY_OF[values["code"]], **values})


def _compact(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def as_sent(tool: Json) -> str:
    """The part of a definition that the model reads."""
    return _compact({key: tool[key] for key in _SENT_TO_MODEL if key in tool})


def estimate_tokens(text: str) -> int:
    """Four ASCII characters, or one of any other kind, to a token."""
    plain = len(text.encode("ascii", "ignore"))
    return math.ceil(plain / CHARACTERS_A_TOKEN) + len(text) - plain


def _duplicates(cards: list[Card]) -> Iterator[Tip]:
    last = {card.name: index for index, card in enumerate(cards)}
    for name, count in Counter(card.name for card in cards).items():
        if count > 1:
            yield _tip(last[name], ("name",), {"code": "duplicate_name", "count": count})
