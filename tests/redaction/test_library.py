import json
from urllib.parse import quote

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from redaction import Rule, redact
from redaction.engine import hide


@pytest.mark.parametrize("pattern", [r"TICKET-\d+", r"ticket-\d+"])
def test_a_callers_rule_matches_as_written_and_in_lower_case(pattern):
    rules = [Rule("ticket", "<SECRET>", pattern)]
    assert redact("see TICKET-42 first", rules=rules) == "see <SECRET> first"


@given(st.text("aZ9 \"'\\/+=&é日\n", min_size=4, max_size=12).map("s{}t".format))
@example("s9\\'\\t")
def test_a_known_secret_is_hidden_as_it_is_in_json_and_in_a_url(secret):
    in_json = (json.dumps(secret, ensure_ascii=only_ascii)[1:-1] for only_ascii in (True, False))
    for spelled in (secret, quote(secret, safe=""), *in_json):
        assert (
            hide(f"ada@example.com sent {spelled}.", [secret]) == "ada@example.com sent <SECRET>."
        )
