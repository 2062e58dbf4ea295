"""Colour and columns, without rich, whose import would double the time of a run."""

from forecalld.json_values import Json
from forecalld.lint.wording import Wording, inline
from forecalld.terminal import cells as width
from forecalld.terminal import wants_colour

_CODES = {"bold": 1, "dim": 2, "critical": 31, "good": 32, "major": 33, "minor": 36}


class Terminal:
    def __init__(self, say: Wording, colour: bool | None = None) -> None:
        self.say = say
        self._colour = wants_colour() if colour is None else colour

    def paint(self, style: str, text: str) -> str:
        return f"\x1b[{_CODES[style]}m{text}\x1b[0m" if self._colour else text

    def heading(self, key: str, **values: object) -> list[str]:
        return ["", self.paint("bold", self.say(key, **values))]

    def issue_lines(self, issues: list[Json], indent: int) -> list[str]:
        """Severity, code and sentence in columns. A pair gets a second line."""
        severities = max((width(self.say(issue["severity"])) for issue in issues), default=0)
        codes = max((len(issue["code"]) for issue in issues), default=0)
        lines = []
        for issue in issues:
            severity = self.paint(issue["severity"], pad(self.say(issue["severity"]), severities))
            lines.append(f"{' ' * indent}{severity}  {issue['code']:<{codes}}  {self.about(issue)}")
            if "similarity" in issue:
                lines.append(
                    " " * (indent + severities + codes + 4) + self.say("similarity", **issue)
                )
        return lines

    def about(self, issue: Json) -> str:
        place = f"{self.paint('dim', issue['place'])}  " if "place" in issue else ""
        return place + sentence(issue, self.say)


def sentence(issue: Json, say: Wording) -> str:
    return (f"{inline(issue['tool'])}: " if issue.get("tool") else "") + say.issue(issue)


def pad(text: str, columns: int) -> str:
    return text + " " * (columns - width(text))


def table(rows: list[tuple[str, str]], indent: int = 0) -> list[str]:
    columns = max((width(label) for label, _ in rows), default=0)
    return [f"{' ' * indent}{pad(label, columns)}  {value}" for label, value in rows]
