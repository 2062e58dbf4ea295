"""The released form of `lint.known_failures.beside_tools`, which took rows of JSON."""

from forecalld.json_values import Json
from forecalld.kb.pitfall import Pitfall
from forecalld.lint.known_failures import beside_tools
from forecalld.lint.scoring import Card


def field_report(server: str, cards: list[Card], groups: list[Json]) -> Json:
    return beside_tools(server, cards, [Pitfall.from_json(row) for row in groups])
