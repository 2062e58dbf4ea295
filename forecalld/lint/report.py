"""Scores a whole list, and gives the report that `--json` prints."""

from typing import NamedTuple

from forecalld.json_values import Json
from forecalld.lint import LINT_VERSION
from forecalld.lint.arguments import list_arguments
from forecalld.lint.note import without_repeated_note
from forecalld.lint.pairs import PAIRS_LISTED, Pair, confusable_pairs, jaccard
from forecalld.lint.reading import ToolList
from forecalld.lint.scoring import Card, score
from forecalld.text import utf16_length

# Worst first.
SEVERITIES = ("critical", "major", "minor")
MAX_INSTRUCTIONS_UNITS = 2048


class Assessment(NamedTuple):
    tool_list: ToolList
    cards: list[Card]
    report: Json


def lint(tool_list: ToolList) -> Json:
    return assess(tool_list).report


def assess(tool_list: ToolList) -> Assessment:
    tools = tool_list.tools
    descriptions, note = without_repeated_note([tool.get("description", "") for tool in tools])
    arguments = list_arguments([tool.get("inputSchema", {}) for tool in tools])
    cards = list(map(score, tools, descriptions, arguments))
    pairs, total = confusable_pairs(cards)
    rows = [_tool_row(card) for card in cards]
    server_issues = _count_issues(len(cards))
    server_issues += [pair_issue(pair, cards) for pair in pairs]
    if total > PAIRS_LISTED:
        server_issues.append(_issue("minor", "confusable_pair_total", total=total))
    server_issues += _identical_issues(cards)
    if note:
        server_issues.append(_issue("major", "repeated_note", **note))
    server_issues += _instruction_issues(tool_list)
    report = {
        "lintVersion": LINT_VERSION,
        "toolCount": len(rows),
        "scoreAvg": plain(round(sum(row["score"] for row in rows) / max(1, len(rows)), 1)),
        "confusablePairsTotal": total,
        "tools": rows,
        "serverIssues": server_issues,
    }
    return Assessment(tool_list, cards, report)


def plain(number: float) -> float:
    """A whole number as an int, since JavaScript prints `30`, never `30.0`."""
    return int(number) if number == int(number) else number


def _tool_row(card: Card) -> Json:
    components = card.components()
    return {
        "name": card.name,
        "score": sum(components.values()),
        "components": components,
        "issues": card.issues,
        "words": len(card.words),
        "paramCount": len(card.arguments),
    }


def _issue(severity: str, code: str, **values: object) -> Json:
    return {"severity": severity, "code": code, **values}


def _count_issues(count: int) -> list[Json]:
    if count > 40:
        return [_issue("major", "too_many_tools", count=count)]
    return [_issue("minor", "many_tools", count=count)] if count > 25 else []


def pair_issue(pair: Pair, cards: list[Card]) -> Json:
    first, second = cards[pair.first], cards[pair.second]
    return _issue(
        "minor",
        "confusable_pair",
        tools=[first.name, second.name],
        similarity=plain(pair.similarity),
        nameSimilarity=plain(round(jaccard(first.name_parts, second.name_parts), 2)),
    )


def _identical_issues(cards: list[Card]) -> list[Json]:
    groups: dict[str, list[str]] = {}
    for card in cards:
        groups.setdefault(card.description.strip(), []).append(card.name)
    return [
        _issue("critical", "identical_description", tools=names)
        for description, names in groups.items()
        if description and len(names) > 1
    ]


def _instruction_issues(tool_list: ToolList) -> list[Json]:
    if not tool_list.is_dump:
        return []
    if not tool_list.instructions.strip():
        return [_issue("minor", "instructions_missing")]
    length = utf16_length(tool_list.instructions)
    too_long = length > MAX_INSTRUCTIONS_UNITS
    return [_issue("minor", "instructions_long", length=length)] if too_long else []
