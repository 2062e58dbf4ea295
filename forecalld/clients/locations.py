"""Where each client keeps its files, on each OS and under its own variables."""

import os
import re
import shutil
import sys
from codecs import BOM_UTF8
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from forecalld.clients.catalog import CLIENTS, Client
from forecalld.clients.documents import read_document
from forecalld.errors import ForecallError
from forecalld.json_values import table

_OUR_BLOCK = re.compile(rb"<!-- forecall:start -->.*?<!-- forecall:end -->", re.DOTALL)


@dataclass(frozen=True)
class Machine:
    home: Path = field(default_factory=Path.home)
    platform: str = sys.platform
    environ: Mapping[str, str] = field(default_factory=lambda: os.environ)

    def folder(self, variable: str, default: Path) -> Path:
        moved = self.environ.get(variable)
        return Path(os.path.abspath(os.path.expanduser(moved))) if moved else default

    def app_data(self) -> Path:
        """Where desktop programs keep their settings."""
        if self.platform == "win32":
            return self.folder("APPDATA", self.home / "AppData" / "Roaming")
        if self.platform == "darwin":
            return self.home / "Library" / "Application Support"
        return self.folder("XDG_CONFIG_HOME", self.home / ".config")

    def has_program(self, name: str) -> bool:
        return shutil.which(name, path=self.environ.get("PATH", "")) is not None


@dataclass(frozen=True)
class Location:
    client: Client
    found: bool
    servers: Path
    hooks: Path | None = None
    instructions: Path | None = None


def locate(name: str, machine: Machine | None = None) -> Location:
    return _LOCATORS[name](CLIENTS[name], machine or Machine())


def locate_all(machine: Machine | None = None) -> list[Location]:
    return [locate(name, machine) for name in CLIENTS]


def has_openclaw() -> bool:
    """We edit none of its files; its own command adds a server."""
    machine = Machine()
    return _exists(machine.home / ".openclaw") or machine.has_program("openclaw")


def _claude_code(client: Client, machine: Machine) -> Location:
    folder = machine.folder("CLAUDE_CONFIG_DIR", machine.home / ".claude")
    servers = machine.folder("CLAUDE_CONFIG_DIR", machine.home) / ".claude.json"
    found = _exists(folder) or _exists(servers) or machine.has_program("claude")
    return Location(client, found, servers, folder / "settings.json", folder / "CLAUDE.md")


def _codex(client: Client, machine: Machine) -> Location:
    folder = machine.folder("CODEX_HOME", machine.home / ".codex")
    # Codex reads only the first of these that is not empty, so ours must not fill an empty one.
    override = folder / "AGENTS.override.md"
    instructions = override if _has_users_text(override) else folder / "AGENTS.md"
    found = _exists(folder) or machine.has_program("codex")
    return Location(client, found, folder / "config.toml", folder / "hooks.json", instructions)


def _has_users_text(file: Path) -> bool:
    try:
        return bool(_OUR_BLOCK.sub(b"", file.read_bytes()).removeprefix(BOM_UTF8).strip())
    except OSError:
        return _exists(file)


def _gemini(client: Client, machine: Machine) -> Location:
    folder = machine.folder("GEMINI_CLI_HOME", machine.home) / ".gemini"
    settings = folder / "settings.json"
    found = _exists(folder) or machine.has_program("gemini")
    return Location(client, found, settings, settings, _context_file(settings, "GEMINI.md"))


def _qwen(client: Client, machine: Machine) -> Location:
    folder = machine.folder("QWEN_HOME", machine.home / ".qwen")
    settings = folder / "settings.json"
    found = _exists(folder) or machine.has_program("qwen")
    return Location(client, found, settings, settings, _context_file(settings, "QWEN.md"))


def _context_file(settings: Path, default: str) -> Path:
    """The file of instructions, which the settings may rename."""
    try:
        named = table(read_document(settings), "context").get("fileName")
    except ForecallError:
        return settings.parent / default
    names = [
        name
        for name in (named if isinstance(named, list) else [named])
        if isinstance(name, str) and name.isprintable() and Path(name).name == name
        if name not in ("", "..", settings.name)
    ]
    return settings.parent / (names[0] if names and default not in names else default)


def _cursor(client: Client, machine: Machine) -> Location:
    folder = machine.home / ".cursor"
    return Location(client, _exists(folder), folder / "mcp.json", folder / "hooks.json")


def _windsurf(client: Client, machine: Machine) -> Location:
    folder = machine.home / ".codeium" / "windsurf"
    rules = folder / "memories" / "global_rules.md"
    return Location(
        client, _exists(folder), folder / "mcp_config.json", folder / "hooks.json", rules
    )


def _devin(client: Client, machine: Machine) -> Location:
    parent = machine.app_data() if machine.platform == "win32" else machine.home / ".config"
    folder = parent / "devin"
    servers, hooks = folder / "mcp_config.json", folder / "config.json"
    return Location(client, _exists(folder), servers, hooks, folder / "AGENTS.md")


def _vscode(client: Client, machine: Machine) -> Location:
    folder = machine.app_data() / "Code"
    instructions = _copilot_instructions(machine)
    return Location(client, _exists(folder), folder / "User" / "mcp.json", None, instructions)


def _copilot(client: Client, machine: Machine) -> Location:
    folder = _copilot_folder(machine)
    servers, hooks = folder / "mcp-config.json", folder / "hooks" / "forecall.json"
    instructions = _copilot_instructions(machine)
    try:
        # We make the folder ourselves for VS Code's instructions.
        has_folder = os.listdir(folder) != [instructions.parent.name]
    except OSError:
        has_folder = False
    found = has_folder or machine.has_program("copilot")
    return Location(client, found, servers, hooks, instructions)


def _copilot_instructions(machine: Machine) -> Path:
    """VS Code and Copilot CLI both read it."""
    return _copilot_folder(machine) / "instructions" / "forecall.instructions.md"


def _copilot_folder(machine: Machine) -> Path:
    return machine.folder("COPILOT_HOME", machine.home / ".copilot")


def _claude_desktop(client: Client, machine: Machine) -> Location:
    folder = machine.app_data() / "Claude"
    if machine.platform == "win32":
        # The MSIX build reads only its package's folder, even where the older one is left over.
        local = machine.folder("LOCALAPPDATA", machine.home / "AppData" / "Local")
        packaged = local.glob("Packages/Claude_*/LocalCache/Roaming/Claude")
        folder = min(packaged, default=folder)
    return Location(client, _exists(folder), folder / "claude_desktop_config.json")


def _exists(path: Path) -> bool:
    # Unlike `Path.exists`, this does not raise for a folder that we may not enter.
    return os.path.exists(path)


_LOCATORS: dict[str, Callable[[Client, Machine], Location]] = {
    "claude-code": _claude_code,
    "codex": _codex,
    "gemini": _gemini,
    "cursor": _cursor,
    "windsurf": _windsurf,
    "devin": _devin,
    "vscode": _vscode,
    "copilot": _copilot,
    "qwen": _qwen,
    "claude-desktop": _claude_desktop,
}
