from pathlib import Path

import pytest

from forecalld.clients import wrapped
from forecalld.sensor.identity import identify

STATE = Path("/home/Zoë O'Neil/state")
COMMAND = ["npx", "-y", "@acme/shop", "--", "--name", "wrap"]
PLATFORMS = ("linux", "win32")


@pytest.mark.parametrize("platform", PLATFORMS)
@pytest.mark.parametrize("name", ["shop", "--", "a=b", "My Shop/é"])
def test_an_entry_gives_back_its_command_with_the_users_edits(platform, name):
    entry = wrapped.wrap(COMMAND, name, "vscode", STATE, platform)
    assert wrapped.unwrap(entry) == (COMMAND, True)
    assert wrapped.original([*entry[:-1], "edited"]) == [*COMMAND[:-1], "edited"]
    assert identify(entry, "") == "npm:@acme/shop"


@pytest.mark.parametrize(
    "front",
    [
        ["forecall", "wrap", "--name", "shop", "--"],
        ["C:\\bin\\Forecall.exe", "wrap", "--name=shop", "--client", "vscode"],
        ["python3", "-m", "forecalld", "wrap", "--name", "shop", "--"],
        ["uvx", "forecall@latest", "wrap", "--name", "shop", "--"],
    ],
)
def test_a_wrap_that_was_written_by_hand_is_seen_through(front):
    assert wrapped.unwrap([*front, *COMMAND]) == (COMMAND, False)
    assert identify([*front, *COMMAND], "") == "npm:@acme/shop"


@pytest.mark.parametrize(
    "words", [[], COMMAND, ["forecall", "mcp"], ["forecall", "wrap", "--name"], ["sh", "-c", "a"]]
)
def test_other_commands_are_not_taken_for_wrapped(words):
    assert wrapped.unwrap(words) is None
    assert wrapped.original(words) == words


def test_names_that_differ_only_in_case_have_launchers_of_their_own_on_windows():
    files = (wrapped.launcher_file(name, "vscode", STATE, "win32") for name in ("Shop", "shop"))
    assert len({str(file).lower() for file in files}) == 2


def test_a_server_that_a_shell_would_change_has_an_obstacle():
    assert "API-KEY" in wrapped.obstacle(COMMAND, "shop", ["HOME", "API-KEY"], "linux")
    assert "cmd.exe" in wrapped.obstacle(["x", "https://a.test/?b&c"], "shop", [], "win32")
    assert not any(wrapped.obstacle(COMMAND, "shop", ["API_KEY"], one) for one in PLATFORMS)
