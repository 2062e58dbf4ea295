from collections import Counter

import jsonschema
import pytest
from hypothesis import given
from hypothesis import strategies as st

from forecalld.fit import rules, samples, worklist
from forecalld.fit.card import Measurements, scorecard
from forecalld.fit.listing import Listing
from tests.fit.scripted import tool
from tests.support import outside

TEXT = {"type": "string", "description": "A note's id."}


def fired(*tools):
    found = rules.check(Listing({"tools": list(tools)}))
    return [(each.rule, each.tool) for each in found if each.severity != "info"]


@pytest.mark.parametrize(
    ("name", "score", "counts"),
    [
        ("strawman", 5.6, {"no-required-param-description": 7, "vague-tool-name": 1}),
        ("strawman-fixed", 10, {}),
    ],
)
def test_mcp_fits_samples_get_its_scores_and_findings(desk, name, score, counts):
    desk.run("scan", outside.shared("mcp-fit", f"{name}.json"))
    card = desk.json("compat.json")
    jsonschema.validate(card, desk.json(outside.shared("mcp-fit", "compat.schema.json")))
    assert card["aggregate"] == {"lintScore": score, "weighted": score}
    assert Counter(desk.rules()) == counts | {"no-output-schema": 6, "no-error-docs": 6}


@pytest.mark.parametrize(
    ("rule", "tools"),
    [
        ("no-missing-tool-description", [tool("notes", " ")]),
        ("vague-tool-name", [tool("Fetch")]),
        ("prefix-consistency", [tool("note_add"), tool("noteFind"), tool("purge")]),
        ("overlapping-tool-names", [tool("get_note"), tool("GetNotes")]),
        ("overlapping-tool-names", [tool("get_note"), tool("set-vote")]),
        ("no-required-param-description", [tool("notes", id={"type": "string"})]),
        ("no-required-param-description", [tool("notes") | {"inputSchema": {"required": ["id"]}}]),
        ("no-param-type", [tool("notes", id={"description": "An id."})]),
        ("optional-required-confusion", [tool("notes", optionalId=TEXT)]),
        ("prose-output-hint", [tool("notes", "Returns a summary of the notes.")]),
        ("malformed-tool", [tool("notes") | {"inputSchema": []}]),
    ],
)
def test_each_rule_fires_alone_on_its_fault(rule, tools):
    assert fired(*tools) == [(rule, tools[-1]["name"])]


def test_a_nullable_union_and_a_reference_count_as_typed_and_described():
    nullable = {"anyOf": [{"type": "string"}, {"type": "null"}], "description": "A tag."}
    notes = tool("notes", tag=nullable, id={"$ref": "#/$defs/Id"})
    notes["inputSchema"]["$defs"] = {"Id": TEXT}
    assert fired(notes, tool("people")) == []


def test_what_was_not_measured_has_no_number(desk):
    printed = desk.run("scan", desk.write("tools.json", [tool("notes")]))
    assert list(desk.scores().values()) == [10, None, 10, None, None]
    assert printed.count("not measured") == 3
    assert desk.json("compat.json")["isolationPosture"]["level"] == "none"


@pytest.mark.parametrize(
    ("schema", "weighted"),
    [({"maxLength": "9"}, 6.9), ({"pattern": "^(?!-)"}, 6.9), ({"enum": [1, 2]}, 8.9)],
)
def test_a_schema_that_a_client_refuses_leaves_no_top_grade_until_accepted(desk, schema, weighted):
    file = desk.write("tools.json", [tool("notes", id=TEXT | schema)])
    assert "is refused by" in desk.run("scan", "--fail-under", 9, file, status=1)
    assert desk.json("compat.json")["aggregate"] == {"lintScore": 10, "weighted": weighted}
    entry = '[[accept]]\ncode = "refused_schema"\ntool = "notes"\nreason = "Not our client."'
    (desk.folder / "forecall-accepted.toml").write_text(entry)
    desk.run("scan", "--fail-under", 9, file)


def test_an_empty_server_gets_no_grade(desk):
    printed = desk.run("scan", "--probe", tools=[])
    assert "No grade" in printed
    assert "/ 10" not in printed
    assert set(desk.scores().values()) == {None}


@pytest.mark.parametrize("name", ["scan", "fix"])
def test_no_connection_is_status_2_and_writes_nothing(desk, name):
    assert "exited with status 1" in desk.run(name, "--", "false", status=2)
    assert not (desk.folder / "compat.json").exists()


def test_a_terminal_obeys_nothing_in_a_tools_name(desk):
    assert "\x1b" not in desk.run("scan", "--probe", tools=[tool("a\x1b[2J\ud83d", "", n={})])


KEYS = st.sampled_from(
    [
        "type",
        "properties",
        "required",
        "items",
        "anyOf",
        "allOf",
        "$ref",
        "enum",
        "default",
        "minimum",
        "maximum",
        "maxLength",
        "minLength",
        "minItems",
        "format",
        "examples",
        "description",
        "a",
    ]
)
LEAVES = st.sampled_from(["#", "#/properties/a", "a", "string", "array", "object", "integer"])
SCHEMAS = st.recursive(
    LEAVES | st.none() | st.booleans() | st.floats() | st.integers(),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=4),
    max_leaves=12,
)


@given(SCHEMAS, SCHEMAS)
def test_any_schema_can_be_scored_probed_and_listed(root, member):
    listing = Listing(
        {"tools": [tool("one", a=member), {"name": "two", "inputSchema": root}, root]}
    )
    assert 1 <= scorecard(listing, Measurements())["aggregate"]["lintScore"] <= 10
    assert "## one" in worklist.as_markdown(worklist.list_needs(listing, {}))
    for each in listing.tools:
        assert len(list(samples.mistakes(each, samples.fitting_arguments(each, {})))) <= 3


@pytest.mark.parametrize(
    "tools",
    [
        [tool(name) for name in ("get_note", "get_tags", "get_owner", "delete_folder")],
        [tool(name) for name in ("listNotes", "listTags", "archiveFolder")],
        [tool(name) for name in ("get_volume", "set_volume", "lock_door", "unlock_door")],
        [tool("reading"), tool("proofreading_rules")],
        [tool("list_files"), tool("list_files_deep", "Unlike list_files, it goes into folders.")],
        [tool("search", "Returns full paths. Provides detailed error messages.")],
        [tool("notes", "Returns a summary.") | {"outputSchema": {"properties": {"count": {}}}}],
    ],
)
def test_a_well_made_list_gets_no_finding(tools):
    assert fired(*tools) == []


@pytest.mark.parametrize(
    "bounds",
    [{"maximum": 3}, {"minimum": 0, "exclusiveMaximum": 5}, {"maximum": -1}, {"minimum": 6}],
)
def test_a_made_up_multiple_keeps_its_bounds(bounds):
    schema = {"type": "integer", "multipleOf": 5, **bounds}
    jsonschema.validate(samples.sample(schema, schema, "count"), schema)
