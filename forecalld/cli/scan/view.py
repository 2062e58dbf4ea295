"""The scorecard, for a terminal."""

from argparse import Namespace
from typing import TYPE_CHECKING

from forecalld.cli.options.dump import is_url
from forecalld.cli.output import say
from forecalld.fit.axes import SELECTION, SEVERITIES, STATIC_AXES, grade
from forecalld.json_values import Json
from forecalld.lint.formats.terminal import wants_colour
from forecalld.text import counted, one_line

if TYPE_CHECKING:
    from forecalld.fit.attempt import Attempt
    from forecalld.fit.evaluation import Rate
    from forecalld.fit.model import Model

FINDINGS_PER_AXIS = 8
_COLOURS = {"A": 32, "B": 32, "C": 33, "D": 31, "F": 31}


def show_card(card: Json, lint_average: float, args: Namespace, *, all_failed: bool) -> None:
    server, aggregate = card["server"], card["aggregate"]
    name = " ".join(part for part in (server["name"], server["version"]) if part != "unknown")
    saved = "" if is_url(args.target) else args.target
    title = one_line(name or saved or "The server", 80)
    say(f"{title}: {counted(len(card['tools']), 'tool')}\n")
    if not card["tools"]:
        say("No grade: there is no tool to score.\n")
        return
    for axis, row in card["axes"].items():
        _show_axis(axis, row, args)
    measured = sum(row["score"] is not None for row in card["axes"].values())
    say()
    _show_score("Lint score", aggregate["lintScore"], "namespacing and param-strictness")
    basis = "lint score and judge" if "evalScore" in aggregate else f"{measured} of 5 axes"
    cap = "; no attempt passed, so at most the score without --eval" if all_failed else ""
    _show_score("Weighted", aggregate["weighted"], basis + cap)
    say(f"  {'Descriptions':<26}{lint_average:>4.1f} / 100    by `forecall lint`")
    if judged := aggregate.get("evalScore"):
        spread = f"standard deviation {judged['stdev']:g} over " if judged["n"] > 1 else ""
        _show_score("Judge", judged["mean"], f"{spread}{counted(judged['n'], 'run')}")
    for axis, row in card["axes"].items():
        _show_findings(axis, row["findings"])
    say()


def show_eval(attempts: list["Attempt"], planned: int, model: "Model") -> None:
    from forecalld.fit.evaluation import success_rate

    usable = [attempt for attempt in attempts if attempt.ending != "refused"]
    outcome = f"passed {rate(success_rate(usable))}" if usable else "no attempt to score"
    say(f"Eval with {one_line(model.name)}: {outcome}; {counted(model.spent, 'token')}")
    gaps = {
        "not finished": planned - len(attempts),
        "refused by the model": len(attempts) - len(usable),
        "without a verdict from the judge": sum(attempt.verdict is None for attempt in usable),
    }
    for gap, count in gaps.items():
        if count:
            say(f"  {counted(count, 'attempt')} {gap}")


def rate(found: "Rate") -> str:
    return f"{found.passed} of {found.attempts} (95% interval {found.low:.0%} to {found.high:.0%})"


def _show_axis(axis: str, row: Json, args: Namespace) -> None:
    if row["score"] is None:
        probed = axis != SELECTION and args.probe
        needs = "needs --eval" if axis == SELECTION else "needs --probe or --eval"
        say(f"  {axis:<26}not measured  {'no evidence' if probed or args.eval else needs}")
        return
    source = "rules" if axis in STATIC_AXES else "probe"
    if row["kind"] == "eval":
        source = f"eval, variance {row['variance']:g}" if "variance" in row else "eval, 1 run"
    _show_score(axis, row["score"], source)


def _show_score(label: str, score: float, note: str) -> None:
    letter = grade(score)
    if wants_colour():
        letter = f"\x1b[1;{_COLOURS[letter]}m{letter}\x1b[0m"
    number = f"{score:>4}" if isinstance(score, int) else f"{score:>4.1f}"
    print(f"  {label:<26}{number} / 10  {letter}  {note}")


def _show_findings(axis: str, findings: list[Json]) -> None:
    """One line for each thing said, with all the places that it is said of."""
    places: dict[tuple[str, str], list[str]] = {}
    for found in sorted(findings, key=lambda found: SEVERITIES.index(found["severity"])):
        place = ".".join(found[key] for key in ("tool", "param") if key in found)
        places.setdefault((found["severity"], found["message"]), []).append(place)
    if places:
        say(f"\n{axis}")
    for (severity, message), where in list(places.items())[:FINDINGS_PER_AXIS]:
        named = one_line(", ".join(filter(None, where)) or "the server", 100)
        say(f"  {severity:<8} {named}\n{'':11}{one_line(message, 300)}")
    if len(places) > FINDINGS_PER_AXIS:
        say(f"  and {len(places) - FINDINGS_PER_AXIS} more in compat.json")
