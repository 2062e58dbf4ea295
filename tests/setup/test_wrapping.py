"""`setup --wrap` changes the user's own entries, so each way back must give the same bytes."""

import json
import subprocess
import tomllib

import pytest

from forecalld.clients import jsonc, wrapped
from forecalld.clients.catalog import CLIENTS
from forecalld.setup.wrapping import lacking_args, set_wrapped, wrapped_in
from tests.support.claude_code import FAULTY
from tests.support.clients import furnish, read, snapshot
from tests.support.waiting import wait_until

VSCODE = CLIENTS["vscode"]
CODE, DESKTOP = ".config/Code/User/mcp.json", ".config/Claude/claude_desktop_config.json"
LOCAL = ("setup", "--local", "--sensor", "--hook")
ENTRIES = [
    '{"command": "a"}',
    '{"command":"a","args":[]}',
    '{"args": [ ], "command": "\\/bin\\/\\u00e9"}',
    '{"command": "a", "args": [\r\n\t]}',
    '{"command": "a", "args": [/* none */],}',
    '{\n  "command": "a" // mine\n}',
    '{\n  "command": "a",\n  "env": {"A": "1"},\n}',
    '{"command": "a", "args": [ "--", 8080, "${input:key}", ]}',
    '{\r\n\t"command": "日本",\r\n\t"args": [ // why\r\n\t\t"-y", // yes\r\n\t\t"b"\r\n\t]\r\n}',
    '{"command": "a", "args": [/* x */"b",\n  "c"]}',
    '{"command": "a", "args": [\n  // "old",\n  "b",\n]}',
    '{"command": "old", "command": "a", "args": ["old"], "args": ["b"]}',
]


def words(text):
    entry = jsonc.loads(text)["servers"]["s"]
    return [entry["command"], *map(str, entry.get("args", []))]


def there(text):
    return set_wrapped(text, VSCODE, [], wanted=True), lacking_args(jsonc.loads(text), VSCODE, [])


@pytest.mark.parametrize("entry", ENTRIES)
def test_the_way_back_gives_the_same_bytes(entry):
    before = f'\ufeff{{"servers": {{"far": {{"url": "http://a"}}, "s": {entry}}}}}'
    during, without_args = there(before)
    assert wrapped_in(jsonc.loads(during), VSCODE) == ["s"]
    assert wrapped.original(words(during)) == words(before)
    assert set_wrapped(during, VSCODE, without_args, wanted=True) == during
    assert set_wrapped(during, VSCODE, without_args, wanted=False) == before


@pytest.mark.parametrize(
    ("old", "new"),
    [('"/srv"', '"/data", "--ro" /* mine */'), ('"npx"', '"bunx"'), ('"s":', '"renamed":')],
)
@pytest.mark.parametrize("indent", [None, 2])
def test_the_users_edit_of_a_wrapped_entry_stays(old, new, indent):
    entry = {"command": "npx", "args": ["-y", "files", "/srv"]}
    before = json.dumps({"servers": {"s": entry}}, indent=indent)
    edited = there(before)[0].replace(old, new)
    for text in (edited, set_wrapped(edited, VSCODE, [], wanted=True)):
        assert set_wrapped(text, VSCODE, [], wanted=False) == before.replace(old, new)


def test_a_first_argument_that_the_user_adds_stays():
    during, without_args = there('{"servers": {"s": {"command": "a"}}}')
    after = set_wrapped(during.replace('"a"]', '"a", "-v"]'), VSCODE, without_args, wanted=False)
    assert after == '{"servers": {"s": {"command": "a", "args": ["-v"]}}}'


@pytest.mark.parametrize(
    "entry",
    [
        {"command": "forecall", "args": ["wrap", "--name", "s", "--", "a"]},
        {"command": "a", "args": "-v"},
        {"command": "a", "env": {"odd-name": "1"}},
        {"command": ["a"]},
        {},
        None,
    ],
)
@pytest.mark.parametrize("wanted", [True, False])
def test_an_entry_that_cannot_be_wrapped_is_left_alone(entry, wanted):
    text = json.dumps({"servers": {"s": entry}})
    assert set_wrapped(text, VSCODE, [], wanted=wanted) == text


@pytest.mark.slow
@pytest.mark.parametrize("undo", [["--no-wrap"], ["--remove", "--wrap"]])
def test_only_clients_without_hooks_are_wrapped_and_unwrapping_undoes_just_that(home, undo):
    furnish(home)
    untouched = snapshot(home)
    assert "forecall setup --wrap" in home.run(*LOCAL).stdout
    servers = read(home, DESKTOP)
    servers["mcpServers"] |= {"empty": {"command": "a", "args": []}, "bare": {"command": "b"}}
    home.write(DESKTOP, json.dumps(servers, indent=2))
    before = snapshot(home)
    shown = home.run("setup", "--wrap").stdout
    assert "wrap    mine, empty, bare" in shown
    assert "leave   a: a remote server cannot be wrapped" in shown
    during = snapshot(home)
    assert [name for name in during if during[name] != before[name]] == [DESKTOP]
    home.run("setup")
    assert snapshot(home) == during
    assert "unwrap  mine, empty, bare" in home.run("setup", *undo).stdout
    home.run("setup")
    assert snapshot(home) == before
    assert not (home.state / wrapped.POSIX_LAUNCHER).exists()
    home.run("setup", "--wrap")
    home.run("setup", "--remove")
    assert snapshot(home) | {DESKTOP: None} == untouched | {DESKTOP: None}
    del servers["mcpServers"]["forecall"]
    assert (home.path / DESKTOP).read_text() == json.dumps(servers, indent=2)


@pytest.mark.slow
def test_without_a_kb_it_says_that_nothing_was_wrapped(home):
    furnish(home)
    before = snapshot(home)
    assert "No server was wrapped" in home.run("setup", "--wrap").stdout
    assert snapshot(home) == before


def call_through(home, tool):
    entry = read(home, CODE)["servers"]["shop"]
    request = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": tool}}
    command, line = [entry["command"], *entry["args"]], json.dumps(request) + "\n"
    return subprocess.run(command, input=line, env=home.env, text=True, capture_output=True).stdout


@pytest.mark.slow
def test_a_wrapped_server_is_recorded_and_doctor_knows_of_it(home):
    home.write(CODE, json.dumps({"servers": {"shop": FAULTY}}))
    before = snapshot(home)
    assert not home.run(*LOCAL, "--wrap").stderr
    assert "401 Unauthorized" in call_through(home, "is_error")
    (failure,) = wait_until(lambda: home.json("failures"))
    assert (failure["server"], failure["tool"]) == ("shop", "is_error")
    checkup = home.run("doctor").stdout
    assert "wrapped: shop" in checkup
    assert "nothing will be recorded" not in checkup + home.run("status").stdout
    (home.state / wrapped.POSIX_LAUNCHER).unlink()
    assert "wrapping of shop is out of date" in home.run("doctor", status=1).stdout
    home.run("setup", "--no-hook")
    home.run("doctor")
    settings = tomllib.loads((home.state / "config.toml").read_text())
    assert settings["wrap"] == {"clients": ["vscode"], "hints": False}
    home.run("setup", "--remove", "--purge")
    assert snapshot(home) == before


def test_a_dry_run_hides_the_secrets_in_the_lines_that_it_shows(home):
    entry = {
        "command": "a",
        "args": ["--token", "sunshine1", "/srv/mine"],
        "env": {"K": "moonlight"},
    }
    home.write(CODE, json.dumps({"servers": {"s": entry}}))
    before = snapshot(home)
    shown = home.run(*LOCAL, "--wrap", "--dry-run").stdout
    assert '"--", "a", "--token", "********", "/srv/mine"]' in shown
    assert "moonlight" not in shown
    assert (snapshot(home), home.state.exists()) == (before, False)
