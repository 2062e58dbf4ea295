import pytest

from tests.support import events
from tests.support.kb_machine import DATE, SINCE


def test_with_no_sensor_it_says_how_to_turn_it_on(home):
    assert "forecall setup --local --sensor" in home.run("failures").stdout
    done = home.run("failures", "--json")
    assert (done.stdout, "--sensor" in done.stderr) == ("[]\n", True)
    assert not home.state.exists()


def test_lists_filters_and_shows_what_the_hook_recorded(home, local_sensor):
    for conversation in ("first", "second"):
        local_sensor.hook(events.call(error=SINCE, session_id=conversation))
        local_sensor.hook(events.call(arguments=DATE, session_id=conversation))
    local_sensor.hook(events.call("files", "read", error="gone \x07\u202e[bold]"))
    orders, gone = home.json("failures")
    assert (orders["server"], orders["tool"], orders["count"]) == ("shop", "search", 2)
    assert orders["text"] == SINCE
    assert orders["workarounds"][0]["steps"] == [
        {"kind": "added", "name": "since", "type": "string"}
    ]
    assert home.json("failures", "--server", "files", "--since", "1h", "--text", "GONE") == [gone]
    assert "No failure matches" in home.run("failures", "--until", "2020-01-01").stdout
    listed = home.run("failures").stdout
    assert "fix: adding `since` (string) (held 2 of 2 times)" in listed
    assert "[bold]" in listed
    assert listed.replace("\n", "").isprintable()
    assert "in the hint after a failure" in home.run("failures", "show", listed[:8]).stdout
    assert local_sensor.files_holding(DATE["since"]) == []


@pytest.mark.parametrize(
    ("words", "said"),
    [(["show", "abcdef"], "no failure or record"), (["--since", "soon"], "neither a duration")],
)
def test_bad_words_are_explained(home, words, said):
    assert said in home.run("failures", *words, status=2).stderr
