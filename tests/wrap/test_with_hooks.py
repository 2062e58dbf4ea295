"""A call that both a hook and `wrap` see counts once, and is advised on once."""

import json
from uuid import uuid4

import pytest

from tests.support import events
from tests.wrap.client import REFUSAL, RIGHT, WRONG, Client, entry, teach

# The answer to a call that names no tool, which `wrap` asks about and the daemon passes over.
UNNAMED = {"result": {"content": [], "isError": True}}
pytestmark = pytest.mark.slow
ORDERS = pytest.mark.parametrize("first", ["wrap", "hook"])


class Session:
    """A client with hooks and a wrapped server. Gemini CLI gives its calls no ids."""

    def __init__(self, sensor, name="claude-code"):
        self.sensor, self.name, self.conversation = sensor, name, uuid4().hex
        self.shown = {}
        self.client = Client(sensor.home, entry(sensor.home, client=name))

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.client.__exit__()

    def through_wrap(self, arguments, call_id):
        meta = {} if self.name == "gemini" else {"claudecode/toolUseId": call_id}
        texts = self.client.call("search", arguments, **meta)
        # Events go in order, so this one's answer shows that the call has arrived.
        self.client.ask("tools/call", {"arguments": {"raw": UNNAMED}, "name": ""})
        self.shown[call_id] = "\n".join(texts)
        return texts[1:]

    def through_hook(self, arguments, call_id):
        error = None if "query" in arguments else self.shown.get(call_id, REFUSAL)
        event = events.call("shop", "search", arguments, error=error, tool_use_id=call_id)
        if self.name == "gemini":
            event = {
                "hook_event_name": "AfterTool",
                "tool_input": arguments,
                "tool_response": {"error": {"message": error}} if error else {"llmContent": "x"},
                "mcp_context": {"server_name": "shop", "tool_name": "search"},
            }
        hint = events.hint_in(self.sensor.send(event | {"session_id": self.conversation}, "sh"))
        return [hint] if hint else []

    def call(self, first, *batch):
        """The advice given on calls that are made together."""
        routes = [self.through_wrap, self.through_hook][:: 1 if first == "wrap" else -1]
        made = [(arguments, f"toolu_{uuid4().hex}") for arguments in batch]
        return [hint for route in routes for one in made for hint in route(*one)]


@pytest.fixture
def sensor(local_sensor):
    local_sensor.start()
    return local_sensor


@ORDERS
@pytest.mark.parametrize("name", ["claude-code", "gemini"])
def test_parallel_and_repeated_calls_each_count_once(sensor, name, first):
    with Session(sensor, name) as session:
        session.call(first, RIGHT, RIGHT, WRONG, WRONG)
        session.call("wrap", RIGHT)
        session.call("hook", RIGHT)
    assert sensor.status()["calls"] == {"seen": 6, "failed": 2}


@ORDERS
@pytest.mark.parametrize("name", ["claude-code", "gemini"])
def test_a_fix_and_a_warning_to_stop_are_each_told_once(sensor, home, name, first):
    teach(home)
    with Session(sensor, name) as session:
        told = [session.call(first, WRONG) for _ in range(4)]
        told.append(session.call(first, RIGHT))
    said = [hint for hints in told for hint in hints]
    assert len(said) == 2, said
    assert "has a known workaround" in said[0]
    assert "3 times in a row" in said[1]


@ORDERS
@pytest.mark.parametrize("then", ["wrap", "hook"])
def test_a_fix_is_learned_whichever_route_brings_each_half(sensor, home, first, then):
    with Session(sensor) as session:
        session.call(first, WRONG)
        session.call(then, WRONG)
        session.call(then, RIGHT)
    with Client(home) as client:
        assert "(1 of 1 conversations)" in client.descriptions()["search"]
    assert "query" in json.dumps(home.json("failures")[0]["workarounds"])


def test_a_cleared_conversation_is_a_new_one(sensor, home):
    with Session(sensor) as session:
        for _ in range(3):
            session.conversation = uuid4().hex
            start = {"hook_event_name": "SessionStart", "source": "clear", "cwd": str(home.path)}
            sensor.send(start | {"session_id": session.conversation}, "sh")
            session.call("wrap", WRONG)
            session.call("wrap", RIGHT)
    with Client(home) as client:
        told = client.descriptions()["search"]
    assert "(3 of 3 conversations)" in told
    assert "(3 of 3)" in told


def test_like_calls_of_two_clients_or_with_two_ids_are_two_calls(sensor):
    with Session(sensor, "claude-code") as claude, Session(sensor, "gemini") as gemini:
        claude.through_wrap(RIGHT, "toolu_1")
        claude.through_hook(RIGHT, "toolu_2")
        gemini.through_hook(RIGHT, "")
    assert sensor.status()["calls"]["seen"] == 3


def test_a_hook_that_only_advises_does_not_keep_wrap_from_recording(sensor):
    with Session(sensor) as session:
        sensor.send(events.call(arguments=RIGHT, tool_use_id="toolu_1"), "h")
        session.through_wrap(RIGHT, "toolu_1")
    assert sensor.status()["calls"]["seen"] == 1


def test_a_call_counts_once_though_the_daemon_is_killed_between_the_two_routes(sensor, home):
    with Session(sensor) as session:
        call_id = f"toolu_{uuid4().hex}"
        session.through_wrap(WRONG, call_id)
        home.kill_daemon()
        sensor.start()
        session.through_hook(WRONG, call_id)
    assert sensor.status()["calls"] == {"seen": 1, "failed": 1}


def test_a_hook_does_not_repeat_the_descriptions_at_the_servers_first_answer(sensor, home):
    teach(home)
    with Session(sensor) as session:
        assert "is not allowed" in session.client.descriptions()["search"]
        assert session.call("wrap", RIGHT) == []
