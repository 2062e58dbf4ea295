"""The report for a job summary or a pull request."""

import re

from forecalld.json_values import Json
from forecalld.lint import LINT_VERSION
from forecalld.lint.formats import changes, text
from forecalld.lint.formats.terminal import sentence
from forecalld.lint.report import SEVERITIES
from forecalld.lint.result import Review
from forecalld.lint.wording import Wording, inline

# GitHub drops a job summary that is over 1 MiB.
MAX_ITEMS = 100
MAX_ITEM_CHARACTERS = 400
_MARKUP = re.compile(r"[\\`*\[\]|~#$!]|(?<![^\W_])_|_(?![^\W_])")
# Mentions and bare addresses are turned into links even when escaped, but not across a comment.
_AUTOLINKED = re.compile(r"(?<=@)|(?<=:)(?=//)|(?<=www)(?=\.)")


def render(review: Review, say: Wording) -> str:
    worst_first = sorted(
        review.report["serverIssues"], key=lambda i: SEVERITIES.index(i["severity"])
    )
    lines = [
        f"## Forecall lint · {escaped(text.title(review.path, say))}",
        "",
        say("rules", version=LINT_VERSION),
        *_summary_table(text.summary_rows(review, say)),
    ]
    if review.changes:
        lines += ["", f"### {say('baseline')}", *_comparison(review.changes, say)]
    if review.field:
        seen = [escaped(" ".join(row)) for row in text.field_rows(review, say)]
        heading = escaped(say("field", server=review.field["server"]))
        lines += _section(heading, seen or [say("field_none")])
    lines += _section(say("gains"), _gains(review, say))
    lines += _section(say("advice"), [_item(each.issue, say) for each in review.placed_advice()])
    lines += accepted_section(review, say)
    lines += _section(say("server"), [_item(issue, say) for issue in worst_first])
    header = [say("score"), say("name"), say("issues")]
    tools = [_tool_row(review.report["tools"][index], say) for index in review.worst_first()]
    return "\n".join([*lines, "", f"### {say(text.noun(review))}", *_table(header, tools)])


def render_changes(heading: str, compared: Json, say: Wording) -> str:
    return "\n".join([f"## {escaped(heading)}", *_comparison(compared, say)])


def accepted_section(review: Review, say: Wording) -> list[str]:
    if not review.accepted:
        return []
    items = [escaped(" · ".join(row)) for row in text.accepted_rows(review)]
    return _section(escaped(say("accepted", file=review.accepted.path)), items)


def escaped(plain: str) -> str:
    """Text that no renderer takes for markup, a link or a mention."""
    marked = _MARKUP.sub(r"\\\g<0>", plain)
    marked = marked.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    return _AUTOLINKED.sub("<!---->", marked)


def _comparison(compared: Json, say: Wording) -> list[str]:
    scores = [
        f"{escaped(inline(row['name']))}: {changes.score_change(row, say)}"
        for row in compared["tools"]
    ]
    sections = [
        *_section(say("breaking"), [_item(each, say) for each in compared["breaking"]]),
        *_section(say("changed"), [_item(each, say) for each in changes.other_changes(compared)]),
        *_section(say("new_issues"), [_item(each, say) for each in compared["newIssues"]]),
        *_section(
            say("resolved_issues"), [_item(each, say) for each in compared["resolvedIssues"]]
        ),
        *_section(say("scores"), scores),
    ]
    summary = _summary_table(changes.summary_rows(compared, say))
    return [*summary, *(sections or ["", say("no_changes")])]


def _gains(review: Review, say: Wording) -> list[str]:
    items = []
    for gain in text.gains_of(review):
        spots = (text.spot_of(review, gain.gap, spot) for spot in gain.spots[: text.SPOTS_SHOWN])
        details = [say("write", text=say(f"write.{gain.gap}")), *map(" ".join, spots)]
        nested = "".join(f"\n  - {escaped(detail)}" for detail in details)
        items.append(f"**{gain.average:+.1f}** {text.gain_title(review, gain, say)}{nested}")
    return items


def _item(issue: Json, say: Wording) -> str:
    severity = f"**{say(issue['severity'])}** " if "severity" in issue else ""
    said = sentence(issue, say)
    cut = said if len(said) <= MAX_ITEM_CHARACTERS else said[:MAX_ITEM_CHARACTERS] + "…"
    return f"{severity}`{issue['code']}` {escaped(cut)}"


def _tool_row(row: Json, say: Wording) -> list[str]:
    codes = [f"`{issue['code']}`" for issue in row["issues"] if issue["severity"] != "minor"]
    if minor := len(row["issues"]) - len(codes):
        codes.append(say("minor_count", count=minor))
    return [str(row["score"]), escaped(inline(row["name"])), ", ".join(codes)]


def _section(heading: str, items: list[str]) -> list[str]:
    if not items:
        return []
    shown = items[:MAX_ITEMS]
    if len(items) > MAX_ITEMS:
        shown.append(f"… +{len(items) - MAX_ITEMS}")
    return ["", f"### {heading}", "", *(f"- {item}" for item in shown)]


def _summary_table(figures: list[tuple[str, str]]) -> list[str]:
    """A column for each label and its value."""
    return _table([label for label, _ in figures], [[value for _, value in figures]])


def _table(header: list[str], rows: list[list[str]]) -> list[str]:
    return ["", *(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows))]
