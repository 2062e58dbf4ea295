"""What changed between two versions of a tool list."""

from collections.abc import Hashable

from forecalld.json_values import Json
from forecalld.lint.breaking import breaking_changes
from forecalld.lint.pairs import PAIRS_LISTED, confusable_pairs
from forecalld.lint.reading import ToolList
from forecalld.lint.report import SEVERITIES, Assessment, assess, pair_issue, plain

# Every pair of 200 tools. The report lists only a few, and fixing one must not make the next new.
PAIRS_COMPARED = 20_000


def diff(old: ToolList, new: ToolList) -> Json:
    """The `diff --json` report."""
    return compare(snapshot(assess(old)), snapshot(assess(new)))


def snapshot(assessment: Assessment) -> Json:
    """All that a later comparison needs, as JSON."""
    report = assessment.report
    tools = zip(assessment.cards, report["tools"], strict=True)
    return {
        "scoreAvg": report["scoreAvg"],
        "toolCount": report["toolCount"],
        "tools": {card.name: {"score": row["score"], "schema": card.schema} for card, row in tools},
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
    return {
        "old": {"scoreAvg": old["scoreAvg"], "toolCount": old["toolCount"]},
        "new": {"scoreAvg": new["scoreAvg"], "toolCount": new["toolCount"]},
        "change": plain(round(new["scoreAvg"] - old["scoreAvg"], 1)),
        "tools": [row for row in scores if row["old"] != row["new"]],
        "newIssues": only_in(new["issues"], old["issues"]),
        "resolvedIssues": only_in(old["issues"], new["issues"]),
        "breaking": [change for name in before for change in _breaking(name, before, after)],
    }


def _server_issues(assessment: Assessment) -> list[Json]:
    issues: list[Json] = assessment.report["serverIssues"]
    if assessment.report["confusablePairsTotal"] <= PAIRS_LISTED:
        return issues
    pairs, _ = confusable_pairs(assessment.cards, PAIRS_COMPARED)
    others = [issue for issue in issues if not issue["code"].startswith("confusable_pair")]
    return others + [pair_issue(pair, assessment.cards) for pair in pairs]


def _score(tools: Json, name: str) -> int | None:
    return tools[name]["score"] if name in tools else None


def _breaking(name: str, before: Json, after: Json) -> list[Json]:
    if name not in after:
        return [{"tool": name, "code": "tool_removed"}]
    changes = breaking_changes(before[name]["schema"], after[name]["schema"])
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
    return list(issue.get("params") or [issue.get("param", issue.get("at"))])
