"""A stdio server that does as each call says. It loads little, so that it starts quickly."""

import json
import os
import subprocess
import sys

TOOLS = [
    {"name": "search", "description": "Finds orders.", "inputSchema": {"type": "object"}},
    {"name": "get.order", "inputSchema": {"type": "object", "required": ["id"]}},
]
REFUSAL = "Invalid arguments: q is not allowed"
STUBBORN = "trap '' TERM; echo $$; while :; do sleep 1; done"


def text(words, **more):
    return {"result": {"content": [{"type": "text", "text": words}], **more}}


def call(name, arguments):
    if "raw" in arguments:
        return arguments["raw"]
    if "exit" in arguments:
        print(arguments.get("saying", ""), file=sys.stderr, flush=True)
        os._exit(arguments["exit"])
    if name == "family":
        child = subprocess.Popen(["sh", "-c", STUBBORN], stdout=subprocess.PIPE)
        return text(f"{os.getpid()} {int(child.stdout.readline())}")
    if name == "search" and "query" not in arguments:
        return text(REFUSAL, isError=True)
    return None if name == "hang" else text("x" * arguments.get("size", 1))


for line in sys.stdin.buffer:
    request = json.loads(line)
    method, params = request.get("method"), request.get("params", {})
    answer = {"result": {"tools": TOOLS} if method == "tools/list" else {}}
    if method == "tools/call":
        answer = call(params["name"], params.get("arguments", {}))
    if answer and "id" in request:
        sys.stdout.write(json.dumps({"jsonrpc": "2.0", "id": request["id"], **answer}) + "\n")
        sys.stdout.flush()
