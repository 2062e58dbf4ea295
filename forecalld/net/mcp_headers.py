"""The HTTP headers that let a gateway route an MCP request without reading its body.

The SDK is slow to load, so it is used only for the few tools that want arguments in headers.
"""

import base64
import re
from collections.abc import Mapping
from contextlib import suppress

from forecalld.json_values import Json, table, text_of

SESSION_HEADER = "Mcp-Session-Id"
VERSION_HEADER = "MCP-Protocol-Version"
_NAMED_BY = {"tools/call": "name", "prompts/get": "name", "resources/read": "uri"}
_PLAIN_HEADER = re.compile(r"(?!=\?base64\?)[!-~]([ -~]*[!-~])?")


def of_session(version: str, session: str = "") -> dict[str, str]:
    """For the revisions that begin with a handshake."""
    return _encoded({SESSION_HEADER: session, VERSION_HEADER: version})


def of_request(
    version: str, method: str, params: Json, schemas: Mapping[str, object]
) -> dict[str, str]:
    """For revision 2026-07-28 and later. `schemas` has input schemas by the name of the tool."""
    name = text_of(params, _NAMED_BY[method]) if method in _NAMED_BY else ""
    headers = _encoded({VERSION_HEADER: version, "Mcp-Method": method, "Mcp-Name": name})
    if method == "tools/call" and name in schemas:
        headers |= _of_arguments(schemas[name], params.get("arguments"))
    return headers


def _encoded(headers: dict[str, str]) -> dict[str, str]:
    return {name: _header_value(value) for name, value in headers.items() if value}


def _header_value(value: str) -> str:
    if _PLAIN_HEADER.fullmatch(value):
        return value
    return f"=?base64?{base64.b64encode(value.encode(errors='replace')).decode()}?="


def _of_arguments(schema: object, arguments: object) -> dict[str, str]:
    from mcp.shared import inbound

    if not inbound.find_invalid_x_mcp_header(schema):
        with suppress(UnicodeError):
            return inbound.mcp_param_headers(inbound.x_mcp_header_map(schema), table(arguments))
    return {}
