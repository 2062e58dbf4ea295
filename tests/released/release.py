"""The released commit, taken from the repository's history."""

import io
import os
import subprocess
import sys
import tarfile
from pathlib import Path

COMMIT = "b5b7d30"
HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]


def is_in_history():
    """False in a shallow clone, in a source archive, and where git is not installed."""
    try:
        found = subprocess.run(["git", "cat-file", "-e", COMMIT], cwd=ROOT, capture_output=True)
    except FileNotFoundError:
        return False
    return found.returncode == 0


def unpack(folder, *paths):
    """Writes the released files into `folder`: those under `paths`, or else all of them."""
    archive = subprocess.check_output(["git", "archive", COMMIT, *paths], cwd=ROOT)
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(folder, filter="data")
    return Path(folder)


def install(source, environment, *requirement):
    """Installs a checkout into a Python environment, new or not, as its own installer would."""
    script = (
        'root=$PWD && . packaging/environment.sh && make_environment "$0" && install_into "$0" "$@"'
    )
    subprocess.run(
        ["sh", "-ec", script, environment, *(requirement or ["."])],
        cwd=source,
        env={**os.environ, "PYTHON": sys.executable},
        check=True,
    )
    return Path(environment) / "bin"
