"""A comparison for a person to read."""

from collections.abc import Sequence

from forecalld.json_values import Json
from forecalld.lint.formats.terminal import Terminal, table
from forecalld.lint.wording import Wording, inline

CONTEXT_CHARACTERS = 24
MAX_CHANGE_CHARACTERS = 160


def summary_rows(changes: Json, say: Wording) -> list[tuple[str, str]]:
    old, new = changes["old"], changes["new"]
    average = f"{old['scoreAvg']:.1f} → {new['scoreAvg']:.1f} ({changes['change']:+.1f})"
    return [(say("average"), average), (say("tools"), f"{old['toolCount']} → {new['toolCount']}")]


def sections(changes: Json, out: Terminal) -> list[str]:
    """Only those that have something in them, the gravest first."""
    scores = [(inline(row["name"]), score_change(row, out.say)) for row in changes["tools"]]
    bodies = {
        "breaking": _by_code(changes["breaking"], "critical", out),
        "changed": [f"  {out.about(change)}" for change in other_changes(changes)],
        "new_issues": out.issue_lines(changes["newIssues"], 2),
        "resolved_issues": _by_code(changes["resolvedIssues"], "good", out),
        "scores": table(scores, 2),
    }
    lines = [line for key, body in bodies.items() if body for line in (*out.heading(key), *body)]
    return lines or ["", out.say("no_changes")]


def _by_code(findings: list[Json], style: str, out: Terminal) -> list[str]:
    widest = max((len(found["code"]) for found in findings), default=0)
    return [
        f"  {out.paint(style, found['code'].ljust(widest))}  {out.about(found)}"
        for found in findings
    ]


def other_changes(changes: Json) -> list[Json]:
    """Those that break nobody, with each text cut down to the part that differs."""
    found = changes.get("changed", [])
    return [
        one | _excerpts(one["from"], one["to"]) if one["code"] == "text_changed" else one
        for one in found
    ]


def _excerpts(old: str, new: str) -> Json:
    same_start = common_length(old, new)
    same_end = common_length(old[same_start:][::-1], new[same_start:][::-1])
    start = max(0, same_start - CONTEXT_CHARACTERS)

    def excerpt(text: str) -> str:
        end = min(len(text) - same_end + CONTEXT_CHARACTERS, start + MAX_CHANGE_CHARACTERS)
        return ("…" if start else "") + text[start:end] + ("…" if end < len(text) else "")

    return {"from": excerpt(old), "to": excerpt(new)}


def common_length(first: Sequence[str], second: Sequence[str]) -> int:
    """Of the start that both have, in characters or in lines."""
    for index, (one, other) in enumerate(zip(first, second, strict=False)):
        if one != other:
            return index
    return min(len(first), len(second))


def score_change(row: Json, say: Wording) -> str:
    if row["old"] is None:
        return f"{row['new']} ({say('added')})"
    if row["new"] is None:
        return f"{row['old']} ({say('removed')})"
    return f"{row['old']} → {row['new']} ({row['new'] - row['old']:+})"
