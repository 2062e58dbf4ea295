import subprocess

import pytest


@pytest.mark.parametrize("command", ["failures --project", "history --project", "kb list"])
def test_a_command_that_needs_the_current_folder_says_that_it_is_gone(home, command):
    folder = home.path / "worktree"
    folder.mkdir()
    done = subprocess.run(
        ["sh", "-c", f'rmdir "$PWD" && exec forecall {command}'],
        cwd=folder,
        env=home.env,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 2
    assert "the current folder has been deleted" in done.stderr
