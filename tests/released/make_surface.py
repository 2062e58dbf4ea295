"""Writes names.txt and flags.txt from the released commit.

.venv/bin/python -m tests.released.make_surface
"""

import subprocess
import sys
import tempfile

from tests.released import release

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        release.unpack(folder)
        for part in ("names", "flags"):
            listing = subprocess.check_output(
                [sys.executable, release.HERE / f"{part}.py", "list"],
                cwd=folder,
                env={"HOME": folder, "PYTHONPATH": folder},
            )
            (release.HERE / f"{part}.txt").write_bytes(listing)
