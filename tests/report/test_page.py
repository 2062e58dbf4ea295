from html.parser import HTMLParser

import pytest

from forecalld.errors import ForecallError
from forecalld.report import page, starts
from forecalld.sensor.directory import Callee
from forecalld.storage import database
from tests.report import browser
from tests.report.sample import conversation, observation, pipeline, recording, write_dump

ATTACK = "</samp></code></style>\"'><script>document.title='run'</script><img src=x onerror=x()>"
OURS = {"html", "head", "meta", "title", "style", "body", "header", "footer", "section", "div"}
OURS |= {"h1", "h2", "p", "dl", "dt", "dd", "ul", "li", "details", "summary", "span", "small"}
OURS |= {"table", "tr", "th", "td"}
OURS |= {"b", "mark", "code", "samp", "svg", "path", "text", "rect", "polyline"}


class Parsed(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.texts = set(), set(), []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes |= {name for name, _ in attributes}

    def handle_data(self, data):
        self.texts.append(data)


@pytest.fixture
def hostile_page(home):
    with recording() as record:
        record(observation(ATTACK, ATTACK, identity=ATTACK, error=ATTACK))
    home.run("report", "--html", "report.html")
    return home.path / "report.html"


def assert_inert(html):
    parsed = Parsed(html)
    assert parsed.tags <= OURS
    assert not parsed.attributes & {"src", "href", "onerror"}
    assert parsed.texts.count(ATTACK) == 4


def test_hostile_text_stays_text_in_a_private_file(hostile_page):
    assert_inert(hostile_page.read_text())
    assert hostile_page.stat().st_mode & 0o777 == 0o600


def test_hostile_text_stays_text_among_the_advice_and_the_costs(home):
    callee, error = Callee(ATTACK, "", "search"), f"`{ATTACK}`: the range needs a start"
    with pipeline() as machine:
        for event in (conversation(), conversation()):
            machine.call(event, callee, error=error)
            machine.call(event, callee, {"since": "May"})
    write_dump(home, {"shop": [ATTACK]})
    starts.record([(ATTACK, ATTACK, ForecallError(error, error))])
    html = home.run("report", "--html", "-").stdout
    assert all(part in html for part in ("Rate since", "never called", "did not start"))
    assert Parsed(html).tags <= OURS
    assert not Parsed(html).attributes & {"src", "onerror", "style"}


@pytest.mark.parametrize("days", [1, 2, 366])
def test_any_span_has_a_tooltip_for_each_day_in_both_charts(days):
    with recording() as record:
        record(observation())
    with database.reading() as db:
        html = page.render(db, days)
    assert html.count('class="day"') == 2 * days
    assert html.count("1 call, 0 failed") == 2


@pytest.mark.slow
@pytest.mark.real
def test_chromium_runs_none_of_it_even_without_the_policy(hostile_page):
    hostile_page.write_text(hostile_page.read_text().replace(page.POLICY, ""))
    assert_inert(browser.dom(hostile_page.as_uri()))


@pytest.mark.slow
@pytest.mark.real
def test_chromium_draws_light_and_dark_differently(hostile_page, tmp_path):
    for dark in (False, True):
        browser.screenshot(hostile_page, tmp_path / f"{dark}.png", dark=dark)
    assert (tmp_path / "False.png").read_bytes() != (tmp_path / "True.png").read_bytes()
