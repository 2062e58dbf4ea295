"""The hook's command as each client's shell must have it, and how to know it again.

Clients take exit status 2 or 127 as the tool's failure, so every form succeeds, and says nothing,
even when Forecall has been deleted.
"""

import os
import re
import shlex
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

Shell = Literal["bash", "powershell"]

# These clients take a hook's shell from its key `shell`. Left to itself, each would choose by how
# it was started, and the command might not suit.
_TAKE_A_SHELL = ("claude-code", "qwen")
_SH_END = " 2>/dev/null || true"
# A missing program is an error of PowerShell's own. A trap catches it from anywhere in the line.
_POWERSHELL_END = " 2>$null; trap { continue }; exit 0"
# PowerShell takes typographic apostrophes as quotes too.
_QUOTE = "['‘’‚‛]"
_POWERSHELL_WORD = rf"'((?:(?!{_QUOTE}).|{_QUOTE}{{2}})*)'"
_FLAGS = "(?: --sensor| --hint)*"
_SH = re.compile(rf"('.*/forecall-hook'){_FLAGS}{re.escape(_SH_END)}", re.DOTALL)
_POWERSHELL = re.compile(
    rf"& {_POWERSHELL_WORD} -IS {_POWERSHELL_WORD}(?<=forecall-hook')"
    rf"{_FLAGS}{re.escape(_POWERSHELL_END)}"
)


def shell_of(client: str) -> Shell:
    """Outside Windows, the command is plain enough for any shell, and `bash` stands for them."""
    if sys.platform != "win32" or (client == "claude-code" and _has_git_bash()):
        return "bash"
    return "powershell"


def shell_fields(client: str) -> dict[str, str]:
    """What must stand beside the command for that shell to be used."""
    is_named = sys.platform == "win32" and client in _TAKE_A_SHELL
    return {"shell": shell_of(client)} if is_named else {}


def command(shell: Shell, python: str | None, launcher: str, flags: Sequence[str]) -> str:
    """`python` runs the launcher where the system cannot do so by itself."""
    quoted = _powershell_word if shell == "powershell" else _sh_word
    program = [quoted(python), "-IS", quoted(launcher)] if python else [quoted(launcher)]
    line = " ".join([*program, *flags])
    return f"& {line}{_POWERSHELL_END}" if shell == "powershell" else line + _SH_END


def is_hook_command(text: str) -> bool:
    return bool(_SH.fullmatch(text) or _POWERSHELL.fullmatch(text))


def program_in(text: str) -> list[str]:
    """The words of a hook's command up to its flags. The last of them is the launcher."""
    if found := _POWERSHELL.fullmatch(text):
        python, launcher = (re.sub(f"({_QUOTE}){_QUOTE}", r"\1", word) for word in found.groups())
        return [python, "-IS", launcher]
    return shlex.split(found[1] if (found := _SH.fullmatch(text)) else text)


def _sh_word(path: str) -> str:
    # Git Bash on Windows takes forward slashes too.
    return "'" + path.replace(os.sep, "/").replace("'", "'\\''") + "'"


def _powershell_word(path: str) -> str:
    return "'" + re.sub(_QUOTE, r"\g<0>\g<0>", path) + "'"


def _has_git_bash() -> bool:
    """Claude Code uses it where it is installed, and it starts sooner than PowerShell."""
    if named := os.environ.get("CLAUDE_CODE_GIT_BASH_PATH"):
        return os.path.isfile(named)
    git = shutil.which("git")
    # PATH leads to Git's cmd\ or, inside Git Bash, to its mingw64\bin\.
    folders = Path(git).parents[1:3] if git else ()
    return any((folder / "bin" / "bash.exe").is_file() for folder in folders)
