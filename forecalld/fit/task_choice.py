"""Which tasks an eval attempts: the user's, those of an earlier run, or new ones."""

import os
from collections.abc import Callable
from pathlib import Path

from forecalld import paths
from forecalld.connect.dump import encode
from forecalld.errors import ForecallError
from forecalld.files import save
from forecalld.fit.caller import Caller
from forecalld.fit.listing import Listing
from forecalld.fit.model import Model
from forecalld.fit.options import TASKS_FILE, FitOptions
from forecalld.fit.tasks import Task, as_json, generate_tasks, read_tasks
from forecalld.text import counted


def choose_tasks(
    model: Model,
    listing: Listing,
    caller: Caller,
    options: FitOptions,
    progress: Callable[[str], None],
) -> list[Task]:
    """The tasks that need only tools that may be called. At least one, if there is a tool."""
    if not listing.tools:
        return []
    if not caller.allowed:
        raise ForecallError(
            "no task can be attempted, since no tool is marked read-only",
            "set readOnlyHint on the tools that only read, or give --allow TOOL",
        )
    file = options.tasks_file or options.out / TASKS_FILE
    if options.tasks_file or os.path.lexists(file):
        tasks = read_tasks(file)
        progress(f"using {counted(len(tasks), 'task')} from {paths.shown(file)}")
    else:
        progress(f"asking {model.name} at {model.origin} for tasks")
        allowed = [tool for tool in listing.tools if tool["name"] in caller.allowed]
        tasks = generate_tasks(model, allowed)
        save(file, encode(as_json(tasks)))
        progress(f"saved {counted(len(tasks), 'task')} in {paths.shown(file)}, for reuse")
    if runnable := _runnable(tasks, caller, progress):
        return runnable
    raise _none_runnable(tasks, file, caller)


def _runnable(tasks: list[Task], caller: Caller, progress: Callable[[str], None]) -> list[Task]:
    runnable = []
    for task in tasks:
        if lacking := task.expected - set(caller.allowed):
            tool = min(lacking)
            exists = tool in caller.skipped
            why = "is not marked read-only" if exists else "the server does not have"
            progress(f"skipped task {task.task_id}: it needs {tool}, which {why}")
        else:
            runnable.append(task)
    return runnable


def _none_runnable(tasks: list[Task], file: Path, caller: Caller) -> ForecallError:
    if any(task.expected <= {*caller.allowed, *caller.skipped} for task in tasks):
        cause, hint = "a tool that is missing or not marked read-only", "give --allow TOOL"
    else:
        cause = "a tool that this server does not have"
        hint = f"give this server's tasks with --tasks FILE, or an --out DIR with no {TASKS_FILE} "
        hint += "to generate them"
    return ForecallError(
        f"every task in {paths.shown(file)} needs {cause}; none was run, and the file is unchanged",
        hint,
    )
