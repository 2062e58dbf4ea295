"""A made-up MCP server. Each tool has a rule that its definition leaves out.

`office.py NAME` serves the tools of the pitfall of that name.
"""

import re
import sys

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError


def list_invoices(customer: str, since: str = "", start_date: str = "") -> str:
    """List a customer's invoices from a date on."""
    if since:
        raise ToolError("400 Bad Request: the query could not be run")
    return f"invoices of {customer} from {start_date or 'the beginning'}"


def add_to_cart(items: list[dict]) -> str:
    """Add products to the cart."""
    for item in items:
        if not {"title", "count"} <= item.keys():
            raise ToolError("Invalid item: each needs `title` and `count`")
    return "added " + ", ".join(f"{item['count']} {item['title']}" for item in items)


def get_sales(day: str) -> str:
    """Get the sales of one day."""
    if not re.fullmatch(r"\d{8}", day):
        raise ToolError("Invalid day: expected the format YYYYMMDD")
    return f"sales on {day}"


def get_order(order_id: str) -> str:
    """Get an order."""
    if not re.fullmatch(r"ORD-\d+", order_id):
        raise ToolError("Invalid order_id: it must start with ORD-")
    return f"order {order_id}"


def list_tickets(team: str, status: str) -> str:
    """List a team's tickets that have a status."""
    if status not in ("open", "resolved"):
        raise ToolError("Invalid status: must be one of open, resolved")
    return f"{status} tickets of {team}"


def create_task(title: str, priority: str) -> str:
    """Create a task with a priority."""
    if priority not in ("P1", "P2", "low"):
        raise ToolError("422 Unprocessable Entity")
    return f"created {title} as {priority}"


def refund(payment: str, reason: str = "") -> str:
    """Refund a payment."""
    if not reason:
        raise ToolError("`reason` is required for a refund")
    return f"refunded {payment}"


def get_logs(service: str, limit: int) -> str:
    """Get a service's latest log lines."""
    if limit > 50:
        raise ToolError("`limit` must be at most 50")
    return f"{limit} lines of {service}"


def search_docs(query: str) -> str:
    """Search the documentation."""
    raise ToolError("This operation is not supported on your plan")


def find_pages(query: str) -> str:
    """Find pages by keyword."""
    return f"pages about {query}"


def get_weather(city: str) -> str:
    """Get the weather in a city."""
    return f"sunny in {city}"


TOOLS = {
    "renamed": [list_invoices],
    "nested": [add_to_cart],
    "date": [get_sales],
    "prefix": [get_order],
    "allowed": [list_tickets],
    "unexplained": [create_task],
    "omitted": [refund, get_weather],
    "limit": [get_logs],
    "unsupported": [search_docs, find_pages, get_weather],
}

if __name__ == "__main__":
    server = MCPServer("office", log_level="CRITICAL")
    for tool in TOOLS[sys.argv[1]]:
        server.add_tool(tool, structured_output=False)
    server.run()
