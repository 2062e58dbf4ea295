"""A comparison for a person to read."""

from forecalld.json_values import Json
from forecalld.lint.formats.terminal import Terminal, table
from forecalld.lint.wording import Wording, inline


def summary_rows(changes: Json, say: Wording) -> list[tuple[str, str]]:
    old, new = changes["old"], changes["new"]
    average = f"{old['scoreAvg']:.1f} → {new['scoreAvg']:.1f} ({changes['change']:+.1f})"
    return [(say("average"), average), (say("tools"), f"{old['toolCount']} → {new['toolCount']}")]


def sections(changes: Json, out: Terminal) -> list[str]:
    """Only those that have something in them, the gravest first."""
    breaking = [
        f"  {out.paint('critical', change['code'])}  {out.about(change)}"
        for change in changes["breaking"]
    ]
    resolved = [
        f"  {out.paint('good', issue['code'])}  {out.about(issue)}"
        for issue in changes["resolvedIssues"]
    ]
    scores = [(inline(row["name"]), score_change(row, out.say)) for row in changes["tools"]]
    bodies = {
        "breaking": breaking,
        "new_issues": out.issue_lines(changes["newIssues"], 2),
        "resolved_issues": resolved,
        "scores": table(scores, 2),
    }
    lines = [line for key, body in bodies.items() if body for line in (*out.heading(key), *body)]
    return lines or ["", out.say("no_changes")]


def score_change(row: Json, say: Wording) -> str:
    if row["old"] is None:
        return f"{row['new']} ({say('added')})"
    if row["new"] is None:
        return f"{row['old']} ({say('removed')})"
    return f"{row['old']} → {row['new']} ({row['new'] - row['old']:+})"
