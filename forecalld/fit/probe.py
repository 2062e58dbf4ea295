"""Calls each tool rightly and wrongly, with no model, and marks the answers."""

from collections.abc import Callable, Iterator

from forecalld.connect.reply import Reply
from forecalld.fit.axes import ERRORS, LEANNESS, Finding, Mark
from forecalld.fit.caller import Caller
from forecalld.fit.grading import failed, mark_error, mark_result, quote, typed_value
from forecalld.fit.listing import parameters
from forecalld.fit.samples import Mistake, fitting_arguments, mistakes
from forecalld.json_values import Json

ACCEPTED_SCORE = 2
HARVEST_LEVELS = 4


def probe(caller: Caller, tools: list[Json], progress: Callable[[str], None]) -> Iterator[Mark]:
    callable_ = {tool["name"]: tool for tool in tools if tool["name"] in caller.allowed}
    # Tools that need nothing go first: their results hold the ids that the others need.
    ordered = sorted(callable_.values(), key=lambda t: any(p.required for p in parameters(t)))
    known: dict[str, object] = {}
    for number, tool in enumerate(ordered, 1):
        name = tool["name"]
        progress(f"probe [{number}/{len(ordered)}] {name}")
        # A tool that writes is never pointed at a real record.
        fitting = fitting_arguments(tool, None if name in caller.writers else known)
        reply = caller.call(name, fitting)
        if failed(reply):
            message = (
                f"No result to mark: a call that fits the schema got {quote(reply, caller.secrets)}"
            )
            yield Mark(LEANNESS, None, [Finding("no-result", LEANNESS, "info", message, name)])
        else:
            _harvest(typed_value(reply), known, 0)
            yield mark_result(reply, name)
        # If it cannot answer a right call, its silence at a wrong one says nothing.
        for mistake in mistakes(tool, fitting) if reply.kind != "no_answer" else ():
            yield _mark_mistake(
                name, mistake, caller.call(name, mistake.arguments), reply, caller.secrets
            )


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
