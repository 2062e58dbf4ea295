"""If diff calls a change safe, jsonschema refuses no input that it accepted before."""

import copy
import json
import random

import pytest
from jsonschema import Draft202012Validator

from forecalld.lint.breaking import NOTES, breaking_changes, schema_changes
from forecalld.lint.subschemas import all_schemas

NAMES = ["a", "b", "c"]
SCALARS = [None, True, False, -1, 0, 1, 2, 3, 4, 6, 0.5, 1.5, "", "a", "b", "ab", "ba", "abc"]
TYPES = ["null", "boolean", "integer", "number", "string", "array", "object"]
SIZES = [f"{end}{of}" for end in ("min", "max") for of in ("Length", "Items", "Properties")]
BOUNDS = ["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"]
ONE_SCHEMA = ["items", "additionalProperties", "propertyNames", "contains", "unevaluatedProperties"]


def keywords(rng, depth):
    """A few keywords that belong together."""

    def inner():
        return schema(rng, depth - 1)

    def members():
        return {name: rng.choice([inner(), inner(), {"$ref": "#/$defs/D"}]) for name in some(NAMES)}

    def some(items):
        return rng.sample(items, rng.randint(1, 3))

    flat = [
        lambda: {"type": rng.choice(TYPES)},
        lambda: {"type": some(TYPES)},
        lambda: {"enum": some(SCALARS)},
        lambda: {"const": rng.choice([*SCALARS, [1], {"a": 1}])},
        lambda: {rng.choice(SIZES): rng.randint(0, 2)},
        lambda: {rng.choice(BOUNDS): rng.choice([0, 0.5, 1, 2])},
        lambda: {"multipleOf": rng.choice([0.5, 1, 2, 3])},
        lambda: {"pattern": rng.choice(["^a", "b$"])},
        lambda: {"required": some(NAMES)[:2]},
        lambda: {"uniqueItems": rng.random() < 0.5},
        lambda: {"additionalProperties": rng.random() < 0.3},
        lambda: {"dependentRequired": {"a": some(NAMES)}},
    ]
    nested = [
        lambda: {"properties": members()},
        lambda: {"type": "object", "properties": members()},
        lambda: {rng.choice(ONE_SCHEMA): inner()},
        lambda: {rng.choice(["anyOf", "oneOf", "allOf", "prefixItems"]): [inner(), inner()]},
        lambda: {rng.choice(["anyOf", "oneOf"]): [inner(), inner()]},
        lambda: {rng.choice(["not", "if", "then", "else"]): inner()},
        lambda: {"patternProperties": {rng.choice(["^a", "[bc]"]): inner()}},
    ]
    return rng.choice(nested if depth > 0 and rng.random() < 0.55 else flat)()


def schema(rng, depth):
    if rng.random() < 0.05:
        return rng.random() < 0.5
    return {k: v for _ in range(rng.randint(1, 3)) for k, v in keywords(rng, depth).items()}


def edited(rng, root):
    root = copy.deepcopy(root)
    for _ in range(rng.randint(1, 2)):
        _, node = rng.choice(list(all_schemas(root)))
        keys = [key for key in node if key != "$defs"]
        lists = [value for value in node.values() if isinstance(value, list) and len(value) > 1]
        edit = rng.randrange(4)
        if edit == 0 and keys:
            del node[rng.choice(keys)]
        elif edit == 1 and lists:
            rng.choice([list.pop, list.reverse])(rng.choice(lists))
        else:
            node.update(keywords(rng, 1))
    return root


def value(rng, names, depth):
    kind = rng.random() if depth else 1
    if kind < 0.35:
        return {name: value(rng, names, depth - 1) for name in names if rng.random() < 0.45}
    if kind < 0.5:
        return [value(rng, names, depth - 1) for _ in range(rng.randint(0, 3))]
    return rng.choice(SCALARS)


@pytest.mark.parametrize(
    "seeds", [range(150), pytest.param(range(150, 5000), marks=pytest.mark.slow)], ids=str
)
def test_no_valid_input_is_refused_after_a_change_that_is_called_safe(seeds):
    safe = inputs = 0
    for seed in seeds:
        rng = random.Random(seed)
        old = {"properties": {"a": schema(rng, 2)}, "$defs": {"D": schema(rng, 1)}}
        new = edited(rng, old)
        changes = schema_changes("inputSchema", old, new)
        if old == new or any(change["code"] not in NOTES for change in changes):
            continue
        safe += 1
        # The one exception: nobody is taken to have sent an argument before it was declared.
        added = {one["param"][-1] for one in changes if one["code"] == "argument_added"}
        names = [name for name in [*NAMES, "z"] if name not in added]
        before, after = Draft202012Validator(old), Draft202012Validator(new)
        for _ in range(60):
            call = {"a": value(rng, names, 3)} if rng.random() < 0.8 else value(rng, names, 3)
            if isinstance(call, dict) and added.isdisjoint(call) and before.is_valid(call):
                inputs += 1
                assert after.is_valid(call), json.dumps([seed, old, new, call])
    assert safe > len(seeds) / 4
    assert inputs > 10 * safe


def test_a_new_description_alone_never_breaks():
    for seed in range(300):
        rng = random.Random(seed)
        old = {"properties": {"a": schema(rng, 3)}, "$defs": {"D": schema(rng, 1)}}
        new = copy.deepcopy(old)
        rng.choice(list(all_schemas(new)))[1]["description"] = "New."
        assert breaking_changes(old, new) == [], json.dumps([seed, old])
