"""Which project a folder belongs to."""

import json
import subprocess

import pytest

from forecalld.clients.project import project_of
from forecalld.clients.servers import read_servers


def git(folder, *words):
    who = ("-c", "user.name=test", "-c", "user.email=test@example.com")
    subprocess.run(["git", *who, *map(str, words)], cwd=folder, check=True, capture_output=True)


@pytest.fixture
def checkouts(tmp_path):
    main, worktree = tmp_path / "shop", tmp_path / "shop feature"
    git(tmp_path, "init", main)
    git(main, "commit", "--allow-empty", "-m", "first")
    git(main, "worktree", "add", "--detach", worktree)
    (worktree / "src").mkdir()
    return main, worktree


def test_a_worktree_belongs_to_its_main_repository(checkouts):
    main, worktree = checkouts
    assert project_of(str(worktree / "src")) == project_of(str(main)) == str(main)


def test_a_worktrees_servers_come_from_its_own_files(checkouts, tmp_path):
    for folder, alias in zip(checkouts, ("old", "new"), strict=True):
        (folder / ".mcp.json").write_text(json.dumps({"mcpServers": {alias: {"command": "x"}}}))
    found = read_servers("claude-code", tmp_path / "none.json", str(checkouts[1] / "src"))
    assert [server.alias for server in found] == ["new"]


def test_a_repository_whose_git_folder_lies_elsewhere_is_its_own_project(tmp_path):
    git(tmp_path, "init", "--separate-git-dir", tmp_path / "store", tmp_path / "part")
    assert project_of(str(tmp_path / "part")) == str(tmp_path / "part")
