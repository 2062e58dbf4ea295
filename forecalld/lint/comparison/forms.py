"""A schema as its forms: the alternatives that its references and unions come to."""

import json
from collections.abc import Sequence
from functools import cached_property
from typing import Any

from forecalld.json_values import Json, items_of, table
from forecalld.lint.arguments import LAST_LEVEL, required_of
from forecalld.lint.shapes import JSON_TYPES, TooIntricate, as_text, resolve, type_of

# Schemas that all apply to one value. With none, any value is valid.
Schemas = Sequence[Any]
_STEPS_FOR_ANY_SCHEMA = 100_000
_STEPS_A_CHARACTER = 2


class Form:
    """One way to be valid: by the keywords of all its parts, apart from `$ref` and the unions."""

    def __init__(self, parts: Sequence[Json]) -> None:
        self.parts = tuple({id(part): part for part in parts}.values())

    def each(self, keyword: str) -> list[Any]:
        return [part[keyword] for part in self.parts if keyword in part]

    @cached_property
    def values(self) -> dict[str, Any] | None:
        """By their JSON text. None unless `enum` or `const` lists them."""
        lists = [one for one in self.each("enum") if isinstance(one, list)]
        lists += [[one] for one in self.each("const")]
        if not lists:
            return None
        first, *others = ({as_text(value): value for value in one} for one in lists)
        return {
            text: value
            for text, value in first.items()
            if type_of(value) in self._declared_types and all(text in one for one in others)
        }

    @cached_property
    def types(self) -> frozenset[str]:
        """Here `number` stands for the numbers that are not whole."""
        if self.values is None:
            return self._declared_types
        return frozenset(map(type_of, self.values.values()))

    @cached_property
    def _declared_types(self) -> frozenset[str]:
        types = JSON_TYPES
        for declared in self.each("type"):
            names = set(map(str, declared if isinstance(declared, list) else [declared]))
            # A type that JSON Schema lacks is a slip, and must not hide the changes around it.
            if names <= JSON_TYPES:
                types &= names | {"integer"} if "number" in names else names
        return types

    @cached_property
    def names(self) -> dict[str, None]:
        """Of the declared members, in their order."""
        return {name: None for part in self.parts for name in table(part, "properties")}

    @cached_property
    def required(self) -> set[str]:
        return {name for part in self.parts for name in required_of(part)}

    def member(self, name: str, *, surely: bool) -> Schemas:
        """The schemas that surely apply to it, or else all that may, apart from patterns' own.

        A pattern is never run, since that can take for ever.
        """
        found = []
        for part in self.parts:
            if name in table(part, "properties"):
                found.append(part["properties"][name])
            elif "additionalProperties" in part and not (surely and patterns_of(part)):
                found.append(part["additionalProperties"])
        return found

    @cached_property
    def tuple_length(self) -> int:
        return max((len(_tuple_of(part)) for part in self.parts), default=0)

    def item(self, index: int) -> Schemas:
        found = []
        for part in self.parts:
            rest = "additionalItems" if isinstance(part.get("items"), list) else "items"
            if index < len(_tuple_of(part)):
                found.append(_tuple_of(part)[index])
            elif rest in part:
                found.append(part[rest])
        return found


class Forms:
    """Reads the parts of one schema, with work in proportion to its size."""

    def __init__(self, root: Json) -> None:
        self.root = root
        text = json.dumps(root)
        self._steps_left = _STEPS_FOR_ANY_SCHEMA + _STEPS_A_CHARACTER * len(text)
        self._has_named_parts = any(key in text for key in ('"$id"', '"$anchor"', 'Anchor"'))
        self._known: dict[int, list[Form]] = {}

    def spend(self, steps: int) -> None:
        self._steps_left -= steps
        if self._steps_left < 0:
            raise TooIntricate

    def of(self, schemas: Schemas, level: int = 0) -> list[Form]:
        """It reads `oneOf` as `anyOf`, so a value of two of its forms is taken for valid."""
        forms = [Form(())]
        for schema in schemas:
            forms = self._both(forms, self._of_one(schema, level))
        return forms

    def target(self, reference: object) -> Any:
        """None for one that leads out of the schema, or nowhere."""
        found = resolve(self.root, reference) if isinstance(reference, str) else None
        if found is None and self._has_named_parts:
            # It may name a part by its anchor, and that part may have changed.
            raise TooIntricate
        return found

    def _of_one(self, schema: object, level: int) -> list[Form]:
        if not isinstance(schema, dict):
            return [] if schema is False else [Form(())]
        if id(schema) not in self._known:
            if level > LAST_LEVEL:
                raise TooIntricate
            self._known[id(schema)] = self._read(schema, level + 1)
        return self._known[id(schema)]

    def _read(self, schema: Json, level: int) -> list[Form]:
        if "$dynamicRef" in schema or "$recursiveRef" in schema:
            raise TooIntricate
        targets = [self.target(schema["$ref"])] if "$ref" in schema else []
        forms = self._both([Form([schema])], self.of([*targets, *items_of(schema, "allOf")], level))
        for key in ("anyOf", "oneOf"):
            if branches := items_of(schema, key):
                either = [form for branch in branches for form in self._of_one(branch, level)]
                forms = self._both(forms, either)
        return forms

    def _both(self, firsts: list[Form], seconds: list[Form]) -> list[Form]:
        if len(firsts) == 1 and not firsts[0].parts:
            return seconds
        joined = []
        for first in firsts:
            for second in seconds:
                self.spend(len(first.parts) + len(second.parts))
                joined.append(Form(first.parts + second.parts) if second.parts else first)
        return [form for form in joined if form.types]


def patterns_of(part: Json) -> Json:
    return table(part, "patternProperties")


def _tuple_of(part: Json) -> list[Any]:
    return items_of(part, "prefixItems") or items_of(part, "items")
