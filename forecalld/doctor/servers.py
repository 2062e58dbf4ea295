"""`doctor --servers`: starts each of the clients' servers, and says what it costs."""

from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from forecalld import config
from forecalld.clients.catalog import OUR_SERVERS
from forecalld.clients.inventory import take_inventory
from forecalld.connect.dump_all import plan_jobs, run_jobs
from forecalld.doctor.check import Check, failure
from forecalld.errors import ForecallError
from forecalld.json_values import Json
from forecalld.report import findings, starts
from forecalld.report.definitions import costs_of
from forecalld.report.unused import configured_servers
from forecalld.storage import database
from forecalld.text import counted, one_line


def check_servers(project: str, seconds: float, progress: Callable[[str], None]) -> Iterator[Check]:
    """A repository's own servers are started only where `project` names its folder."""
    settings = config.load()
    inventory = take_inventory(project)
    theirs = [one for one in inventory.servers if one.alias not in OUR_SERVERS]
    failed: list[tuple[str, str, ForecallError]] = []
    with TemporaryDirectory(prefix="forecall-") as folder:
        jobs = plan_jobs(theirs, Path(folder), project)
        files = [job.file for job in run_jobs(jobs, seconds, progress, failed)]
        configured = configured_servers(settings, lambda _: None, project)
        with database.reading() as db:
            costs = costs_of(files, db, settings, configured)
    starts.record(failed)
    yield from (failure("clients", error) for error in inventory.errors)
    yield from (Check("servers", one_line(note)) for note in inventory.notes)
    if not (jobs or inventory.notes):
        yield Check("servers", "your clients have none; `--project` adds this project's")
    yield from map(_working, costs)
    for alias, client, error in sorted(failed, key=lambda one: one[:2]):
        fix = findings.start_fix(error.hint, client)
        yield Check(one_line(alias), f"it does not start: {error}", fix)


def _working(cost: Json) -> Check:
    subject = one_line(cost["server"])
    message = f"it starts, with {counted(cost['tools'], 'tool')} of about {cost['tokens']:,} tokens"
    idle = findings.idle_tools(cost)
    if idle is None:
        return Check(subject, message)
    detail = ", but was never called" if idle["kind"] == "idle_server" else f"; {idle['message']}"
    return Check(subject, message + detail, advice=idle["fix"])
