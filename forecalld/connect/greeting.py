"""What each side says of itself when a session opens, in either era of the protocol."""

from dataclasses import dataclass

from mcp.types.version import LATEST_MODERN_VERSION

from forecalld import __version__
from forecalld.json_values import Json, items_of, table

META = "io.modelcontextprotocol/"
_CLIENT = {"name": "forecall", "version": __version__}


@dataclass(frozen=True)
class Greeting:
    version: str
    modern: bool
    server: Json
    instructions: object
    has_tools: bool
    tools_may_change: bool = False


def initialize_params(version: str) -> Json:
    return {"protocolVersion": version, "capabilities": {}, "clientInfo": _CLIENT}


def modern_meta() -> Json:
    """The stateless era has no handshake, so each request says this in its `_meta`."""
    return {
        f"{META}protocolVersion": LATEST_MODERN_VERSION,
        f"{META}clientCapabilities": {},
        f"{META}clientInfo": _CLIENT,
    }


def from_initialize(result: Json, offered: str) -> Greeting:
    version = result.get("protocolVersion")
    fits_a_header = isinstance(version, str) and version.isascii() and version.isprintable()
    agreed = str(version).strip() if fits_a_header else offered
    return _greeting(result, agreed, table(result, "serverInfo"), modern=False)


def from_discover(result: Json) -> Greeting | None:
    """None for a server that does not speak the stateless era."""
    if LATEST_MODERN_VERSION not in items_of(result, "supportedVersions"):
        return None
    server = table(result, "_meta", f"{META}serverInfo")
    return _greeting(result, LATEST_MODERN_VERSION, server, modern=True)


def _greeting(result: Json, version: str, server: Json, *, modern: bool) -> Greeting:
    return Greeting(
        version,
        modern,
        server,
        instructions=result.get("instructions"),
        has_tools="tools" in table(result, "capabilities"),
        tools_may_change=table(result, "capabilities", "tools").get("listChanged") is True,
    )
