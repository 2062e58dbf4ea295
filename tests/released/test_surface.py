"""Every released module, name, signature and flag is still there."""

import inspect
import subprocess
import sys

import pytest

from tests.released import flags, names, release


@pytest.mark.parametrize("part", ["names", "flags"])
def test_nothing_released_is_gone(part, home):
    # A new process shows that each old path imports without help from earlier tests.
    done = subprocess.run(
        [sys.executable, "-m", f"tests.released.{part}"],
        cwd=release.ROOT,
        env=home.env,
        capture_output=True,
        text=True,
    )
    if done.returncode:
        pytest.fail(f"Released in {release.COMMIT}, and broken:\n{done.stderr}", pytrace=False)


def test_all_missing_names_are_listed_by_module():
    snapshot = "hook\n  gone\n  main(state)\nhook.gone\nredaction\n  Rule.gone\n"
    report = "\n".join(names.faults(snapshot)).splitlines()
    assert report[:2] == ["hook", "  gone is missing"]
    assert report[2].startswith("  main(state) is now main(state, options")
    assert report[3] == "hook.gone"
    assert report[4].startswith("  cannot be imported")
    assert report[5:] == ["redaction", "  Rule.gone is missing"]


def test_a_lost_flag_or_choice_is_listed():
    assert flags.faults("lint --json\nlint --gone\nlint --format VALUE=gone") == [
        "forecall lint --gone is not accepted",
        "forecall lint --format VALUE=gone is not accepted",
    ]


@pytest.mark.parametrize(
    ("today", "fits"),
    [
        (lambda a, b=1, *, c=1: None, True),
        (lambda a=1, b=1, new=1, c=1: None, True),
        (lambda a, b=1, **more: None, True),
        (lambda a, new=1, b=1, *, c=1: None, False),
        (lambda renamed, b=1, *, c=1: None, False),
        (lambda a, b, *, c=1: None, False),
        (lambda a, *, b=1, c=1: None, False),
        (lambda a, /, b=1, *, c=1: None, False),
        (lambda a, b=1: None, False),
        (lambda a, b=1, *, c=1, new: None, False),
    ],
)
def test_a_signature_fits_only_if_it_takes_every_released_call(today, fits):
    released = inspect.signature(lambda a, b=1, *, c=1: None)
    assert names.accepts(inspect.signature(today), released) is fits
