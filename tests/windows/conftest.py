import subprocess

import pytest
from filelock import FileLock

from tests.support.outside import program
from tests.windows import wine


@pytest.fixture(scope="session")
def _wine():
    program(str(wine.BUILT / "powershell" / "bin" / "pwsh"))
    # Runs of the tests take turns, since they share the prefix.
    with FileLock(wine.BUILT / "tests.lock"):
        wine.server("--persistent")
        try:
            # Wine's services keep the streams of the first program, which must not be pipes.
            nothing = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
            wine.start("cmd", "/c", "exit", **nothing).wait()
            wine.install()
            yield
        finally:
            wine.server("--kill")
            wine.server("--wait")


@pytest.fixture
def profile(_wine):
    made = wine.Profile()
    yield made
    made.close()


@pytest.fixture
def local(profile):
    """A profile with Claude Code set up for the local KB, and the daemon running."""
    profile.run("setup", "--local", "--sensor", "--hook", "--yes", "--client", "claude-code")
    profile.make_hook_patient()
    return profile
