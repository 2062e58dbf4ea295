"""Calls each tool rightly and wrongly, with no model, and marks the answers."""

from collections.abc import Callable, Iterator

from forecalld.connect.reply import Reply, read_reply
from forecalld.fit.axes import ERRORS, LEANNESS, Finding, Mark
from forecalld.fit.caller import Caller, ServerGone
from forecalld.fit.grading import failed, mark_error, mark_result, quote, typed_value
from forecalld.fit.listing import parameters
from forecalld.fit.samples import Mistake, fitting_arguments, mistakes
from forecalld.json_values import Json

ACCEPTED_SCORE = 2
HARVEST_LEVELS = 4
_ASKS_A_PERSON = read_reply({"resultType": "input_required"})


def probe(caller: Caller, tools: list[Json], progress: Callable[[str], None]) -> Iterator[Mark]:
    callable_ = {tool["name"]: tool for tool in tools if tool["name"] in caller.allowed}
    # Tools that need nothing go first: their results hold the ids that the others need.
    ordered = sorted(callable_.values(), key=lambda t: any(p.required for p in parameters(t)))
    known: dict[str, object] = {}
    for number, tool in enumerate(ordered, 1):
        progress(f"probe [{number}/{len(ordered)}] {tool['name']}")
        try:
            yield from _probe_tool(caller, tool, known)
        except ServerGone as gone:
            progress(f"the probe stops here: {gone}")
            message = f"The server did not come back, so the probe stopped at tool {number}."
            yield Mark(ERRORS, None, [Finding("server-gone", ERRORS, "error", message)])
            return


def _probe_tool(caller: Caller, tool: Json, known: dict[str, object]) -> Iterator[Mark]:
    name = tool["name"]
    # A tool that writes is never pointed at a real record.
    fitting = fitting_arguments(tool, None if name in caller.writers else known)
    reply = caller.call(name, fitting)
    if not failed(reply):
        _harvest(typed_value(reply), known, 0)
    yield _mark_fitting(name, reply, caller.secrets)
    for mistake in mistakes(tool, fitting):
        answer = caller.call(name, mistake.arguments)
        # A tool that always asks a person first shows nothing of its errors.
        if not answer == reply == _ASKS_A_PERSON:
            yield _mark_mistake(name, mistake, answer, reply, caller.secrets)


def _mark_fitting(tool: str, reply: Reply, secrets: list[str]) -> Mark:
    if reply.kind == "no_answer" and reply != _ASKS_A_PERSON:
        return mark_error(reply, tool, [], "a call fits the schema", secrets)
    if not failed(reply):
        return mark_result(reply, tool)
    message = f"No result to mark: a call that fits the schema got {quote(reply, secrets)}"
    return Mark(LEANNESS, None, [Finding("no-result", LEANNESS, "info", message, tool)])


def _mark_mistake(
    tool: str, mistake: Mistake, reply: Reply, fitting_reply: Reply, secrets: list[str]
) -> Mark:
    mark = mark_error(reply, tool, [mistake.argument], mistake.occasion, secrets)
    # Text that newly names the argument and what it should be is a complaint, however worded.
    clear = not any(found.rule == "error-unclear" for found in mark.findings)
    if failed(reply) or (clear and len(reply.text) < 300 and reply.text != fitting_reply.text):
        return mark
    message = f"When {mistake.occasion}, the call succeeds, so the agent never learns of it."
    found = Finding("mistake-accepted", ERRORS, "warning", message, tool, mistake.argument)
    return Mark(ERRORS, ACCEPTED_SCORE, [found])


def _harvest(value: object, known: dict[str, object], level: int) -> None:
    if level > HARVEST_LEVELS:
        return
    if isinstance(value, list) and value:
        _harvest(value[0], known, level + 1)
    for key, inner in value.items() if isinstance(value, dict) else ():
        if isinstance(inner, int) or (isinstance(inner, str) and "://" not in inner):
            known.setdefault(key, inner)
        else:
            _harvest(inner, known, level + 1)
