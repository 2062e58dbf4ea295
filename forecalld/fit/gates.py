"""What makes a scan fail a build."""

from collections.abc import Iterator
from dataclasses import dataclass

from forecalld.fit.axes import SEVERITIES
from forecalld.fit.card import findings_of, unreached_in
from forecalld.json_values import Json
from forecalld.text import counted, one_line


@dataclass(frozen=True)
class Gates:
    fail_under: float | None = None
    fail_on: str | None = None
    fail_on_unreached: bool = False

    def failures(self, card: Json) -> Iterator[str]:
        """A sentence for each gate that fails."""
        weighted, findings = card["aggregate"]["weighted"], findings_of(card)
        if self.fail_under is not None and weighted < self.fail_under:
            yield f"the weighted score, {weighted:.1f}, is below {self.fail_under:g} (--fail-under)"
        if self.fail_on:
            levels = SEVERITIES[: SEVERITIES.index(self.fail_on) + 1]
            if bad := [found for found in findings if found["severity"] in levels]:
                yield f"--fail-on {self.fail_on}: {counted(len(bad), 'finding')}, in {_tools(bad)}"
        unreached = unreached_in(card)
        if self.fail_on_unreached and unreached:
            yield f"--fail-on-unreached: the probe never reached {_tools(unreached)}"


def _tools(findings: list[Json]) -> str:
    names = dict.fromkeys(found.get("tool", "the server") for found in findings)
    return one_line(", ".join(names), 200)
