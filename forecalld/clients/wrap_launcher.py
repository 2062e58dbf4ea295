"""The script that a wrapped entry runs. It holds our paths, and steps aside once they are gone."""

import os
import re
import shlex
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from forecalld import paths
from forecalld.clients import wrapped
from forecalld.files import write_atomically

# Symlinks stay unresolved: an upgrade may repoint one and delete what it led to.
_PACKAGE_ROOT = Path(__file__).absolute().parents[2]
_RELAY = _PACKAGE_ROOT / "forecalld" / "wrap" / "start.py"


def write(name: str, client: str, fallback: Sequence[str] = ()) -> bool:
    """Writes what that server's entry needs. True if it was missing or out of date.

    `fallback` runs `forecall` by a stable path, for when an upgrade has moved the rest.
    """
    file = wrapped.launcher_file(name, client, paths.make_state_folder())
    if sys.platform == "win32":
        script = _batch_file(file, name, client).encode("oem", errors="replace")
    else:
        script = os.fsencode(_shell_script(file, fallback))
    if file.exists() and file.read_bytes() == script:
        return False
    file.parent.mkdir(mode=0o700, exist_ok=True)
    write_atomically(file, script, 0o600)
    return True


def remove() -> None:
    """Only once no entry is wrapped: on Windows, an entry cannot start without its launcher."""
    state = paths.state_folder()
    (state / wrapped.POSIX_LAUNCHER).unlink(missing_ok=True)
    for file in wrapped.windows_folder(state).glob(f"*{wrapped.WINDOWS_SUFFIX}"):
        file.unlink()
    with suppress(OSError):
        wrapped.windows_folder(state).rmdir()


def _shell_script(launcher: Path, fallback: Sequence[str]) -> str:
    python, relay = shlex.quote(sys.executable), shlex.quote(str(_RELAY))
    lines = [
        "# Written by `forecall setup`. If no line here takes over, the entry starts its server.",
        f"[ -x {python} ] && [ -f {relay} ] &&",
        f'  exec {python} -I -S -c {shlex.quote(_program(launcher, []))} "$@"',
    ]
    if fallback:
        state = shlex.quote(f"FORECALL_HOME={paths.state_folder()}")
        lines += [
            f"{shlex.join(fallback)} wrap --help </dev/null >/dev/null 2>&1 &&",
            f'  export {state} && exec {shlex.join(fallback)} wrap "$@"',
        ]
    return "\n".join([*lines, ""])


def _batch_file(launcher: Path, name: str, client: str) -> str:
    python, relay = (_from_batch_file(launcher, path) for path in (sys.executable, str(_RELAY)))
    program = _program(launcher, ["--name", name, "--client", client, "--"])
    lines = [
        "@rem Written by `forecall setup`. Without Forecall, it just starts the server.",
        f"@if exist {python} if exist {relay} goto wrap",
        "@%*",
        "@exit /b %errorlevel%",
        ":wrap",
        f'@{python} -I -S -c "{program}" %*',
    ]
    return "\r\n".join([*lines, ""])


def _from_batch_file(launcher: Path, path: str) -> str:
    """Relative where it can be, as the profile's name may have letters that cmd.exe cannot read."""
    if Path(path).drive != launcher.drive:
        return '"' + path.replace("%", "%%") + '"'
    return '"%~dp0' + os.path.relpath(path, launcher.parent).replace("%", "%%") + '"'


def _program(launcher: Path, words: Sequence[str]) -> str:
    root, state, file = map(_literal, map(str, (_PACKAGE_ROOT, paths.state_folder(), launcher)))
    return (
        f"import sys; sys.path.append({root}); from forecalld.wrap.start import from_launcher; "
        f"from_launcher({state}, {file}, [{', '.join(map(_literal, words))}] + sys.argv[1:])"
    )


def _literal(text: str) -> str:
    """A Python string in characters that mean nothing to any shell or code page."""
    plain = re.sub(r"[^A-Za-z0-9 ./:_\\-]", _escape, text.replace("\\", "\\\\"))
    return f"'{plain}'"


def _escape(found: re.Match[str]) -> str:
    return f"\\U{ord(found[0]):08x}"
