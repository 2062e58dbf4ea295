"""Asks each remote KB that a client names whether it is there and takes the key."""

import json
from collections.abc import Iterator
from contextlib import closing, suppress
from urllib.parse import urlsplit

from forecalld import __version__, paths
from forecalld.clients.servers import KbAccess
from forecalld.config import Config
from forecalld.config_schema import Network
from forecalld.doctor.check import GIVE_KEY, Check, failure
from forecalld.errors import ForecallError
from forecalld.net import addresses, http
from forecalld.net.fetch import Answer, Unreachable
from forecalld.net.link import Link
from forecalld.outbox.destination import Destinations
from forecalld.setup.parts import ClientSurvey
from forecalld.storage import counters, database

# The handshake costs no units of a metered KB, as a look-up would.
_HANDSHAKE = {
    "jsonrpc": "2.0",
    "id": 1,
    "method": "initialize",
    "params": {
        "protocolVersion": "2025-11-25",
        "capabilities": {},
        "clientInfo": {"name": "forecall-doctor", "version": __version__},
    },
}
_CHECK_ADDRESS = (
    "check the address, which usually ends in /mcp; `forecall setup --url MCP_URL` changes it"
)


def check_kbs(surveys: list[ClientSurvey], settings: Config) -> Iterator[Check]:
    users: dict[KbAccess, list[str]] = {}
    for one in surveys:
        if one.access:
            users.setdefault(one.access, []).append(one.location.client.title)
    checks = [
        _check("KB" if len(users) == 1 else f"KB of {', '.join(titles)}", access, settings.network)
        for access, titles in users.items()
    ]
    yield from checks
    if any(one.local for one in surveys):
        yield Check("KB", f"local, in {paths.shown(paths.database_file())}")
    if settings.sensor.enabled:
        yield from _not_sent(surveys, settings)
    if settings.sensor.enabled and not settings.kb.local and not any(one.fix for one in checks):
        yield from _last_delivery()


def _not_sent(surveys: list[ClientSurvey], settings: Config) -> Iterator[Check]:
    """The daemon sends to one KB, and only the calls of the clients that name it."""
    destinations = Destinations("")
    has_kb = not settings.kb.local and destinations.current(settings).origin
    for one in surveys:
        client = one.location.client
        if not (one.access and one.parts.sensor):
            continue
        if settings.kb.local or (has_kb and not destinations.origin_for(client.name, settings)):
            message = "its calls are not sent, as another client was set up for another KB since"
            fix = "`forecall setup --url MCP_URL --key KEY` gives every client the same one"
            yield Check(client.title, message, fix)


def _check(subject: str, access: KbAccess, network: Network) -> Check:
    try:
        origin, answer = addresses.origin(access.url), _greet(access, network)
    except Unreachable as error:
        return _unreachable(subject, str(error), access.url, network)
    except ForecallError as error:
        return failure(subject, error)
    if answer.status in (401, 403):
        return Check(subject, f"{origin} refused the key (HTTP {answer.status})", GIVE_KEY)
    if answer.status == 429 or answer.status >= 500:
        return Check(subject, f"{origin} is in trouble (HTTP {answer.status})", "try again later")
    if not 200 <= answer.status < 300 or b'"jsonrpc"' not in answer.body:
        message = f"{origin} does not answer as an MCP server (HTTP {answer.status})"
        return Check(subject, message, _CHECK_ADDRESS)
    return Check(subject, f"{origin} answers, and accepts the key")


def _greet(access: KbAccess, network: Network) -> Answer:
    """With the daemon's own proxy and CA settings, so that its troubles show here."""
    address = urlsplit(access.url)
    path = (address.path or "/") + (f"?{address.query}" if address.query else "")
    key = addresses.checked_key(access.key)
    with closing(Link(addresses.origin(access.url), key, network)) as link:
        accept = {"Accept": "application/json, text/event-stream"}
        return link.post(path, json.dumps(_HANDSHAKE).encode(), accept)


def _unreachable(subject: str, message: str, url: str, network: Network) -> Check:
    file = paths.shown(paths.config_file())
    if "CERTIFICATE" in message:
        return Check(subject, message, f"give the CA that signed it as `network.ca_file` in {file}")
    if http.proxy_for(url, network):
        return Check(subject, f"{message} through the proxy", f"check `network.proxy` in {file}")
    fix = f"see that it is up and that this machine is online, or {_CHECK_ADDRESS}"
    return Check(subject, message, fix)


def _last_delivery() -> Iterator[Check]:
    """The MCP address can work while `/sensor` does not."""
    # The daemon's checks name a database that cannot be read.
    with suppress(ForecallError), database.reading() as db:
        if db and (error := counters.read_note(db, counters.DELIVERY_ERROR)):
            fix = f"{error['hint']}; " if error["hint"] else ""
            message = f"the last delivery failed: {error['message']}"
            yield Check("queue", message, f"{fix}`forecall flush` tries again now")
