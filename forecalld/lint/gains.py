"""The kinds of change that would raise the average most, and where to make them."""

from typing import NamedTuple

from forecalld.lint.arguments import Argument
from forecalld.lint.reading import Pointer
from forecalld.lint.scoring import Card, undescribed, unlimited_strings

# One sentence says both when to use a tool and when not to.
_SAME_CHANGE = {"contrast": "when"}
_FIELD_TO_EDIT = {
    "object_schema": "inputSchema",
    "required": "inputSchema",
    "closed_schema": "inputSchema",
    "output_schema": "outputSchema",
    "annotations": "annotations",
}


class Spot(NamedTuple):
    tool: int
    points: int


class Gain(NamedTuple):
    gap: str
    # What the average would rise by, were it made everywhere.
    average: float
    # Those that gain most come first.
    spots: list[Spot]


def best_gains(cards: list[Card]) -> list[Gain]:
    by_gap: dict[str, dict[int, int]] = {}
    for index, card in enumerate(cards):
        for gap, lost in card.lost.items():
            points = by_gap.setdefault(_SAME_CHANGE.get(gap, gap), {})
            points[index] = points.get(index, 0) + lost
    gains = [
        Gain(gap, sum(points.values()) / len(cards), _worst_first(points, cards))
        for gap, points in by_gap.items()
        if gap != "no_arguments"
    ]
    return sorted(gains, key=lambda gain: -gain.average)


def arguments_to_edit(gap: str, card: Card) -> list[Argument]:
    if gap == "argument_descriptions":
        return undescribed(card.arguments)
    if gap == "string_limits":
        return unlimited_strings(card.arguments)
    return card.arguments[:1] if gap == "argument_example" else []


def place_to_edit(gap: str, card: Card) -> Pointer:
    if arguments := arguments_to_edit(gap, card):
        return ("inputSchema", *arguments[0].pointer)
    return (_FIELD_TO_EDIT.get(gap, "description"),)


def _worst_first(points: dict[int, int], cards: list[Card]) -> list[Spot]:
    spots = [Spot(*item) for item in points.items()]
    return sorted(spots, key=lambda spot: (-spot.points, -sum(cards[spot.tool].lost.values())))
