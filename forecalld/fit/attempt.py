"""One attempt of a model at one task, with real tool calls."""

import json
import re
from collections.abc import Container, Iterator
from dataclasses import dataclass, field
from itertools import chain, count
from typing import Literal

from forecalld.connect.reply import Reply
from forecalld.fit.caller import Caller
from forecalld.fit.grading import failed
from forecalld.fit.listing import Listing, parameters
from forecalld.fit.model import Model, ToolUse
from forecalld.fit.tasks import Task
from forecalld.json_values import Json, items_of, table
from redaction.engine import hide

RESULT_CHARACTERS = 8000
CALLS_PER_TURN = 10
_PROMPT = "Do what the user asks, using the tools. Then answer briefly."
_NOT_CALLED = "This tool was not run: it does not exist, or may not be used in this test."


@dataclass(frozen=True)
class AgentCall:
    tool: str
    arguments: Json
    # By argument: `literal`, `traced` or `fabricated`.
    origins: dict[str, str]
    # None for a call that was not made.
    reply: Reply | None

    @property
    def succeeded(self) -> bool:
        return self.reply is not None and not failed(self.reply)


@dataclass
class Attempt:
    task: Task
    run: int
    ending: Literal["answered", "refused", "out_of_turns", "cut_off"] = "out_of_turns"
    calls: list[AgentCall] = field(default_factory=list)
    answer: str = ""
    tokens: int | None = 0
    verdict: int | None = None

    @property
    def worked(self) -> set[str]:
        """The tools whose last call succeeded."""
        last_calls = {call.tool: call for call in self.calls}
        return {tool for tool, call in last_calls.items() if call.succeeded}

    @property
    def passed(self) -> bool:
        return self.ending == "answered" and bool(self.worked) and self.task.expected <= self.worked


class Agent:
    """It is shown every tool, so that a wrong choice can be seen, but runs only those allowed."""

    def __init__(self, model: Model, caller: Caller, listing: Listing, max_turns: int) -> None:
        self._model, self._caller, self._max_turns = model, caller, max_turns
        self._system = f"{_PROMPT}\n\n{listing.instructions}".strip()
        self._names: dict[str, str] = {}
        # By tool: each argument's own name, under the one that the model is shown.
        self._arguments: dict[str, dict[str, str]] = {}
        self._offered = [self._offer(tool) for tool in listing.tools]

    def attempt(self, task: Task, run: int) -> Attempt:
        attempt = Attempt(task, run)
        messages: list[Json] = [{"role": "user", "content": task.description}]
        for _ in range(self._max_turns):
            turn = self._model.send(self._system, messages, self._offered)
            if attempt.tokens is None or turn.tokens is None:
                attempt.tokens = None
            else:
                attempt.tokens += turn.tokens
            if turn.stop_reason in ("refusal", "max_tokens") or not turn.uses:
                attempt.answer = turn.text
                attempt.ending = "refused" if turn.stop_reason == "refusal" else "answered"
                if turn.stop_reason in ("max_tokens", "model_context_window_exceeded"):
                    attempt.ending = "cut_off"
                break
            seen = "\n".join(call.reply.text for call in attempt.calls if call.reply)
            calls = [
                self._call(use, task, seen, n < CALLS_PER_TURN) for n, use in enumerate(turn.uses)
            ]
            attempt.calls += calls
            messages += [
                {"role": "assistant", "content": turn.blocks},
                {"role": "user", "content": list(map(_result_block, turn.uses, calls))},
            ]
        return attempt

    def _offer(self, tool: Json) -> Json:
        """The API takes fewer names and schemas than MCP does."""
        name = _accepted_name(tool["name"], "[^A-Za-z0-9_-]", self._names)
        self._names[name] = tool["name"]
        schema = tool.get("inputSchema", {})
        plain = {k: v for k, v in schema.items() if k not in ("anyOf", "oneOf", "allOf")}
        if len(plain) < len(schema):
            plain["properties"] = {p.name: p.schema or {} for p in parameters(tool)}
        plain, self._arguments[tool["name"]] = _with_accepted_arguments(plain)
        described = {"description": tool["description"]} if "description" in tool else {}
        return {"name": name, **described, "input_schema": plain | {"type": "object"}}

    def _call(self, use: ToolUse, task: Task, seen: str, in_limit: bool) -> AgentCall:
        name = self._names.get(use.name) or hide(use.name, self._caller.secrets)
        own_names = self._arguments.get(name, {})
        arguments = {own_names.get(key, key): value for key, value in table(use.input).items()}
        origins = {key: origin(value, task.description, seen) for key, value in arguments.items()}
        allowed = in_limit and name in self._caller.allowed and isinstance(use.input, dict)
        return AgentCall(
            name, arguments, origins, self._caller.call(name, arguments) if allowed else None
        )


def _accepted_name(name: str, refused: str, taken: Container[str]) -> str:
    """`refused` matches each character that the API does not take."""
    base = re.sub(refused, "_", name)[:64] or "_"
    numbered = (f"{base[:56]}_{number}" for number in count(2))
    return next(each for each in chain([base, f"{base}_"[:64]], numbered) if each not in taken)


def _with_accepted_arguments(schema: Json) -> tuple[Json, dict[str, str]]:
    """The API refuses a whole request for one argument such as `StartTime<`."""
    properties = table(schema, "properties")
    own_names = {name: name for name in properties if re.fullmatch(r"[A-Za-z0-9_.-]{1,64}", name)}
    if len(own_names) == len(properties):
        return schema, {}
    for name in [name for name in properties if name not in own_names]:
        own_names[_accepted_name(name, "[^A-Za-z0-9_.-]", own_names)] = name
    shown = {own: name for name, own in own_names.items()}
    renamed = {shown[own]: _noting_name(own, shown[own], each) for own, each in properties.items()}
    required = [shown.get(str(own), own) for own in items_of(schema, "required")]
    return schema | {"properties": renamed, "required": required}, own_names


def _noting_name(own: str, shown: str, schema: object) -> object:
    """The characters that were lost may be all that tells `Time<` from `Time>`."""
    return schema if own == shown else table(schema) | {"title": own}


def origin(value: object, task: str, seen: str) -> str:
    """Where the value could have come from. A compound value is as weak as its weakest part."""
    parts = list(_leaves(value))
    unstated = [part for part in parts if not _holds(task, part)]
    if not unstated:
        return "literal"
    return "traced" if all(_holds(seen, part) for part in unstated) else "fabricated"


def _leaves(value: object) -> Iterator[str]:
    if isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _leaves(inner)
    elif value not in ("", None):
        yield value if isinstance(value, str) else json.dumps(value)


def _holds(text: str, part: str) -> bool:
    """As a whole word: the 1 in `note-12` is no source for the number 1."""
    spellings = "|".join(map(re.escape, {part, json.dumps(part)[1:-1]}))
    return bool(re.search(rf"(?<![A-Za-z0-9])(?:{spellings})(?![A-Za-z0-9])", text, re.IGNORECASE))


def _result_block(use: ToolUse, call: AgentCall) -> Json:
    text = call.reply.text if call.reply else _NOT_CALLED
    if len(text) > RESULT_CHARACTERS:
        text = f"{text[:RESULT_CHARACTERS]}\n[cut, of {len(text):,} characters]"
    # The model is told what a client would tell it, so a failure that claims success still does.
    flagged = call.reply is None or call.reply.kind != "result"
    return {
        "type": "tool_result",
        "tool_use_id": use.id,
        "content": text or "(empty)",
        "is_error": flagged,
    }
