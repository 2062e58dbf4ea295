"""What some tests need from outside the repository. They skip without it, except under .ci/run."""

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
    return folder.joinpath(*parts)


def program(name):
    """The path of an installed program, such as a real client."""
    search = os.pathsep.join([str(ROOT / ".tools" / "bin"), os.environ["PATH"]])
    found = shutil.which(name, path=search)
    if not found:
        missing = pytest.fail if os.environ.get("FORECALL_TEST_EVERYTHING") else pytest.skip
        missing(f"needs `{name}`, which .ci/run installs")
    return found
