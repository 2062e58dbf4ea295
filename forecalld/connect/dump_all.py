"""Saves a tool list for each server that the user's clients have."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from multiprocessing.pool import ThreadPool
from pathlib import Path

from forecalld import config
from forecalld.clients.servers import Server
from forecalld.connect.dump_file import save_if_changed
from forecalld.connect.dump_one import fetch
from forecalld.connect.target import Target
from forecalld.errors import ForecallError
from forecalld.files import json_in
from forecalld.json_values import text_of
from forecalld.search import last_dump
from forecalld.text import counted, one_line

AT_ONCE = 4


@dataclass(frozen=True)
class Job:
    alias: str
    client: str
    target: Target
    file: Path
    # Why it is not started, if only its client can do that.
    obstacle: str = ""


def plan_jobs(
    servers: list[Server], folder: Path, project: str, settle_seconds: float | None = None
) -> list[Job]:
    """A server that several clients have under one alias is started once."""
    jobs: list[Job] = []
    planned: list[tuple[str, Target]] = []
    for server in servers:
        cwd = server.cwd or project
        target = Target(
            server.transport, server.command, server.env, cwd, server.url, server.headers
        )
        if (server.alias, target) in planned:
            continue
        planned.append((server.alias, target))
        target = replace(target, env={**server.inherited, **server.env})
        if settle_seconds is not None:
            target = replace(target, settle_seconds=settle_seconds)
        stem = re.sub(r"[^\w.-]+", "_", server.alias).strip(".-")[:60] or "server"
        # Some file systems ignore case.
        taken = {job.file.stem.casefold() for job in jobs}
        names = (stem, f"{stem}-{server.client}", f"{stem}-{len(jobs) + 1}")
        name = next((name for name in names if name.casefold() not in taken), names[-1] + "_")
        file = folder / f"{name}.json"
        jobs.append(Job(server.alias, server.client, target, file, server.obstacle))
    return jobs


def startable(jobs: list[Job]) -> list[Job]:
    return [job for job in jobs if not job.obstacle]


def remember(folder: Path, jobs: list[Job], saved: list[Job]) -> None:
    """Points search at these servers. A run that saved nothing does not move it to a new folder."""
    if saved or (folder.is_dir() and str(folder.resolve()) == config.load().search.dump_folder):
        current = (job for job in jobs if job in saved or _has_earlier_list(job))
        last_dump.record(folder, (job.file.name for job in current))
    if saved:
        config.update({"search.dump_folder": str(folder.resolve())})


def _has_earlier_list(job: Job) -> bool:
    return text_of(json_in(job.file), "alias") == job.alias


def run_jobs(
    jobs: list[Job],
    seconds: float,
    progress: Callable[[str], None],
    failures: list[tuple[str, str, ForecallError]] | None = None,
) -> list[Job]:
    """Gives those that were saved. `failures` gets the alias, client and error of each other."""

    def dump(job: Job) -> tuple[Job, int | ForecallError]:
        target = replace(job.target, tell=lambda text: progress(f"{one_line(job.alias)}: {text}"))
        try:
            document, _ = fetch(target, seconds)
            save_if_changed(job.file, {"alias": job.alias, **document})
        except ForecallError as error:
            return job, error
        return job, len(document["tools"])

    # Loaded before the threads start, which would otherwise import the SDK's modules at once.
    import forecalld.connect.session  # noqa: F401

    jobs, saved = startable(jobs), []
    # Unlike an executor's threads, these do not hold up Ctrl-C.
    with ThreadPool(AT_ONCE) as pool:
        for done, (job, outcome) in enumerate(pool.imap_unordered(dump, jobs), 1):
            step = f"[{done}/{len(jobs)}] {one_line(job.alias)}"
            if isinstance(outcome, ForecallError):
                progress(f"{step}: failed: {outcome}")
                if failures is not None:
                    failures.append((job.alias, job.client, outcome))
            else:
                progress(f"{step}: {counted(outcome, 'tool')}, {job.file.name}")
                saved.append(job)
    return saved
