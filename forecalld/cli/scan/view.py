"""The scorecard, for a terminal."""

from argparse import Namespace
from typing import TYPE_CHECKING

from forecalld.cli.options.dump import is_url
from forecalld.cli.output import say, warn
from forecalld.fit.axes import NEVER_REACHED, SELECTION, SEVERITIES, STATIC_AXES, grade
from forecalld.fit.card import BREAKING, ceiling, unreached_in
from forecalld.json_values import Json
from forecalld.terminal import Style, paint
from forecalld.text import counted, one_line

if TYPE_CHECKING:
    from forecalld.fit.attempt import Attempt
    from forecalld.fit.evaluation import Rate
    from forecalld.fit.model import Model

FINDINGS_PER_AXIS = 8
PLACES_SHOWN = 6
_COLOURS: dict[str, Style] = {"A": "green", "B": "green", "C": "yellow", "D": "red", "F": "red"}
_SEVERITY_COLOURS: dict[str, Style] = {"error": "red", "warning": "yellow", "info": "dim"}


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
    if unreached := unreached_in(card):
        basis += f"; {counted(len(unreached), 'tool')} never reached"
    _show_score("Weighted", aggregate["weighted"], basis)
    say(f"  {'Descriptions':<26}{lint_average:>4.1f} / 100    by `forecall lint`")
    if judged := aggregate.get("evalScore"):
        spread = f"standard deviation {judged['stdev']:g} over " if judged["n"] > 1 else ""
        _show_score("Judge", judged["mean"], f"{spread}{counted(judged['n'], 'run')}")
    if all_failed:
        say("\nSince no attempt passed, the weighted score is at most that without --eval.")
    _show_ceiling(card)
    for axis, row in card["axes"].items():
        _show_findings(axis, [each for each in row["findings"] if each["ruleId"] != NEVER_REACHED])
    say()


def show_reach(card: Json, probed: list[str]) -> None:
    """Says which of the probed tools the scores tell nothing about."""
    unreached = unreached_in(card)
    if not probed:
        say("The probe called no tool, so nothing shows whether they work.")
    elif not unreached:
        share = f"{len(probed)} of {len(card['tools'])}"
        say(f"The probe reached every tool that it may call: {share}.")
    else:
        title = f"Never reached: {len(unreached)} of {counted(len(probed), 'probed tool')}."
        say(paint("bold", title), " Nothing shows whether these work.")
        for why in dict.fromkeys(found["message"] for found in unreached):
            names = [found["tool"] for found in unreached if found["message"] == why]
            say(f"  {one_line(', '.join(names))}\n    {one_line(why, 300)}")
        say("--args FILE gives the probe arguments that work.\n")


def warn_of_unreached(card: Json) -> None:
    if names := [found["tool"] for found in unreached_in(card)]:
        warn(f"never reached by the probe: {one_line(', '.join(names))}")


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
    number = f"{score:>4}" if isinstance(score, int) else f"{score:>4.1f}"
    say(f"  {label:<26}{number} / 10  ", paint(_COLOURS[letter], letter), f"  {note}")


def _show_ceiling(card: Json) -> None:
    limit, causes = ceiling(card)
    if not causes or card["aggregate"]["weighted"] != limit:
        return
    say(f"\nThe weighted score is held to {limit} until these are mended:")
    for rule, fault in BREAKING.items():
        if alike := [found for found in causes if found["ruleId"] == rule]:
            say(f"  {fault}: {_places(alike, parts=('tool',))}")


def _show_findings(axis: str, findings: list[Json]) -> None:
    """One line for each thing said, with all the places that it is said of."""
    alike: dict[tuple[str, str], list[Json]] = {}
    for found in sorted(findings, key=lambda found: SEVERITIES.index(found["severity"])):
        alike.setdefault((found["severity"], found["message"]), []).append(found)
    if alike:
        say("\n", paint("bold", axis))
    for (severity, message), group in list(alike.items())[:FINDINGS_PER_AXIS]:
        say("  ", paint(_SEVERITY_COLOURS[severity], f"{severity:<8}"), f" {_places(group)}")
        say(f"{'':11}{one_line(message, 300)}")
    if len(alike) > FINDINGS_PER_AXIS:
        say(f"  and {len(alike) - FINDINGS_PER_AXIS} more in compat.json")


def _places(findings: list[Json], parts: tuple[str, ...] = ("tool", "param")) -> str:
    places = (".".join(found[key] for key in parts if key in found) for found in findings)
    names = [one_line(place, 80) or "the server" for place in dict.fromkeys(places)]
    more = f" and {len(names) - PLACES_SHOWN} more" if len(names) > PLACES_SHOWN else ""
    return ", ".join(names[:PLACES_SHOWN]) + more
