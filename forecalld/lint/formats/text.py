"""The report for a person at a terminal."""

from forecalld.json_values import Json
from forecalld.lint import LINT_VERSION
from forecalld.lint.formats import changes
from forecalld.lint.formats.terminal import Terminal, table
from forecalld.lint.gains import Gain, Spot, arguments_to_edit, best_gains, place_to_edit
from forecalld.lint.reading import STANDARD_INPUT
from forecalld.lint.result import Review
from forecalld.lint.scoring import COMPONENTS
from forecalld.lint.wording import Wording, inline
from forecalld.terminal import columns
from forecalld.text import one_line

GAINS_SHOWN = 4
SPOTS_SHOWN = 3
FIELD_ARGUMENTS_SHOWN = 10
FAILURES_A_TOOL = 3
MAX_FAILURE_CHARACTERS = 160


def render(review: Review, out: Terminal) -> str:
    say = out.say
    lines = [
        out.paint("bold", f"Forecall lint · {title(review.path, say)}"),
        say("rules", version=LINT_VERSION),
        "",
        *table(summary_rows(review, say)),
        *_since_baseline(review, out),
        *_field(review, out),
        *gain_lines(review, out),
        *_advice(review, out),
        *accepted_lines(review, out),
        *out.heading("server"),
        *(out.issue_lines(review.report["serverIssues"], 2) or [f"  {say('no_issues')}"]),
        *out.heading(noun(review)),
        *(line for index in review.worst_first() for line in _tool(review, index, out)),
        *out.heading("caveat_title"),
        _paragraph(say("caveat")),
        "",
        say("explain"),
    ]
    return "\n".join(lines)


def _paragraph(lines: str) -> str:
    """On one line, where it will be wrapped to the terminal. Japanese puts no space at a join."""
    return lines.replace("\n", " " if lines.isascii() else "") if columns() else lines


def title(path: str, say: Wording) -> str:
    return say("stdin") if path == STANDARD_INPUT else inline(path)


def noun(review: Review) -> str:
    return "entries" if review.tool_list.are_entries else "tools"


def summary_rows(review: Review, say: Wording) -> list[tuple[str, str]]:
    report, advice = review.report, review.advice
    rows = [
        (say("average"), f"{report['scoreAvg']:.1f} / 100"),
        (say(noun(review)), str(report["toolCount"])),
        (say("pairs"), str(report["confusablePairsTotal"])),
    ]
    if review.with_advice:
        rows.append((say("token_total"), say("tokens", tokens=sum(advice.tokens))))
        rows.append((say("advice"), say("advice_found", count=len(review.placed_advice()))))
    elif hidden := review.still_open(list(map(review.named_tip, advice.tips))):
        rows.append((say("advice"), say("advice_hidden", count=len(hidden))))
    return rows


def place(review: Review, line: int) -> str:
    return f"{'<stdin>' if review.path == STANDARD_INPUT else inline(review.path)}:{line}"


def gain_title(review: Review, gain: Gain, say: Wording) -> str:
    return say(
        "gain", title=say(f"gain.{gain.gap}"), count=len(gain.spots), total=len(review.cards)
    )


def spot_of(review: Review, gap: str, spot: Spot) -> tuple[str, str]:
    """`file:line`, and what lies there."""
    card = review.cards[spot.tool]
    line, _ = review.positions.in_tool(spot.tool, place_to_edit(gap, card))
    paths = ", ".join(argument.path for argument in arguments_to_edit(gap, card))
    subject = inline(card.name) + (f": {one_line(paths, 60)}" if paths else "")
    return place(review, line), f"{subject} (+{spot.points})"


def gains_of(review: Review) -> list[Gain]:
    # An entry has nowhere to put these.
    unreachable = ("output_schema", "annotations") if review.tool_list.are_entries else ()
    return [gain for gain in best_gains(review.cards) if gain.gap not in unreachable][:GAINS_SHOWN]


def gain_lines(review: Review, out: Terminal) -> list[str]:
    lines = []
    for gain in gains_of(review):
        points = out.paint("good", f"{gain.average:+5.1f}")
        lines.append(f"  {points}  {gain_title(review, gain, out.say)}")
        lines.append(" " * 9 + out.say("write", text=out.say(f"write.{gain.gap}")))
        lines += table([spot_of(review, gain.gap, spot) for spot in gain.spots[:SPOTS_SHOWN]], 9)
    return [*out.heading("gains"), *lines] if lines else []


def _since_baseline(review: Review, out: Terminal) -> list[str]:
    if not review.changes:
        return []
    rows = table(changes.summary_rows(review.changes, out.say), 2)
    return [*out.heading("baseline"), *rows, *changes.sections(placed_changes(review), out)]


def placed_changes(review: Review) -> Json:
    placed = [{**each.issue, "place": place(review, each.line)} for each in review.placed_issues()]
    return {**(review.changes or {}), "newIssues": placed}


def _advice(review: Review, out: Terminal) -> list[str]:
    tips = [{**each.issue, "place": place(review, each.line)} for each in review.placed_advice()]
    return [*out.heading("advice"), *out.issue_lines(tips, 2)] if tips else []


def accepted_rows(review: Review) -> list[tuple[str, str]]:
    return [
        (inline(entry.subject()), one_line(entry.reason)) for entry in review.accepted_entries()
    ]


def accepted_lines(review: Review, out: Terminal) -> list[str]:
    if not (review.accepted and (rows := accepted_rows(review))):
        return []
    return [*out.heading("accepted", file=review.accepted.path), *table(rows, 2)]


def field_rows(review: Review, say: Wording) -> list[tuple[str, str]]:
    """The arguments that agents get wrong most, then the tools whose failures name none."""
    assert review.field is not None
    totals = {tool["name"]: tool["failures"] for tool in review.field["tools"]}
    rows = []
    for each in review.field["arguments"][:FIELD_ARGUMENTS_SHOWN]:
        found = review.place({"code": "", "tool": each["tool"], "param": each["param"]})
        said = say("field_argument", **each, total=totals[each["tool"]])
        codes = f" [{', '.join(each['issues'])}]" if each["issues"] else ""
        rows.append((place(review, found.line), f"{inline(each['tool'])}: {said}{codes}"))
    blamed = {each["tool"] for each in review.field["arguments"]}
    others = [each for each in review.field["tools"] if each["name"] not in blamed]
    for tool in others[:SPOTS_SHOWN]:
        found = review.place({"code": "", "tool": tool["name"]})
        commonest = _seen(tool["groups"][0], say)
        rows.append((place(review, found.line), f"{inline(tool['name'])}: {commonest}"))
    return rows


def _field(review: Review, out: Terminal) -> list[str]:
    if not review.field:
        return []
    body = table(field_rows(review, out.say), 2) or [f"  {out.say('field_none')}"]
    return [*out.heading("field", server=review.field["server"]), *body]


def _tool(review: Review, index: int, out: Terminal) -> list[str]:
    say, row = out.say, review.report["tools"][index]
    cost = f"  ({say('tokens', tokens=review.advice.tokens[index])})" if review.with_advice else ""
    parts = (f"{say(key)} {row['components'][key]}/{most}" for key, most in COMPONENTS.items())
    score = out.paint("bold", f"{row['score']} / 100")
    return [
        "",
        f"  {score}  {inline(row['name'])}{cost}",
        "    " + " · ".join(parts),
        *(out.issue_lines(row["issues"], 4) or [f"    {say('no_issues')}"]),
        *_failures(review, row["name"], out),
    ]


def _failures(review: Review, name: str, out: Terminal) -> list[str]:
    tools = review.field["tools"] if review.field else []
    groups: list[Json] = next((tool["groups"] for tool in tools if tool["name"] == name), [])
    lines = []
    for group in groups[:FAILURES_A_TOOL]:
        lines.append(
            f"    {out.paint('critical', out.say('field_label'))}  {_seen(group, out.say)}"
        )
        lines += [" " * 10 + out.say("field_fix", text=fix) for fix in group["workarounds"][:1]]
    return lines


def _seen(group: Json, say: Wording) -> str:
    text = one_line(group.get("gist") or group["text"], MAX_FAILURE_CHARACTERS)
    return say("field_failure", count=group["count"], text=text)
