"""Refuses a user's pattern that could backtrack for very long, by reading its parse tree.

A repeat is ambiguous when what follows it can start with a character that it takes too: the
matcher may then try each of its lengths. Those counts multiply along the pattern.
"""

import re
from importlib import import_module
from typing import Any

# `re` has no public parser. This one has kept its form since Python 3.11.
_parser = import_module("re._parser")

# An open repeat counts as this long. One ambiguous repeat is allowed, and two in a row are not.
OPEN_REPEAT = 1000
MAX_STEPS = 20 * OPEN_REPEAT

Chars = frozenset[int]
Nodes = Any

# Every character beyond ASCII counts as this one.
_OTHER = 128
_ALL: Chars = frozenset(range(_OTHER + 1))
_NOTHING: Chars = frozenset()
_CATEGORIES = {"DIGIT": r"\d", "SPACE": r"\s", "WORD": r"\w"}
_ONE_CHAR = ("LITERAL", "NOT_LITERAL", "ANY", "IN")
_REPEATS = ("MAX_REPEAT", "MIN_REPEAT", "POSSESSIVE_REPEAT")
_LEADING_REPEAT = r"(\(\?[a-z]+\))?(\\[dwsDWS]|\.|\[(?:[^\]\\]|\\.)+\])(?:[+*]|\{\d*,\})"


def guarded(pattern: str) -> str:
    """The pattern, made to start only where a run does if it opens with an open repeat.

    Raises ValueError, whose message says what is wrong with it.
    """
    tree = _parser.parse(pattern, re.ASCII)
    if tree.getwidth()[0] == 0:
        raise ValueError("can match an empty text")
    _ways(tree, _NOTHING, 1)
    leading = re.match(_LEADING_REPEAT, pattern)
    if not leading or _follows_itself(tree):
        return pattern
    flags = leading[1] or ""
    return f"{flags}(?<!{leading[2]}){pattern.removeprefix(flags)}"


def _follows_itself(tree: Nodes) -> bool:
    """Whether two matches can touch, the second starting inside a run of the opening repeat."""
    return str(tree[-1][0]) == "BRANCH"


def _ways(nodes: Nodes, following: Chars, ways: int) -> int:
    """In how many ways the matcher can get past the nodes, having come in `ways` ways."""
    followers = [following]
    for node in reversed(nodes[1:]):
        followers.append(_first([node], followers[-1]))
    for (kind, content), after in zip(nodes, reversed(followers), strict=False):
        ways = _node_ways(str(kind), content, after, ways)
        if ways > MAX_STEPS:
            raise _too_slow()
    return ways


def _node_ways(kind: str, content: Any, after: Chars, ways: int) -> int:
    if kind in _REPEATS:
        return _repeat_ways(kind, content, after, ways)
    if kind == "BRANCH":
        counts = [_ways(branch, after, ways) for branch in content[1]]
        starts = [_first(branch, after) for branch in content[1]]
        return (
            max(sum(n for n, s in zip(counts, starts, strict=True) if c in s) for c in _ALL) or ways
        )
    if kind == "SUBPATTERN":
        return _ways(content[3], after, ways)
    if kind in ("ASSERT", "ASSERT_NOT", "ATOMIC_GROUP"):
        _ways(content if kind == "ATOMIC_GROUP" else content[1], _NOTHING, ways)
    if kind.startswith("GROUPREF"):
        raise ValueError("refers back to a group, which can take very long")
    return ways


def _repeat_ways(kind: str, content: Any, after: Chars, ways: int) -> int:
    least, most, body = content
    most = min(most, least + OPEN_REPEAT)
    start = _first(body, _NOTHING)
    if most > MAX_STEPS or (after and ways * (most - least) > MAX_STEPS):
        raise _too_slow()
    inner = _ways(body, after | start if most > 1 else after, 1)
    ways *= inner ** min(most, MAX_STEPS.bit_length())
    is_ambiguous = kind != "POSSESSIVE_REPEAT" and not start.isdisjoint(after)
    return int(ways * (most - least + 1 if is_ambiguous else 1))


def _too_slow() -> ValueError:
    return ValueError(
        "could take very long, since its repeats can match the same text in many ways; "
        "bound them, as in {1,20}, or make them take different characters"
    )


def _first(nodes: Nodes, following: Chars) -> Chars:
    """The characters that can come first, given those that can follow the nodes."""
    for kind, content in reversed(nodes):
        name = str(kind)
        if name in _ONE_CHAR:
            following = _chars(name, content)
        elif name in _REPEATS:
            start = _first(content[2], following)
            following = start if content[0] else start | following
        elif name == "BRANCH":
            following = _NOTHING.union(*(_first(branch, following) for branch in content[1]))
        elif name in ("SUBPATTERN", "ATOMIC_GROUP"):
            following = _first(content[3] if name == "SUBPATTERN" else content, following)
        else:
            # An anchor or a lookaround can fail, though it takes no character of its own.
            following |= {-1}
    return following


def _chars(kind: str, content: Any) -> Chars:
    if kind == "LITERAL":
        return _with_other_case({content})
    if kind == "RANGE":
        low, high = (min(code, _OTHER) for code in content)
        return _with_other_case(set(range(low, high + 1)))
    if kind == "CATEGORY":
        taken = re.compile(_CATEGORIES[str(content).rpartition("_")[2]], re.ASCII).match
        chars = frozenset(code for code in _ALL if taken(chr(code)))
        return _ALL - chars if "_NOT_" in str(content) else chars | {_OTHER}
    if kind == "IN":
        negated = str(content[0][0]) == "NEGATE"
        chars = _NOTHING.union(*(_chars(str(k), c) for k, c in content[negated:]))
        return _ALL - {c for c in chars if not chr(c).isalpha()} | {_OTHER} if negated else chars
    return _ALL - {content} | {_OTHER} if kind == "NOT_LITERAL" else _ALL


def _with_other_case(codes: set[int]) -> Chars:
    """Cases are never told apart here, so that no flag has to be followed."""
    codes = {min(code, _OTHER) for code in codes}
    return frozenset(codes | {ord(chr(code).swapcase()) for code in codes})
