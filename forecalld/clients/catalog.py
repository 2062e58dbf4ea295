"""The clients that we know, as data. Adding one is a row here and a function in `locations`."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Literal

# The alias of our server in every client, and that of the optional search server.
OUR_ALIAS = "forecall"
SEARCH_ALIAS = "forecall-search"
OUR_SERVERS = (OUR_ALIAS, SEARCH_ALIAS)
# What the clients call a remote server's address in its entry.
URL_KEYS = ("url", "httpUrl", "serverUrl")
Role = Literal["sensor", "hint", "guard"]
Syntax = Literal["a BOM", "a comment", "a trailing comma"]


@dataclass(frozen=True)
class HookEvent:
    name: str
    matcher: str = ""
    # What the event is good for. It is registered when any of these is wanted.
    roles: tuple[Role, ...] = ("sensor", "hint")
    # The first release did not install it, and works without it.
    is_newer: bool = False
    # Takes the place of `matcher` where hints are wanted.
    hint_matcher: str = ""

    def matcher_for(self, *, hint: bool) -> str:
        return self.hint_matcher if hint and self.hint_matcher else self.matcher


@dataclass(frozen=True, kw_only=True)
class Client:
    name: str
    title: str
    # The `--client` that covers it, where two programs share one.
    covered_by: str = ""
    # Another `--client` that takes it along, as that program's agent reads the same files.
    comes_with: str = ""
    servers_key: str = "mcpServers"
    # Files of servers inside a project, relative to its folder.
    project_files: tuple[str, ...] = ()
    # "" for a client that takes only stdio servers, and so needs our relay.
    url_key: str = "url"
    headers_key: str = "headers"
    http_fields: Mapping[str, object] = field(default_factory=dict)
    stdio_fields: Mapping[str, object] = field(default_factory=dict)
    # Whether it fills in `${NAME}` in a server's entry, and whether a bare `$NAME` too.
    expands_variables: bool = True
    expands_bare_variables: bool = False
    # Whether it holds its file of servers by making a folder `FILE.lock` while it writes.
    locks_servers_file: bool = False
    hook_events: tuple[HookEvent, ...] = ()
    # What stands beside `command` in a hook, and whether hooks come in groups with a matcher.
    hook_fields: Mapping[str, object] = field(default_factory=dict)
    grouped_hooks: bool = True
    # Keys that the file of hooks is invalid without.
    hooks_header: Mapping[str, object] = field(default_factory=dict)
    # Whether a hook runs only once the user's trust in it is noted in the file of servers.
    hooks_need_trust: bool = False
    # Its hooks can bring advice about a tool before the first call of that tool.
    hints_before_call: bool = False
    # The file beside that of its servers which can switch hooks off, if not the file of hooks.
    settings_name: str = ""
    # Where an administrator's settings lie, which can forbid the user's hooks.
    managed_folders: tuple[str, ...] = ()
    # In its file of hooks, the entry of `permissions.allow` for our read-only tool.
    lookup_rule: str = ""
    instructions_header: str = ""
    instructions_limit: int | None = None
    # Where the user enters instructions, in a client that keeps them in no file.
    paste_into: str = ""
    # What makes the client refuse or ignore its file of servers, and its file of hooks.
    servers_refuse: tuple[Syntax, ...] = ()
    hooks_refuse: tuple[Syntax, ...] = ()
    # What the user must be told after any change, after a change of hooks, and after a removal.
    note: str = ""
    hook_note: str = ""
    removal_note: str = ""

    @property
    def option(self) -> str:
        return self.covered_by or self.name

    @property
    def needs_wrap(self) -> bool:
        """With no hooks, its calls are seen only by `forecall wrap`."""
        return not self.hook_events

    def is_among(self, options: Collection[str]) -> bool:
        return self.option in options or self.comes_with in options


_MCP_TOOLS = "mcp__.*"
_COMMAND_HOOK = {"type": "command", "timeout": 10}
_SESSION_START = HookEvent("SessionStart")
# Copilot CLI joins the names of server and tool with a hyphen, which no built-in tool's name has.
_COPILOT_TOOLS = ".+-.+"
_SUBAGENT_START = HookEvent("SubagentStart", roles=("hint",), is_newer=True)
_FOR_EVERY_FILE = '---\napplyTo: "**"\n---\n'

_ROWS = (
    Client(
        name="claude-code",
        title="Claude Code",
        project_files=(".mcp.json",),
        http_fields={"type": "http"},
        stdio_fields={"type": "stdio"},
        locks_servers_file=True,
        hook_events=(
            # ToolSearch is Claude Code's own tool, which loads the definitions of MCP tools.
            HookEvent("PostToolUse", _MCP_TOOLS, hint_matcher=f"{_MCP_TOOLS}|ToolSearch"),
            HookEvent("PostToolUseFailure", _MCP_TOOLS),
            _SESSION_START,
            _SUBAGENT_START,
            HookEvent("PreToolUse", _MCP_TOOLS, roles=("guard",)),
        ),
        hook_fields=_COMMAND_HOOK,
        hooks_refuse=("a comment", "a trailing comma"),
        managed_folders=("/etc/claude-code", "/Library/Application Support/ClaudeCode"),
        hints_before_call=True,
        lookup_rule=f"mcp__{OUR_ALIAS}__kb_lookup",
    ),
    Client(
        name="codex",
        title="Codex",
        servers_key="mcp_servers",
        project_files=(".codex/config.toml",),
        headers_key="http_headers",
        expands_variables=False,
        # A failed call raises no event, so the next call and the turn's end read the transcript.
        hook_events=(
            HookEvent("PostToolUse", _MCP_TOOLS),
            HookEvent("PreToolUse", _MCP_TOOLS),
            HookEvent("Stop", roles=("sensor",)),
            _SESSION_START,
            _SUBAGENT_START,
        ),
        hook_fields=_COMMAND_HOOK,
        hooks_need_trust=True,
        hints_before_call=True,
        hooks_refuse=("a BOM", "a comment", "a trailing comma"),
        hook_note="a new or changed hook runs only once you trust it. Type /hooks in Codex.",
        removal_note="a hook that changed or moved up needs your trust again; see /hooks in Codex.",
    ),
    Client(
        name="gemini",
        title="Gemini CLI",
        project_files=(".gemini/settings.json",),
        http_fields={"type": "http"},
        expands_bare_variables=True,
        # The hint for a failure waits for the next MCP success or the next prompt.
        hook_events=(
            HookEvent("AfterTool", "mcp_.*"),
            HookEvent("BeforeAgent", roles=("hint",)),
            _SESSION_START,
            HookEvent("BeforeTool", "mcp_.*", roles=("guard",)),
        ),
        # Gemini counts in milliseconds.
        hook_fields={"name": "forecall", "type": "command", "timeout": 10_000},
        hints_before_call=True,
        servers_refuse=("a BOM", "a trailing comma"),
        hook_note="a hint comes with the next MCP success or prompt, not with the error itself.",
        note="servers and hooks run only in folders that you have trusted there.",
    ),
    Client(
        name="cursor",
        title="Cursor",
        project_files=(".cursor/mcp.json",),
        hook_events=(
            HookEvent("afterMCPExecution", roles=("sensor",)),
            HookEvent("postToolUseFailure", "MCP:.*"),
            HookEvent("sessionStart", roles=("hint",), is_newer=True),
        ),
        grouped_hooks=False,
        hooks_header={"version": 1},
        paste_into="Settings, Rules, User Rules",
        servers_refuse=("a trailing comma",),
    ),
    Client(
        name="windsurf",
        title="Windsurf",
        url_key="serverUrl",
        hook_events=(HookEvent("post_mcp_tool_use", roles=("sensor",)),),
        hook_fields={"show_output": False},
        grouped_hooks=False,
        instructions_limit=6000,
    ),
    Client(
        name="devin",
        title="Devin Desktop",
        covered_by="windsurf",
        hook_events=(HookEvent("PostToolUse", _MCP_TOOLS, roles=("sensor",)),),
        hook_fields=_COMMAND_HOOK,
    ),
    Client(
        name="vscode",
        title="VS Code",
        servers_key="servers",
        project_files=(".vscode/mcp.json",),
        http_fields={"type": "http"},
        stdio_fields={"type": "stdio"},
        instructions_header=_FOR_EVERY_FILE,
    ),
    Client(
        name="copilot",
        title="Copilot CLI",
        comes_with="vscode",
        project_files=(".mcp.json", ".github/mcp.json"),
        http_fields={"type": "http", "tools": ["*"]},
        stdio_fields={"type": "stdio", "tools": ["*"]},
        hook_events=(
            HookEvent("PostToolUse", _COPILOT_TOOLS),
            HookEvent("PostToolUseFailure", _COPILOT_TOOLS),
            _SESSION_START,
            _SUBAGENT_START,
            HookEvent("PreToolUse", _COPILOT_TOOLS, roles=("guard",)),
        ),
        hook_fields={"type": "command", "timeoutSec": 10},
        grouped_hooks=False,
        hooks_header={"version": 1},
        hints_before_call=True,
        settings_name="settings.json",
        instructions_header=_FOR_EVERY_FILE,
    ),
    Client(
        name="qwen",
        title="Qwen Code",
        project_files=(".qwen/settings.json",),
        # Its `url` means the older transport, SSE.
        url_key="httpUrl",
        expands_bare_variables=True,
        hook_events=(
            HookEvent("PostToolUse", _MCP_TOOLS, hint_matcher=f"{_MCP_TOOLS}|tool_search"),
            HookEvent("PostToolUseFailure", _MCP_TOOLS),
            _SESSION_START,
            HookEvent("PreToolUse", _MCP_TOOLS, roles=("guard",)),
        ),
        # Every version reads a timeout of 1,000 or more as milliseconds.
        hook_fields={"name": "forecall", "type": "command", "timeout": 10_000},
        hints_before_call=True,
    ),
    Client(
        name="claude-desktop",
        title="Claude Desktop",
        url_key="",
        expands_variables=False,
        servers_refuse=("a BOM", "a comment", "a trailing comma"),
        note="it rewrites its file while it runs. If it is open, quit it and run setup again.",
    ),
)
CLIENTS = {client.name: client for client in _ROWS}
