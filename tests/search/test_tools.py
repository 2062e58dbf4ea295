import json
from contextlib import contextmanager

import pytest

from forecalld import config
from forecalld.connect.session import connect
from forecalld.connect.target import Target
from tests.search.service import SEARCH_ANSWER
from tests.support import claude_code
from tests.support.home import BIN


@contextmanager
def serving(home):
    target = Target("stdio", (str(BIN / "forecall"), "mcp", "--search"), env=home.env)
    with connect(target, 60) as server:
        yield server
        assert server.noise == ""


def test_the_local_tools_search_and_take_outcomes(home, write_list):
    with serving(home) as server:
        tools = server.list_tools()
        assert "dump --all" in server.call("search_tools", {"task": "email"}).text
        file = write_list("mail", {"send_email": "Send an email."})
        config.update({"search.dump_folder": str(file.parent)})
        reply = server.call("search_tools", {"task": "email", "runtime": "codex"})
        report = {"call_id": json.loads(reply.text)["results"][0]["call_id"], "outcome": "success"}
        assert json.loads(server.call("report_outcome", report).text) == {"status": "recorded"}
        again = server.call("search_tools", {"task": "email"})
        assert json.loads(again.text)["results"][0]["reports"] == 1
        for name, arguments in (("search_tools", {"task": 7}), ("report_outcome", {})):
            refusal = server.call(name, arguments)
            assert refusal.kind == "error"
            assert "must be given as a string" in refusal.text
    assert [tool["name"] for tool in tools] == ["search_tools", "report_outcome"]
    home.run("lint", "-", "--min-tool-score", "80", stdin=json.dumps(tools))


@pytest.mark.slow
def test_the_remote_tools_pass_everything_on_unchanged(home, service):
    report = {"call_id": "c", "outcome": "meh", "notes": "a@example.com", "extra": [1]}
    refusal = {"error": "authentication_required", "upgrade_hint": {"sign_in_url": "there"}}
    with serving(home) as server:
        assert server.call("search_tools", {"task": "weather"}).text == SEARCH_ANSWER
        assert json.loads(server.call("report_outcome", report).text) == {"status": "recorded"}
        service.script = [(401, refusal)] * 2
        for name, arguments in (("search_tools", {"task": "weather"}), ("report_outcome", report)):
            reply = server.call(name, arguments)
            assert (reply.kind, json.loads(reply.text)) == ("error", refusal)
    assert (service.seen[1].path, json.loads(service.seen[1].body)) == ("/api/outcome", report)


@pytest.mark.slow
@pytest.mark.real
def test_claude_code_searches_through_the_server_that_setup_registers(home, write_list):
    home.write(".claude.json", "{}")
    home.run("setup", "--search", "--client", "claude-code", "--yes")
    file = write_list("mail", {"send_email": "Send an email."})
    config.update({"search.dump_folder": str(file.parent)})
    calls = [("mcp__forecall-search__search_tools", {"task": "write to a colleague by email"})]
    last_request = claude_code.run(home.path, calls)[-1]
    assert "send_email" in json.dumps(last_request["messages"])
