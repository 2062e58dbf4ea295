import json
from pathlib import Path

import pytest

from forecalld.lint.reading import read_file
from forecalld.lint.report import lint
from tests.support.outside import shared

SAMPLES = Path(__file__).parent / "samples"


def assert_same_report(expected):
    report = lint(read_file(expected.with_name(expected.name.replace(".expected", ""))))
    # As text, so that the order of keys and `30` against `30.0` count too.
    wanted = json.dumps(json.loads(expected.read_bytes()), indent=1)
    assert json.dumps(report, indent=1) == wanted, expected.name


@pytest.mark.parametrize("expected", sorted(SAMPLES.glob("*.expected.json")), ids=lambda p: p.name)
def test_made_up_lists_get_the_reference_report(expected):
    assert_same_report(expected)


def test_real_servers_get_the_reference_report():
    files = sorted(shared("tools").glob("*.expected.json"))
    assert len(files) >= 20
    for expected in files:
        assert_same_report(expected)
