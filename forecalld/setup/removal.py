"""Decides how far a `--remove` reaches."""

from dataclasses import dataclass, replace
from pathlib import Path

from forecalld.clients.locations import Location
from forecalld.setup.parts import NOTHING, Parts, known_locations
from forecalld.setup.plan import files_of, same_file
from forecalld.setup.state import Install, Ledger


@dataclass(frozen=True)
class Removal:
    chosen: list[Location]
    # Whether the user named clients, which of those we had set up, and the others that we had.
    named: bool
    leaving: list[Install]
    staying: list[Install]
    sensor: bool
    hint: bool
    search: bool
    wrap: bool = False

    @property
    def one_part(self) -> bool:
        return self.sensor or self.hint or self.search or self.wrap

    @property
    def everything(self) -> bool:
        """The last client takes the launcher, the service and the daemon with it."""
        last = bool(self.leaving) and not self.staying
        return not self.one_part and (last or not self.named)

    @property
    def ends_consent(self) -> bool:
        if self.one_part and not self.sensor:
            return False
        last = _is_any_observed(self.leaving) and not _is_any_observed(self.staying)
        return self.everything or last or not self.named

    @property
    def losing_sensor(self) -> set[str]:
        """The clients to turn away while the others are still recorded."""
        if self.ends_consent or (self.one_part and not self.sensor):
            return set()
        return {location.client.option for location in self.chosen}

    def remaining(self, parts: Parts) -> Parts:
        if not self.one_part:
            return NOTHING
        return replace(
            parts,
            sensor=parts.sensor and not self.sensor,
            hint=parts.hint and not self.hint,
            guard=parts.guard and not self.hint,
            search=None if self.search else parts.search,
            wrap=parts.wrap and not self.wrap,
        )

    def files(self, location: Location, ledger: Ledger) -> dict[Path, Location]:
        """The client's files, today's and those that we wrote, each with its own location."""
        install = ledger.install_at(location)
        places = [location, install.location()] if install else [location]
        # One file of instructions, linked, often serves several clients.
        shared = [one.location().instructions for one in self.staying]
        return {
            file: place
            for place in places
            for file in files_of(place)
            if not (self.one_part and file == place.instructions)
            if not any(same_file(file, other) for other in shared)
        }

    def update_choices(self, ledger: Ledger) -> None:
        """So that a client set up later does not get what was taken out."""
        if self.everything:
            ledger.kb, ledger.hint, ledger.left_out = "", None, []
            ledger.history = None
        elif not self.one_part:
            gone = {one.location().client.option for one in self.leaving}
            ledger.left_out = sorted(gone.union(ledger.left_out))
        if self.hint and not self.named and ledger.hint:
            ledger.hint = False
        if self.everything or (self.search and not self.named):
            ledger.search, ledger.search_server = False, ""


def _is_any_observed(installs: list[Install]) -> bool:
    return any(one.sensor or one.wrap for one in installs)


def decide_removal(
    ledger: Ledger,
    names: list[str] | None,
    *,
    sensor: bool,
    hint: bool,
    search: bool,
    wrap: bool = False,
) -> Removal:
    chosen = known_locations(ledger, names)
    leaving = [install for location in chosen if (install := ledger.install_at(location))]
    staying = [install for install in ledger.installs if install not in leaving]
    return Removal(chosen, bool(names), leaving, staying, sensor, hint, search, wrap)
