"""Speaking MCP to someone else's server."""
