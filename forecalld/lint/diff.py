"""What changed between two versions of a tool list."""

from collections.abc import Hashable

from forecalld.json_values import Json
from forecalld.lint.breaking import NOTES, text_changes, tool_changes
from forecalld.lint.pairs import PAIRS_LISTED, confusable_pairs
from forecalld.lint.reading import ToolList
from forecalld.lint.report import SEVERITIES, Assessment, assess, pair_issue, plain
from forecalld.lint.scoring import Card

# Every pair of 200 tools. The report lists only a few, and fixing one must not make the next new.
PAIRS_COMPARED = 20_000


def diff(old: ToolList, new: ToolList) -> Json:
    """The `diff --json` report."""
    return compare(snapshot(assess(old)), snapshot(assess(new)))


def snapshot(assessment: Assessment) -> Json:
    """All that a later comparison needs, as JSON."""
    tool_list, report = assessment.tool_list, assessment.report
    tools = zip(assessment.cards, report["tools"], strict=True)
    return {
        "scoreAvg": report["scoreAvg"],
        "toolCount": report["toolCount"],
        "tools": {card.name: _entry(card, row["score"]) for card, row in tools},
        "instructions": tool_list.instructions if tool_list.is_dump else None,
        "issues": [
            *({"tool": row["name"], **issue} for row in report["tools"] for issue in row["issues"]),
            *({"tool": None, **issue} for issue in _server_issues(assessment)),
        ],
    }


def compare(old: Json, new: Json) -> Json:
    before, after = old["tools"], new["tools"]
    scores = [
        {"name": name, "old": _score(before, name), "new": _score(after, name)}
        for name in {**after, **before}
    ]
    changes = [change for name in before for change in _changes(name, before, after)]
    instructions = old.get("instructions"), new.get("instructions")
    if None not in instructions:
        changes += (
            {"tool": None, **one} for one in text_changes("instructions", *map(str, instructions))
        )
    return {
        "old": {"scoreAvg": old["scoreAvg"], "toolCount": old["toolCount"]},
        "new": {"scoreAvg": new["scoreAvg"], "toolCount": new["toolCount"]},
        "change": plain(round(new["scoreAvg"] - old["scoreAvg"], 1)),
        "tools": [row for row in scores if row["old"] != row["new"]],
        "newIssues": only_in(new["issues"], old["issues"]),
        "resolvedIssues": only_in(old["issues"], new["issues"]),
        "breaking": [change for change in changes if change["code"] not in NOTES],
        "changed": [change for change in changes if change["code"] in NOTES],
    }


def _entry(card: Card, score: int) -> Json:
    rest = {key: value for key, value in card.tool.items() if key != "inputSchema"}
    return {"score": score, "schema": card.schema, "rest": rest}


def _server_issues(assessment: Assessment) -> list[Json]:
    issues: list[Json] = assessment.report["serverIssues"]
    if assessment.report["confusablePairsTotal"] <= PAIRS_LISTED:
        return issues
    pairs, _ = confusable_pairs(assessment.cards, PAIRS_COMPARED)
    others = [issue for issue in issues if not issue["code"].startswith("confusable_pair")]
    return others + [pair_issue(pair, assessment.cards) for pair in pairs]


def _score(tools: Json, name: str) -> int | None:
    return tools[name]["score"] if name in tools else None


def _changes(name: str, before: Json, after: Json) -> list[Json]:
    if name not in after:
        return [{"tool": name, "code": "tool_removed"}]
    old, new = before[name], after[name]
    # A snapshot that an earlier version stored has only the input schema.
    old_rest, new_rest = (old["rest"], new["rest"]) if "rest" in old else ({}, {})
    changes = tool_changes(
        {**old_rest, "inputSchema": old["schema"]}, {**new_rest, "inputSchema": new["schema"]}
    )
    return [{"tool": name, **change} for change in changes]


def only_in(issues: list[Json], others: list[Json]) -> list[Json]:
    """Worst first. An issue about several arguments keeps only those that the other side lacks."""
    known = {_identity(issue, subject) for issue in others for subject in _subjects(issue)}
    if _identity({"tool": None, "code": "too_many_tools"}, None) in known:
        known.add(_identity({"tool": None, "code": "many_tools"}, None))
    found = []
    for issue in issues:
        if fresh := [each for each in _subjects(issue) if _identity(issue, each) not in known]:
            found.append({**issue, "params": fresh} if "params" in issue else issue)
    return sorted(found, key=lambda issue: SEVERITIES.index(issue["severity"]))


def _identity(issue: Json, subject: Hashable) -> Hashable:
    return issue["tool"], issue["code"], subject


def _subjects(issue: Json) -> list[Hashable]:
    """What an issue is about. Its counts may move without making it another issue."""
    if issue["code"] == "confusable_pair":
        return [frozenset(issue["tools"])]
    if issue["code"] == "identical_description":
        return list(issue["tools"])
    if issue["code"] == "model_instructions":
        return [issue["excerpt"]]
    if "cause" in issue:
        return [(issue["cause"], issue.get("at"))]
    return list(issue.get("params") or [issue.get("param", issue.get("at"))])
