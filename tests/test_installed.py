"""Each way of installing does the main job, outside the checkout. These download packages."""

import json
import shutil
import subprocess
import sys

import pytest

from tests.support import events
from tests.support.fake_kb import KEY
from tests.support.outside import ROOT
from tests.support.waiting import wait_until

pytestmark = [pytest.mark.slow, pytest.mark.timeout(900)]
TOOLS = [{"name": "get_order", "description": "Get an order.", "inputSchema": {"type": "object"}}]


def run(*words, **options):
    done = subprocess.run(list(map(str, words)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def wheel(pip, folder):
    run(pip, "wheel", "--no-deps", "--wheel-dir", folder, ROOT)
    return next(folder.glob("forecall-*.whl"))


def repository(_pip, _folder):
    if not (ROOT / ".git").exists():
        pytest.skip("needs a git checkout")
    return f"git+{ROOT.as_uri()}"


@pytest.mark.parametrize("source", [wheel, repository])
def test_installed_package_does_the_main_job(home, kb, tmp_path, source):
    environment = tmp_path / "an environment"
    run(sys.executable, "-m", "venv", environment)
    pip = environment / "bin" / "pip"
    run(pip, "install", "--constraint", ROOT / "requirements.lock", source(pip, tmp_path))
    home.bin = environment / "bin"
    home.env["PATH"] = f"{home.bin}:/usr/bin:/bin"
    (home.path / ".claude").mkdir()

    home.run("setup", "--url", kb.url, "--key", KEY, "--sensor", "--hook")
    assert str(environment) in (home.state / "forecall-hook").read_text()
    answer = events.run_hook(home, events.call(error="no order for ann@example.com"))
    assert "kb_lookup" in events.hint_in(answer)
    assert kb.wait_for(1)[0]["error_text"] == "no order for <EMAIL>"

    file = home.write("server/tools.json", json.dumps(TOOLS))
    home.run("watch", "add", file)
    [before] = home.json("watch", "list")
    file.write_text(json.dumps([{**TOOLS[0], "description": ""}]))
    wait_until(lambda: home.json("watch", "list")[0]["scoreAvg"] < before["scoreAvg"])

    # These need the data files that the package carries.
    home.run("report", "--html", "report.html")
    assert home.json("search", "fetch a purchase order")["results"][0]["tool"] == "get_order"
    assert list(environment.rglob("service_templates/*.service*"))

    home.run("setup", "--remove")
    assert home.daemon_pid() is None
    assert not (home.path / ".claude.json").exists()


def test_install_script_leaves_a_working_daemon_with_no_client_and_no_checkout(home, tmp_path):
    checkout = tmp_path / "a checkout"
    shutil.copytree(ROOT, checkout, ignore=shutil.ignore_patterns(".*", "tests", "__pycache__"))
    # The environment of this process has HOME moved, and says where packages come from.
    install = [
        "env",
        f"PYTHON={sys.executable}",
        "PATH=/usr/bin:/bin",
        checkout / "packaging/install",
    ]
    said = run(*install, "--local", "--sensor", "--hook", stdin=subprocess.DEVNULL)
    assert "forecall failures" in said
    run(*install, "--local", stdin=subprocess.DEVNULL)
    shutil.rmtree(checkout)

    home.bin = home.path / ".local" / "bin"
    assert home.json("status")["daemon"]["running"]
    events.run_hook(home, events.call(error="403 Forbidden"))
    assert [group["text"] for group in home.json("failures")] == ["403 Forbidden"]
