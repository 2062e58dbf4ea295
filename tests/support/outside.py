"""What some tests need from outside the repository.

A test skips if its program is missing, but fails under .ci/run, which installs them all.
The data in ../shared may not be redistributed, so without that folder its tests always skip.
Where the folder exists, .ci/run runs them, and a file that is missing from it is a failure.
"""

import os
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


def shared(*parts):
    """A path in the third-party material that may lie beside the checkout."""
    folder = ROOT.parent / "shared"
    if not folder.is_dir():
        pytest.skip("needs the third-party data in ../shared")
    path = folder.joinpath(*parts)
    # A test that loops over a missing folder would pass without checking anything.
    if not path.exists() or (path.is_dir() and not any(path.iterdir())):
        _lacking(f"needs {path}, which is missing or empty")
    return path


def program(name):
    """The path of an installed program, such as a real client."""
    search = os.pathsep.join([str(ROOT / ".tools" / "bin"), os.environ["PATH"]])
    found = shutil.which(name, path=search)
    if not found:
        _lacking(f"needs `{name}`, which .ci/run installs")
    return found


def _lacking(reason):
    if os.environ.get("FORECALL_TEST_EVERYTHING"):
        pytest.fail(reason)
    pytest.skip(reason)
