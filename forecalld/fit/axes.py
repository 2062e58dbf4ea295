"""The five axes, and what is said and measured about them. The names and weights are mcp-fit's."""

import math
from dataclasses import dataclass, field
from typing import Literal

from forecalld.json_values import Json

NAMESPACING = "namespacing"
SELECTION = "tool-selection-confusion"
STRICTNESS = "param-strictness"
LEANNESS = "output-leanness"
ERRORS = "error-helpfulness"
LINEAGES = {
    NAMESPACING: "tool-choice",
    SELECTION: "tool-choice",
    STRICTNESS: "call-signature",
    LEANNESS: "output-contract",
    ERRORS: "provider-only",
}
WEIGHTS = {NAMESPACING: 1, SELECTION: 1, STRICTNESS: 0.75, LEANNESS: 1.5, ERRORS: 1}
STATIC_AXES = (NAMESPACING, STRICTNESS)
# Worst first.
SEVERITIES = ("error", "warning", "info")
Severity = Literal["error", "warning", "info"]
# The rule of a tool that gave the probe no result, through no fault that could be seen.
NEVER_REACHED = "no-result"


@dataclass(frozen=True)
class Finding:
    rule: str
    axis: str
    severity: Severity
    message: str
    tool: str = ""
    param: str = ""

    def as_json(self) -> Json:
        found = {"ruleId": self.rule, "axis": self.axis, "severity": self.severity}
        named = {"tool": self.tool, "param": self.param}
        return found | {"message": self.message} | {k: name for k, name in named.items() if name}


@dataclass(frozen=True)
class Mark:
    """One observed answer or choice, from 1 to 10."""

    axis: str
    # None when there is something to report, but nothing to mark.
    score: float | None
    findings: list[Finding] = field(default_factory=list)


def rounded(number: float, digits: int = 0) -> float:
    """Halves go up, as in mcp-fit."""
    scale: int = 10**digits
    return math.floor(number * scale + 0.5 + 1e-9) / scale


def grade(score: float) -> str:
    floors = {"A": 9, "B": 7, "C": 5, "D": 3}
    return next((letter for letter, floor in floors.items() if score >= floor), "F")
