"""The servers that a user has refused or switched off, outside of those servers' own entries."""

from collections.abc import Callable, Collection, Sequence
from fnmatch import fnmatchcase
from pathlib import Path

from forecalld.clients.catalog import CLIENTS
from forecalld.clients.documents import read_document
from forecalld.json_values import Json, items_of, table, text_of

MANAGED_CLAUDE_SETTINGS = tuple(
    Path(folder, "managed-settings.json") for folder in CLIENTS["claude-code"].managed_folders
)
IsOff = Callable[[str], bool]


def claude_folder(servers_file: Path) -> Path:
    """`.claude.json` lies beside `~/.claude`, but inside a folder that CLAUDE_CONFIG_DIR names."""
    beside = servers_file.parent / ".claude"
    return beside if servers_file.parent == Path.home() or beside.is_dir() else servers_file.parent


def claude_settings_files(servers_file: Path, folders: Sequence[Path]) -> list[Path]:
    """The weakest first."""
    names = ("settings.json", "settings.local.json")
    places = (claude_folder(servers_file), *(folder / ".claude" for folder in folders))
    return [*(place / name for place in places for name in names), *MANAGED_CLAUDE_SETTINGS]


def in_claude_code(
    file: Path, document: Json, folders: Sequence[Path], from_project_files: Collection[str]
) -> IsOff:
    """A settings file that cannot be read raises an error, since it may hold a refusal."""
    places = [
        document,
        *(table(document, "projects", str(folder)) for folder in folders),
        *map(read_document, claude_settings_files(file, folders)),
    ]
    refused = _listed(places, "disabledMcpjsonServers") & set(from_project_files)
    denied = {text_of(rule, "serverName") for rule in _items(places, "deniedMcpServers")}
    off = refused | denied | _listed(places, "disabledMcpServers")
    return lambda alias: alias in off


def in_gemini(file: Path, documents: Sequence[Json], *, globs: bool = False) -> IsOff:
    """Gemini CLI compares names whatever their case. Qwen Code also takes `*` and `?` in them."""
    sections = [table(document, "mcp") for document in documents]
    toggles = read_document(file.with_name("mcp-server-enablement.json"))
    disabled = {name for name in toggles if table(toggles, name).get("enabled") is False}
    off = {name.lower() for name in disabled | _listed(sections, "excluded")}
    lists = ({name.lower() for name in _listed([one], "allowed")} for one in sections)
    allowed = [names for names in lists if names]

    def is_among(alias: str, names: set[str]) -> bool:
        alias = alias.lower()
        return alias in names or (globs and any(fnmatchcase(alias, name) for name in names))

    return lambda alias: is_among(alias, off) or not all(is_among(alias, one) for one in allowed)


def in_copilot(file: Path) -> IsOff:
    off = _listed([read_document(file.with_name("settings.json"))], "disabledMcpServers")
    return lambda alias: alias in off


def _items(places: Sequence[Json], key: str) -> list[object]:
    return [item for place in places for item in items_of(place, key)]


def _listed(places: Sequence[Json], key: str) -> set[str]:
    return {name for name in _items(places, key) if isinstance(name, str)}
