"""Finds tools that a model could take for each other."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from forecalld.lint.scoring import Card

ALIKE = 0.6
ALIKE_WITH_NAME = 0.35
NAMES_ALIKE = 0.66
PAIRS_LISTED = 12


class Pair(NamedTuple):
    first: int
    second: int
    similarity: float


def confusable_pairs(cards: list[Card], listed: int = PAIRS_LISTED) -> tuple[list[Pair], int]:
    """The most similar pairs, rounded and in the report's order, and how many there are in all."""
    best: list[Pair] = []
    floor = -1.0
    total = 0
    for first, partners in _partners(cards):
        total += len(partners)
        best += [Pair(first, second, round(s, 2)) for second, s in partners if s > floor]
        if len(best) > 2 * listed:
            best = _most_similar(best, listed)
            floor = best[-1].similarity
    return _most_similar(best, listed), total


def jaccard(one: frozenset[str], other: frozenset[str]) -> float:
    common = len(one & other)
    return common / (len(one) + len(other) - common) if common else 0.0


def _most_similar(pairs: list[Pair], count: int) -> list[Pair]:
    return sorted(pairs, key=lambda pair: -pair.similarity)[:count]


def _partners(cards: list[Card]) -> Iterator[tuple[int, list[tuple[int, float]]]]:
    """For each tool, the later ones that it is confusable with, and their similarity."""
    last_of_name = {card.name: card.content_words for card in cards}
    texts = _as_bits([last_of_name[card.name] for card in cards])
    for first, bits, size in texts:
        parts = cards[first].name_parts
        # The union is no smaller than this tool's own words, so fewer in common cannot do.
        least = max(1, int(size * ALIKE_WITH_NAME))
        partners = [
            (second, s)
            for second, other, other_size in texts[first + 1 :]
            if (common := (bits & other).bit_count()) >= least
            and (s := common / (size + other_size - common)) >= ALIKE_WITH_NAME
            and (s >= ALIKE or jaccard(parts, cards[second].name_parts) >= NAMES_ALIKE)
        ]
        yield first, partners


def _as_bits(sets: list[frozenset[str]]) -> list[tuple[int, int, int]]:
    """Each set's index, bits and size. Two million intersections of sets would take seconds."""
    counts = Counter(word for each in sets for word in each)
    bit_of = {word: bit for bit, (word, count) in enumerate(counts.most_common()) if count > 1}
    packed = []
    for index, each in enumerate(sets):
        field = bytearray(len(bit_of) // 8 + 1)
        for word in each:
            if (bit := bit_of.get(word)) is not None:
                field[bit >> 3] |= 1 << (bit & 7)
        packed.append((index, int.from_bytes(field, "little"), len(each)))
    return packed
