"""Findings on the lines of a file: SARIF 2.1.0, and GitHub's workflow commands."""

import hashlib
import os
from pathlib import Path
from urllib.parse import quote

from forecalld import __version__
from forecalld.json_values import Json
from forecalld.lint.explanations import RULES
from forecalld.lint.formats.terminal import sentence
from forecalld.lint.reading import STANDARD_INPUT
from forecalld.lint.report import SEVERITIES
from forecalld.lint.result import LocatedIssue, Review
from forecalld.lint.wording import Wording, inline

_SARIF_LEVELS = {"critical": "error", "major": "warning", "minor": "note"}
_GITHUB_LEVELS = {**_SARIF_LEVELS, "minor": "notice"}


def sarif(reviews: list[Review], errors: list[str], say: Wording) -> Json:
    found = [(review, finding) for review in reviews for finding in _findings(review)]
    codes = sorted({finding.issue["code"] for _, finding in found})
    driver = {"name": "forecall", "version": __version__, "rules": list(map(_rule, codes))}
    notes = [{"level": "error", "message": {"text": error}} for error in errors]
    run = {
        "tool": {"driver": driver},
        "invocations": [{"executionSuccessful": not errors, "toolExecutionNotifications": notes}],
        "columnKind": "unicodeCodePoints",
        "results": [_result(review, finding, say) for review, finding in found],
    }
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    return {"$schema": schema, "version": "2.1.0", "runs": [run]}


def github(review: Review, say: Wording) -> str:
    """Worst first, since GitHub shows only a step's first few annotations."""
    lines = []
    for issue, line, column in _findings(review):
        place = f"file={_property(_relative(review.path))},line={line},col={column},"
        where = "" if review.path == STANDARD_INPUT else place
        command = f"{_GITHUB_LEVELS[issue['severity']]} {where}title={issue['code']}"
        lines.append(f"::{command}::{_data(sentence(issue, say))}")
    return "\n".join([*lines, f"{say('average')}: {review.report['scoreAvg']:.1f} / 100"])


def _findings(review: Review) -> list[LocatedIssue]:
    found = [*review.placed_breaking(), *review.placed_issues(), *review.new_advice()]
    return sorted(found, key=lambda finding: SEVERITIES.index(finding.issue["severity"]))


def _rule(code: str) -> Json:
    rule = RULES[code]
    return {
        "id": code,
        "shortDescription": {"text": rule.finds},
        "fullDescription": {"text": rule.reason},
        "help": {"text": f"{rule.reason}\n\nBefore: {rule.before}\nAfter: {rule.after}"},
    }


def _result(review: Review, finding: LocatedIssue, say: Wording) -> Json:
    issue = finding.issue
    region = {"startLine": finding.line, "startColumn": finding.column}
    # It names the finding without its line, so that it is still known after the file is edited.
    subject = ascii([issue.get(key) for key in ("tool", "code", "param", "tools", "at")])
    # In a SARIF message, square brackets make a link.
    message = sentence(issue, say).replace("](", "] (")
    return {
        "ruleId": issue["code"],
        "level": _SARIF_LEVELS[issue["severity"]],
        "message": {"text": message},
        "locations": [
            {"physicalLocation": {"artifactLocation": {"uri": _uri(review.path)}, "region": region}}
        ],
        "partialFingerprints": {"finding/v1": hashlib.sha256(subject.encode()).hexdigest()[:32]},
    }


def _relative(path: str) -> str:
    """From the working folder, where a scanner expects the repository's root."""
    file = Path(os.path.abspath(path))
    return (file.relative_to(Path.cwd()) if file.is_relative_to(Path.cwd()) else file).as_posix()


def _uri(path: str) -> str:
    if path == STANDARD_INPUT:
        return "stdin"
    near = _relative(path)
    return Path(near).as_uri() if os.path.isabs(near) else quote(os.fsencode(near))


def _data(text: str) -> str:
    return text.replace("%", "%25")


def _property(text: str) -> str:
    return _data(inline(text)).replace(":", "%3A").replace(",", "%2C")
