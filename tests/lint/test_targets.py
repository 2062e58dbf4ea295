import json

import pytest

from forecalld.cli.main import main
from forecalld.lint.advice import targets
from forecalld.lint.advice.advise import advise
from forecalld.lint.reading import read_file
from forecalld.lint.report import assess
from forecalld.lint.wording import en
from tests.lint.lists import parsed, saved, tool
from tests.support.outside import ROOT, shared

TEXT = {"type": "string"}
LOOKAHEAD = {"type": "string", "pattern": "^(?!-)"}
DRAFT_7 = {"$schema": "http://json-schema.org/draft-07/schema#"}


def refusals(tool_list):
    tips = advise(assess(tool_list), thorough=True).tips
    return [tip.issue for tip in tips if "refusedBy" in tip.issue]


def causes(*tools, **more):
    return [issue["cause"] for issue in refusals(parsed(*tools, **more))]


def tool_with(cause, example):
    if cause in targets.NESTED_REFUSALS:
        return tool(properties={"a": {"type": "array", "items": {"anyOf": [json.loads(example)]}}})
    if cause in targets.ROOT_REFUSALS:
        return {**tool(), "inputSchema": json.loads(example)}
    key = "outputSchema" if cause in targets.OUTPUT_REFUSALS else "name"
    return {**tool(), key: json.loads(example)}


@pytest.mark.parametrize("cause", targets.REFUSALS)
def test_each_refused_form_is_found_once_and_its_mended_form_passes(cause):
    refusal = targets.REFUSALS[cause]
    assert causes(tool_with(cause, refusal.before)) == [cause]
    assert causes(tool_with(cause, refusal.after)) == []
    assert f"cause.{cause}" in en.SENTENCES
    assert f"`{cause}`" in (ROOT / "docs" / "lint-rules.md").read_text()


@pytest.mark.parametrize("keyword", ["not", "then", "contains", "propertyNames", "items"])
def test_a_fault_is_found_under_any_keyword_and_at_any_depth(keyword):
    schema = {**LOOKAHEAD, "minLength": -1}
    for _ in range(300):
        schema = {keyword: schema}
    assert causes(tool(properties={"a": schema})) == ["lookaround", "invalid_schema"]


@pytest.mark.parametrize(
    "schema",
    [
        {"type": "string", "pattern": r"^\(?=[(?!](?:a)(?<name>b)\\Z"},
        {"type": "object", "properties": {"pattern": TEXT, "enum": TEXT, "items": TEXT}},
        {**TEXT, "default": LOOKAHEAD, "examples": [{"type": "array"}]},
    ],
)
def test_what_only_looks_like_a_refused_form_passes(schema):
    assert causes(tool(properties={"a": schema})) == []


@pytest.mark.parametrize("address", ["http://[", "http://json-schema.org/draft-03/schema#"])
def test_an_unknown_draft_is_checked_as_2020_12(address):
    assert causes(tool(minLength="1", **{"$schema": address})) == ["invalid_schema"]


def test_an_older_draft_excuses_only_the_output_schema():
    pair = tool(properties={"a": {"type": "array", "items": [TEXT, TEXT]}}, **DRAFT_7)
    assert causes({**pair, "outputSchema": pair["inputSchema"]}) == ["tuple_items"]


@pytest.mark.parametrize(
    ("length", "dump", "refusing"),
    [
        (56, {}, []),
        (59, {}, ["cursor", "claude"]),
        (54, {"server": {"name": "@acme/shop"}}, ["claude"]),
        (53, {"server": {"name": "Shop MCP Server"}}, []),
        (45, {"server": {"name": "shop"}, "alias": "the-shop-in-europe"}, ["cursor", "claude"]),
    ],
)
def test_a_name_must_fit_after_the_servers_alias(length, dump, refusing):
    found = refusals(parsed(tool("x" * length), **dump))
    assert [target for issue in found for target in issue["refusedBy"]] == refusing


def test_only_the_chosen_targets_gate(tmp_path, capsys):
    file = tmp_path / "tools.json"
    file.write_text(saved(tool(properties={"a": LOOKAHEAD})))
    assert main(["lint", str(file), "--target", "claude", "--target", "Gemini,cursor"]) == 0
    assert main(["lint", str(file), "--target", "all", "--baseline", str(file)]) == 0
    assert main(["lint", str(file), "--target", "claude,openai"]) == 1
    assert "refused by OpenAI (--target): find_book: lookaround" in capsys.readouterr().err
    assert main(["explain", "lookaround"]) == 0
    assert "https://github.com/cline/cline/pull/14019" in capsys.readouterr().out
    file.write_text('{"entries": [{"name": "a"}]}')
    assert main(["lint", str(file), "--target", "all"]) == 2


@pytest.mark.slow
def test_no_client_is_said_to_refuse_a_real_server():
    files = [file for file in shared("tools").glob("*.json") if "expected" not in file.name]
    real = [file for file in files if not file.name.startswith("made-up")]
    assert len(real) == 20
    assert [issue for file in real for issue in refusals(read_file(file))] == []
