import json
from contextlib import closing
from types import SimpleNamespace

import pytest

from forecalld.cli.main import main
from forecalld.search.service import paid, wire
from tests.search.service import Service


@pytest.fixture(autouse=True)
def _no_settings_of_the_user(monkeypatch):
    for name in (wire.SERVER_VARIABLE, wire.TOKEN_VARIABLE, wire.PORT_VARIABLE):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def service(home, monkeypatch):
    """The configured Tool Search server, for commands in this process and in others."""
    with closing(Service()) as running:
        for name, value in {wire.SERVER_VARIABLE: running.url, wire.PORT_VARIABLE: "0"}.items():
            home.env[name] = value
            monkeypatch.setenv(name, value)
        yield running


@pytest.fixture
def forecall(home, capsys, monkeypatch):
    """Runs a command in this process, for the many cases that need no process of their own."""
    monkeypatch.setattr(paid, "PAUSES_SECONDS", (0, 0))
    monkeypatch.chdir(home.path)

    def run(*words, status=0):
        ended, (stdout, stderr) = main(list(map(str, words))), capsys.readouterr()
        assert ended == status, stderr
        return SimpleNamespace(stdout=stdout, stderr=stderr)

    return run


@pytest.fixture
def write_list(home):
    """Writes a tool list into ~/lists, from each tool's name and description."""

    def write(name, tools, **more):
        schema = {"properties": {"id": {"type": "string"}, "note": {}}, "required": ["id"]}
        listed = [{"name": n, "description": d, "inputSchema": schema} for n, d in tools.items()]
        return home.write(f"lists/{name}.json", json.dumps({"tools": listed, **more}))

    return write
