"""Finds tools that a model could take for each other."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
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
            # Anything up to this rounds to a tie at best, which the earlier pair wins.
            floor = best[-1].similarity + 0.0049
    return _most_similar(best, listed), total


def jaccard(one: frozenset[str], other: frozenset[str]) -> float:
    common = len(one & other)
    return common / (len(one) + len(other) - common) if common else 0.0


def _most_similar(pairs: list[Pair], count: int) -> list[Pair]:
    return sorted(pairs, key=lambda pair: -pair.similarity)[:count]


def _partners(cards: list[Card]) -> Iterator[tuple[int, list[tuple[int, float]]]]:
    """For each tool, the later ones that it is confusable with, and their similarity.

    Sets are held as the bits of integers, since two million intersections would take seconds.
    """
    last_of_name = {card.name: card.content_words for card in cards}
    texts = [last_of_name[card.name] for card in cards]
    users = _users_of_shared_words(texts)
    place = {word: number for number, word in enumerate(users)}
    bits = [_as_bits(place[word] for word in text if word in place) for text in texts]
    sizes = list(map(len, texts))
    for first, text in enumerate(texts):
        own, size, parts = bits[first], sizes[first], cards[first].name_parts
        # The union is no smaller than this tool's own words, so fewer in common cannot do.
        least = max(1, int(size * ALIKE_WITH_NAME))
        near = _in_at_least(least, (users[word] for word in text if word in users))
        partners = [
            (second, s)
            for second in _members(near, start=first + 1)
            if (common := (own & bits[second]).bit_count())
            and (s := common / (size + sizes[second] - common)) >= ALIKE_WITH_NAME
            and (s >= ALIKE or jaccard(parts, cards[second].name_parts) >= NAMES_ALIKE)
        ]
        yield first, partners


def _users_of_shared_words(texts: list[frozenset[str]]) -> dict[str, int]:
    """For each word that several texts have, commonest first, the set of those texts."""
    counts = Counter(word for text in texts for word in text)
    users = {word: 0 for word, count in counts.most_common() if count > 1}
    for number, text in enumerate(texts):
        for word in filter(users.__contains__, text):
            users[word] |= 1 << number
    return users


def _in_at_least(least: int, sets: Iterable[int]) -> int:
    """The members of that many of the sets.

    Every member has a binary counter, kept as one integer a digit, that starts `least` short of
    overflowing.
    """
    width = least.bit_length()
    digits = [-(-least >> digit & 1) for digit in range(width)]
    overflowed = 0
    for carry in sets:
        for index, digit in enumerate(digits):
            digits[index], carry = digit ^ carry, digit & carry
        overflowed |= carry
    return overflowed


def _as_bits(members: Iterable[int]) -> int:
    return sum(1 << member for member in members)


def _members(bits: int, start: int) -> list[int]:
    return [start + one.start() for one in re.finditer("1", f"{bits >> start:b}"[::-1])]
