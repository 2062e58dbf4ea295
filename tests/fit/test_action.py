import json
import shlex
from pathlib import Path

import pytest

from tests.connect.wire_server import command
from tests.fit.scripted import tool
from tests.fit.test_probe import error
from tests.lint.test_action import run_action

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(("result", "status"), [("12", 0), (error("Error executing tool x"), 1)])
def test_the_action_probes_and_fails_on_a_broken_tool(home, result, status):
    server = command(home.path, tools=[tool("stock")], results={"stock": result})
    done, outputs, summary = run_action(
        home, command=shlex.join(server), probe="true", scan_fail_under="7", scan_fail_on="error"
    )
    weighted = json.loads(Path(outputs["scan-report"]).read_text())["aggregate"]["weighted"]
    assert (done.returncode, outputs["scan-score"]) == (status, str(weighted))
    assert ("A valid call fails" in summary) == bool(status)
    assert "score" in outputs


@pytest.mark.parametrize(("target", "status"), [("openai", 1), ("vscode", 0)])
def test_the_action_fails_on_what_a_chosen_client_refuses(home, target, status):
    home.write("tools.json", json.dumps([tool("stock", sku={"pattern": "^(?!-)"})]))
    done, _, summary = run_action(home, file="tools.json", target=target)
    assert done.returncode == status
    assert "refused" in summary


def test_the_action_fails_on_a_stale_dump(home):
    home.run("dump", "-o", "tools.json", "--", *command(home.path, tools=[tool("stock")]))
    server = shlex.join(command(home.path))
    done, outputs, _ = run_action(home, command=server, check="tools.json")
    assert (done.returncode, outputs["tools"]) == (1, "1")
