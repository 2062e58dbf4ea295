"""Runs the released version's own quick tests against today's code. Arguments go to pytest.

.venv/bin/python -m tests.released.quick_tests
.venv/bin/python -m tests.released.quick_tests -n 0 tests/kb/test_learner.py
"""

import subprocess
import sys
import tempfile
from pathlib import Path

from tests.released import release

LISTED = Path(__file__).with_name("exceptions.txt").read_text(encoding="utf-8").splitlines()
EXCEPTIONS = [line for line in LISTED if line and not line.startswith("#")]


def lay_out(folder):
    """Today's checkout, by links, with the released tests and their settings in place of ours."""
    checkout = release.unpack(folder / "checkout", "tests", "pyproject.toml")
    for entry in release.ROOT.iterdir():
        if not (checkout / entry.name).exists() and not entry.name.startswith((".hyp", ".pytest")):
            (checkout / entry.name).symlink_to(entry)
    (folder / "shared").symlink_to(release.ROOT.parent / "shared")
    # Only the tests are imported from here. The code comes from its installed path, which is the
    # one that the commands under test use.
    (folder / "imports").mkdir()
    (folder / "imports" / "tests").symlink_to(checkout / "tests")
    return checkout


def main(arguments):
    if not release.is_in_history():
        return f"{release.COMMIT} is not in this clone; run `git fetch --unshallow`"
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-P", "-m", "pytest", "-q", "-n", "auto"]
        command += ["-m", "not slow and not real", "-o", "pythonpath=../imports"]
        command += [f"--deselect={test}" for test in EXCEPTIONS]
        return subprocess.run([*command, *arguments], cwd=lay_out(Path(folder))).returncode


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
