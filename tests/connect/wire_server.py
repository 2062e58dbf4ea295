"""An MCP server written on the bare wire, so that it can be old, new or broken.

`python wire_server.py SPEC_FILE` serves stdio; `serving(...)` serves HTTP and SSE on loopback.
"""

import json
import os
import queue
import subprocess
import sys
import time
from contextlib import contextmanager, suppress

META = "io.modelcontextprotocol/"
INFO = {"name": "wire", "version": "1.2"}
GOOD = {"name": "good", "description": "Good.", "inputSchema": {"type": "object"}}


def answer(message, spec):
    if "id" not in message or "method" not in message:
        return None
    method, params = message["method"], message.get("params") or {}
    fault = spec.get("faults", {}).get(method)
    if fault == "exit":
        print("fatal: no database", file=sys.stderr, flush=True)
        os._exit(3)
    if fault == "ignore" or spec.get("pages", {}).get(params.get("cursor")) == "ignore":
        return None
    if fault:
        return fault.replace("ID", json.dumps(message["id"]))
    return json.dumps({"jsonrpc": "2.0", "id": message["id"], **outcome(method, params, spec)})


def outcome(method, params, spec):
    hello = {"capabilities": {"tools": {}}, "instructions": "Be kind."}
    if spec.get("modern") and f"{META}protocolVersion" not in params.get("_meta", {}):
        return {"error": {"code": -32022, "message": "old", "data": {"supported": ["2026-07-28"]}}}
    if method == "server/discover" and spec.get("modern"):
        meta = {f"{META}serverInfo": INFO}
        return {"result": {**hello, "supportedVersions": ["2026-07-28"], "_meta": meta}}
    if method == "initialize":
        return {"result": {**hello, "protocolVersion": "2025-06-18", "serverInfo": INFO}}
    if method == "tools/list" and "pages" in spec:
        found = spec["pages"].get(params.get("cursor", "first"))
        if found == "exit":
            os._exit(1)
        return {"result": found} if found else {"error": {"code": -32602, "message": "bad cursor"}}
    if method == "tools/list":
        return {"result": page(int(params.get("cursor", 0)), spec)}
    if method == "tools/call":
        return {"result": call(params, spec)}
    return {"error": {"code": -32601, "message": "Method not found"}}


def page(start, spec):
    tools = spec.get("tools", [GOOD])
    if "variable" in spec:
        tools = [{"name": os.environ.get(name), "cwd": os.getcwd()} for name in spec["variable"]]
    if step := spec.get("endless"):
        return {"tools": [GOOD], "nextCursor": str(start + (step == "advancing"))}
    more = {"nextCursor": str(start + 2)} if start + 2 < len(tools) else {}
    return {"tools": tools[start : start + 2], **more}


def call(params, spec):
    if log := spec.get("calls"):
        with open(log, "a") as file:
            print(json.dumps([params["name"], params["arguments"]]), file=file)
    result = spec.get("results", {}).get(params["name"], "done")
    if result == "exit":
        os._exit(1)
    return result if isinstance(result, dict) else {"content": [{"type": "text", "text": result}]}


def serve_stdio(spec):
    if pids := spec.get("pids"):
        child = subprocess.Popen(["sh", "-c", "trap '' TERM; exec sleep 100"])
        with open(pids, "a") as file:
            print(os.getpid(), child.pid, file=file)
    time.sleep(spec.get("start_seconds", 0))
    while spec.get("flood"):
        sys.stdout.write("x" * 2**20)
    for line in sys.stdin:
        if reply := answer(json.loads(line), spec):
            print(spec.get("noise", "") + reply, flush=True)


def command(folder, **spec):
    file = folder / f"spec-{len(list(folder.glob('spec-*')))}.json"
    file.write_text(json.dumps(spec))
    return [sys.executable, "-I", "-S", __file__, str(file)]


@contextmanager
def listening(handle):
    """Serves `handle(request)` on loopback. Gives the origin and the requests seen."""
    from http.server import BaseHTTPRequestHandler

    from tests.support import loopback

    seen = []

    class Request(BaseHTTPRequestHandler):
        def do_POST(self):
            self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            seen.append(self)
            with suppress(ConnectionError):
                handle(self)

        do_GET = do_DELETE = do_POST

        def reply(self, status, body="", kind="application/json", headers=None):
            self.send_response(status)
            for name, value in {"Content-Type": kind, **(headers or {})}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body.encode())

        def log_message(self, *args):
            pass

    with loopback.serving(Request) as origin:
        yield origin, seen


def streamable(request, transport, spec):
    if request.command != "POST":
        return request.reply(405)
    message = json.loads(request.body)
    session = {} if spec.get("modern") else {"Mcp-Session-Id": "s1"}
    if session and message["method"] != "initialize" and "Mcp-Session-Id" not in request.headers:
        return request.reply(400, "no session", "text/plain")
    if not session and request.headers["Mcp-Method"] != message["method"]:
        return request.reply(400, "no Mcp-Method", "text/plain")
    if not (reply := answer(message, spec)):
        return request.reply(202)
    if transport == "json":
        return request.reply(200, reply, headers=session)
    return request.reply(200, f": hi\r\ndata: {reply}\r\n\r\n", "text/event-stream", session)


@contextmanager
def serving(transport, **spec):
    """`json` and `events` are Streamable HTTP's two kinds of answer; `sse` is the old transport."""
    events = queue.SimpleQueue()

    def old(request):
        if request.command == "GET":
            request.reply(200, "event: endpoint\ndata: /messages\n\n", "text/event-stream")
            for reply in iter(events.get, None):
                request.wfile.write(f"event: message\ndata: {reply}\n\n".encode())
        elif request.path != "/messages":
            request.reply(405)
        else:
            request.reply(spec.get("post_status", 202))
            if reply := answer(json.loads(request.body), spec):
                events.put(reply)

    def new(request):
        streamable(request, transport, spec)

    with listening(old if transport == "sse" else new) as (origin, seen):
        try:
            yield f"{origin}/mcp", seen
        finally:
            events.put(None)


if __name__ == "__main__":
    with open(sys.argv[1]) as opened:
        serve_stdio(json.load(opened))
