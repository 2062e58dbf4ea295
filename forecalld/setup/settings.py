"""What the daemon must know of the clients and of this shell, as changes to `config.toml`."""

import os
from datetime import datetime

from forecalld.clients.catalog import CLIENTS
from forecalld.clients.servers import KbAccess
from forecalld.config_schema import Config, Network
from forecalld.net import http
from forecalld.setup import entries
from forecalld.setup.parts import ClientSurvey, survey
from forecalld.setup.state import Ledger


def client_settings(
    ledger: Ledger, config: Config, preferred: list[ClientSurvey]
) -> dict[str, object]:
    """Each client's file, and which one holds the key. With none, nothing may be sent."""
    surveys = [survey(install.location()) for install in ledger.installs]
    holder = _key_holder(surveys, config, preferred) if ledger.kb != "local" else None
    files = {one.location.client.name: str(one.location.servers) for one in surveys}
    settings: dict[str, object] = {"kb.local": True, "kb.key_client": None}
    if holder:
        files[holder.location.client.name] = str(holder.location.servers)
        settings = {"kb.local": False, "kb.key_client": holder.location.client.name}
    return (
        settings | _wrap_settings(ledger) | {f"clients.{name}": files.get(name) for name in CLIENTS}
    )


def without_sensor(config: Config, *, leaving: set[str], joining: set[str]) -> dict[str, object]:
    return {"sensor.without": sorted(leaving.union(config.sensor.without) - joining) or None}


def moved_kb(config: Config, before: KbAccess | None, now: KbAccess | None) -> dict[str, object]:
    """Marks the move, so that a call made before it and heard of later is not sent on."""
    was_at = before.url if before and not config.kb.local else ""
    moved = config.sensor.enabled and now is not None and now.url != was_at
    return {"kb.since": datetime.now().astimezone()} if moved else {}


def advice_settings(config: Config, values: bool | None, guard: bool) -> dict[str, object]:
    """Only what changes, so that the file does not fill with defaults."""
    wanted = {"values": config.advice.values if values is None else values, "guard": guard}
    return {
        f"advice.{name}": on for name, on in wanted.items() if on != getattr(config.advice, name)
    }


def no_network_settings() -> dict[str, object]:
    """A proxy's address may hold a password."""
    return {f"network.{name}": None for name in Network._fields}


def network_settings() -> dict[str, object]:
    """Those of this shell. One that it lacks keeps its saved value."""
    found = http.network_from_environment()._asdict().items()
    return {
        f"network.{name}": os.path.abspath(value) if name.startswith("ca_") else value
        for name, value in found
        if value
    }


def _wrap_settings(ledger: Ledger) -> dict[str, object]:
    """A wrapped entry has no flags, so it takes the choice of hints from here."""
    clients = sorted({install.client for install in ledger.installs if install.wrap})
    return {"wrap.clients": clients or None, "wrap.hints": None if ledger.hint else False}


def _key_holder(
    surveys: list[ClientSurvey], config: Config, preferred: list[ClientSurvey]
) -> ClientSurvey | None:
    """A client that was just given a key, else the holder so far, else any that has one."""
    current = config.clients.get(config.kb.key_client)
    given = [one.location.servers for one in preferred]

    def is_current(one: ClientSurvey) -> bool:
        return str(one.location.servers) == current

    # A holder whose file is broken for now stays, so that its queue waits for it.
    holders = [
        one
        for one in surveys
        if entries.holds_key(one.location.client, one.parts.kb) or (one.error and is_current(one))
    ]
    return min(
        holders,
        key=lambda one: (one.location.servers not in given, not is_current(one)),
        default=None,
    )
