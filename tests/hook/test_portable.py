import subprocess
import sys

from forecalld import paths


def test_the_frame_can_be_imported_without_posix():
    program = "import sys; sys.modules.update(posix=None, fcntl=None); import hook.frame"
    done = subprocess.run(
        [sys.executable, "-S", "-c", program], cwd=paths.package_root(), capture_output=True
    )
    assert (done.returncode, done.stderr) == (0, b"")
