"""What each tool should say: for a person to write, or for the model that rewrites."""

import re
from dataclasses import dataclass, field

from forecalld.fit import rules
from forecalld.fit.axes import Finding
from forecalld.fit.listing import Listing
from forecalld.json_values import Json
from forecalld.lint.gains import arguments_to_edit
from forecalld.lint.report import assess
from forecalld.lint.wording import Wording
from forecalld.text import counted, one_line

# Lint's gaps that words can close, most useful to an agent first, and those that need code.
_OF_TEXT = ("purpose", "argument_descriptions", "when", "returns", "limits", "example")
_OF_CODE = ("object_schema", "required", "annotations")
_RULES_OF_TEXT = ("no-required-param-description", "no-error-docs", "overlapping-tool-names")


@dataclass
class Needs:
    # What agents really ran into.
    failures: list[Json]
    text: list[str] = field(default_factory=list)
    code: list[str] = field(default_factory=list)


def list_needs(listing: Listing, failures: dict[str, list[Json]]) -> dict[str, Needs]:
    """By tool: those that agents fail with most come first, then those that score lowest."""
    say = Wording("en")
    assessment = assess(listing.for_lint())
    needs = {}
    for card in sorted(assessment.cards, key=lambda card: -sum(card.lost.values())):
        needs[card.name] = need = Needs(failures.get(card.name, []))
        for gap in (gap for gap in (*_OF_TEXT, *_OF_CODE) if gap in card.lost):
            names = ", ".join(f"`{each.path}`" for each in arguments_to_edit(gap, card))
            title, example = say(f"gain.{gap}"), say(f"write.{gap}")
            line = f"{title} ({names}): {example}" if names else f"{title}: {example}"
            (need.text if gap in _OF_TEXT else need.code).append(line)
    for issue in assessment.report["serverIssues"]:
        for name in issue["tools"] if isinstance(issue.get("tools"), list) else ():
            needs[name].text.append(say.issue(issue))
    for found in rules.check(listing):
        if found.tool in needs and not _said_already(found, needs[found.tool]):
            need = needs[found.tool]
            lines = need.text if found.rule in _RULES_OF_TEXT else need.code
            lines.append(f"`{found.param}`: {found.message}" if found.param else found.message)
    wanting = [(name, n) for name, n in needs.items() if n.failures or n.text or n.code]
    return dict(sorted(wanting, key=lambda item: -sum(f["times"] for f in item[1].failures)))


def as_markdown(needs: dict[str, Needs]) -> str:
    lines = ["# What to say in each tool", "", "Write only what is true, and keep it short."]
    for name, need in needs.items():
        lines += ["", f"## {_inert(name)}", ""]
        items = [*map(_failure_line, need.failures), *need.text]
        items += [f"In the code: {line}" for line in need.code]
        lines += [f"- [ ] {_inert(item)}" for item in items]
    return "\n".join(lines) + "\n"


def _said_already(found: Finding, need: Needs) -> bool:
    if found.rule == "no-required-param-description":
        return any(f"`{found.param}`" in line for line in need.text)
    return found.rule == "no-missing-tool-description"


def _failure_line(failure: Json) -> str:
    fixes = "".join(f" What worked: {fix}." for fix in failure["fixed_by"])
    times = counted(failure["times"], "time")
    lead = f"Agents hit this {times}" if failure["times"] else "A known failure"
    return f"{lead}; say how to avoid it: “{failure['error']}”{fixes}"


def _inert(text: str) -> str:
    """A server's names and errors must not become HTML, links or images."""
    return re.sub(r"[\\<]|(?<=\])[(\[]", lambda found: f"\\{found[0]}", one_line(text))
