"""A Messages API that plays the agent, the judge, the task writer and the rewriter by script."""

import json
from collections import defaultdict

READS = {"readOnlyHint": True}
KEY = "test-" + "model-key"


def tool(name, description="Does it.", annotations=READS, **properties):
    schema = {"type": "object", "properties": properties, "required": list(properties)}
    return {
        "name": name,
        "description": description,
        "inputSchema": schema,
        "annotations": annotations,
    }


def task(name, *expected, text="Find the note about soup."):
    return {
        "taskId": name,
        "description": text,
        "multiStep": False,
        "lowSignal": False,
        "expectedTools": expected,
    }


def message(*blocks, stop="end_turn"):
    usage = {"input_tokens": 100, "output_tokens": 10}
    return {
        "type": "message",
        "role": "assistant",
        "content": blocks,
        "stop_reason": stop,
        "usage": usage,
    }


def says(value):
    return message({"type": "text", "text": value if isinstance(value, str) else json.dumps(value)})


def uses(name, **arguments):
    return message(
        {"type": "tool_use", "id": "t1", "name": name, "input": arguments}, stop="tool_use"
    )


def steps(*turns):
    """An agent that takes these turns in each attempt, and then answers."""
    return lambda body: [*turns, says("Done.")][len(body["messages"]) // 2]


def first(*answers, then):
    left = list(answers)
    return lambda body: left.pop(0) if left else then(body)


class Messages:
    """Each role is a function of the request, giving a message, an HTTP status or a raw body."""

    def __init__(self):
        self.agent = steps()
        self.judge = lambda body: says({"score": 8})
        self.writer = self.rewriter = lambda body: 500
        self.asked = defaultdict(list)

    def __call__(self, request):
        body = json.loads(request.body)
        roles = {"You judge": "judge", "You write": "writer", "You rewri": "rewriter"}
        role = roles.get(body["system"][:9], "agent")
        self.asked[role].append(body)
        answer = getattr(self, role)(body) if KEY in str(request.headers) else 401
        if isinstance(answer, int):
            error = {"type": "error", "error": {"message": f"no, {KEY}"}}
            headers = {"retry-after-ms": "1", "Location": "/elsewhere"}
            request.reply(answer, json.dumps(error), headers=headers)
        else:
            request.reply(200, answer if isinstance(answer, str) else json.dumps(answer))
