"""Before and after, for a terminal."""

from forecalld import paths
from forecalld.cli.output import say
from forecalld.json_values import Json
from forecalld.text import counted, one_line

_ROWS = {
    "lintScore": ("Lint score, of 10", ".1f"),
    "scoreAvg": ("Descriptions, of 100", ".1f"),
    "tokens": ("Tokens, estimated", ","),
}
_OUTCOMES = {
    "no_tools": "There is no tool, so there is nothing to fix.",
    "worklist": "ANTHROPIC_API_KEY is not set, so nothing was rewritten or gained.",
    "unchanged": "No rewrite was accepted; the list is unchanged.",
    "fewer_tasks_passed": "The rewrite was rejected, since fewer tasks passed with it.",
    "not_measured": "The rewrite was not accepted, since no task could be compared on both lists.",
    "lint_score_fell": "The rewrite was rejected, since it lowers the lint score.",
}


def show(report: Json, *, wanted_eval: bool) -> None:
    if sides := {side: report[side] for side in ("before", "after") if report.get(side)}:
        heads = sides if len(sides) > 1 else ["now"]
        say(f"  {'':<22}" + "".join(f"{head:>9}" for head in heads))
        for key, (label, form) in _ROWS.items():
            say(f"  {label:<22}" + "".join(f"{side[key]:>9{form}}" for side in sides.values()))
        if report.get("eval"):
            _show_eval(report["eval"], report["attemptsPlanned"])
        say()
    for each in report.get("rejected", ()):
        say(one_line(f"Rejected {each['place']}: {each['reason']}"))
    if report["outcome"] == "rewritten":
        say(
            f"Rewrote {counted(len(report['rewritten']), 'tool')}. Check that the new text is true."
        )
        if not report["eval"]:
            say("Whether agents do better was not measured: --eval does that.")
    else:
        say(_OUTCOMES[report["outcome"]])
        if wanted_eval and report["outcome"] == "worklist":
            say("--eval needs that key too, so no task was attempted.")
    if report["toolsInWorklist"]:
        say(f"The worklist says what to write for {counted(report['toolsInWorklist'], 'tool')}.")
    say(f"Wrote {', '.join(map(paths.shown, report['files']))}")


def _show_eval(comparison: Json, planned: int) -> None:
    before, after = comparison["before"], comparison["after"]
    rates = (before, after)
    passed = [f"{rate['passed']}/{rate['attempts']}" for rate in rates]
    ranges = [f"{rate['low'] * 100:.0f}-{rate['high']:.0%}" for rate in rates]
    for label, cells in (("Attempts passed", passed), ("  95% interval", ranges)):
        say(f"  {label:<22}" + "".join(f"{cell:>9}" for cell in cells))
    change = (after["passed"] - before["passed"]) / before["attempts"]
    low, high = comparison["low"], comparison["high"]
    reading = "a gain" if low > 0 else "a loss" if high < 0 else "which could be chance"
    say(
        f"\nOn {counted(comparison['tasks'], 'task')} that the rewriter did not see, success "
        f"changed by {change * 100:+.0f} points\n"
        f"(95% interval {low * 100:+.0f} to {high * 100:+.0f}), {reading}."
    )
    if missing := planned - before["attempts"]:
        say(f"Left out, as unfinished or refused on both lists: {missing} of {planned} attempts.")
