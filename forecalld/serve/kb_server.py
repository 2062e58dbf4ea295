"""The MCP server of the `kb_*` tools, over whichever KB answers them."""

import json
import logging
import os
from collections.abc import Callable
from typing import Any

import anyio
from mcp import MCPError, types
from mcp.server import Server, ServerRequestContext
from mcp.server.stdio import stdio_server

from forecalld import __version__, daemon_client, log
from forecalld.errors import ForecallError
from forecalld.observation import Json
from forecalld.serve.kb_definitions import INSTRUCTIONS, TOOLS

Context = ServerRequestContext[Any]
# Takes the request, the tool's name and its arguments. It may block.
RunTool = Callable[[Context, str, Json], Json]


def make_server(run_tool: RunTool) -> Server[Any]:
    # The SDK's warnings quote the message that it could not handle.
    logging.getLogger("mcp").setLevel(logging.CRITICAL + 1)
    tools = {tool["name"]: types.Tool.model_validate(tool) for tool in TOOLS}

    async def list_tools(_: Context, __: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=list(tools.values()))

    async def call_tool(
        context: Context, call: types.CallToolRequestParams
    ) -> types.CallToolResult:
        if call.name not in tools:
            raise MCPError(types.INVALID_PARAMS, f"Unknown tool; there are {', '.join(tools)}")
        return await anyio.to_thread.run_sync(_result, run_tool, context, call)

    return Server(
        "forecall",
        version=__version__,
        instructions=INSTRUCTIONS,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )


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
            text = types.TextContent(text=json.dumps(answer, ensure_ascii=False))
            return types.CallToolResult(content=[text], structured_content=answer)
    return types.CallToolResult(content=[types.TextContent(text=problem)], is_error=True)


def run_local() -> int:
    """Serves this machine's KB over stdio until the client closes it."""
    # MCP names no conversation, but a client starts a server like this one for each.
    conversation = os.urandom(8).hex()

    def ask_daemon(_: Context, name: str, arguments: Json) -> Json:
        return dict(
            daemon_client.request("kb.tool", name=name, arguments=arguments, caller=conversation)
        )

    async def serve(server: Server[Any]) -> None:
        async with stdio_server() as (reading, writing):
            await server.run(reading, writing, server.create_initialization_options())

    anyio.run(serve, make_server(ask_daemon))
    return 0
