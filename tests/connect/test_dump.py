import json
import subprocess
import tomllib

import pytest

from forecalld.cli.main import main
from forecalld.connect.dump_one import dump_quietly
from forecalld.connect.target import Target
from forecalld.errors import ForecallError
from tests.connect.wire_server import GOOD, command, serving
from tests.support.home import BIN
from tests.support.waiting import wait_until

WORD = "open" + "sesame"


def all_gone(pids):
    ids = ",".join(pids.read_text().split())
    states = subprocess.run(["ps", "-o", "stat=", "-p", ids], capture_output=True, text=True).stdout
    return all(state.startswith("Z") for state in states.split())


def test_a_command_gets_the_shell_environment_and_none_of_it_is_recorded(home, tmp_path):
    server = [*command(tmp_path, variable=["SHELLS", "GIVEN"]), "--token", WORD]
    options = ["--env", "GIVEN=a=b", "--env", f"KEY={WORD}", "--cwd", tmp_path]
    done = home.run("dump", *options, "--", *server, env={"SHELLS": "kept", "GIVEN": "lost"})
    document = json.loads(done.stdout)
    assert list(document) == ["source", "server", "instructions", "tools"]
    assert list(document["source"]) == ["command", "capturedAt", "forecall"]
    assert document["tools"] == [{"name": name, "cwd": str(tmp_path)} for name in ("kept", "a=b")]
    assert WORD not in done.stdout + done.stderr


def test_a_url_is_recorded_without_headers_or_query(tmp_path):
    output = tmp_path / "tools.json"
    with serving("json") as (url, seen):
        words = [f"{url}?key={WORD}", "--header", f"Authorization: Bearer {WORD}"]
        assert main(["dump", *words, "-o", str(output)]) == 0
    assert (seen[0].path, seen[0].headers["Authorization"]) == (
        f"/mcp?key={WORD}",
        f"Bearer {WORD}",
    )
    assert json.loads(output.read_text())["source"]["url"] == url
    assert WORD not in output.read_text()


def test_a_failed_dump_leaves_the_old_file(tmp_path):
    output = tmp_path / "tools.json"
    dump_quietly(Target("stdio", tuple(command(tmp_path))), 30, output)
    broken = Target("stdio", tuple(command(tmp_path, faults={"tools/list": "exit"})))
    with pytest.raises(ForecallError):
        dump_quietly(broken, 30, output)
    assert json.loads(output.read_text())["tools"] == [GOOD]


@pytest.mark.parametrize(("fault", "status"), [("", 0), ("exit", 2), ("ignore", 2)])
def test_no_child_is_left_behind(tmp_path, capsys, fault, status):
    pids = tmp_path / "pids"
    server = command(tmp_path, pids=str(pids), faults={"tools/list": fault})
    seconds = "1" if fault == "ignore" else "30"
    assert main(["dump", "--timeout", seconds, "--", *server]) == status
    assert ("timed out after 1 s" in capsys.readouterr().err) == (fault == "ignore")
    wait_until(lambda: all_gone(pids))


@pytest.mark.slow
@pytest.mark.parametrize("number", [2, 9, 15])
def test_no_child_outlives_a_signal_to_forecall(home, tmp_path, number):
    pids = tmp_path / "pids"
    words = [BIN / "forecall", "dump", "--", *command(tmp_path, pids=str(pids), start_seconds=100)]
    with subprocess.Popen(words, env=home.env, stderr=subprocess.PIPE) as dump:
        wait_until(lambda: pids.exists() and pids.read_text())
        dump.send_signal(number)
        assert dump.stderr.read() == b""
    wait_until(lambda: all_gone(pids))


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ([], "exactly one server"),
        (["server"], "no `--`"),
        (["ftp://127.0.0.1/"], "not an http(s) address"),
        (["--env", WORD, "--", "true"], "NAME=value"),
        (["--cwd", "/no/such", "--", "true"], "no folder /no/such"),
        (["-o", "/no/such/file", "--", "true"], "cannot write"),
        (["http://127.0.0.1:0/", "--env", "A=b"], "are for a command"),
    ],
)
def test_a_wrong_option_is_explained(capsys, words, cause):
    assert main(["dump", *words]) == 2
    printed = capsys.readouterr().err
    assert cause in printed
    assert WORD not in printed


def test_a_header_that_http_refuses_is_not_quoted(capsys):
    with serving("json") as (url, seen):
        assert main(["dump", url, "--header", f"Authorization: {WORD}\nX: y"]) == 2
    assert WORD not in capsys.readouterr().err
    assert not seen


def entry(words):
    return {"command": words[0], "args": words[1:]}


def test_all_starts_nothing_without_a_yes(home, tmp_path):
    pids = tmp_path / "pids"
    servers = {"notes": entry(command(tmp_path, pids=str(pids)))}
    home.write(".claude.json", json.dumps({"mcpServers": servers}))
    assert "notes (claude-code)" in home.run("dump", "--all", "out", status=2).stderr
    assert not pids.exists()


@pytest.mark.slow
def test_all_saves_each_server_under_its_alias_though_one_fails(home, tmp_path):
    notes = entry(command(tmp_path))
    with serving("events") as (url, _):
        servers = {"../notes": notes, "web": {"type": "http", "url": url}, "bad": entry(["false"])}
        home.write(".claude.json", json.dumps({"mcpServers": servers}))
        home.write(
            ".cursor/mcp.json", json.dumps({"mcpServers": {"../notes": notes, "web": notes}})
        )
        done = home.run("dump", "--all", "out", stdin="y\n", status=2)
    files = home.path.glob("out/*.json")
    saved = {file.name: json.loads(file.read_text())["alias"] for file in files}
    assert saved == {"_notes.json": "../notes", "web.json": "web", "web-cursor.json": "web"}
    assert "bad: failed" in done.stderr
    assert "[4/4]" in done.stderr
    settings = tomllib.loads((home.state / "config.toml").read_text())
    assert settings["search"]["dump_folder"] == str(home.path / "out")


@pytest.mark.slow
def test_search_has_only_the_servers_of_the_last_dump(home, tmp_path):
    def searched_after_dumping(servers, status):
        home.write(".claude.json", json.dumps({"mcpServers": servers}))
        home.run("dump", "--all", "out", "--yes", status=status)
        return {result["server"] for result in home.json("search", "good")["results"]}

    works, fails = entry(command(tmp_path)), entry(["false"])
    for name in ("mine", "cc"):
        home.write(f"out/{name}.json", json.dumps([GOOD]))
    assert searched_after_dumping({"aa": works, "bb": works, "cc": fails}, 2) == {"aa", "bb"}
    assert searched_after_dumping({"aa": fails}, 2) == {"aa"}
    home.write(".claude.json", "{}")
    home.run("dump", "--all", "out", "--yes", status=2)
    assert "no tools to search" in home.run("search", "good", status=2).stderr
    assert len(home.json("search", "good", "--in", "out")["results"]) == 4
