"""An entry of `[ignore]` that matches nothing is likely a slip, and then protects nothing."""

from collections.abc import Iterator
from contextlib import suppress

from forecalld.clients import servers
from forecalld.config import Config
from forecalld.doctor.check import Check
from forecalld.errors import ForecallError
from forecalld.privacy import ignore
from forecalld.sensor.identity import identify
from forecalld.setup.parts import ClientSurvey
from forecalld.storage import counters, database
from forecalld.text import one_line


def check_ignored(settings: Config, clients: list[ClientSurvey]) -> Iterator[Check]:
    if not any(settings.ignore):
        return
    configured = []
    for client in clients:
        # A file that cannot be read is a finding of its own.
        with suppress(ForecallError):
            found = servers.read_servers(client.location.client.name, client.location.servers, ".")
            configured += [(one.alias, identify(one.command, one.url)) for one in found]
    matched = _entries_that_matched_a_call()
    for entry in ignore.unmatched(settings.ignore, configured, ()):
        if entry not in matched:
            message = f"`{one_line(entry, 80)}` matches nothing: no server, folder or call so far"
            yield Check("ignore", message, advice="check its spelling in config.toml")


def _entries_that_matched_a_call() -> list[str]:
    with suppress(ForecallError), database.reading() as db:
        return list((db and counters.read_note(db, counters.IGNORE_MATCHED)) or [])
    return []
