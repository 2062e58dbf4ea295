"""A stdio MCP server that offers the tools in the JSON file named by its argument."""

import json
import sys
from pathlib import Path

RESULTS = {
    "initialize": {
        "protocolVersion": "2025-06-18",
        "capabilities": {"tools": {}},
        "serverInfo": {"name": "library", "version": "1"},
    },
    "tools/list": {"tools": json.loads(Path(sys.argv[1]).read_text())["tools"]},
}
for line in sys.stdin:
    request = json.loads(line)
    if "id" in request:
        result = RESULTS.get(request["method"])
        answer = {"result": result} if result else {"error": {"code": -32601, "message": "unknown"}}
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **answer}), flush=True)
