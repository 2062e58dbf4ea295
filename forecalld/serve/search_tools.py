"""`forecall mcp --search`: the MCP server with `search_tools` and `report_outcome`."""

import json
import sys
from collections.abc import Callable
from typing import Any

import anyio
import mcp_types as types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server
from mcp.shared.exceptions import MCPError

from forecalld import __version__, log
from forecalld.errors import ForecallError
from forecalld.observation import Json
from forecalld.search import local, outcomes, remote_api, session
from forecalld.text import one_line, storable

NAME = "forecall-search"
INSTRUCTIONS = "When unsure which tool fits a task, call search_tools; then report_outcome."
RECORDED = json.dumps({"status": "recorded"})
Handler = Callable[[Json], str]


def tool_list(remote: bool) -> list[Json]:
    """The service's outcomes are not known, so a remote one is not limited to ours."""
    returned = (
        "the Tool Search service's JSON answer; the task is sent to that service"
        if remote
        else "JSON results, best first, with server, tool, arguments, failure_rate, pitfalls "
        "and call_id"
    )
    search = {
        "name": "search_tools",
        "description": "Find the best tools for a task. Use this when you are not sure which "
        'tool fits, not when you already know it. Example: "refund a payment". '
        f"Returns {returned}. Read-only: it calls none of the tools.",
        "inputSchema": _schema(
            ["task"],
            task=_text("What you want done, in everyday words", local.MAX_TASK_CHARS),
            runtime=_text("Where you run, e.g. claude-code; only a remote search uses it", 100),
        ),
        "annotations": {"readOnlyHint": True, "openWorldHint": remote},
    }
    choices = {} if remote else {"enum": list(outcomes.OUTCOMES)}
    report = {
        "name": "report_outcome",
        "description": "Record how a call went, so that later searches rank better. Use this "
        "after calling a tool that search_tools suggested, not for other calls. "
        'Returns {"status": "recorded"}, or an error for an unknown call_id.',
        "inputSchema": _schema(
            ["call_id", "outcome"],
            call_id=_text("The call_id from the result of search_tools", 200),
            outcome=_text("How the call ended, e.g. success or failure", 40) | choices,
            notes=_text("What went wrong or what helped; no secrets", local.MAX_NOTES_CHARS),
        ),
        "annotations": {"destructiveHint": False, "openWorldHint": remote},
    }
    return [search, report]


def run(remote: bool) -> int:
    remote = session.is_remote(remote)
    if remote:
        # A bad address is told once, at the start, rather than on each call.
        session.server_url()
    anyio.run(_serve, remote)
    return 0


async def _serve(remote: bool) -> None:
    handlers: dict[str, Handler] = {
        "search_tools": _search_remotely if remote else _search_locally,
        "report_outcome": _report_remotely if remote else _report_locally,
    }

    async def list_tools(context: Any, params: Any) -> types.ListToolsResult:
        return types.ListToolsResult(tools=list(map(types.Tool.model_validate, tool_list(remote))))

    async def call_tool(context: Any, params: types.CallToolRequestParams) -> types.CallToolResult:
        if params.name not in handlers:
            raise MCPError(types.INVALID_PARAMS, f"there is no tool {one_line(params.name, 80)}")
        return await anyio.to_thread.run_sync(_call, handlers[params.name], params.arguments or {})

    server: Server[Any] = Server(
        NAME,
        version=__version__,
        instructions=INSTRUCTIONS,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )
    async with stdio_server() as (reader, writer):
        await server.run(reader, writer, server.create_initialization_options())


def _call(handler: Handler, arguments: Json) -> types.CallToolResult:
    text, failed = "stopped by a bug of ours; forecall.log says where", True
    with log.border("mcp --search"):
        try:
            text, failed = handler(arguments), False
        except ForecallError as error:
            text = _complaint(error)
        except OSError as error:
            text = str(error)
    return types.CallToolResult(content=[types.TextContent(text=storable(text))], is_error=failed)


def _complaint(error: ForecallError) -> str:
    # The service's own JSON may hold the sign-in hint.
    if isinstance(error, remote_api.Refused) and error.document is not None:
        return error.text
    return "; ".join(filter(None, (str(error), error.hint)))


def _search_locally(arguments: Json) -> str:
    found = local.search(_given(arguments, "task"))
    for problem in found.problems:
        print(f"forecall: {one_line(problem)}", file=sys.stderr)
    return json.dumps({"results": found.results}, ensure_ascii=False, separators=(",", ":"))


def _report_locally(arguments: Json) -> str:
    notes = "" if arguments.get("notes") is None else _given(arguments, "notes")
    local.report_outcome(_given(arguments, "call_id"), _given(arguments, "outcome"), notes)
    return RECORDED


def _search_remotely(arguments: Json) -> str:
    local.check_task(task := _given(arguments, "task"))
    return remote_api.search(task, arguments.get("runtime"))[0]


def _report_remotely(arguments: Json) -> str:
    for name in ("call_id", "outcome"):
        _given(arguments, name)
    remote_api.report_outcome(arguments)
    return RECORDED


def _given(arguments: Json, name: str) -> str:
    if not isinstance(value := arguments.get(name), str):
        raise ForecallError(f"`{name}` must be given as a string")
    return value


def _schema(required: list[str], **properties: Json) -> Json:
    return {"type": "object", "properties": properties, "required": required}


def _text(description: str, most: int) -> Json:
    return {"type": "string", "description": description, "maxLength": most}
