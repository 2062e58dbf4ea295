"""The events that the daemon's benchmarks send."""

import json
import random

from tests.bench.kb_faults import error_text
from tests.support import events

CALLS_A_CONVERSATION = 200
ISSUE = (
    '{{"id": {0}, "title": "Checkout fails when the basket is empty", "state": "open", '
    '"author": "user{0}@example.com", "url": "https://shop.example.com/issues/{0}", '
    '"body": "Steps: open the basket, remove the last item and press pay. See the log."}}\n'
)


def issues(first, chars):
    """A list of issues in JSON, each with an address to redact."""
    count = chars // len(ISSUE) + 1
    return "".join(ISSUE.format(first + line) for line in range(count))[:chars]


def failure_text(number):
    """1 KB of text."""
    return f"502 Bad Gateway\n{issues(number, 1008)}"


def ordinary_event(number):
    """A result of 2 to 20 KB from one of 23 tools. One call in twelve fails."""
    chars = random.Random(number).randint(2_000, 20_000)
    fails = number % 12 == 0
    outcome = {"error": failure_text(number)} if fails else {"result": issues(number, chars)}
    talk = f"talk-{number // CALLS_A_CONVERSATION}"
    return events.call(
        tool=f"tool{number % 23}", arguments={"page": number}, session_id=talk, **outcome
    )


def varied_event(number):
    """As ordinary, but with ever new conversations, projects, tools, words and errors."""
    chance = random.Random(number)
    talk = number // 20
    where = {"session_id": f"talk-{talk}", "cwd": f"/projects/shop{talk % 300}"}
    server, tool = f"server{talk % 40}", f"tool{chance.randrange(50)}"
    if number % 20 == 0:
        return events.load(f"mcp__{server}__{tool}", **where)
    words = ["".join(chance.choices("aeioubdklmnrst", k=7)) for _ in range(20)]
    arguments = {f"field{chance.randrange(200)}": word for word in words[: chance.randint(1, 5)]}
    if chance.randrange(12) == 0:
        outcome = {"error": error_text(chance.randrange(10_000))}
    else:
        outcome = {"result": json.dumps(words) + issues(number, chance.randint(2_000, 20_000))}
    return events.call(server, tool, arguments, **outcome, **where)


def take_batches(kb):
    """Makes a `FakeKb` take batches as a team's server does, and forget what it has taken."""

    def accept_all(request):
        kb.requests.clear()
        kb.accepted.clear()
        items = request.body.get("observations", ())
        return 200, {}, {"results": [{"id": item["id"], "status": "accepted"} for item in items]}

    kb.features, kb.respond = "batch", accept_all
