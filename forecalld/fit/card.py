"""Findings and marks to a scorecard, in the form of mcp-fit's `compat.json`."""

import statistics
from collections import defaultdict
from dataclasses import dataclass, field

from forecalld.fit import client_refusals, rules
from forecalld.fit.axes import (
    LINEAGES,
    NAMESPACING,
    NEVER_REACHED,
    STATIC_AXES,
    WEIGHTS,
    Finding,
    Mark,
    rounded,
)
from forecalld.fit.listing import Listing
from forecalld.json_values import Json
from forecalld.lint.accepted import Accepted

_PENALTIES = {"error": 2, "warning": 1, "info": 0}
# A server with one of these findings does not work, whatever else is good about it.
BREAKING = {
    "valid-call-fails": "A valid call fails",
    "no-answer": "A call gets no answer",
    "server-gone": "A call ends the server",
    "output-breaks-schema": "A result breaks its outputSchema",
    "client-refuses": "A client refuses the name or the schema",
    "error-leaks-secret": "An error holds a secret",
    "error-leaks-stack": "An error holds a stack trace",
    "result-leaks-secret": "A result holds a secret",
    "result-leaks-stack": "A result holds a stack trace",
}
# The most that it then scores: a C, or a B where the fault is only likely.
_CEILINGS = {"error": 6.9, "warning": 8.9}
_NO_TOOLS = Finding(
    "no-tools",
    NAMESPACING,
    "error",
    "There is no tool, so there is no grade. The format demands aggregates; they hold its floor.",
)


@dataclass
class Measurements:
    probe: list[Mark] = field(default_factory=list)
    # By run.
    runs: dict[int, list[Mark]] = field(default_factory=lambda: defaultdict(list))
    verdicts: dict[int, list[int]] = field(default_factory=lambda: defaultdict(list))
    # Of each attempt that the model did not refuse.
    passes: list[bool] = field(default_factory=list)

    @property
    def all_failed(self) -> bool:
        return bool(self.passes) and not any(self.passes)


def scorecard(listing: Listing, evidence: Measurements, accepted: Accepted | None = None) -> Json:
    static = rules.check(listing) + ([] if listing.tools else [_NO_TOOLS])
    marks = evidence.probe + [mark for run in evidence.runs.values() for mark in run]
    observed = dict.fromkeys(found for mark in marks for found in mark.findings)
    # Refusals cost no axis a point, so that the lint score stays mcp-fit's.
    findings = [*client_refusals.check(listing, accepted), *static, *observed]
    axes: dict[str, Json] = {}
    for axis, lineage in LINEAGES.items():
        measure = _counted(axis, static) if axis in STATIC_AXES else _observed(axis, evidence)
        axes[axis] = measure | {
            "score": measure["score"] if listing.tools else None,
            "lineage": lineage,
            "findings": [found.as_json() for found in findings if found.axis == axis],
        }
    by_tool: dict[str, list[Json]] = {tool["name"]: [] for tool in listing.tools}
    for found in findings:
        by_tool.get(found.tool, []).append(found.as_json())
    return {
        "schemaVersion": "1.0.0",
        "server": {
            "name": listing.about("name") or "unknown",
            "version": listing.about("version") or "unknown",
            "transport": listing.transport,
        },
        "axes": axes,
        "aggregate": _aggregate(axes, evidence),
        "tools": [{"name": name, "findings": found} for name, found in by_tool.items()],
        "isolationPosture": _posture(listing.transport if listing.live else None),
    }


def findings_of(card: Json) -> list[Json]:
    return [found for row in card["axes"].values() for found in row["findings"]]


def unreached_in(card: Json) -> list[Json]:
    """A finding for each tool that gave the probe no result."""
    return [found for found in findings_of(card) if found["ruleId"] == NEVER_REACHED]


def ceiling(card: Json) -> tuple[float, list[Json]]:
    """The most that the weighted score may be, and the findings that set that limit."""
    breaking = [found for found in findings_of(card) if found["ruleId"] in BREAKING]
    limits = [(_CEILINGS.get(found["severity"], 10), found) for found in breaking]
    lowest = min((limit for limit, _ in limits), default=10)
    return lowest, [found for limit, found in limits if limit == lowest]


def _counted(axis: str, findings: list[Finding]) -> Json:
    lost = sum(_PENALTIES[found.severity] for found in findings if found.axis == axis)
    return {"score": max(1, 10 - lost), "kind": "deterministic"}


def _observed(axis: str, evidence: Measurements) -> Json:
    """The mean of the runs' means. The probe's marks count in every run."""
    probed = _scores(axis, evidence.probe)
    runs = [_scores(axis, run) for run in evidence.runs.values()]
    if means := [statistics.fmean(probed + scores) for scores in runs if scores]:
        spread = {"variance": round(statistics.variance(means), 3)} if len(means) > 1 else {}
        return {"score": int(rounded(statistics.fmean(means))), "kind": "eval", **spread}
    if probed:
        return {"score": int(rounded(statistics.fmean(probed))), "kind": "deterministic"}
    return {"score": None, "kind": "eval"}


def _scores(axis: str, marks: list[Mark]) -> list[float]:
    return [mark.score for mark in marks if mark.axis == axis and mark.score is not None]


def _aggregate(axes: Json, evidence: Measurements) -> Json:
    scores = {axis: row["score"] for axis, row in axes.items()}
    static = {axis: scores[axis] for axis in STATIC_AXES}
    aggregate: Json = {"lintScore": _weighted(static), "weighted": _weighted(scores)}
    if means := [statistics.fmean(run) for run in evidence.verdicts.values() if run]:
        mean = statistics.fmean(means)
        aggregate["weighted"] = rounded((aggregate["lintScore"] + rounded(mean)) / 2, 1)
        aggregate["evalScore"] = {
            "mean": rounded(mean, 2),
            "stdev": rounded(statistics.stdev(means), 2) if len(means) > 1 else 0,
            "n": len(means),
        }
    if evidence.all_failed:
        # Neither a lenient judge nor lean results may make a gain of that.
        probed = {axis: _observed(axis, Measurements(evidence.probe))["score"] for axis in axes}
        aggregate["weighted"] = min(aggregate["weighted"], _weighted(probed | static))
    aggregate["weighted"] = min(aggregate["weighted"], ceiling({"axes": axes})[0])
    return aggregate


def _weighted(axes: dict[str, int | None]) -> float:
    scores = {axis: score for axis, score in axes.items() if score is not None}
    if not scores:
        return 1
    total = sum(WEIGHTS[axis] * score for axis, score in scores.items())
    return rounded(total / sum(WEIGHTS[axis] for axis in scores), 1)


def _posture(transport: str | None) -> Json:
    trust = "Only tools marked read-only or named with --allow are called; the mark is not checked."
    if transport is None:
        mechanism = "A saved tool list was read. No server was started or contacted."
        residual = "Nothing was run, so nothing is known of what the server does."
    elif transport == "stdio":
        mechanism = "The server ran as a child process, with the user's own environment."
        residual = f"It had the user's files and network. {trust}"
    else:
        mechanism = "The server runs outside of Forecall, and was reached over HTTP."
        residual = f"Calls act with the rights of the credentials given. {trust}"
    return {"level": "none", "mechanism": mechanism, "residual": residual}
