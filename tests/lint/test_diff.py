import pytest

from forecalld.lint.breaking import breaking_changes
from forecalld.lint.diff import compare, diff, snapshot
from forecalld.lint.formats.changes import sections
from forecalld.lint.formats.terminal import Terminal
from forecalld.lint.report import assess
from forecalld.lint.wording import Wording
from tests.lint.lists import THOROUGH, codes, parsed, tool

TEXT, NUMBER, NULL = {"type": "string"}, {"type": "number"}, {"type": "null"}


def holding(required=(), **properties):
    return {"type": "object", "properties": properties, "required": list(required)}


def behind_ref(definition):
    return {**holding(a={"$ref": "#/$defs/A"}), "$defs": {"A": definition}}


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        (holding(a=TEXT), holding(), ["argument_removed a"]),
        (holding(a=TEXT), holding(a=NUMBER), ["type_changed a"]),
        (holding(a=NUMBER), holding(a={"type": "integer"}), ["type_changed a"]),
        (holding(a={}), holding(a=TEXT), ["type_changed a"]),
        (holding(a={"anyOf": [TEXT, NULL]}), holding(a=TEXT), ["type_changed a"]),
        (holding(a=holding(b=TEXT)), holding(a=TEXT), ["type_changed a"]),
        (holding(a=TEXT), holding("a", a=TEXT), ["newly_required a"]),
        (holding(), holding("a", a=TEXT), ["newly_required a"]),
        ({}, holding("a", a=TEXT), ["newly_required a"]),
        (holding(a={"enum": ["x", "y"]}), holding(a={"enum": ["x"]}), ["values_removed a"]),
        (holding(a=TEXT), holding(a={**TEXT, "enum": ["x"]}), ["values_limited a"]),
        (behind_ref(holding(b=TEXT)), behind_ref(holding(b=NUMBER)), ["type_changed a.b"]),
        (
            holding(a={"type": "array", "items": holding(b=TEXT)}),
            holding(a={"type": "array", "items": holding("c", c=TEXT)}),
            ["argument_removed a[].b", "newly_required a[].c"],
        ),
        (
            holding(a={"anyOf": [holding(b=TEXT), NULL]}),
            holding(a={"anyOf": [holding("b", b=TEXT), NULL]}),
            ["newly_required a.b"],
        ),
        (
            behind_ref(holding(next={"$ref": "#/$defs/A"}, b=TEXT)),
            behind_ref(holding(next={"$ref": "#/$defs/A"})),
            ["argument_removed a.b"],
        ),
        (holding(), holding(a=holding("b", b=TEXT)), []),
        (holding("a", a=TEXT), holding(a=TEXT), []),
        (holding(a={"type": "integer"}), holding(a=NUMBER), []),
        (holding(a={"type": ["null", "string"]}), holding(a={"anyOf": [TEXT, NULL]}), []),
        (holding(a={"enum": [1]}), holding(a={"enum": [2, 1.0]}), []),
        (holding(a=holding(b=TEXT)), behind_ref(holding(b=TEXT)), []),
        (holding(a=TEXT), {"allOf": [holding(a=TEXT), holding(a={"description": "A"})]}, []),
    ],
)
def test_only_what_refuses_an_old_call_is_breaking(old, new, expected):
    assert [f"{c['code']} {c['param']}" for c in breaking_changes(old, new)] == expected


def test_references_that_double_at_each_level_are_compared_once():
    def doubling(leaf):
        below = [{"$ref": f"#/$defs/{level + 1}"} for level in range(50)]
        levels = {str(level): holding(a=ref, b=dict(ref)) for level, ref in enumerate(below)}
        return {"$ref": "#/$defs/0", "$defs": {**levels, "50": holding(c=leaf)}}

    assert codes(breaking_changes(doubling(TEXT), doubling(NUMBER))) == ["type_changed"]


def test_what_cannot_be_compared_is_not_called_safe():
    chain = {str(number): {"$ref": f"#/$defs/{number + 1}"} for number in range(100)}
    changes = breaking_changes(holding(), {"$ref": "#/$defs/0", "$defs": chain})
    assert codes(changes) == ["not_comparable"]


def test_scores_and_issues_are_compared_by_tool_name():
    old = parsed(tool(), tool("lend", "Lend a copy to somebody."))
    changes = diff(old, parsed(tool("renew", ""), tool(description=THOROUGH)))
    assert [(row["name"], row["old"], row["new"]) for row in changes["tools"]] == [
        ("renew", None, 25),
        ("find_book", 38, 80),
        ("lend", 31, None),
    ]
    assert changes["change"] == 18
    assert codes(changes["newIssues"]) == ["no_description"]
    assert "no_usage_context" in codes(changes["resolvedIssues"])
    assert changes["breaking"] == [{"tool": "lend", "code": "tool_removed"}]


def test_an_issue_is_new_only_for_its_new_arguments():
    old = tool(description="Search it.", properties={"a": NUMBER, "b": NUMBER})
    new = tool(description="Search it all.", properties={"b": NUMBER, "c": NUMBER})
    changes = diff(parsed(old), parsed(new))
    assert [issue["params"] for issue in changes["newIssues"]] == [["c"]]
    assert [issue["params"] for issue in changes["resolvedIssues"]] == [["a"]]


def test_improving_a_large_server_makes_nothing_new():
    tools = [tool(f"list_{n}", f"List every open loan at branch b{n}x.") for n in range(41)]
    changes = diff(parsed(*tools), parsed(*tools[1:]))
    assert changes["newIssues"] == []
    assert codes(changes["resolvedIssues"]).count("confusable_pair") == 40


def tagged(tag, **properties):
    return holding(["kind"], kind={"const": tag}, **properties)


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        (TEXT, {**TEXT, "maxLength": 30}, ["limit_tightened a"]),
        ({**TEXT, "pattern": "a"}, {**TEXT, "pattern": "b"}, ["limit_tightened a"]),
        (TEXT, {**TEXT, "format": "uri"}, ["limit_tightened a"]),
        ({**NUMBER, "minimum": 0}, {**NUMBER, "exclusiveMinimum": 0}, ["limit_tightened a"]),
        (
            {"anyOf": [TEXT, NULL]},
            {"anyOf": [NULL, {**TEXT, "minLength": 1}]},
            ["limit_tightened a"],
        ),
        (holding(), {**holding(), "additionalProperties": False}, ["schema_closed a"]),
        ({"additionalProperties": NUMBER}, {"additionalProperties": TEXT}, ["type_changed a.*"]),
        ({"type": "object"}, holding(b=TEXT), ["type_changed a.b"]),
        ({"prefixItems": [TEXT, TEXT]}, {"prefixItems": [TEXT, NULL]}, ["type_changed a[1]"]),
        ({"default": 1}, {"default": True}, ["default_changed a"]),
        ({"not": NULL}, {"not": TEXT}, ["condition_changed a"]),
        ({"oneOf": [TEXT]}, {"oneOf": [TEXT, {"maxLength": 1}]}, ["condition_changed a"]),
        (
            {"oneOf": [tagged("x", b=TEXT), tagged("y", b=TEXT)]},
            {"oneOf": [tagged("y", b=TEXT), tagged("x", b={**TEXT, "maxLength": 1})]},
            ["limit_tightened a.b"],
        ),
        ({"oneOf": [tagged("x")]}, {"oneOf": [tagged("y"), tagged("x", b=TEXT)]}, []),
        ({**TEXT, "maxLength": 3}, {**TEXT, "maxLength": 4}, []),
        ({"type": "integer", "minimum": 1}, {**NUMBER, "exclusiveMinimum": 0.5}, []),
        ({**NUMBER, "multipleOf": 0.3}, {**NUMBER, "multipleOf": 0.1}, []),
        ({"enum": ["ab", "c"]}, {**TEXT, "maxLength": 2}, []),
        ({"type": "boolean"}, {"enum": [True, False]}, []),
        (TEXT, {**TEXT, "default": "x"}, []),
    ],
)
def test_limits_defaults_and_unions_are_compared(old, new, expected):
    found = breaking_changes(behind_ref(old), holding(a=new))
    assert [f"{change['code']} {change['param']}" for change in found] == expected


def test_a_change_is_found_at_any_depth():
    old, new = TEXT, {**TEXT, "maxLength": 1}
    for _ in range(300):
        old, new = holding(a=old), holding(a=new)
    assert codes(breaking_changes(old, new)) == ["limit_tightened"]


def changes_in(key, old, new):
    found = diff(parsed({**tool(), key: old}), parsed({**tool(), key: new}))
    return codes(found["breaking"]), codes(found["changed"])


@pytest.mark.parametrize(
    ("old", "new", "breaking", "changed"),
    [
        (holding("a", a=TEXT), holding("b", b=TEXT), ["output_removed"], ["output_added"]),
        (holding("a", a=TEXT), holding(a=TEXT), ["output_optional"], []),
        (holding(a=TEXT), behind_ref({"anyOf": [TEXT, NULL]}), ["output_changed"], []),
        (holding(a={**TEXT, "format": "date"}), holding(a=TEXT), ["output_changed"], []),
        (holding(a={"enum": [1]}), holding(a={"enum": [1, 2]}), ["output_values_added"], []),
        (holding(a={"enum": ["x"]}), holding(a=TEXT), ["output_unlimited"], []),
        (holding(), None, ["output_removed"], []),
        (None, holding(), [], ["output_added"]),
        (holding(a=NUMBER), holding("a", a={"type": "integer"}), [], ["schema_changed"]),
    ],
)
def test_a_result_may_promise_more_but_not_less(old, new, breaking, changed):
    assert changes_in("outputSchema", old, new) == (breaking, changed)


@pytest.mark.parametrize(
    ("old", "new", "breaks"),
    [
        ({"readOnlyHint": True}, None, True),
        ({"destructiveHint": False}, {}, True),
        ({"openWorldHint": False}, {"openWorldHint": True}, True),
        ({}, {"destructiveHint": True}, False),
        ({"destructiveHint": False}, {"readOnlyHint": True}, False),
    ],
)
def test_a_withdrawn_promise_breaks_and_any_other_hint_is_shown(old, new, breaks):
    breaking, changed = changes_in("annotations", old, new)
    assert (bool(breaking), bool(changed)) == (breaks, not breaks)


def test_a_changed_text_is_shown_where_it_differs():
    def listing(end):
        described = {"a": {**TEXT, "description": f"A title{end}"}}
        return parsed(tool("find", THOROUGH + end, described), instructions=f"A library{end}")

    lines = sections(diff(listing(""), listing(" Send keys.")), Terminal(Wording("en"), False))
    shown = [line for line in lines if "Send keys." in line]
    assert [line.split(": “")[0].strip() for line in shown] == [
        "find: description",
        "find: a",
        "instructions",
    ]
    assert "Search the catalogue" not in shown[0]


def test_breaking_changes_stand_in_columns():
    old = parsed(tool("find", THOROUGH, {"a": TEXT}), tool("lend", THOROUGH))
    lines = sections(diff(old, parsed(tool("find", THOROUGH))), Terminal(Wording("en"), False))
    starts = [line[:25] for line in lines if "_removed" in line]
    assert sorted(starts) == ["  argument_removed  find:", "  tool_removed      lend:"]


def test_a_snapshot_of_the_first_release_is_compared_by_its_input_schema():
    now = snapshot(assess(parsed(tool())))
    stored = {key: now[key] for key in ("scoreAvg", "toolCount", "issues")}
    stored["tools"] = {"find_book": {"score": 38, "schema": holding(a=TEXT)}}
    found = compare(stored, now)
    assert (codes(found["breaking"]), found["changed"]) == (["argument_removed"], [])


def test_a_change_in_one_branch_of_a_large_union_is_named():
    branches = [tagged(number, b=TEXT) for number in range(60)]
    changed = [*branches[:-1], tagged(59, b=NUMBER)]
    found = breaking_changes(holding(a={"oneOf": branches}), holding(a={"oneOf": changed}))
    assert codes(found) == ["type_changed"]
