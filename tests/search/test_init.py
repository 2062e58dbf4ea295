import json
import os
import pty
import subprocess

import pytest

from forecalld.cli.search.guided import PACKS
from tests.search.service import query_of
from tests.search.test_sign_in import visit
from tests.support.home import BIN

INIT = ("init", "--search", "--client", "claude-code")


@pytest.fixture(autouse=True)
def _a_client(home):
    home.write(".claude.json", "{}")


def test_a_remote_run_shows_the_packs_search_and_skips_sign_in(home, service):
    done = home.run(*INIT, "--yes", "--remote", "--no-analytics", "--pack", "outbound-prep")
    assert [json.loads(seen.body) for seen in service.seen] == [{"task": PACKS["outbound-prep"]}]
    assert "sign_in_url" in done.stdout
    assert "forecall login" in done.stdout


@pytest.mark.slow
def test_verifying_asks_the_remote_server(home, service):
    home.run(*INIT, "--yes", "--remote")
    passed = home.run(*INIT, "--verify-only").stdout
    assert f"{service.url} answers" in passed
    assert passed.endswith("\nAll is well.\n")
    service.script = [(503, "")]
    failed = home.run(*INIT, "--verify-only", status=1)
    assert "HTTP 503" in failed.stdout
    assert "All is well" not in failed.stdout
    assert failed.stdout.endswith("\n1 problem found.\n")


@pytest.mark.slow
def test_a_local_run_says_how_to_get_tools_and_verifies_its_server(home):
    assert "dump --all" in home.run(*INIT, "--yes").stdout
    assert "local server answers" in home.run(*INIT, "--verify-only").stdout


@pytest.mark.slow
def test_at_a_terminal_the_sign_in_is_offered(home, service):
    keyboard, terminal = pty.openpty()
    command = [BIN / "forecall", *INIT, "--remote", "--local", "--no-hook"]
    options = {"stdin": terminal, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, env=home.env, cwd=home.path, **options) as process:
        os.write(keyboard, b"y\n" * 9)
        line = next(line for line in process.stdout if "code_challenge=" in line)
        assert visit(service.approve(query_of(line.split()[-1]))) == 200
        assert "Signed in" in process.communicate()[0]
    for end in (keyboard, terminal):
        os.close(end)
