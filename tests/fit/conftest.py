import json
from pathlib import Path

import pytest

from forecalld.cli.main import main
from tests.connect.wire_server import command, listening
from tests.fit.scripted import KEY, Messages


class Desk:
    """Runs a command in this process, which has the two SDKs loaded, against a real server."""

    def __init__(self, folder, capsys):
        self.folder, self.capsys = folder, capsys

    def run(self, *words, status=0, **server):
        if server:
            words = (*words, "--", *command(self.folder, calls="calls.jsonl", **server))
        ended = main(list(map(str, words)))
        printed = self.capsys.readouterr()
        assert ended == status, printed
        return printed.out + printed.err

    def write(self, name, value):
        Path(name).write_text(json.dumps(value))
        return name

    def json(self, name):
        return json.loads(Path(name).read_text())

    def lines(self, name):
        return (
            list(map(json.loads, Path(name).read_text().splitlines()))
            if Path(name).exists()
            else []
        )

    def scores(self):
        return {axis: row["score"] for axis, row in self.json("compat.json")["axes"].items()}

    def rules(self):
        axes = self.json("compat.json")["axes"].values()
        return [found["ruleId"] for row in axes for found in row["findings"]]


@pytest.fixture
def desk(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for name in ("ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL"):
        monkeypatch.delenv(name, raising=False)
    return Desk(tmp_path, capsys)


@pytest.fixture
def model(desk, monkeypatch):
    messages = Messages()
    with listening(messages) as (origin, _):
        monkeypatch.setenv("ANTHROPIC_BASE_URL", origin)
        monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
        yield messages
