import pytest

from forecalld.cli.options import project
from forecalld.errors import ForecallError
from forecalld.kb import queries
from forecalld.kb.store.usage import DAY_SECONDS
from forecalld.report.figures import health
from forecalld.sensor.directory import Callee
from tests.report.sample import conversation, pipeline
from tests.support.team import TeamServer, sensor_body

SEARCH = Callee("shop", "", "search")


@pytest.fixture
def projects(home):
    """One repository, and a folder that has since been deleted."""
    home.write("here/.git/HEAD", "")
    home.write("here/src/main.py", "")
    here, gone = conversation(str(home.path / "here/src")), conversation(str(home.path / "gone"))
    with pipeline() as machine:
        machine.now -= 60
        for event, error in [(here, "shared"), (here, "shared"), (here, "own"), (gone, "shared")]:
            machine.call(event, SEARCH, error=error)
        machine.call(here._replace(hides_failures=True), SEARCH)
        machine.call(conversation(""), SEARCH)
        yield machine


def test_a_project_has_only_its_own_calls_and_failures(home, projects):
    (home.path / "link").symlink_to("here/src")

    def seen(name, **period):
        _, digest = project.find(projects.db, str(home.path / name))
        report = health(projects.db, project=digest)
        failures = queries.pitfalls(projects.db, project=digest, **period)
        return report["calls"], report["failure_rate"], {one.gist: one.count for one in failures}

    assert seen("here") == seen("link") == (4, 1.0, {"shared": 2, "own": 1})
    assert seen("gone") == (1, 1.0, {"shared": 1})
    assert seen("here", until=projects.now - DAY_SECONDS)[2] == {}
    assert seen(".") == (0, 0.0, {})
    with pytest.raises(ForecallError, match="no folder"):
        seen("mistyped")


@pytest.mark.slow
def test_the_commands_take_the_current_project(home):
    with pipeline() as machine:
        for folder in (str(home.path), "/elsewhere", ""):
            machine.call(conversation(folder), SEARCH, error="broke")
    assert [row["count"] for row in home.json("failures", "--project")] == [1]
    shown = home.run("report", "--project").stdout
    assert shown.startswith(f"1 call in {home.path} to 1 server")
    assert "leaves out 1 call" in shown
    for command in ("report", "failures"):
        assert "no projects" in home.run(command, "--project", "--team", status=2).stderr


@pytest.mark.slow
def test_a_teams_report_comes_from_its_database_or_from_its_server(home, local_sensor, make_home):
    assert "belongs to no team" in home.run("report", "--team", status=2).stderr
    host = make_home("host")
    server = TeamServer(host).ready()
    try:
        key = server.new_key()
        server.post("/sensor", key, sensor_body()).raise_for_status()
        local_sensor.point_at(server.url, key)
        assert home.json("report", "--team") == host.json("report", "--team")
        assert home.run("report", "--team").stdout.startswith("1 call of your team")
        local_sensor.point_at(server.url, key[:-4] + "0000")
        assert "refused" in home.run("report", "--team", status=2).stderr
    finally:
        server.stop()
    assert "cannot reach" in home.run("report", "--team", status=2).stderr


@pytest.mark.slow
def test_open_hands_a_private_page_to_the_browser(home):
    browser = home.write("browser", '#!/bin/sh\necho "$1" > "$HOME/opened"\n')
    browser.chmod(0o700)
    home.run("report", "--open", env={"BROWSER": str(browser)})
    page = home.state / "report.html"
    assert (home.path / "opened").read_text() == f"{page.as_uri()}\n"
    assert page.stat().st_mode & 0o777 == 0o600
    assert page.as_uri() in home.run("report", "--open").stderr
