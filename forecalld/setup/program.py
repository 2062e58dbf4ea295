"""How a client or a service starts Forecall, by a path that outlasts an upgrade."""

import os
import shutil
import sys
import sysconfig
from pathlib import Path

from forecalld import paths


def forecall_command() -> list[str]:
    """Prefers a link to this installation over the folder that the link points to today."""
    script = shutil.which("forecall", path=sysconfig.get_path("scripts"))
    if Path(sys.argv[0]).stem == "forecall" and os.path.isfile(sys.argv[0]):
        script = sys.argv[0]
    if script is None:
        return [sys.executable, "-m", "forecalld"]
    real = os.path.realpath(script)
    candidates = (Path.home() / ".local" / "bin" / "forecall", script, shutil.which("forecall"))
    spellings = (os.path.abspath(path) for path in candidates if path)
    links = (path for path in spellings if path != real and os.path.realpath(path) == real)
    return [next(links, real)]


def forecall_environment() -> dict[str, str]:
    """What must be set for that command to find this state folder."""
    return {"FORECALL_HOME": str(paths.state_folder())} if os.environ.get("FORECALL_HOME") else {}
