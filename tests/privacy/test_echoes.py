"""Prose that an error repeats from the arguments is replaced by the argument's name."""

import json

import pytest

from forecalld.kb import exchange, offers
from forecalld.privacy.echoes import without_echoes
from tests.support.kb_machine import Machine

PROSE = "we acquire the Quince company in March\nand close the Leeds office"
CHINESE = "我们三月收购昆斯公司并关闭利兹办事处"


@pytest.mark.parametrize(
    ("text", "given", "kept"),
    [
        (f"No match for edit:\n{PROSE}", PROSE, "No match for edit:\n<old>"),
        (json.dumps({"error": f"bad: {PROSE}"}), PROSE, '{"error": "bad: <old>"}'),
        (f"no '{PROSE.upper()}' here", [{"deep": PROSE}], "no '<old>' here"),
        ("near: the Quince company in March.", PROSE, "near: <old>."),
        ("input_value='we acquire the Qui...eds office'", PROSE, "input_value='<old>'"),
        ("Sheet Quince Merger is gone", "Quince Merger", "Sheet <old> is gone"),
        ("GET /find?q=Quince%20Merger failed", "Quince Merger", "GET /find?q=<old> failed"),
        (f"error: {CHINESE}。", CHINESE, "error: <old>。"),
        (
            "x: so we buy them <SECRET> in the cold spring",
            "so we buy them k in the cold spring",
            "x: <old>",
        ),
    ],
)
def test_an_echo_becomes_the_arguments_name(text, given, kept):
    assert without_echoes(text, {"old": given}) == kept


@pytest.mark.parametrize(
    ("text", "given"),
    [
        ("no such file: /srv/a/b/c/d.txt", "/srv/a/b/c/d.txt"),
        ("Page not found", "not found"),
        ("`since` must be a date", PROSE),
    ],
)
def test_a_short_token_and_the_errors_own_words_stay(text, given):
    assert without_echoes(text, {"old": given}) == text


def test_the_echo_is_not_stored(db):
    machine = Machine(db)
    machine.call({"old": PROSE}, f"No match for edit:\n{PROSE}")
    assert [group["text"] for group in machine.failures()] == ["No match for edit:\n<old>"]


def test_what_the_first_release_stored_is_cleaned_when_it_is_shared(db):
    machine = Machine(db)
    error = f"No match for edit:\n{PROSE}"
    machine.call({"old": PROSE}, error)
    db.execute("UPDATE kb_groups SET conversations = 0, text = ?", (error,))
    (exported,) = exchange.exported(db)
    assert exported["text"].startswith("No match for edit")
    assert "Quince" not in json.dumps(exported)

    failure = {key: exported[key] for key in ("server", "identity", "tool", "fingerprint")}
    failure["text"] = f'No match for "{PROSE.splitlines()[0]}"'
    body = {"failure": failure, "record": {"source": "learned", "steps": []}, "error_line": ""}
    assert offers.read(body).cause.text == "No match for …"

    machine.new_conversation()
    machine.call({"old": PROSE}, f"No match for edit:\n{PROSE}")
    assert "Quince" not in json.dumps(list(exchange.exported(db)))
