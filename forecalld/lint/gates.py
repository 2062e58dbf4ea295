"""The conditions that fail a run. With a baseline, each counts only what got worse."""

from collections.abc import Sequence
from typing import NamedTuple

from forecalld.json_values import Json
from forecalld.lint import TARGETS
from forecalld.lint.report import SEVERITIES, plain
from forecalld.lint.result import Review
from forecalld.lint.wording import Wording

MAX_LISTED = 10


class Gates(NamedTuple):
    fail_under: float | None = None
    min_tool_score: float | None = None
    fail_on: str | None = None
    fail_on_advice: str | None = None
    fail_on_breaking: bool = False
    targets: Sequence[str] = ()


def failures(review: Review, gates: Gates, say: Wording) -> list[str]:
    """A line for each gate that fails."""
    lines = []
    score, changes = review.report["scoreAvg"], review.changes
    fell = changes is None or changes["change"] < 0
    if gates.fail_under is not None and score < gates.fail_under and fell:
        lines.append(say("gate.average", score=score, limit=plain(gates.fail_under)))
    if gates.min_tool_score is not None and (low := _low_tools(review, gates.min_tool_score)):
        lines.append(say("gate.tools", limit=plain(gates.min_tool_score), listed=_listed(low)))
    if gates.fail_on:
        issues = changes["newIssues"] if changes else [issue for _, issue in review.issues()]
        key = "gate.new_issues" if changes else "gate.issues"
        lines += _too_bad(key, review.still_open(issues), gates.fail_on, say)
    if gates.fail_on_advice:
        advice = [finding.issue for finding in review.new_advice()]
        lines += _too_bad("gate.advice", advice, gates.fail_on_advice, say)
    if gates.fail_on_breaking and changes and changes["breaking"]:
        lines.append(say("gate.breaking", listed=_listed(list(map(_named, changes["breaking"])))))
    return lines + _refused(review, gates.targets, say)


def _refused(review: Review, targets: Sequence[str], say: Wording) -> list[str]:
    advice = [finding.issue for finding in review.new_advice()] if targets else []
    lines = []
    for target in dict.fromkeys(targets):
        refused = (issue for issue in advice if target in issue.get("refusedBy", ()))
        if names := list(dict.fromkeys(f"{issue['tool']}: {issue['cause']}" for issue in refused)):
            lines.append(say("gate.target", clients=TARGETS[target], listed=_listed(names)))
    return lines


def _low_tools(review: Review, limit: float) -> list[str]:
    rows = [review.report["tools"][index] for index in review.worst_first()]
    if review.changes:
        changed = review.changes["tools"]
        worse = {
            row["name"] for row in changed if row["old"] is None or (row["new"] or 0) < row["old"]
        }
        rows = [row for row in rows if row["name"] in worse]
    return [f"{row['name']} ({row['score']})" for row in rows if row["score"] < limit]


def _too_bad(key: str, issues: list[Json], severity: str, say: Wording) -> list[str]:
    failing = SEVERITIES[: SEVERITIES.index(severity) + 1]
    names = [_named(issue) for issue in issues if issue["severity"] in failing]
    return [say(key, severity=severity, listed=_listed(names))] if names else []


def _named(issue: Json) -> str:
    if issue["code"] == "confusable_pair":
        return f"confusable_pair ({', '.join(issue['tools'])})"
    return f"{issue['tool']}: {issue['code']}" if issue["tool"] else str(issue["code"])


def _listed(names: list[str]) -> str:
    more = len(names) - MAX_LISTED
    return ", ".join(names[:MAX_LISTED]) + (f", … +{more}" if more > 0 else "")
