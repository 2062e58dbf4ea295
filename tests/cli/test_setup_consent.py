"""A call is recorded and sent only as the user agreed, whatever its client still does."""

import json
from datetime import UTC, datetime

import pytest

from tests.support import events
from tests.support.clients import ORIGIN, REMOTE
from tests.support.fake_kb import KEY

pytestmark = pytest.mark.slow
BOTH = ("--client", "claude-code", "--client", "codex")


def from_both(home):
    events.run_hook(home, events.call(error="from claude"))
    events.run_hook(home, events.captured("codex-soft-error"))
    return home.json("status")


@pytest.mark.parametrize("part", [(), ("--sensor",)])
def test_a_removed_clients_old_hook_records_nothing_until_it_is_set_up_again(home, part):
    home.run("setup", "--local", "--sensor", *BOTH)
    home.run("setup", "--remove", *part, "--client", "claude-code")
    status = from_both(home)
    assert (status["calls"]["seen"], status["lastEvent"]["client"]) == (1, "codex")
    home.run("setup", "--sensor", "--client", "claude-code")
    assert from_both(home)["calls"]["seen"] == 2


@pytest.mark.parametrize("first", [("--local",), REMOTE])
def test_moving_one_client_to_a_kb_sends_no_other_clients_calls_there(home, kb, first):
    home.run("setup", *first, "--sensor", *BOTH)
    home.run("setup", "--url", kb.url, "--key", KEY, "--client", "codex")
    assert from_both(home)["dropped"] == {"other_kb": 1}
    home.run("flush")
    assert [body["env"]["client"] for body in kb.bodies] == ["codex"]
    if first == REMOTE:
        assert "its calls are not sent" in home.run("doctor", status=1).stdout


def test_a_codex_failure_from_before_the_move_to_a_kb_stays_here(home, kb):
    home.run("setup", "--local", "--sensor", "--client", "codex")
    line = events.captured("codex-is-error.transcript-line")
    line["timestamp"] = datetime.now(UTC).isoformat()
    transcript = home.write("rollout-1.jsonl", json.dumps(line) + "\n")
    home.run("setup", "--url", kb.url, "--key", KEY)
    events.run_hook(home, events.captured("codex-stop", transcript_path=str(transcript)))
    assert home.json("status")["dropped"] == {"other_kb": 1}


def test_removal_ends_the_consent_in_a_broken_config_too(home):
    home.run("setup", "--local", "--sensor", *BOTH)
    file = home.state / "config.toml"
    file.write_text(file.read_text() + "oops\n")
    home.run("setup", "--remove", "--sensor")
    file.write_text(file.read_text().replace("oops\n", ""))
    assert home.json("status")["sensor"]["state"] == "off"


def test_removal_forgets_the_proxy(home):
    home.run("setup", *REMOTE, *BOTH, env={"HTTPS_PROXY": ORIGIN})
    home.run("setup", "--remove")
    assert ORIGIN not in (home.state / "config.toml").read_text()


def test_flush_says_that_nothing_is_swapped_without_the_sensor(home):
    home.run("setup", *REMOTE, "--hook", *BOTH)
    assert "forecall setup --sensor" in home.run("flush").stdout
