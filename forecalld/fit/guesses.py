"""Arguments for a read-only tool that may succeed, improved after each error."""

import json
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from forecalld.failure.naming import is_named_in
from forecalld.fit import samples
from forecalld.fit.clues import Harvest, offered_in, usual_for
from forecalld.fit.conformance import misfit
from forecalld.fit.listing import Parameter, parameters
from forecalld.json_values import Json, items_of, text_of
from forecalld.lint.arguments import description_of, properties_of

CANDIDATES = 40
NESTED_LEVELS = 2


class Guesses:
    def __init__(self, tool: Json, harvest: Harvest) -> None:
        self._tool, self._harvest = tool, harvest
        self._root: Json = tool.get("inputSchema", {})
        self._parameters = {parameter.name: parameter for parameter in parameters(tool)}
        self._tried: dict[str, list[object]] = {name: [] for name in self._parameters}

    def first(self) -> Json:
        examples = items_of(self._root, "examples")
        for example in examples[:CANDIDATES]:
            if isinstance(example, dict) and self._is_usable(example, self._root):
                return example
        made = samples.fitting_arguments(self._tool, None)
        return made | self._fresh([self._parameters[name] for name in made], "")

    def after(self, arguments: Json, error: str) -> Json | None:
        """Changes what the error seems to blame, or else all that can be. None if nothing can."""
        sent = [self._parameters[name] for name in arguments if name in self._parameters]
        blamed = [
            each
            for each in sent
            if is_named_in(each.name, error) or repeats(error, arguments[each.name])
        ]
        # As in "give either `id` or `name`".
        asked_for = [self._parameters[name] for name in self.asked_for(arguments, error)[:1]]
        for chosen in (blamed, asked_for, sent):
            if changed := self._fresh(chosen, error):
                return arguments | changed
        return None

    def asked_for(self, arguments: Json, error: str) -> list[str]:
        """The optional arguments that the error names."""
        return [n for n in self._parameters if n not in arguments and is_named_in(n, error)]

    def are_sure(self, arguments: Json) -> bool:
        """Whether the schema itself vouches for each value, so that none is a guess."""
        shapes = (self._parameters[name].shape for name in arguments if name in self._parameters)
        return all(shape.values or shape.types == frozenset(["boolean"]) for shape in shapes)

    def _fresh(self, chosen: list[Parameter], error: str) -> Json:
        """For each of these, its likeliest value that has not been sent."""
        found = {}
        for each in chosen:
            tried = self._tried[each.name]
            for value in islice(self._candidates(each.name, each.schema, error, 0), CANDIDATES):
                if value not in tried and self._is_usable(value, each.schema):
                    tried.append(value)
                    found[each.name] = value
                    break
        return found

    def _is_usable(self, value: object, schema: object) -> bool:
        # A tool might fetch an address, and the `.invalid` ones that we make reach nobody.
        has_address = "://" in json.dumps(value).replace("://example.invalid", "")
        return not has_address and not misfit(value, self._root, schema or {})

    def _candidates(self, name: str, schema: object, error: str, level: int) -> Iterator[object]:
        flat = samples.flattened(schema, self._root)
        kind, made = samples.type_of(flat), samples.sample(schema, self._root, name)
        if "const" in flat or "enum" in flat or kind == "boolean":
            if flat.get("default") is not None:
                yield flat["default"]
            yield from (made, *items_of(flat, "enum"))
            return
        given = [*items_of(flat, "examples"), flat.get("example"), flat.get("default")]
        if kind not in ("array", "object"):
            likely = [*self._harvest.values_for(name), *given, *self._hinted(name, flat, error)]
            typed = (_as_type(value, kind) for value in likely if value is not None)
            yield from (value for value in typed if value is not None)
        else:
            yield from (value for value in given if value)
            if level < NESTED_LEVELS:
                yield from self._compounds(name, flat, made, error, level + 1)
        yield made

    def _hinted(self, name: str, flat: Json, error: str) -> Iterator[str]:
        description = description_of(flat)
        hints = [*offered_in(description), *usual_for(f"{name} {description}")]
        if error:
            hints += [*usual_for(error), *offered_in(error)]
            hints += usual_for(text_of(self._tool, "description"))
        return (hint for hint in hints if hint not in self._parameters)

    def _compounds(
        self, name: str, flat: Json, made: object, error: str, level: int
    ) -> Iterator[object]:
        if isinstance(made, list) and made:
            items = samples.flattened(flat.get("items"), self._root)
            described = {"description": description_of(flat)} | items
            yield from (
                [item, *made[1:]] for item in self._candidates(name, described, error, level)
            )
        elif isinstance(made, dict) and made:
            members = [self._candidates(k, properties_of(flat).get(k), error, level) for k in made]
            yield from (dict(zip(made, row, strict=True)) for row in zip(*members, strict=False))


def repeats(error: str, value: object) -> bool:
    """Whether the error holds a text that we sent."""
    while isinstance(value, list) and value:
        value = value[0]
    return isinstance(value, str) and is_named_in(value, error)


def _as_type(value: object, kind: str) -> object:
    """An id may be a number in a result, and text in an argument. None if it cannot be either."""
    if isinstance(value, bool | list | dict):
        return None
    if kind == "string":
        return str(value)
    with suppress(ValueError, OverflowError):
        number = float(value) if isinstance(value, str) and not value.isdigit() else value
        return number if isinstance(number, float) and abs(number) < 2**53 else int(str(number))
    return None
