"""Our entry in a large `.claude.json` is found without parsing the file, wherever it lies."""

import json

import pytest

from forecalld.clients import servers
from forecalld.clients.large_json import LARGE_BYTES


def entries(url):
    return {"mcpServers": {"forecall": {"url": url, "headers": {"Authorization": "Bearer k"}}}}


DECOY = entries("https://decoy.example")
BULK = {"/p": {**DECOY, "history": json.dumps(DECOY, indent=2) + "x" * 3 * LARGE_BYTES}}


@pytest.mark.parametrize("place", range(3))
@pytest.mark.parametrize("indent", [2, 1, 4, None])
def test_only_the_top_level_entry_is_ours(home, monkeypatch, place, indent):
    members = [("projects", BULK), ("more", BULK)]
    members[place:place] = entries("https://kb.example").items()
    file = home.write(".claude.json", json.dumps(dict(members), indent=indent))
    if indent == 2:
        monkeypatch.setattr(servers, "read_document", None)
    assert servers.kb_address("claude-code", file) == "https://kb.example"
