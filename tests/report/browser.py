"""Headless Chromium, able to reach nothing but this machine."""

import subprocess
import tempfile

from tests.support.outside import program

QUIET = (
    "--headless",
    "--no-sandbox",
    "--disable-gpu",
    "--disable-background-networking",
    "--no-first-run",
    "--no-proxy-server",
    "--hide-scrollbars",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
)


def _run(*options):
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        command = [program("chromium"), *QUIET, f"--user-data-dir={profile}", *options]
        env = {"HOME": profile, "PATH": "/usr/bin:/bin"}
        return subprocess.run(command, env=env, capture_output=True, check=True, timeout=120).stdout


def dom(url):
    """The document as it stands once its scripts and redirects have run."""
    return _run("--virtual-time-budget=5000", "--dump-dom", url).decode()


def screenshot(page, picture, *, dark, size=(1080, 980)):
    scheme = f"--blink-settings=preferredColorScheme={0 if dark else 1}"
    _run(scheme, f"--window-size={size[0]},{size[1]}", f"--screenshot={picture}", page.as_uri())
