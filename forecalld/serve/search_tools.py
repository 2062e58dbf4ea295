"""`forecall mcp --search`: the MCP server with `search_tools` and `report_outcome`."""

import sys
from contextlib import closing
from functools import partial

from forecalld.errors import ForecallError
from forecalld.json_values import Json
from forecalld.search import local, outcomes
from forecalld.search.service import credentials, remote_api
from forecalld.serve.tool_server import Context, serve_stdio, tool_server
from forecalld.text import one_line

NAME = "forecall-search"
INSTRUCTIONS = "When unsure which tool fits a task, call search_tools; then report_outcome."
RECORDED = {"status": "recorded"}


def tool_list(remote: bool) -> list[Json]:
    """The service's outcomes are not known, so a remote one is not limited to ours."""
    returned = (
        "the Tool Search service's JSON answer; the task is sent to that service"
        if remote
        else "JSON results, best first, with server, tool, arguments, failure_rate, pitfalls "
        "and call_id"
    )
    search = {
        "name": "search_tools",
        "description": "Find the best tools for a task. Use this when you are not sure which "
        'tool fits, not when you already know it. Example: "refund a payment". '
        f"Returns {returned}. Read-only: it calls none of the tools.",
        "inputSchema": _schema(
            ["task"],
            task=_text("What you want done, in everyday words", local.MAX_TASK_CHARS),
            runtime=_text("Where you run, e.g. claude-code; only a remote search uses it", 100),
        ),
        "annotations": {"readOnlyHint": True, "openWorldHint": remote},
    }
    choices = {} if remote else {"enum": list(outcomes.OUTCOMES)}
    report = {
        "name": "report_outcome",
        "description": "Record how a call went, so that later searches rank better. Use this "
        "after calling a tool that search_tools suggested, not for other calls. "
        'Returns {"status": "recorded"}, or an error for an unknown call_id.',
        "inputSchema": _schema(
            ["call_id", "outcome"],
            call_id=_text("The call_id from the result of search_tools", 200),
            outcome=_text("How the call ended, e.g. success or failure", 40) | choices,
            notes=_text("What went wrong or what helped; no secrets", local.MAX_NOTES_CHARS),
        ),
        "annotations": {"destructiveHint": False, "openWorldHint": remote},
    }
    return [search, report]


def run(remote: bool) -> int:
    remote = credentials.is_remote(remote)
    with closing(local.Searcher()) as searcher:
        run_tool = _run_remotely if remote else partial(_run_locally, searcher)
        serve_stdio(tool_server(NAME, INSTRUCTIONS, tool_list(remote), run_tool))
    return 0


def _run_locally(searcher: local.Searcher, _: Context, name: str, arguments: Json) -> Json:
    if name == "report_outcome":
        notes = "" if arguments.get("notes") is None else _given(arguments, "notes")
        searcher.report_outcome(_given(arguments, "call_id"), _given(arguments, "outcome"), notes)
        return RECORDED
    found = searcher.search(_given(arguments, "task"))
    for problem in found.problems:
        print(f"forecall: {one_line(problem)}", file=sys.stderr)
    return {"results": found.results}


def _run_remotely(_: Context, name: str, arguments: Json) -> Json | str:
    try:
        if name == "report_outcome":
            for required in ("call_id", "outcome"):
                _given(arguments, required)
            remote_api.report_outcome(arguments)
            return RECORDED
        local.check_task(task := _given(arguments, "task"))
        return remote_api.search(task, arguments.get("runtime"))[0]
    except remote_api.Refused as error:
        # The service's own JSON may hold the sign-in hint.
        raise (error if error.document is None else ForecallError(error.text)) from None


def _given(arguments: Json, name: str) -> str:
    if not isinstance(value := arguments.get(name), str):
        raise ForecallError(f"`{name}` must be given as a string")
    return value


def _schema(required: list[str], **properties: Json) -> Json:
    return {"type": "object", "properties": properties, "required": required}


def _text(description: str, most: int) -> Json:
    return {"type": "string", "description": description, "maxLength": most}
