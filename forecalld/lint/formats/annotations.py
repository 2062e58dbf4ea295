"""Findings on the lines of a file: SARIF 2.1.0, and GitHub's workflow commands."""

import hashlib
import os
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import quote

from forecalld import __version__, paths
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
    results = [result for review in reviews for result in _results(review, say)]
    codes = sorted({result["ruleId"] for result in results})
    driver = {"name": "forecall", "version": __version__, "rules": list(map(_rule, codes))}
    notes = [{"level": "error", "message": _message(error)} for error in errors]
    run = {
        "tool": {"driver": driver},
        "invocations": [{"executionSuccessful": not errors, "toolExecutionNotifications": notes}],
        "columnKind": "unicodeCodePoints",
        "results": results,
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
        "shortDescription": _message(rule.finds),
        "fullDescription": _message(rule.reason),
        "help": _message(f"{rule.reason}\n\nBefore: {rule.before}\nAfter: {rule.after}"),
    }


def _results(review: Review, say: Wording) -> Iterator[Json]:
    seen: Counter[str] = Counter()
    artifact = {"uri": _uri(review.path)}
    for issue, line, column in _findings(review):
        end = review.positions.end_column(line, column)
        region = {"startLine": line, "startColumn": column, "endLine": line, "endColumn": end}
        digest = _digest(issue)
        seen[digest] += 1
        numbered = f"{digest}:{seen[digest]}"
        yield {
            "ruleId": issue["code"],
            "level": _SARIF_LEVELS[issue["severity"]],
            "message": _message(sentence(issue, say)),
            "locations": [{"physicalLocation": {"artifactLocation": artifact, "region": region}}],
            "partialFingerprints": {
                "finding/v1": digest if seen[digest] == 1 else numbered,
                # GitHub reads no other.
                "primaryLocationLineHash": numbered,
            },
        }


def _digest(issue: Json) -> str:
    """Names the finding without its line, so that it is still known after the file is edited."""
    subject = [issue.get(key) for key in ("tool", "code", "param", "tools", "at")]
    subject += [issue[key] for key in ("cause", "keyword") if key in issue]
    return hashlib.sha256(ascii(subject).encode()).hexdigest()[:32]


def _message(text: str) -> Json:
    """In SARIF, braces make a placeholder and square brackets a link."""
    return {"text": text.replace("{", "{{").replace("}", "}}").replace("](", "] (")}


def _relative(path: str) -> str:
    """From the working folder, where a scanner expects the repository's root."""
    file, here = Path(os.path.abspath(path)), paths.working_folder()
    return (file.relative_to(here) if here and file.is_relative_to(here) else file).as_posix()


def _uri(path: str) -> str:
    if path == STANDARD_INPUT:
        return "stdin"
    near = _relative(path)
    return Path(near).as_uri() if os.path.isabs(near) else quote(os.fsencode(near))


def _data(text: str) -> str:
    return text.replace("%", "%25")


def _property(text: str) -> str:
    return _data(inline(text)).replace(":", "%3A").replace(",", "%2C")
