"""An MCP server for a fixed list of tools, whose failures reach the agent as tool errors."""

import json
import logging
from collections.abc import Callable, Sequence
from typing import Any

import anyio
from mcp import MCPError, types
from mcp.server import Server, ServerRequestContext
from mcp.server.stdio import stdio_server

from forecalld import __version__, log
from forecalld.errors import ForecallError
from forecalld.json_values import Json
from forecalld.text import storable

Context = ServerRequestContext[Any]
# Takes the request, the tool's name and its arguments, and may block. A string is sent as it is.
RunTool = Callable[[Context, str, Json], Json | str]


def tool_server(
    name: str, instructions: str, definitions: Sequence[Json], run_tool: RunTool
) -> Server[Any]:
    # The SDK's warnings quote the message that it could not handle.
    logging.getLogger("mcp").setLevel(logging.CRITICAL + 1)
    tools = {tool["name"]: types.Tool.model_validate(tool) for tool in definitions}

    async def list_tools(_: Context, __: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=list(tools.values()))

    async def call_tool(
        context: Context, call: types.CallToolRequestParams
    ) -> types.CallToolResult:
        if call.name not in tools:
            raise MCPError(types.INVALID_PARAMS, f"Unknown tool; there are {', '.join(tools)}")
        return await anyio.to_thread.run_sync(_result, run_tool, context, call)

    return Server(
        name,
        version=__version__,
        instructions=instructions,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )


def serve_stdio(server: Server[Any]) -> None:
    """Returns once the client has closed its end."""

    async def serve() -> None:
        async with stdio_server() as (reading, writing):
            await server.run(reading, writing, server.create_initialization_options())

    anyio.run(serve)


def _result(
    run_tool: RunTool, context: Context, call: types.CallToolRequestParams
) -> types.CallToolResult:
    problem = "Forecall met a bug of its own; go on without it."
    with log.border(call.name):
        try:
            answer = run_tool(context, call.name, call.arguments or {})
        except ForecallError as error:
            problem = f"{error}; {error.hint}" if error.hint else str(error)
        else:
            if isinstance(answer, str):
                return types.CallToolResult(content=[types.TextContent(text=answer)])
            text = types.TextContent(text=json.dumps(answer, ensure_ascii=False))
            return types.CallToolResult(content=[text], structured_content=answer)
    return types.CallToolResult(content=[types.TextContent(text=storable(problem))], is_error=True)
