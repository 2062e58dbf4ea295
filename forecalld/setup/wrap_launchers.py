"""Keeps the launchers of wrapped servers in step with the clients' entries."""

from forecalld.clients import wrap_launcher
from forecalld.setup.parts import known_locations, survey
from forecalld.setup.plan import ClientPlan
from forecalld.setup.program import forecall_command
from forecalld.setup.state import Ledger


def write_for(plans: list[ClientPlan]) -> None:
    """Before the entries are written, since on Windows an entry cannot start without its own."""
    for plan in plans:
        for server in survey(plan.location).servers if plan.parts.wrap else ():
            if not server.obstacle:
                wrap_launcher.write(server.alias, plan.location.client.name, forecall_command())


def remove_if_unused(ledger: Ledger) -> None:
    """A file that cannot be read may still hold a wrapped entry."""
    surveys = (survey(one) for one in known_locations(ledger) if one.client.needs_wrap)
    if not any(one.error or one.parts.wrap for one in surveys):
        wrap_launcher.remove()
