"""A shop with one tool, whose description leaves out a rule. It needs nothing but Python."""

import json
import sys

DATE = {"type": "string", "description": "The first day, as YYYY-MM-DD."}
TOOL = {
    "name": "list_orders",
    "description": "List orders.",
    "inputSchema": {"type": "object", "properties": {"from": DATE, "since": DATE}},
}


def answer(method, params):
    if method == "initialize":
        about = {"capabilities": {"tools": {}}, "serverInfo": {"name": "shop", "version": "1"}}
        return {"result": {"protocolVersion": "2025-06-18", **about}}
    if method == "tools/list":
        return {"result": {"tools": [TOOL]}}
    if method == "tools/call":
        works = "since" in params.get("arguments", {})
        text = "3 orders" if works else "400 Bad Request: the range needs a start"
        return {"result": {"content": [{"type": "text", "text": text}], "isError": not works}}
    return {"error": {"code": -32601, "message": "Method not found"}}


for line in sys.stdin:
    request = json.loads(line)
    if "id" in request:
        reply = answer(request["method"], request.get("params", {}))
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **reply}), flush=True)
