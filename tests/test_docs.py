"""The manual's links lead somewhere, and what it shows a command printing is what it prints."""

import re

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


def test_the_readmes_story_is_what_happens(local_sensor):
    def without_time(shown):
        return re.sub(r"last [\d-]+ [\d:]+", "", shown)

    error = "400 Bad Request: the range needs a start"
    for conversation in ("one", "two"):
        call = {"tool": "list_orders", "session_id": conversation}
        local_sensor.hook(events.call(arguments={"from": "2026-01-01"}, error=error, **call))
        local_sensor.hook(events.call(arguments={"since": "2026-01-01"}, **call))
    listed = local_sensor.home.run("failures").stdout.split("\n\n")[0]
    brief = events.hint_in(local_sensor.hook(events.load("mcp__shop__list_orders")))

    assert f"$ forecall failures\n{without_time(listed)}\n```" in without_time(text(PAGES[0]))
    assert f"```text\n{brief}\n```" in text(PAGES[0])


def test_the_redaction_example_is_what_it_prints(home):
    page = text(ROOT / "docs" / "redaction.md")
    given, shown = re.search(r"\$ echo '(.*)' \| forecall redact --explain\n([^`]*)", page).groups()
    done = home.run("redact", "--explain", stdin=f"{given}\n")
    assert done.stdout + done.stderr == shown
