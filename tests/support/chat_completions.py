"""A script of tool calls in the Chat Completions API, which Copilot CLI and Qwen Code speak."""

import json


def tool_results(request):
    return [json.dumps(one["content"]) for one in request["messages"] if one["role"] == "tool"]


def events(request, calls):
    """The next of `calls`, each a tool's full name and its arguments."""
    turn, delta, reason = len(tool_results(request)), {"content": "done"}, "stop"
    if turn < len(calls) and request.get("tools"):
        name, arguments = calls[turn]
        function = {"name": name, "arguments": json.dumps(arguments)}
        call = {"index": 0, "id": f"call_{turn}", "type": "function", "function": function}
        delta, reason = {"tool_calls": [call]}, "tool_calls"
    choice = {"index": 0, "delta": {"role": "assistant", **delta}, "finish_reason": reason}
    return [{"id": "1", "object": "chat.completion.chunk", "model": "mock", "choices": [choice]}]
