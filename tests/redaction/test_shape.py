import json

from hypothesis import given
from hypothesis import strategies as st

from redaction import args_shape, user_rules

names = st.sampled_from(["type", "length", "properties", "kim@example.com"]) | st.text(max_size=5)
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.sampled_from(["string", "object"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(names, inner, max_size=3),
)


def test_each_value_becomes_its_type_and_length():
    arguments = {"s": "é😀", "n": 1, "f": 1.5, "b": True, "z": None, "a": [1, 2], "o": {"k": ""}}
    assert args_shape(arguments) == {
        "s": {"type": "string", "length": 2},
        "n": {"type": "number"},
        "f": {"type": "number"},
        "b": {"type": "boolean"},
        "z": {"type": "null"},
        "a": {"type": "array", "length": 2},
        "o": {"type": "object", "properties": {"k": {"type": "string", "length": 0}}},
    }


def test_at_most_100_keys_a_level_and_5_levels():
    assert len(args_shape({f"k{n}": n for n in range(500)})) == 100
    deep = {}
    for _ in range(5000):
        deep = {"k": deep}
    assert json.dumps(args_shape(deep)).count('"k"') == 5


def test_names_are_redacted_and_stay_apart():
    shape = args_shape(
        {"kim@example.com": 1, "lee@example.com": 1, "heron_id": 1, "api_key": 1, "\ud800": 1},
        rules=user_rules(["heron"], []),
    )
    assert list(shape) == ["<EMAIL>", "<EMAIL> 2", "<SECRET>_id", "api_key", "?"]


def test_a_value_cannot_pass_as_a_shape():
    for disguised in (
        {"type": "string", "value": "tulip"},
        {"type": "string", "length": "tulip"},
        {"type": "object", "properties": {"a": "tulip"}},
        {"type": ["tulip"]},
    ):
        assert "tulip" not in json.dumps(args_shape({"a": disguised}))


@given(st.dictionaries(names, values, max_size=4))
def test_a_shape_stays_the_same_shape(arguments):
    shape = args_shape(arguments)
    assert args_shape(json.loads(json.dumps(shape, allow_nan=False))) == shape


def test_what_is_no_object_has_an_empty_shape():
    assert args_shape(None) == args_shape([1]) == {}


def test_a_number_has_no_length_so_this_is_an_argument():
    assert "4821" not in json.dumps(args_shape({"column": {"type": "number", "length": 4821}}))


def test_real_arguments_are_never_taken_for_a_shape():
    column = {"type": "string", "length": 4821}
    members = {"type": {"type": "string", "length": 6}, "length": {"type": "number"}}
    shape = args_shape({"column": column}, may_be_shape=False)
    assert shape == {"column": {"type": "object", "properties": members}} == args_shape(shape)


def test_a_shape_has_at_most_16_kb_and_keeps_the_outer_names():
    wide = {f"é{a}": {f"s{b}": {"k": "", "e": {}} for b in range(60)} for a in range(60)}
    shape = args_shape({"translations": wide, "locale": "en"}, may_be_shape=False)
    assert 15_000 < len(json.dumps(shape)) <= 16_000
    assert shape["locale"] == {"type": "string", "length": 2}
    assert shape["translations"]["properties"]["é59"] == {"type": "object"}
    assert args_shape(shape) == shape
