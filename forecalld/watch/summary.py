"""A watched file's state in a few lines. Light, since `status` prints it."""

from forecalld import paths
from forecalld.json_values import Json
from forecalld.text import counted, one_line

MAX_NAMED = 5


def lines(row: Json) -> list[str]:
    """The file and its score, then indented: any error, what breaks callers, the new issues."""
    details = [f"error: {one_line(row['error'])}"] if row["error"] else []
    for label, key in (("breaking", "breaking"), ("new", "newIssues")):
        details += [f"{label}: {named(each)}" for each in row[key][:MAX_NAMED]]
        if len(row[key]) > MAX_NAMED:
            details.append(f"{label}: … +{len(row[key]) - MAX_NAMED}")
    return [f"{one_line(paths.shown(row['path']))}  {score(row)}", *(f"  {d}" for d in details)]


def one_line_of(row: Json) -> str:
    """All of `lines` on one line, with the resolved issues named too."""
    if row["error"]:
        return "; ".join(line.strip() for line in lines(row)[:2])
    resolved = [f"resolved: {named(issue)}" for issue in row["resolvedIssues"][:MAX_NAMED]]
    return "; ".join([*(line.strip() for line in lines(row)), *resolved])


def score(row: Json) -> str:
    if row["scoreAvg"] is None:
        return "no score yet"
    figure = f"{row['scoreAvg']:.1f} / 100"
    if row["error"]:
        return f"{figure} at the last good save"
    change = "" if row["change"] is None else f" ({row['change']:+.1f})"
    counts = [counted(row["toolCount"], "tool"), counted(row["issueCount"], "issue")]
    return ", ".join([figure + change, *counts])


def named(finding: Json) -> str:
    """`search: vague_boolean (deep)`."""
    subjects = finding.get("params") or finding.get("tools") or [finding.get("param")]
    about = ", ".join(filter(None, subjects)) if isinstance(subjects, list) else ""
    tool = f"{one_line(finding['tool'], 60)}: " if finding["tool"] else ""
    return f"{tool}{finding['code']}" + (f" ({one_line(about, 60)})" if about else "")
