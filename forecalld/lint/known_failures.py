"""Sets the failures that agents really met beside a list's tools and arguments."""

import re
from collections import Counter
from collections.abc import Iterator

from forecalld.json_values import Json
from forecalld.lint.scoring import Card

_ARGUMENT_STEPS = ("added", "dropped", "retyped", "changed")
# A name such as `to` or `type` is also an ordinary word, so it counts only where it is set apart.
_MAX_PLAIN_WORD = 4
_SET_APART = re.compile(
    r"""['"`](\w+)['"`]|^(\w+)$|(?:argument|parameter|field|property):? (\w+)""", re.M
)


def field_report(server: str, cards: list[Card], groups: list[Json]) -> Json:
    """`groups` are rows of `failures --json`. Both lists have the most failures first."""
    by_tool: dict[str, list[Json]] = {}
    for group in groups:
        if group["count"]:
            by_tool.setdefault(_as_clients_spell(group["tool"]), []).append(group)
    tools: list[Json] = []
    arguments: list[Json] = []
    for card in cards:
        if seen := by_tool.pop(_as_clients_spell(card.name), None):
            total = sum(group["count"] for group in seen)
            tools.append({"name": card.name, "failures": total, "groups": list(map(_brief, seen))})
            arguments += _blamed_arguments(card, seen)
    return {
        "server": server,
        "arguments": sorted(arguments, key=lambda each: -each["failures"]),
        "tools": sorted(tools, key=lambda each: -each["failures"]),
    }


def _as_clients_spell(name: str) -> str:
    return re.sub(r"[^\w-]", "_", name)


def _standing(group: Json) -> list[Json]:
    return [each for each in group["workarounds"] if not each["faded"]]


def _brief(group: Json) -> Json:
    fixes = [each["text"] for each in _standing(group)]
    return {"id": group["id"], "count": group["count"], "text": group["text"], "workarounds": fixes}


def _blamed_arguments(card: Card, groups: list[Json]) -> Iterator[Json]:
    failures: Counter[str] = Counter()
    for group in groups:
        failures.update(
            dict.fromkeys(_fixed_by(group) or _named_in(group["text"], card), group["count"])
        )
    for path, count in failures.items():
        codes = [i["code"] for i in card.issues if path in i.get("params", [i.get("param")])]
        yield {"tool": card.name, "param": path, "failures": count, "issues": codes}


def _fixed_by(group: Json) -> list[str]:
    """The arguments that the best workaround changed: better evidence than the error's words."""
    steps = (step for workaround in _standing(group)[:1] for step in workaround["steps"])
    return [step["name"] for step in steps if step["kind"] in _ARGUMENT_STEPS]


def _named_in(text: str, card: Card) -> list[str]:
    named = {word for found in _SET_APART.findall(text) for word in found if word}
    named.update(word for word in re.findall(r"[\w-]+", text) if len(word) > _MAX_PLAIN_WORD)
    return [each.path for each in card.arguments if each.path.rpartition(".")[2] in named]
