"""The small script that clients run. It holds the paths, so their hook command never changes."""

import ast
import json
import os
import re
import shlex
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from forecalld import paths, shells
from forecalld.errors import ForecallError
from forecalld.files import write_atomically

SAMPLE_SECONDS = 10
# Linux before 5.1 reads 127 bytes of a script's first line.
MAX_INTERPRETER_BYTES = 120
_PROGRAM = (
    "import sys; sys.path.append(sys.argv[1]); import hook; hook.main(sys.argv[2], sys.argv[3:])"
)
# Every hook compiles this anew, so it is short, and what is rarely needed stays a string.
_PYTHON_SCRIPT = """\
import sys
sys.executable = {python}
{fallback}sys.path.append({packages})
import hook
hook.main({state}, sys.argv[1:])
"""
_STATE_IN_PYTHON = re.compile(r"^hook\.main\((.+?)(?:\.decode\(sys\.|, sys\.argv)", re.MULTILINE)
_PYTHON_FALLBACK = """\
import posix
if not (posix.access(sys.executable, posix.X_OK) and posix.access({hook}, posix.F_OK)):
    exec({start!r})
"""
_WRITTEN_BY = "# Written by `forecall setup`."


def hook_command(*, sensor: bool, hint: bool, client: str = "") -> str:
    flags = [flag for flag, wanted in (("--sensor", sensor), ("--hint", hint)) if wanted]
    python = sys.executable if sys.platform == "win32" else None
    return shells.command(shells.shell_of(client), python, str(paths.launcher_file()), flags)


def hook_fields(client: str, *, sensor: bool, hint: bool) -> dict[str, str]:
    """The command, and whatever else that client needs in order to run it."""
    command = hook_command(sensor=sensor, hint=hint, client=client)
    return {**shells.shell_fields(client), "command": command}


def is_ours(command: str) -> bool:
    """Whether an installed hook command runs this state folder's launcher."""
    launcher = shells.program_in(command)[-1]
    return os.path.realpath(launcher) == os.path.realpath(paths.launcher_file())


def launcher_script(fallback: Sequence[str] = ()) -> bytes:
    """`fallback` runs `forecall` by a stable path, for when an upgrade has moved the rest."""
    # Symlinks stay unresolved: an upgrade may repoint one and delete what it led to.
    packages = Path(__file__).absolute().parents[2]
    if sys.platform == "win32":
        script = f"{_WRITTEN_BY}\n{_python_script(packages, ())}"
    elif python := _lasting_python():
        script = f"#!{python} -IS\n{_WRITTEN_BY}\n{_python_script(packages, fallback)}"
    else:
        script = f"#!/bin/sh\n{_WRITTEN_BY}\n{_shell_script(packages, fallback)}"
    return script.encode(errors="surrogateescape")


def _lasting_python() -> str | None:
    """This Python, by a path that a script's first line can name, which spares the hook a shell.

    A path with a version in it will be gone after an upgrade. Only a shell could then fall back.
    """
    real = Path(os.path.realpath(sys.executable))
    for path in (str(real.with_name("python3")), sys.executable):
        fits = re.fullmatch(rf"[!-~]{{1,{MAX_INTERPRETER_BYTES}}}", path)
        if fits and not re.search(r"\d\.\d", path) and os.path.realpath(path) == str(real):
            return path
    return None


def _python_script(packages: Path, fallback: Sequence[str]) -> str:
    state, check = paths.state_folder(), ""
    if fallback:
        words = [os.fsencode(word) for word in (*fallback, "hook")]
        moved = {b"FORECALL_HOME": bytes(state)}
        start = f"posix.execve({words[0]!r}, {words} + sys.argv[1:], posix.environ | {moved})"
        check = _PYTHON_FALLBACK.format(hook=_literal(packages / "hook"), start=start)
    return _PYTHON_SCRIPT.format(
        python=_literal(sys.executable),
        fallback=check,
        packages=_literal(packages),
        state=_literal(state),
    )


def _literal(path: Path | str) -> str:
    """Outside Windows a path is bytes, and the client's locale need not be that of setup."""
    if sys.platform == "win32" or str(path).isascii():
        return repr(str(path))
    return f"{os.fsencode(path)!r}.decode(sys.getfilesystemencoding(), 'surrogateescape')"


def _shell_script(packages: Path, fallback: Sequence[str]) -> str:
    state, lines = str(paths.state_folder()), []
    if fallback:
        python, hook = shlex.quote(sys.executable), shlex.quote(str(packages / "hook"))
        moved = f'export FORECALL_HOME={shlex.quote(state)}; exec {shlex.join(fallback)} hook "$@";'
        lines += [f"[ -x {python} ] && [ -d {hook} ] ||", f"  {{ {moved} }}"]
    command = shlex.join([sys.executable, "-I", "-S", "-c", _PROGRAM, str(packages), state])
    return "\n".join([*lines, f'exec {command} "$@"', ""])


def write_launcher(fallback: Sequence[str] = ()) -> bool:
    """True if it was missing or out of date."""
    file, script = paths.launcher_file(), launcher_script(fallback)
    has_mode = file.exists() and (sys.platform == "win32" or file.stat().st_mode & 0o777 == 0o700)
    if has_mode and file.read_bytes() == script:
        return False
    paths.make_state_folder()
    write_atomically(file, script, 0o700)
    return True


def written_state_folder() -> str:
    """The state folder that the launcher on disk was written for. Empty if that cannot be read."""
    with suppress(OSError, ValueError, IndexError, SyntaxError):
        script = os.fsdecode(paths.launcher_file().read_bytes())
        if in_python := _STATE_IN_PYTHON.search(script):
            return os.fsdecode(ast.literal_eval(in_python[1]))
        # The shell script ends with the state folder and "$@".
        return shlex.split(script, comments=True)[-2]
    return ""


def run_sample(command: str, error: str, arguments: dict[str, object]) -> dict[str, Any]:
    """Passes a marked failure through a hook command.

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
            _as_run(command),
            input=json.dumps(event).encode(),
            capture_output=True,
            timeout=SAMPLE_SECONDS,
        )
        return dict(json.loads(done.stdout)[TEST_MARK])
    except (OSError, subprocess.TimeoutExpired, ValueError, KeyError, TypeError):
        raise ForecallError(
            "the hook got no answer from the daemon",
            "run `forecall daemon restart`, then `forecall setup`",
        ) from None


def _as_run(command: str) -> list[str]:
    if sys.platform == "win32":
        # Which shell a client finds there is its own affair, so the program is run without one.
        return [*shells.program_in(command), "--sensor"]
    return ["/bin/sh", "-c", command]
