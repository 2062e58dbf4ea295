import json
from pathlib import Path

import pytest

from tests.search import accuracy
from tests.support.outside import shared


@pytest.fixture
def files():
    return accuracy.real_lists(shared("tools"))


@pytest.mark.slow
def test_the_tasks_that_the_ranking_was_tuned_on_still_find_their_tool(files):
    """The held-out and independent tasks have no pass mark, which would invite tuning on them."""
    tuning = accuracy.tasks("tuning")
    ours = accuracy.share_found(accuracy.forecall(files), tuning, 5)
    assert ours >= 0.98
    assert ours > accuracy.share_found(accuracy.plain_bm25(files), tuning, 5)


@pytest.mark.slow
def test_every_tool_is_found_by_its_own_name(files):
    search = accuracy.forecall(files)
    labels = [
        f"{file.stem}/{tool['name']}"
        for file in map(Path, files)
        for tool in json.loads(file.read_text())["tools"]
    ]
    assert [label for label in labels if label not in search(label)] == []
