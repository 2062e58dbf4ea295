"""Sets the failures that agents really met beside a list's tools and arguments."""

from collections import Counter
from collections.abc import Iterator

from forecalld.failure.cause import as_clients_spell
from forecalld.failure.naming import is_named_in
from forecalld.json_values import Json
from forecalld.kb.pitfall import Pitfall
from forecalld.lint.scoring import Card


def beside_tools(server: str, cards: list[Card], pitfalls: list[Pitfall]) -> Json:
    """The `field` part of a report. Both of its lists have the most failures first."""
    by_tool: dict[str, list[Pitfall]] = {}
    for pitfall in pitfalls:
        if pitfall.count:
            by_tool.setdefault(as_clients_spell(pitfall.group.tool), []).append(pitfall)
    tools: list[Json] = []
    arguments: list[Json] = []
    for card in cards:
        if seen := by_tool.pop(as_clients_spell(card.name), None):
            total = sum(pitfall.count for pitfall in seen)
            tools.append({"name": card.name, "failures": total, "groups": list(map(_brief, seen))})
            arguments += _blamed_arguments(card, seen)
    return {
        "server": server,
        "arguments": sorted(arguments, key=lambda each: -each["failures"]),
        "tools": sorted(tools, key=lambda each: -each["failures"]),
    }


def _brief(pitfall: Pitfall) -> Json:
    return {
        "id": pitfall.group.id,
        "count": pitfall.count,
        "text": pitfall.group.text,
        "gist": pitfall.gist,
        "trigger": pitfall.trigger,
        "workarounds": [workaround.told_as for workaround in pitfall.standing],
    }


def _blamed_arguments(card: Card, pitfalls: list[Pitfall]) -> Iterator[Json]:
    failures: Counter[str] = Counter()
    for pitfall in pitfalls:
        blamed = _fixed_by(pitfall) or _named_in(pitfall.group.text, card)
        failures.update(dict.fromkeys(blamed, pitfall.count))
    for path, count in failures.items():
        codes = [i["code"] for i in card.issues if path in i.get("params", [i.get("param")])]
        yield {"tool": card.name, "param": path, "failures": count, "issues": codes}


def _fixed_by(pitfall: Pitfall) -> list[str]:
    """The arguments that the best workaround changed: better evidence than the error's words."""
    steps = (step for workaround in pitfall.standing[:1] for step in workaround.told_steps)
    return [step.paths[-1] for step in steps if step.paths]


def _named_in(text: str, card: Card) -> list[str]:
    paths = (argument.path for argument in card.arguments)
    return [path for path in paths if is_named_in(path.rpartition(".")[2], text)]
