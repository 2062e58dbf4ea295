"""The team's page in real Chromium, with hostile text in every field.

With FORECALL_SCREENSHOTS=FOLDER, each page is saved there in light, dark and narrow.
"""

import os
from pathlib import Path

import pytest

from tests.report.browser import QUIET
from tests.support.outside import program
from tests.team.people import decide, pending

pytestmark = [pytest.mark.slow, pytest.mark.real]
OPTIONS = ("--review",)
HOSTILE = "\"'></dd></title><img src=x onerror=alert(1)>{{7*7}}"
LONG = f"{HOSTILE}<script>alert(1)</script>\u202e{'long' * 60} a{chr(0x301) * 80}"
PAGES = {
    "reader": ["Report", "Records"],
    "member": ["Report", "Records"],
    "admin": ["Report", "Records", "Review", "Members", "Audit log"],
}


@pytest.fixture(scope="module")
def chromium(tmp_path_factory):
    from selenium import webdriver

    options, folder = webdriver.ChromeOptions(), tmp_path_factory.mktemp("chromium")
    options.binary_location = program("chromium")
    for option in (*QUIET, f"--user-data-dir={folder}"):
        options.add_argument(option)
    options.set_capability("goog:loggingPrefs", {"browser": "WARNING"})
    env = {"HOME": str(folder), "PATH": "/usr/bin:/bin"}
    service = webdriver.ChromeService(program("chromedriver"), env=env)
    with webdriver.Chrome(options, service) as driver:
        yield driver


def every(browser, selector):
    return browser.find_elements("css selector", selector)


def press_enter(browser):
    """On whatever has the focus, and waits for the next page."""
    from selenium.webdriver import Keys
    from selenium.webdriver.support.wait import WebDriverWait

    browser.execute_script("window.isOld = true")
    browser.switch_to.active_element.send_keys(Keys.ENTER)
    is_new = "return !window.isOld && document.readyState == 'complete'"
    WebDriverWait(browser, 30, 0.05).until(lambda _: browser.execute_script(is_new))


def tab_to(browser, text):
    from selenium.webdriver import ActionChains, Keys

    for _ in range(200):
        ActionChains(browser, duration=0).send_keys(Keys.TAB).perform()
        if (focused := browser.switch_to.active_element).text == text:
            assert focused.value_of_css_property("outline-style") == "solid"
            return focused
    raise AssertionError(f"the keyboard does not reach {text}")


def sign_in(browser, team, key):
    browser.execute_cdp_cmd("Network.clearBrowserCookies", {})
    browser.get(team.origin)
    check_looks(browser, "sign-in")
    every(browser, "#key")[0].send_keys(key)
    press_enter(browser)


def check_looks(browser, name):
    backgrounds = set()
    for look, width in (("light", 1100), ("dark", 1100), ("narrow", 360)):
        scheme = {"name": "prefers-color-scheme", "value": "dark" if look == "dark" else "light"}
        browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": [scheme]})
        size = {"width": width, "height": 1100, "deviceScaleFactor": 1, "mobile": False}
        browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)
        assert browser.execute_script("return document.documentElement.scrollWidth") <= width
        backgrounds.add(every(browser, "html")[0].value_of_css_property("background-color"))
        if folder := os.environ.get("FORECALL_SCREENSHOTS"):
            browser.save_screenshot(Path(folder) / f"{name}-{look}.png")
    assert len(backgrounds) == 2


@pytest.mark.parametrize("role", PAGES)
def test_hostile_text_stays_text_on_every_page(team, join, chromium, role):
    eve = join(team, role[0] + HOSTILE[:44])
    eve.alias = role + HOSTILE
    eve.meet(LONG, tool=HOSTILE, identity=role + HOSTILE, trigger=["missing", HOSTILE, ""])
    told, disputed = (
        eve.report(f"{number} {LONG}", tool=HOSTILE, error_text=HOSTILE, notes=LONG)["record_id"]
        for number in range(2)
    )
    decide(team, {"id": told}, {"id": disputed})
    eve.tool("kb_dispute", record_id=disputed, reason=HOSTILE)
    eve.report(LONG, tool=HOSTILE, error_text=HOSTILE)
    eve.request("kb.note", server=HOSTILE, text=HOSTILE, when=HOSTILE, share_with=team.origin)
    eve.sync()

    sign_in(chromium, team, team.new_key(role + HOSTILE, role=role))
    links = {one.text: one.get_attribute("href") for one in every(chromium, ".bar nav a")}
    assert list(links) == PAGES[role]
    for name, address in links.items():
        chromium.get(address)
        check_looks(chromium, f"hostile-{role}-{name}")
        text = every(chromium, "main")[0].text
        assert (HOSTILE[:44] in text, "\u202e" in text) == (True, False)
        assert every(chromium, "script, img") == []
    chromium.get(links["Records"])
    every(chromium, "[type=search]")[0].send_keys(HOSTILE)
    press_enter(chromium)
    assert every(chromium, "[type=search]")[0].get_attribute("value") == HOSTILE
    assert (len(every(chromium, "article")) > 1, every(chromium, "script, img")) == (True, [])
    actions = {one.text for one in every(chromium, "summary")}
    assert actions == {"reader": set(), "member": {"Dispute…"}}.get(role, {"Dispute…", "Delete…"})
    assert chromium.get_log("browser") == []


def test_the_policy_stops_a_script_even_if_one_got_in(team, chromium):
    sign_in(chromium, team, team.new_key())
    add = "s = document.createElement('script'); s.text = 'ran = 1'; document.body.append(s);"
    assert chromium.execute_script(f"{add} return [window.ran, document.cookie]") == [None, ""]
    assert "Content Security Policy" in chromium.get_log("browser")[0]["message"]


def test_an_admin_reviews_with_the_keyboard_alone(serve, join, chromium, alias):
    with serve("--review") as team:
        ann, bob = join(team, "ann"), join(team, "bob")
        ann.report("Pass `since` as an ISO date, such as 2026-01-31.", notes="It has no default.")
        ann.report("Run git reset --hard first.")
        bob.meet("sort must not be blank", tool="search", trigger=["form", "sort", "empty"])
        sign_in(chromium, team, team.new_key("root", role="admin"))
        tab_to(chromium, "Review")
        press_enter(chromium)
        check_looks(chromium, "review")
        for button, done in (("Approve", "approved"), ("Reject", "rejected")):
            tab_to(chromium, button)
            press_enter(chromium)
            assert every(chromium, "[role=status]")[0].text == f"It was {done}."
        assert [text[:12] for text in bob.sync().advice()] == ["Pass `since`"]
        assert [row["kind"] for row in pending(team, alias)] == ["pitfall"]
        for name in ("Report", "Members", "Audit log", "Records"):
            tab_to(chromium, name)
            press_enter(chromium)
            check_looks(chromium, name)
        tab_to(chromium, "Dispute…").send_keys(" ")
        tab_to(chromium, "Stop telling it")
        check_looks(chromium, "dispute")
        press_enter(chromium)
        assert bob.advice() == []
        tab_to(chromium, "Sign out")
        press_enter(chromium)
        chromium.get(team.origin)
        assert chromium.title.startswith("Sign in")
