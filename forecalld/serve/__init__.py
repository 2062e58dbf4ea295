"""What Forecall serves: its MCP tools, the relay, and a team's KB."""
