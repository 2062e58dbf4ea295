"""Scores one tool. Each check records the points that it withholds, and its issues."""

import re

from forecalld.json_values import Json
from forecalld.lint import cues
from forecalld.lint.arguments import Argument, properties_of, required_of
from forecalld.lint.words import content_words, name_parts, words

COMPONENTS = {
    "purpose": 20,
    "usageContext": 20,
    "parameters": 25,
    "return": 15,
    "constraints": 10,
    "examples": 10,
}
# What a tool can lack, and the component that pays for it.
GAPS = {
    "purpose": "purpose",
    "when": "usageContext",
    "contrast": "usageContext",
    "object_schema": "parameters",
    "argument_descriptions": "parameters",
    "string_limits": "parameters",
    "required": "parameters",
    "closed_schema": "parameters",
    "output_schema": "return",
    "returns": "return",
    "annotations": "constraints",
    "limits": "constraints",
    "example": "examples",
    "argument_example": "examples",
    "no_arguments": "examples",
}
_STRING_LIMITS = ("default", "enum", "examples", "format", "maxLength", "minLength", "pattern")
_EFFECT_HINTS = ("readOnlyHint", "destructiveHint", "idempotentHint")
_GENERIC_PART = re.compile(
    "action|call|data|do|execute|get|handle|helper|info|items?|manage|misc|process|run|set|thing"
    "|tool|util"
)
_GOOD_NAME = re.compile(r"[A-Za-z0-9_.-]+")
_IDENTIFIER = re.compile(
    r"(?:^parent|(?:^|[_-])(?:cursor|ids?|refs?|uid)|[a-z0-9](?:Cursor|Ids?|Refs?))\Z"
)


class Card:
    """One tool's marks. `description` is its own, without any note that most tools repeat."""

    def __init__(self, tool: Json, description: str, arguments: list[Argument]) -> None:
        self.tool = tool
        self.name: str = tool["name"]
        self.schema: Json = tool.get("inputSchema", {})
        self.arguments = arguments
        self.description = description
        self.lowered = description.lower()
        self.words = words(description)
        self.content_words = content_words(self.words)
        self.name_parts = name_parts(self.name)
        self.issues: list[Json] = []
        self.lost: dict[str, int] = {}

    def flag(self, severity: str, code: str, **values: object) -> None:
        self.issues.append({"severity": severity, "code": code, **values})

    def award(self, gap: str, points: int, of: int) -> int:
        if points < of:
            self.lost[gap] = of - points
        return points

    def components(self) -> dict[str, int]:
        points = dict(COMPONENTS)
        for gap, lost in self.lost.items():
            points[GAPS[gap]] -= lost
        return points


def score(tool: Json, description: str, arguments: list[Argument]) -> Card:
    card = Card(tool, description, arguments)
    # The report lists issues in this order.
    for check in (_purpose, _usage, _arguments, _return, _constraints, _examples, _unscored):
        check(card)
    return card


def undescribed(arguments: list[Argument]) -> list[Argument]:
    return [argument for argument in arguments if not argument.description.strip()]


def unlimited_strings(arguments: list[Argument]) -> list[Argument]:
    strings = _of_type(arguments, "string")
    return [each for each in strings if each.schema.keys().isdisjoint(_STRING_LIMITS)]


def _of_type(arguments: list[Argument], kind: str) -> list[Argument]:
    return [argument for argument in arguments if argument.schema.get("type") == kind]


def _terse(arguments: list[Argument]) -> list[str]:
    return [argument.path for argument in arguments if len(words(argument.description)) < 4]


def _purpose(card: Card) -> None:
    if not card.description.strip():
        card.award("purpose", 0, of=20)
        card.flag("critical", "no_description")
        return
    count = len(card.words)
    echoed = len(card.name_parts & card.content_words)
    if count < 10 and echoed >= max(1, len(card.name_parts) - 1):
        card.award("purpose", 6, of=20)
        card.flag("major", "restates_name", words=count)
    else:
        length = 4 * (count >= 12) + 3 * (count >= 25)
        card.award("purpose", 10 + length + 3 * cues.starts_with_verb(card.lowered), of=20)
    if 1 <= count <= 7:
        card.flag("major", "too_short", words=count)
    elif count > 400:
        card.flag("minor", "too_long", words=count)


def _usage(card: Card) -> None:
    points = card.award("when", min(15, 5 * cues.count_usage_cues(card.lowered)), of=15)
    points += card.award("contrast", 5 * cues.has_contrast(card.lowered), of=5)
    if not points and card.description:
        card.flag("major", "no_usage_context")


def _arguments(card: Card) -> None:
    if not card.arguments:
        card.award("object_schema", 5 * (card.schema.get("type") == "object"), of=5)
        return
    _argument_descriptions(card)
    _string_limits(card)
    says_required = "required" in card.schema or not properties_of(card.schema)
    if not card.award("required", 3 * says_required, of=3):
        card.flag("minor", "no_required")
    card.award("closed_schema", 2 * (card.schema.get("additionalProperties") is False), of=2)
    heads = {each.path.partition(".")[0].partition("[")[0].lower() for each in card.arguments}
    if len(card.arguments) >= 3 and heads.isdisjoint(word.lower() for word in card.words):
        card.flag("minor", "params_not_in_description")
    for path in _terse(_of_type(card.arguments, "boolean")):
        card.flag("minor", "vague_boolean", param=path)


def _argument_descriptions(card: Card) -> None:
    blank = [argument.path for argument in undescribed(card.arguments)]
    share = (len(card.arguments) - len(blank)) / len(card.arguments)
    card.award("argument_descriptions", round(share * 15), of=15)
    if blank:
        card.flag("major" if share < 0.5 else "minor", "param_no_description", params=blank)


def _string_limits(card: Card) -> None:
    if unlimited := unlimited_strings(card.arguments):
        strings = len(_of_type(card.arguments, "string"))
        card.award("string_limits", round((strings - len(unlimited)) / strings * 5), of=5)
    if loose := _terse(unlimited):
        card.flag("minor", "loose_string_param", params=loose)


def _return(card: Card) -> None:
    points = card.award("output_schema", 8 * bool(card.tool.get("outputSchema")), of=8)
    points += card.award("returns", 7 * bool(cues.tells_return(card.lowered)), of=7)
    if not points and card.description:
        card.flag("minor", "no_return_info")


def _constraints(card: Card) -> None:
    annotations = card.tool.get("annotations", {})
    hinted = any(hint in annotations for hint in _EFFECT_HINTS)
    points = card.award("annotations", 5 * bool(annotations) + 2 * hinted, of=7)
    points += card.award("limits", 3 * bool(cues.tells_constraint(card.lowered)), of=3)
    if not points and card.description:
        card.flag("minor", "no_constraints")
    text = f"{card.name.lower()} {card.lowered}"
    if "destructiveHint" not in annotations and cues.sounds_destructive(text):
        card.flag("major", "destructive_unmarked")


def _examples(card: Card) -> None:
    card.award("example", 5 * bool(cues.has_example(card.lowered)), of=5)
    shown = any(
        argument.schema.get("examples") or cues.has_example(argument.description.lower())
        for argument in card.arguments
    )
    # With no arguments these points are out of reach, so they are no change to suggest.
    card.award("argument_example" if card.arguments else "no_arguments", 5 * shown, of=5)


def _unscored(card: Card) -> None:
    if card.name_parts and all(_GENERIC_PART.fullmatch(part.lower()) for part in card.name_parts):
        card.flag("major", "generic_name")
    if len(card.name) > 40:
        card.flag("minor", "long_name", length=len(card.name))
    if not _GOOD_NAME.fullmatch(card.name):
        card.flag("major", "bad_name_chars")
    if cues.says_deprecated(card.lowered):
        card.flag("minor", "deprecated")
    if (orphans := _unsourced_identifiers(card)) and not cues.tells_source(card.lowered):
        card.flag("minor", "id_source_missing", params=orphans)


def _unsourced_identifiers(card: Card) -> list[str]:
    required = {name for name in required_of(card.schema) if "." not in name and "[" not in name}
    return [
        argument.path
        for argument in card.arguments
        if argument.path in required
        and _IDENTIFIER.search(argument.path)
        and not cues.tells_source(argument.description.lower())
    ]
