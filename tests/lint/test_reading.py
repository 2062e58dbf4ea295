import json
import re

import pytest

from forecalld.lint.reading import MAX_BYTES, read_tool_list
from forecalld.lint.refusals import InputError
from forecalld.lint.report import lint
from tests.lint.lists import saved, tool


def refusal(content, **limits):
    data = content if isinstance(content, bytes) else json.dumps(content).encode()
    with pytest.raises(InputError) as caught:
        lint(read_tool_list(data, **limits))
    return caught.value


@pytest.mark.parametrize(
    "encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-be"]
)
def test_any_unicode_encoding_gives_the_same_tools(encoding):
    tools = [tool("本を探す", "Café 📚")]
    text = json.dumps(tools, indent=1, ensure_ascii=False).replace("\n", "\r\n")
    assert read_tool_list(text.encode(encoding)).tools == tools


def test_bad_bytes_are_replaced():
    assert read_tool_list(b'[{"name": "caf\xe9"}]').tools == [{"name": "caf\ufffd"}]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-32"])
def test_the_size_limit_is_the_same_in_every_encoding(encoding):
    assert read_tool_list("[]".ljust(MAX_BYTES).encode(encoding)).tools == []
    error = refusal("[]".ljust(MAX_BYTES + 1).encode(encoding))
    assert error.as_json() == {"error": {"code": "input_too_large", "limit": MAX_BYTES}}
    assert "--max-bytes" in error.hint


def invalid(path, expected):
    return {"code": "invalid_tool", "path": path, "expected": expected}


@pytest.mark.parametrize(
    ("content", "error"),
    [
        (b"", {"code": "empty"}),
        (b"\xef\xbb\xbf \r\n", {"code": "empty"}),
        (b"[NaN]", {"code": "invalid_json"}),
        (b"[" * 100_000, {"code": "too_deep", "limit": 800}),
        (b"[" * 801 + b"]" * 801, {"code": "too_deep", "limit": 800}),
        (7, {"code": "unrecognized_shape"}),
        ({"result": {"entries": []}}, {"code": "unrecognized_shape"}),
        ([7] * 201, {"code": "too_many_tools", "count": 201, "limit": 200}),
        ([7], invalid("tools[0]", "object")),
        ([tool(), {"name": ""}], invalid("tools[1].name", "non-empty string")),
        ([{"name": "a", "description": 7}], invalid("tools[0].description", "string")),
        ([{"name": "a", "inputSchema": []}], invalid("tools[0].inputSchema", "object")),
        (
            [{"name": "a", "annotations": {"readOnlyHint": 1}}],
            invalid("tools[0].annotations.readOnlyHint", "boolean"),
        ),
        ({"items": [{"id": 7}]}, invalid("entries[0].name", "non-empty string")),
        ([{"id": "a"}, None], invalid("entries[1]", "object")),
    ],
    ids=lambda value: str(value)[:40],
)
def test_each_bad_input_has_its_error(content, error):
    refused = refusal(content)
    assert refused.as_json() == {"error": error}
    assert str(refused.about("a.json")) != str(refused.about("a.json", "ja"))


def test_all_snake_case_keys_are_named_before_any_wrong_type():
    tools = [
        {"name": 7, "input_schema": {}},
        {"name": "b", "annotations": {"read_only_hint": False}},
    ]
    error = refusal(tools)
    assert error.values["keys"] == [
        {"path": "tools[0].input_schema", "key": "input_schema", "expected": "inputSchema"},
        {
            "path": "tools[1].annotations.read_only_hint",
            "key": "read_only_hint",
            "expected": "readOnlyHint",
        },
    ]
    assert "tools[1].annotations.read_only_hint → readOnlyHint" in str(error)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ('[\r\n  {"name": oops}]', "line 2, column 12"),
        ('[{"name": "NaN \\" NaN",\n "x": -Infinity}]', "line 2, column 7: JSON has no -Infinity"),
        ('[{"name": "a"},\n]', "line 2, column 1: JSON allows no comma before"),
        ("[\n// mine\n]", "line 2, column 1: JSON has no comments"),
        ('{"tools": [', "ends too early"),
    ],
)
def test_a_syntax_error_names_its_place(text, said):
    assert said in str(refusal(text.encode()))


@pytest.mark.parametrize(
    "text",
    [
        *("[", "[// a", "```json", "[1,]", '{"a": 1,}', "[x]", "{a}", '{"a" 1}', "[1 2]", "[] 1"),
        *('["a', '["\n"]', r'["\q"]', r'["\uZZZZ"]', "[NaN]", "[Infinity]", "[-Infinity]"),
    ],
)
def test_the_cause_of_a_syntax_error_is_in_japanese_too(text):
    said = str(refusal(text.encode()).about("a", "ja"))
    assert set(re.findall("[A-Za-z]{2,}", said)) <= {"JSON", "Markdown", "NaN", "Infinity", "uXXXX"}


def test_a_dump_is_never_read_as_entries():
    item = {"name": "a", "summary": "Sum."}
    assert read_tool_list(json.dumps({"tools": [item]}).encode()).are_entries
    assert read_tool_list(saved(item).encode()).tools == [{"name": "a"}]


def test_null_and_unknown_fields_are_dropped():
    item = {"name": "a", "title": None, "icons": [], "annotations": {"title": None, "mood": 1}}
    assert read_tool_list(saved(item).encode()).tools == [{"name": "a", "annotations": {}}]


def test_huge_numbers_are_read():
    text = '[{"name": "a", "inputSchema": {"maximum": %s, "minimum": -1e999}}]' % ("9" * 5000)
    assert lint(read_tool_list(text.encode()))["toolCount"] == 1


def test_a_small_file_cannot_ask_for_gigabytes_of_paths():
    wide = {"properties": {f"p{number}": {} for number in range(20_000)}}
    assert refusal([tool(properties={"n" * 400_000: wide})]).code == "paths_too_long"
