import subprocess

import pytest

from forecalld.cli.main import COMMANDS
from tests.support.outside import program
from tests.support.waiting import wait_until

START = {
    "bash": ("bash --norc", 'eval "$(forecall completion bash)"'),
    "zsh": ("zsh -f", 'autoload -U compinit; compinit -u; eval "$(forecall completion zsh)"'),
    "fish": ("fish --no-config", "forecall completion fish | source"),
}


def completions(home, line):
    asked = {"_ARGCOMPLETE": "1", "COMP_LINE": line, "COMP_POINT": str(len(line))}
    home.run(env=asked | {"_ARGCOMPLETE_STDOUT_FILENAME": str(home.path / "answer")})
    return (home.path / "answer").read_text().split()


def test_an_action_of_a_command_completes_its_options(home):
    assert completions(home, "forecall kb add --work") == ["--workaround"]


@pytest.mark.slow
@pytest.mark.parametrize("command", sorted(set(COMMANDS) - {"hook"}))
def test_every_command_completes_and_its_help_fits(home, command):
    lines = home.run(command, "--help", env={"COLUMNS": "80"}).stdout.splitlines()
    assert [line for line in lines if len(line) > 80] == []
    named = {line.split()[0] for line in lines if line.startswith("  --")}
    offered = completions(home, f"forecall {command} --")
    assert {option.rstrip(",") for option in named} <= set(offered)


@pytest.mark.real
@pytest.mark.parametrize("shell", START)
def test_the_tab_key_completes_in_a_real_shell(home, shell):
    def tmux(*words):
        command = [program("tmux"), "-S", home.path / "tmux", *words]
        return subprocess.run(command, env=home.env, capture_output=True, text=True).stdout

    def shows(keys, text):
        tmux("send-keys", "--", *keys)
        wait_until(lambda: text in tmux("capture-pane", "-p"))

    program(shell)
    tmux("new-session", "-d", "-x", "120", START[shell][0])
    try:
        shows([f"{START[shell][1]}; printf 'rea%s\\n' dy", "Enter"], "ready")
        shows(["forecall fai", "Tab"], "forecall failures")
        shows(["--proj", "Tab"], "forecall failures --project")
    finally:
        tmux("kill-server")
