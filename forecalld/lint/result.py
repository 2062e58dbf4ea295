"""Everything known about one input, with each finding placed in its text."""

import unicodedata
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from forecalld.json_values import Json
from forecalld.lint.positions import Positions
from forecalld.lint.reading import Pointer, ToolList
from forecalld.lint.report import assess

if TYPE_CHECKING:
    from forecalld.lint.accepted import Accepted, Entry
    from forecalld.lint.advice.advise import Advice, Tip

_FIELD_OF_CODE = {
    "no_required": "inputSchema",
    "destructive_unmarked": "annotations",
    "effects_changed": "annotations",
    "not_comparable": "inputSchema",
    "generic_name": "name",
    "long_name": "name",
    "bad_name_chars": "name",
}
# Unicode's default collation puts these marks, in this order, before digits and letters.
_COLLATION = str.maketrans(" _-,;:!?.'\"()[]{}@*/", "".join(map(chr, range(1, 21))))


class LocatedIssue(NamedTuple):
    # With `tool`, which is None for the server's own.
    issue: Json
    line: int
    column: int


class Review:
    def __init__(self, path: str, tool_list: ToolList, *, with_advice: bool = False) -> None:
        self.path = path
        self.assessment = assess(tool_list)
        self.tool_list, self.cards, self.report = self.assessment
        self.with_advice = with_advice
        # What changed since a baseline, and the failures that the local KB has seen.
        self.baseline: Review | None = None
        self.changes: Json | None = None
        self.field: Json | None = None
        # What it covers is left out of `changes`, and of all that is placed.
        self.accepted: Accepted | None = None
        self._all_breaking: list[Json] = []

    @cached_property
    def positions(self) -> Positions:
        return Positions(self.tool_list)

    @cached_property
    def advice(self) -> "Advice":
        from forecalld.lint.advice.advise import advise

        return advise(self.assessment, thorough=self.with_advice)

    def compare_with(self, baseline: "Review") -> Json:
        from forecalld.lint.diff import compare, snapshot

        self.baseline = baseline
        baseline.with_advice = self.with_advice
        found = compare(snapshot(baseline.assessment), snapshot(self.assessment))
        self._all_breaking = found["breaking"]
        self.changes = found | {
            key: self.still_open(found[key]) for key in ("breaking", "newIssues")
        }
        return self.changes

    def still_open(self, findings: list[Json]) -> list[Json]:
        """Without what the project has accepted."""
        if not self.accepted:
            return findings
        return [left for finding in findings if (left := self.accepted.still_open(finding))]

    def accepted_entries(self) -> list["Entry"]:
        """Those that cover a finding of this run."""
        if not self.accepted:
            return []
        tips = self.advice.tips if self.with_advice else []
        issues = [issue for _, issue in self.issues()]
        return self.accepted.covering([*issues, *map(self.named_tip, tips), *self._all_breaking])

    def as_json(self) -> Json:
        """The plain report, with a key more for each extra that was asked for."""
        extras: Json = {}
        if self.with_advice:
            extras["advice"] = [{**tip.issue, "line": tip.line} for tip in self.placed_advice()]
            costs = zip(self.cards, self.advice.tokens, strict=True)
            extras["tokens"] = [{"name": card.name, "tokens": cost} for card, cost in costs]
        if self.field:
            extras["field"] = self.field
        if self.changes:
            extras["baseline"] = self.changes
        if extras and self.accepted:
            extras["accepted"] = [entry.as_json() for entry in self.accepted_entries()]
        return {**self.report, **extras}

    def issues(self) -> list[tuple[int | None, Json]]:
        """Each tool's in input order with its index, then the server's."""
        found: list[tuple[int | None, Json]] = [
            (index, {"tool": card.name, **issue})
            for index, card in enumerate(self.cards)
            for issue in card.issues
        ]
        return found + [(None, {"tool": None, **issue}) for issue in self.report["serverIssues"]]

    def placed_issues(self) -> list[LocatedIssue]:
        """With a baseline, only the new ones."""
        if self.changes:
            return [self.place(issue) for issue in self.changes["newIssues"]]
        return [
            self.place(left, index)
            for index, issue in self.issues()
            for left in self.still_open([issue])
        ]

    def placed_advice(self) -> list[LocatedIssue]:
        if not self.with_advice:
            return []
        return [
            LocatedIssue(left, *self.positions.in_tool(tip.tool, tip.pointer))
            for tip in self.advice.tips
            for left in self.still_open([self.named_tip(tip)])
        ]

    def new_advice(self) -> list[LocatedIssue]:
        """What the baseline did not have, or all of it without one."""
        if self.baseline is None or not self.with_advice:
            return self.placed_advice()
        from forecalld.lint.diff import only_in

        old = [self.baseline.named_tip(tip) for tip in self.baseline.advice.tips]
        # `only_in` sorts and copies the issues, so each carries its position through it.
        placed = [
            {**each.issue, "position": (each.line, each.column)} for each in self.placed_advice()
        ]
        new = []
        for issue in only_in(placed, old):
            line, column = issue.pop("position")
            new.append(LocatedIssue(issue, line, column))
        return new

    def named_tip(self, tip: "Tip") -> Json:
        return {"tool": None if tip.tool is None else self.cards[tip.tool].name, **tip.issue}

    def placed_breaking(self) -> list[LocatedIssue]:
        changes = self.changes["breaking"] if self.changes else []
        return [self.place({"severity": "critical", **change}) for change in changes]

    def place(self, issue: Json, index: int | None = None) -> LocatedIssue:
        named = issue["tools"][-1] if isinstance(issue.get("tools"), list) else issue["tool"]
        index = self._index_of.get(named) if index is None else index
        if index is not None:
            return LocatedIssue(issue, *self.positions.in_tool(index, self._pointer(issue, index)))
        about_instructions = issue["code"].startswith("instructions_")
        pointer = ("instructions",) if about_instructions else self.tool_list.root
        return LocatedIssue(issue, *self.positions.at(pointer))

    def worst_first(self) -> list[int]:
        """The tools' indexes by score, ties by name."""
        rows = self.report["tools"]
        return sorted(
            range(len(rows)), key=lambda i: (rows[i]["score"], _collated(rows[i]["name"]))
        )

    @cached_property
    def _index_of(self) -> dict[str, int]:
        return {card.name: index for index, card in enumerate(self.cards)}

    @cached_property
    def _argument_pointers(self) -> list[dict[str, Pointer]]:
        return [{each.path: each.pointer for each in card.arguments[::-1]} for card in self.cards]

    def _pointer(self, issue: Json, index: int) -> Pointer:
        path = issue["params"][0] if "params" in issue else issue.get("param")
        if path is None:
            return (_FIELD_OF_CODE.get(issue["code"], "description"),)
        if path.startswith("outputSchema"):
            return ("outputSchema",)
        return ("inputSchema", *self._argument_pointers[index].get(path, ()))


def _collated(name: str) -> tuple[str, str]:
    letters = name if name.isascii() else unicodedata.normalize("NFD", name)
    bare = "".join(letter for letter in letters if not unicodedata.combining(letter))
    return bare.casefold().translate(_COLLATION), letters.swapcase()
