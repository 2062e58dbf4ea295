import pytest

from forecalld.failure import triggers
from forecalld.failure.triggers import Episode, Feature


@pytest.mark.parametrize(
    ("spelling", "passed_as", "shown"),
    [
        ("500", ["number", "number"], "500"),
        ("-1.5e-07", ["number"], "-1.5e-07"),
        ("true", ["boolean"], "true"),
        ("500", ["string"], '"500"'),
        ("500", ["number", "string"], '"500"'),
        ("500", [], '"500"'),
        ("all", ["number"], '"all"'),
    ],
)
def test_a_value_is_shown_in_the_type_that_the_failing_calls_gave_it(spelling, passed_as, shown):
    episodes = [Episode([Feature("type", "ids[]", name)], []) for name in passed_as]
    types, spellings = triggers.types_in_common(episodes), {"a": spelling}
    trigger = triggers.describe(Feature("value", "ids[]", "a"), spellings, types)
    assert trigger == f"`ids[]` is {shown}"
