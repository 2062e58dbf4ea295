import json
from pathlib import Path

import pytest

from tests.search import accuracy
from tests.support.outside import shared


@pytest.fixture
def files():
    return accuracy.real_lists(shared("tools"))


@pytest.mark.slow
def test_held_out_tasks_find_their_tool_in_the_top_five(files):
    held_out = accuracy.tasks("held_out")
    ours = accuracy.share_found(accuracy.forecall(files), held_out, 5)
    assert ours >= 0.85
    assert ours > accuracy.share_found(accuracy.plain_bm25(files), held_out, 5)


@pytest.mark.slow
def test_every_tool_is_found_by_its_own_name(files):
    search = accuracy.forecall(files)
    labels = [
        f"{file.stem}/{tool['name']}"
        for file in map(Path, files)
        for tool in json.loads(file.read_text())["tools"]
    ]
    assert [label for label in labels if label not in search(label)] == []
