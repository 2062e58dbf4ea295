"""The released forms of what has left `cli/`: they took parsed arguments, and they printed."""

from argparse import Namespace
from typing import TYPE_CHECKING

from forecalld.cli.options.scan import TO_STDERR, fit_options, progress
from forecalld.cli.output import print_error, warn
from forecalld.cli.scan import save_and_show
from forecalld.clients.locations import Location
from forecalld.config import Config
from forecalld.errors import ForecallError
from forecalld.fit.fix import ListFix
from forecalld.fit.listing import Listing
from forecalld.fit.scan import ServerScan
from forecalld.json_values import Json
from forecalld.report.unused import configured_servers, find_unused
from forecalld.setup import apply
from forecalld.setup.plan import ClientPlan, client_error
from forecalld.setup.state import Ledger
from forecalld.storage.database import Sql

if TYPE_CHECKING:
    from forecalld.fit.caller import Caller
    from forecalld.fit.model import Model
    from forecalld.fit.tasks import Task

# `failures` showed this much of an id.
SHORT_ID = 8


class Fix(ListFix):
    def __init__(self, args: Namespace, listing: Listing) -> None:
        super().__init__(listing, args.field, fit_options(args), TO_STDERR)


class Scan:
    def __init__(
        self, args: Namespace, listing: Listing, caller: "Caller | None", model: "Model | None"
    ) -> None:
        self._args = args
        self._scan = ServerScan(listing, caller, model, fit_options(args), TO_STDERR)

    def measure(self) -> None:
        self._scan.run(with_probe=self._args.probe)

    def report(self) -> None:
        save_and_show(self._scan, self._args)


def choose_tasks(
    args: Namespace, model: "Model", listing: Listing, caller: "Caller"
) -> list["Task"]:
    # It needs the optional model extra.
    from forecalld.fit import task_choice

    return task_choice.choose_tasks(model, listing, caller, fit_options(args), progress)


def carry_out(plans: list[ClientPlan], ledger: Ledger) -> list[ClientPlan]:
    return apply.carry_out(plans, ledger, print_error)


def complain(location: Location, error: ForecallError) -> None:
    print_error(client_error(location, error))


def unused_servers(db: Sql | None, report: Json, config: Config) -> list[Json]:
    return find_unused(db, report, configured_servers(config, lambda error: warn(str(error))))
