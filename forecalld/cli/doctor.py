"""`forecall doctor`: checks the clients, their hooks, the daemon, the KB and the key."""

import os
import sys
import time
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence

from forecalld import config, paths
from forecalld.cli.output import print_json, say
from forecalld.config import Config
from forecalld.control import daemon_client
from forecalld.doctor import machine
from forecalld.doctor.kb import check_kbs
from forecalld.errors import FAILED, ForecallError
from forecalld.setup import state
from forecalld.setup.checks import GIVE_KEY, RUN_SETUP, Finding, check_client, failure
from forecalld.setup.parts import NOTHING, Survey, known_locations, survey
from forecalld.text import counted


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="the findings as JSON")


def run(args: Namespace) -> int:
    return examine(None, as_json=args.json)


def examine(names: list[str] | None, *, as_json: bool = False, also: Sequence[Finding] = ()) -> int:
    findings = [*dict.fromkeys(_findings(names)), *also]
    failed = sum(bool(finding.fix) for finding in findings)
    if as_json:
        print_json([{"ok": not finding.fix, **vars(finding)} for finding in findings])
        return FAILED if failed else 0
    for finding in findings:
        say(f"{'FAIL' if finding.fix else 'ok':<6}{finding.subject}: {finding.message}")
        if finding.fix:
            say(f"      fix: {finding.fix}")
    say(f"\n{counted(failed, 'problem')} found." if failed else "\nAll is well.")
    return FAILED if failed else 0


def _findings(names: list[str] | None) -> Iterator[Finding]:
    notes, settings, unreadable = _own_files()
    surveys = [survey(location) for location in known_locations(notes, names)]
    ours = [one for one in surveys if names or _is_set_up(one, notes)]
    if not ours and not notes.kb and not notes.search and not unreadable:
        yield from (failure("daemon", problem) for problem in machine.problems())
        yield from (failure(one.location.client.title, one.error) for one in surveys if one.error)
        yield Finding("setup", "Forecall is not set up", "run `forecall setup`")
        return
    yield from unreadable
    hooked = any(one.parts.sensor or one.parts.hint for one in ours)
    launcher = list(_check_launcher()) if hooked else []
    yield from launcher
    # Starting the daemon would make the folder again, and hide what happened.
    has_folder = paths.state_folder().is_dir() and sys.platform != "win32"
    daemon = list(_check_daemon()) if has_folder else []
    yield from daemon
    reachable = not launcher and any(not finding.fix for finding in daemon)
    for one in surveys:
        if one in ours or one.error:
            yield from check_client(one, notes.install_at(one.location), run_hooks=reachable)
        else:
            adding = f"forecall setup --client {one.location.client.option}"
            yield Finding(one.location.client.title, f"not set up; `{adding}` would add it")
    if not ours:
        yield Finding("clients", "note: none is set up, so no call reaches Forecall yet")
    if settings and has_folder:
        yield _check_sensor(settings, ours, notes)
    yield from check_kbs(ours, settings or Config())


def _own_files() -> tuple[state.Ledger, Config | None, list[Finding]]:
    notes, settings, unreadable = state.Ledger(), None, []
    try:
        notes = state.load()
    except ForecallError as error:
        unreadable.append(failure("setup", error))
    try:
        settings = config.load()
    except ForecallError as error:
        unreadable.append(failure("daemon", error))
    return notes, settings, unreadable


def _is_set_up(found: Survey, notes: state.Ledger) -> bool:
    return found.parts != NOTHING or notes.install_at(found.location) is not None


def _check_launcher() -> Iterator[Finding]:
    folder, file = paths.state_folder(), paths.launcher_file()
    if not folder.is_dir():
        message = f"the state folder {paths.shown(folder)} is missing, and the hooks do nothing"
        yield Finding("hook", message, f"{RUN_SETUP}, with --sensor if you want it recording again")
    elif not os.access(file, os.X_OK):
        yield Finding("hook", f"{paths.shown(file)} is missing, or not executable", RUN_SETUP)


def _check_daemon() -> Iterator[Finding]:
    """It runs on demand, so one that is not running is started."""
    alive, problems = daemon_client.probe(), []
    if alive is None and daemon_client.holder_pid() is None:
        try:
            daemon_client.start()
            alive = daemon_client.probe()
        except ForecallError as error:
            problems.append(error)
    if alive:
        yield Finding("daemon", f"it answers (pid {alive['pid']}, version {alive['version']})")
    for problem in machine.problems_given(alive) or problems:
        yield failure("daemon", problem)


def _check_sensor(settings: Config, ours: list[Survey], notes: state.Ledger) -> Finding:
    if not settings.sensor.enabled:
        if any(one.parts.sensor for one in ours):
            message = "its hook is installed, but config.toml gives no consent to record"
            fix = "run `forecall setup --sensor`, or `forecall setup --remove --sensor`"
            return Finding("sensor", message, fix)
        return Finding("sensor", "off; `forecall setup --sensor` turns it on")
    if settings.paused(time.time()):
        return Finding("sensor", "paused; `forecall resume` starts it again")
    if settings.kb.local and notes.kb == "remote":
        return Finding(
            "sensor",
            "it sends nothing: config.toml names no client that holds the key itself",
            f"{RUN_SETUP}; if that does not help, {GIVE_KEY}",
        )
    if settings.kb.local:
        return Finding("sensor", "on, and nothing leaves this machine")
    return Finding("sensor", f"on, sending {settings.sensor.send}")
