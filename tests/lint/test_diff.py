import pytest

from forecalld.lint.breaking import breaking_changes
from forecalld.lint.diff import diff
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
