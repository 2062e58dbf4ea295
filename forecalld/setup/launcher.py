"""The small script that clients run. It holds the paths, so their hook command never changes."""

import json
import os
import shlex
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from forecalld import paths
from forecalld.errors import ForecallError
from forecalld.files import write_atomically

SAMPLE_SECONDS = 10
_PROGRAM = (
    "import sys; sys.path.append(sys.argv[1]); import hook; hook.main(sys.argv[2], sys.argv[3:])"
)


def hook_command(*, sensor: bool, hint: bool) -> str:
    """Clients take exit 2 or 127 as the tool's failure, so this succeeds even with us deleted."""
    flags = [flag for flag, wanted in (("--sensor", sensor), ("--hint", hint)) if wanted]
    return " ".join([_quoted_launcher(), *flags, "2>/dev/null || true"])


def is_ours(command: str) -> bool:
    """Whether an installed hook command runs this state folder's launcher."""
    program = shlex.split(command)[0]
    return os.path.realpath(program) == os.path.realpath(paths.launcher_file())


def _quoted_launcher() -> str:
    return "'" + str(paths.launcher_file()).replace("'", "'\\''") + "'"


def launcher_script(fallback: Sequence[str] = ()) -> bytes:
    """`fallback` runs `forecall` by a stable path, for when an upgrade has moved the rest."""
    # Symlinks stay unresolved: an upgrade may repoint one and delete what it led to.
    package_root = Path(__file__).absolute().parents[2]
    words = [sys.executable, "-I", "-S", "-c", _PROGRAM, package_root, paths.state_folder()]
    command = shlex.join(map(str, words))
    lines = ["#!/bin/sh", "# Written by `forecall setup`."]
    if fallback:
        ours = shlex.quote(str(package_root / "hook"))
        state = shlex.quote(str(paths.state_folder()))
        lines += [
            f"[ -x {shlex.quote(sys.executable)} ] && [ -d {ours} ] ||",
            f'  {{ export FORECALL_HOME={state}; exec {shlex.join(fallback)} hook "$@"; }}',
        ]
    return "\n".join([*lines, f'exec {command} "$@"', ""]).encode(errors="surrogateescape")


def write_launcher(fallback: Sequence[str] = ()) -> bool:
    """True if it was missing or out of date."""
    file, script = paths.launcher_file(), launcher_script(fallback)
    if file.exists() and file.read_bytes() == script and file.stat().st_mode & 0o777 == 0o700:
        return False
    paths.make_state_folder()
    write_atomically(file, script, 0o700)
    return True


def run_sample(command: str, error: str, arguments: dict[str, object]) -> dict[str, Any]:
    """Passes a marked failure through a hook command, as a client's shell would.

    Gives the redacted `text`, the `args_shape`, and whether the daemon is `recording`.
    """
    from hook.frame import TEST_MARK

    event = {
        TEST_MARK: True,
        "hook_event_name": "PostToolUseFailure",
        "tool_name": "mcp__sample__check",
        "tool_input": arguments,
        "error": error,
    }
    try:
        done = subprocess.run(
            ["/bin/sh", "-c", command],
            input=json.dumps(event).encode(),
            capture_output=True,
            timeout=SAMPLE_SECONDS,
        )
        return dict(json.loads(done.stdout)[TEST_MARK])
    except (subprocess.TimeoutExpired, ValueError, KeyError, TypeError):
        raise ForecallError(
            "the hook got no answer from the daemon",
            "run `forecall daemon restart`, then `forecall setup`",
        ) from None
