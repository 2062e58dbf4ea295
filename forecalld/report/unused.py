"""The servers in the clients' configs, and those of them that the report has no calls of."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from typing import NamedTuple

from forecalld import paths
from forecalld.clients.catalog import CLIENTS, OUR_SERVERS
from forecalld.clients.inventory import take_inventory
from forecalld.clients.servers import Server
from forecalld.config import Config
from forecalld.errors import ForecallError
from forecalld.failure.cause import alias_key
from forecalld.json_values import Json
from forecalld.kb.store import usage
from forecalld.privacy.ignore import ignores_tool
from forecalld.report.figures import date_of
from forecalld.sensor.identity import identify
from forecalld.storage.database import Sql

OnError = Callable[[ForecallError], None]


class Configured(NamedTuple):
    clients: list[str]
    identity: str
    # False where silence proves nothing, because no call would be recorded.
    observed: bool


def configured_servers(
    config: Config, on_error: OnError, folder: str = ""
) -> dict[str, Configured]:
    """By alias, with those of the folder's project. `on_error` hears of each unreadable file."""
    inventory = take_inventory(folder or paths.working_folder())
    for error in inventory.errors:
        on_error(error)
    entries = defaultdict(list)
    for server in inventory.servers:
        if server.alias not in OUR_SERVERS:
            entries[server.alias].append(server)
    return {alias: _summed_up(entries[alias], config) for alias in sorted(entries)}


def find_unused(db: Sql | None, report: Json, configured: Mapping[str, Configured]) -> list[Json]:
    called = {alias_key(alias) for server in report["servers"] for alias in server["aliases"]}
    by_day = sorted(usage.last_days(db).items(), key=lambda pair: pair[1]) if db else []
    last = {alias_key(alias): date_of(day) for alias, day in by_day}
    return [
        {
            "server": alias,
            "clients": entry.clients,
            "last_called": last.get(alias_key(alias)),
            "observed": entry.observed,
        }
        for alias, entry in configured.items()
        if alias_key(alias) not in called
    ]


def _summed_up(entries: list[Server], config: Config) -> Configured:
    identity = identify(entries[0].command, entries[0].url)
    is_seen = any(CLIENTS[one.client].hook_events or one.wrapped for one in entries)
    is_ignored = ignores_tool(config.ignore, entries[0].alias, identity, "")
    return Configured(sorted({one.client for one in entries}), identity, is_seen and not is_ignored)
