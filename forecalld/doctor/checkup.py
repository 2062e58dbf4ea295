"""Every check of `forecall doctor`, in order. It starts the daemon if none is running."""

import os
import time
from collections.abc import Iterator

from forecalld import config, paths
from forecalld.config import Config
from forecalld.control import daemon_client
from forecalld.doctor import machine
from forecalld.doctor.check import GIVE_KEY, RUN_SETUP, Check, failure
from forecalld.doctor.clients import check_client
from forecalld.doctor.hooks import TRUST_THEM, has_trusted_hook
from forecalld.doctor.ignored import check_ignored
from forecalld.doctor.kb import check_kbs
from forecalld.doctor.notes import check_notes
from forecalld.errors import ForecallError
from forecalld.privacy import consent
from forecalld.setup.parts import NOTHING, ClientSurvey, known_locations, survey
from forecalld.setup.state import Ledger, load


def check_all(names: list[str] | None) -> list[Check]:
    """For the named clients, or all that are set up. A result that repeats is given once."""
    return list(dict.fromkeys(_checks(names)))


def _checks(names: list[str] | None) -> Iterator[Check]:
    ledger, settings, unreadable = _own_files()
    yield from check_notes()
    surveys = [survey(location) for location in known_locations(ledger, names)]
    ours = [one for one in surveys if names or _is_set_up(one, ledger)]
    if not ours and not ledger.kb and not ledger.search and not unreadable:
        yield from (failure("daemon", problem) for problem in machine.problems())
        yield from (failure(one.location.client.title, one.error) for one in surveys if one.error)
        yield Check("setup", "Forecall is not set up", RUN_SETUP)
        return
    yield from unreadable
    hooked = any(one.parts.has_hooks for one in ours)
    launcher = list(_check_launcher()) if hooked else []
    yield from launcher
    # Starting the daemon would make the folder again, and hide what happened.
    has_folder = paths.state_folder().is_dir()
    daemon = list(_check_daemon()) if has_folder else []
    yield from daemon
    reachable = not launcher and any(not check.fix for check in daemon)
    for one in surveys:
        if one in ours or one.error:
            yield from check_client(one, ledger.install_at(one.location), run_hooks=reachable)
        else:
            adding = f"forecall setup --client {one.location.client.option}"
            yield Check(one.location.client.title, f"not set up; `{adding}` would add it")
    if not ours:
        yield Check("clients", "note: none is set up, so no call reaches Forecall yet")
    if settings and has_folder:
        yield _check_sensor(settings, ours, ledger)
        yield from _check_any_hook(settings, ours)
        yield from check_ignored(settings, ours)
    yield from check_kbs(ours, settings or Config())


def _own_files() -> tuple[Ledger, Config | None, list[Check]]:
    ledger = Ledger()
    settings = None
    unreadable = []
    try:
        ledger = load()
    except ForecallError as error:
        unreadable.append(failure("setup", error))
    try:
        settings = config.load()
    except ForecallError as error:
        unreadable.append(failure("daemon", error))
    return ledger, settings, unreadable


def _is_set_up(found: ClientSurvey, ledger: Ledger) -> bool:
    return found.parts != NOTHING or ledger.install_at(found.location) is not None


def _check_launcher() -> Iterator[Check]:
    folder, file = paths.state_folder(), paths.launcher_file()
    if not folder.is_dir():
        message = f"the state folder {paths.shown(folder)} is missing, and the hooks do nothing"
        yield Check("hook", message, f"{RUN_SETUP}, with --sensor if you want it recording again")
    elif not os.access(file, os.X_OK):
        yield Check("hook", f"{paths.shown(file)} is missing, or not executable", RUN_SETUP)


def _check_daemon() -> Iterator[Check]:
    """It runs on demand, so one that is not running is started."""
    alive = daemon_client.probe()
    problems = []
    if alive is None and daemon_client.holder_pid() is None:
        try:
            daemon_client.start()
            alive = daemon_client.probe()
        except ForecallError as error:
            problems.append(error)
    if alive:
        yield Check("daemon", f"it answers (pid {alive['pid']}, version {alive['version']})")
    for problem in machine.problems_given(alive) or problems:
        yield failure("daemon", problem)


def _check_any_hook(settings: Config, ours: list[ClientSurvey]) -> Iterator[Check]:
    hooked = [one for one in ours if one.parts.has_hooks]
    if hooked and not any(map(has_trusted_hook, hooked)):
        yield Check("hooks", "none can run, so nothing is recorded and no hint given", TRUST_THEM)
    elif settings.sensor.enabled and ours and all(map(_is_unobserved, ours)):
        message = "none of these clients has hooks, so nothing will be recorded"
        yield Check("hooks", message, advice="run `forecall setup --wrap`, which needs none")


def _is_unobserved(found: ClientSurvey) -> bool:
    return found.location.client.needs_wrap and not found.parts.wrap


def _check_sensor(settings: Config, ours: list[ClientSurvey], ledger: Ledger) -> Check:
    if not settings.sensor.enabled:
        if any(one.parts.sensor for one in ours):
            message = "its hook is installed, but config.toml gives no consent to record"
            fix = "run `forecall setup --sensor`, or `forecall setup --remove --sensor`"
            return Check("sensor", message, fix)
        return Check("sensor", "off; `forecall setup --sensor` turns it on")
    if settings.paused(time.time()):
        advice = ", advice too" if consent.is_advice_paused(settings, time.time()) else ""
        return Check("sensor", f"paused{advice}; `forecall resume` starts it again")
    if settings.kb.local and ledger.kb == "remote":
        return Check(
            "sensor",
            "it sends nothing: config.toml names no client that holds the key itself",
            f"{RUN_SETUP}; if that does not help, {GIVE_KEY}",
        )
    if settings.kb.local:
        return Check("sensor", "on, and nothing leaves this machine")
    return Check("sensor", f"on, sending {settings.sensor.send}")
