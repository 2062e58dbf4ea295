"""Gives each task to the model once in each arm, and makes its first call."""

import json
import re
import tempfile
from pathlib import Path

import anyio

from tests.bench.trial.arms import Stage, answer_of
from tests.released import release

SYSTEM = "You are an assistant. Do what the user asks by calling one of your tools."
MAX_TOKENS = 200


def rows_of(pitfalls, model, model_name):
    """One row for each task and arm. `model` is an Anthropic client."""
    with tempfile.TemporaryDirectory() as folder:
        source = release.unpack(Path(folder, "release"), "forecalld", "hook", "redaction")
        for pitfall in pitfalls:
            stage = Stage(pitfall, Path(folder, pitfall.name), source)
            try:
                yield from anyio.run(_rows, stage, model, model_name)
            finally:
                stage.close()


async def _rows(stage, model, model_name):
    pitfall, rows = stage.pitfall, []
    await stage.teach()
    async with stage.connect(wrapped=True) as client:
        tasks = [*pitfall.tasks, pitfall.plain_task]
        for task in tasks:
            assert await _works(client, task, *task.solution), task
        arms = await stage.shown(client)
        # Arms that show the same text share one answer, as the temperature is 0.
        answers = {}
        for arm, shown in arms.items():
            for task in tasks:
                key = json.dumps([shown, task.prompt])
                if key not in answers:
                    answers[key] = _ask(model, model_name, shown, task.prompt)
                call, tokens = answers[key]
                rows.append(
                    {
                        "pitfall": pitfall.name,
                        "held_out": pitfall.held_out,
                        "published": pitfall.server != "office",
                        "plain": task is pitfall.plain_task,
                        "task": task.prompt,
                        "arm": arm,
                        "told": _added(shown, arms["nothing"]),
                        "input_tokens": tokens,
                        "call": call,
                        "worked": bool(call) and await _works(client, task, *call),
                    }
                )
    return rows


def _ask(model, model_name, shown, prompt):
    """The first call that the model makes, if any, and the tokens that it was sent."""
    message = model.messages.create(
        model=model_name,
        max_tokens=MAX_TOKENS,
        system=f"{SYSTEM}\n\n{shown.brief}".strip(),
        tools=shown.tools,
        messages=[{"role": "user", "content": prompt}],
        extra_body={"temperature": 0},
    )
    usage = message.usage
    cached = (usage.cache_read_input_tokens or 0) + (usage.cache_creation_input_tokens or 0)
    calls = ((block.name, block.input) for block in message.content if block.type == "tool_use")
    return next(calls, None), usage.input_tokens + cached


async def _works(client, task, tool, arguments):
    failed, text = await answer_of(client, tool, arguments)
    return not failed and bool(re.search(task.expected, text, re.IGNORECASE))


def _added(shown, plain):
    pairs = zip(shown.tools, plain.tools, strict=True)
    added = [one["description"].removeprefix(bare["description"]) for one, bare in pairs]
    return "".join([shown.brief, *added]).strip()
