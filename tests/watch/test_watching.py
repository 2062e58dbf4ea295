"""The daemon's watches. Scores are read from its database, since `watch list` itself re-lints."""

import os
import shutil

import pytest

from forecalld.storage.database import reading
from forecalld.watch.store import read_watches
from forecalld.watch.tree import MAX_FOLDERS
from tests.lint.lists import THOROUGH, codes, saved, tool
from tests.support.waiting import wait_until

WEAK, STRONG, BLANK = (saved(tool(description=text)) for text in ("Search it all.", THOROUGH, ""))
SCORES = {WEAK: 38, STRONG: 80, BLANK: 25}


def stored():
    with reading() as db:
        return {row["path"]: row for row in read_watches(db)}


def noticed(file, content):
    """The file's row, once the daemon has linted that content unasked."""

    def row():
        found = stored().get(str(file))
        return found and (found["scoreAvg"], found["error"]) == (SCORES[content], None) and found

    return wait_until(row, what=f"a score of {SCORES[content]}")


def replace(file, content):
    draft = file.with_name("draft")
    draft.write_text(content)
    draft.replace(file)


def test_each_save_shows_its_score_its_change_and_the_new_issues(home):
    file = home.write("my list.json", STRONG)
    assert "80.0 / 100" in home.run("watch", "add", "my list.json").stdout
    file.write_text(BLANK)
    row = noticed(file, BLANK)
    assert (row["change"], codes(row["newIssues"])) == (-55, ["no_description"])
    for command in (["watch", "list"], ["status"]):
        said = home.run(*command).stdout
        assert "25.0 / 100 (-55.0)" in said
        assert "find_book: no_description" in said

    file.write_text(WEAK[:40])
    broken = wait_until(
        lambda: "invalid JSON" in ((now := stored()[str(file)])["error"] or "") and now
    )
    assert broken["scoreAvg"] == 25
    file.write_text(WEAK)
    assert noticed(file, WEAK)["change"] == 13
    home.run("watch", "remove", file)
    assert home.json("watch", "list") == []


def test_atomic_saves_are_seen_behind_a_link_and_after_it_is_repointed(home):
    target, other = home.write("build/real.json", WEAK), home.write("other/real.json", BLANK)
    link = home.path / "tools.json"
    link.symlink_to("build/real.json")
    home.run("watch", "add", link, target)
    for content in (STRONG, WEAK):
        replace(target, content)
        assert noticed(link, content)["change"] == noticed(target, content)["change"]
    link.unlink()
    link.symlink_to(other)
    noticed(link, BLANK)
    replace(other, STRONG)
    noticed(link, STRONG)


def test_a_folder_is_searched_now_and_later_and_may_be_made_anew(home):
    first = home.write("src/a/tools.json", WEAK)
    for skipped in (".git", "node_modules/x", "my-env/lib"):
        home.write(f"src/{skipped}/tools.json", WEAK)
    for environment in ("src/my-env", "src"):
        home.write(f"{environment}/pyvenv.cfg", "")
    (home.path / "src" / "loop").symlink_to(home.path / "src")
    home.run("watch", "add", "src")
    assert list(stored()) == [str(first)]
    later = home.write("src/b/deep/tools.json", STRONG)
    noticed(later, STRONG)
    assert "as part of ~/src" in home.run("watch", "remove", later, status=2).stderr

    shutil.rmtree(home.path / "src")
    wait_until(lambda: not stored())
    assert noticed(home.write("src/a/tools.json", STRONG), STRONG)["change"] == 42
    first.write_text(BLANK)
    noticed(first, BLANK)


def test_what_changed_while_the_daemon_was_down_is_linted_first(home):
    file = home.write(os.fsdecode(b"caf\xe9.json") if os.uname()[0] == "Linux" else "a.json", WEAK)
    gone = home.write("gone.json", WEAK)
    home.run("watch", "add", file, gone)
    home.kill_daemon()
    file.write_text(STRONG)
    gone.unlink()
    changed, missing = home.json("watch", "list")
    assert (changed["path"], changed["scoreAvg"], changed["change"]) == (str(file), 80, 42)
    assert (missing["scoreAvg"], missing["error"]) == (38, "there is no such file")


@pytest.mark.slow
def test_only_what_can_be_watched_is_added_and_limits_can_be_raised(home):
    os.mkfifo(home.path / "pipe")
    large = home.write("large.json", saved(*(tool(f"t{number}") for number in range(201))))
    assert "does not exist" in home.run("watch", "add", large, "typo", status=2).stderr
    assert "not a file" in home.run("watch", "add", "pipe", status=2).stderr
    assert "is not watched" in home.run("watch", "remove", large, status=2).stderr
    assert "--max-tools" in home.run("watch", "add", large).stdout
    assert "201 tools" in home.run("watch", "add", large, "--max-tools", "300").stdout
    assert stored()[str(large)]["error"] is None


def test_the_desktop_hears_of_a_worse_file_unless_that_is_turned_off(home):
    heard = home.write("heard", "")
    for name in ("notify-send", "osascript"):
        home.write(f"bin/{name}", f'#!/bin/sh\necho "$*" >> "{heard}"\n').chmod(0o755)
    home.env["PATH"] = f"{home.path / 'bin'}:{home.env['PATH']}"
    file = home.write("tools.json", WEAK)
    home.run("watch", "add", file)
    for notify, content in (("true", STRONG), ("false", WEAK), ("true", BLANK)):
        (home.state / "config.toml").write_text(f"[watch]\nnotify = {notify}\n")
        replace(file, content)
        noticed(file, content)
        # It returns once the daemon has finished with that save.
        home.run("watch", "list")
    wait_until(lambda: "25.0 / 100 (-13.0)" in heard.read_text())
    assert heard.read_text().count("got worse") == 1


@pytest.mark.slow
def test_the_sweep_finds_a_folder_that_was_swapped_with_no_event(home):
    file = home.write("outer/inner/tools.json", WEAK)
    home.write("spare/inner/tools.json", STRONG)
    home.run("watch", "add", file)
    (home.path / "outer").rename(home.path / "old")
    (home.path / "spare").rename(home.path / "outer")
    assert noticed(file, STRONG)["change"] == 42


@pytest.mark.slow
def test_a_file_stays_watched_when_its_folder_outgrows_the_search(home):
    file = home.write("mono/services/shop/mcp/tools.json", STRONG)
    home.run("watch", "add", "mono")
    for number in range(MAX_FOLDERS):
        (home.path / "mono" / "build" / str(number)).mkdir(parents=True)
    assert "over 20,000 folders" in home.run("watch", "list").stdout
    home.run("daemon", "restart")
    assert [row["path"] for row in home.json("watch", "list")] == [str(file)]
    replace(file, BLANK)
    noticed(file, BLANK)
    file.unlink()
    assert home.json("watch", "list") == []
    file.write_text(WEAK)
    assert [row["scoreAvg"] for row in home.json("watch", "list")] == [SCORES[WEAK]]
    shutil.rmtree(home.path / "mono" / "build")
    assert "20,000" not in home.run("watch", "list").stdout
