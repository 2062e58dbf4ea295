"""Gives each task to the model once in each arm, and makes its first call."""

import re
import tempfile
from pathlib import Path

import anyio

from tests.bench.trial.arms import Stage, answer_of
from tests.released import release


def rows_of(pitfalls, model):
    """One row for each task and arm."""
    with tempfile.TemporaryDirectory() as folder:
        source = release.unpack(Path(folder, "release"), "forecalld", "hook", "redaction")
        for pitfall in pitfalls:
            stage = Stage(pitfall, Path(folder, pitfall.name), source)
            try:
                yield from anyio.run(_rows, stage, model)
            finally:
                stage.close()


async def _rows(stage, model):
    pitfall, rows = stage.pitfall, []
    await stage.teach()
    async with stage.connect(wrapped=True) as client:
        tasks = [*pitfall.tasks, pitfall.plain_task]
        for task in tasks:
            assert await _works(client, task, *task.solution), task
        arms = await stage.shown(client)
        for arm, shown in arms.items():
            for task in tasks:
                call, tokens = model.first_call(shown, task.prompt)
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


async def _works(client, task, tool, arguments):
    failed, text = await answer_of(client, tool, arguments)
    return not failed and bool(re.search(task.expected, text, re.IGNORECASE))


def _added(shown, plain):
    pairs = zip(shown.tools, plain.tools, strict=True)
    added = [one["description"].removeprefix(bare["description"]) for one, bare in pairs]
    return "".join([shown.brief, *added]).strip()
