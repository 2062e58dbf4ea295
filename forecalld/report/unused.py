"""The servers in the clients' configs that the report has no calls of."""

import os
from collections import defaultdict
from collections.abc import Callable

from forecalld.clients.catalog import CLIENTS, OUR_ALIAS, SEARCH_ALIAS
from forecalld.clients.servers import all_servers
from forecalld.config import Config
from forecalld.errors import ForecallError
from forecalld.failure.cause import alias_key
from forecalld.json_values import Json
from forecalld.kb.store import usage
from forecalld.privacy.ignore import ignores_tool
from forecalld.report.figures import date_of
from forecalld.storage.database import Sql


def find_unused(
    db: Sql | None, report: Json, config: Config, on_error: Callable[[ForecallError], None]
) -> list[Json]:
    """`observed` is false where silence proves nothing, because no call would be recorded.

    `on_error` is told of each client's file that cannot be read.
    """
    called = {alias_key(alias) for server in report["servers"] for alias in server["aliases"]}
    by_day = sorted(usage.last_days(db).items(), key=lambda pair: pair[1]) if db else []
    last = {alias_key(alias): date_of(day) for alias, day in by_day}
    return [
        {
            "server": alias,
            "clients": sorted(clients),
            "last_called": last.get(alias_key(alias)),
            "observed": any(CLIENTS[client].hook_events for client in clients)
            and not ignores_tool(config.ignore, alias, "", ""),
        }
        for alias, clients in sorted(_configured(on_error).items())
        if alias_key(alias) not in called and alias not in (OUR_ALIAS, SEARCH_ALIAS)
    ]


def _configured(on_error: Callable[[ForecallError], None]) -> dict[str, set[str]]:
    try:
        project = os.getcwd()
    except OSError:
        project = ""
    clients = defaultdict(set)
    for server in all_servers(project, on_error):
        clients[server.alias].add(server.client)
    return clients
