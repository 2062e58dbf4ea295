"""The whole report of this machine: its calls, the advice given, and what each server costs."""

from typing import NamedTuple

from forecalld.config import Config
from forecalld.failure.cause import alias_key
from forecalld.json_values import Json
from forecalld.kb.store import projects, usage
from forecalld.report import definitions, starts
from forecalld.report.advice import advice_given
from forecalld.report.figures import date_of, health, span_of
from forecalld.report.unused import OnError, configured_servers, find_unused
from forecalld.storage.database import Sql


class Scope(NamedTuple):
    days: int
    server: str | None = None
    # The project's folder, and the digest by which the database knows it.
    folder: str = ""
    project: str | None = None


def local_report(db: Sql | None, scope: Scope, config: Config, on_error: OnError) -> Json:
    report = health(db, scope.days, scope.server, scope.project)
    configured = configured_servers(config, on_error, scope.folder)
    oldest = usage.oldest(db) if db else None
    report["recorded_since"] = None if oldest is None else date_of(usage.day_of(oldest))
    report["advice"] = advice_given(db, report, scope.project, one_server=scope.server is not None)
    report["definitions"] = definitions.costs_of(
        definitions.last_dump(config), db, config, configured
    )
    report["not_starting"] = starts.read()
    if scope.project is not None:
        unplaced = projects.calls_without_project(db, span_of(scope.days)[0]) if db else 0
        report["project"] = {"folder": scope.folder, "calls_left_out": unplaced}
    if scope.server is None:
        report["unused"] = find_unused(db, report, configured)
    else:
        names = [scope.server, *(alias for one in report["servers"] for alias in one["aliases"])]
        wanted = set(map(alias_key, names))
        for part in ("definitions", "not_starting"):
            report[part] = [one for one in report[part] if alias_key(one["server"]) in wanted]
    return report
