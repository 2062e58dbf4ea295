"""The manual's links lead somewhere, and what it shows a command printing is what it prints."""

import re
import subprocess
import sys

import pytest

from tests.support import events
from tests.support.outside import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def text(page):
    return page.read_text("utf-8")


def anchors(page):
    headings = re.findall(r"^#+ (.*)", text(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_to_a_file_and_a_heading(page):
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text(page)):
        target = page.parent / name if name else page
        assert target.exists(), name
        assert not anchor or anchor in anchors(target), anchor


def test_the_readme_links_to_every_page():
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in text(PAGES[0])] == []


def without_times(shown):
    return re.sub(r"\d{4}-\d\d-\d\d( \d\d:\d\d)?|(?<=note )\w{16}", "", shown)


def test_the_readmes_story_is_what_happens(home, local_sensor):
    sample = ROOT / "docs" / "samples" / "made_up_history.py"
    subprocess.run([sys.executable, sample], env=home.env, check=True)
    local_sensor.configure({"sensor.enabled": False})
    shown = home.run("history", env={"COLUMNS": "80"}).stdout
    home.run("history", "import")
    told = events.hint_in(local_sensor.hook(events.load("mcp__shop__list_orders")))

    assert without_times(f"$ forecall history\n{shown}```") in without_times(text(PAGES[0]))
    assert f"```text\n{told}\n```" in text(PAGES[0])


@pytest.mark.slow
def test_the_tutorial_runs_as_it_is_written(home):
    blocks = "".join(re.findall(r"```console\n(.*?)```", text(ROOT / "docs" / "tutorial.md"), re.S))
    steps = re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", blocks, re.M)
    script = "".join(f"{command} 2>&1\nprintf '\\0'\n" for command, _ in steps)
    done = subprocess.run(["sh", "-c", script], env=home.env, cwd=ROOT, capture_output=True)
    printed = done.stdout.decode().split("\0")[:-1]
    assert done.stderr == b""
    for (command, shown), actual in zip(steps, printed, strict=True):
        if shown == "...\n":
            assert actual.strip(), command
            assert "forecall: " not in actual, command
        else:
            assert without_times(actual) == without_times(shown), command


def test_the_redaction_example_is_what_it_prints(home):
    page = text(ROOT / "docs" / "redaction.md")
    given, shown = re.search(r"\$ echo '(.*)' \| forecall redact --explain\n([^`]*)", page).groups()
    done = home.run("redact", "--explain", stdin=f"{given}\n")
    assert done.stdout + done.stderr == shown
