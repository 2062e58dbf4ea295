"""The MCP server of the `kb_*` tools, over whichever KB answers them."""

import os
from typing import Any

from mcp.server import Server

from forecalld import paths
from forecalld.control import daemon_client
from forecalld.errors import ForecallError
from forecalld.json_values import Json
from forecalld.serve.kb_definitions import INSTRUCTIONS, TOOLS
from forecalld.serve.tool_server import Context, RunTool, serve_stdio, tool_server


def make_server(run_tool: RunTool) -> Server[Any]:
    return tool_server("forecall", INSTRUCTIONS, TOOLS, run_tool)


def run_local() -> int:
    """Serves this machine's KB over stdio until the client closes it."""
    # MCP names no conversation, but a client starts a server like this one for each.
    conversation = os.urandom(8).hex()
    # A client starts it in the project, whose notes then apply.
    folder = paths.working_folder()
    was_set_up = paths.launcher_file().exists()

    def ask_daemon(_: Context, name: str, arguments: Json) -> Json:
        if was_set_up and not paths.launcher_file().exists():
            raise ForecallError("Forecall was removed from this machine", "go on without it")
        asker = {"caller": conversation, "folder": folder}
        return dict(daemon_client.request("kb.tool", name=name, arguments=arguments, **asker))

    serve_stdio(make_server(ask_daemon))
    return 0
