"""Carries out a planned change: backed up, atomic, through links, and under the client's lock."""

import os
import re
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path

from forecalld import paths
from forecalld.clients.documents import encoded, read_text
from forecalld.clients.locations import Location
from forecalld.errors import ForecallError, reason
from forecalld.files import drafts_beside, write_atomically
from forecalld.setup import wrapping
from forecalld.setup.parts import NOTHING, Parts, known_locations
from forecalld.setup.plan import (
    OTHERS_MAY_USE,
    Change,
    ClientPlan,
    OnError,
    client_error,
    files_of,
    has_ours,
    plan_file,
)
from forecalld.setup.state import Install, Ledger, Original

LOCK_WAIT_SECONDS = 10
# Claude Code touches its lock while it holds it, so an older one was left by a crash.
STALE_LOCK_SECONDS = 30
LOCK_POLL_SECONDS = 0.05
# The fraction of a second in the time of a lock that setup took. A lock must stay an empty folder.
OUR_LOCK_NANOSECONDS = 424_242_400
ATTEMPTS = 5
KEY_MASK = "********"
_AGENT_KEY = r"fc_agent_[A-Za-z0-9]+"


def carry_out(plans: list[ClientPlan], ledger: Ledger, on_error: OnError) -> list[ClientPlan]:
    """Gives those that were made in full. One client's failure does not stop the next."""
    done = []
    for plan in plans:
        try:
            for change in plan.changes:
                apply(change, ledger)
        except ForecallError as error:
            on_error(client_error(plan.location, error))
            continue
        if plan.whole:
            record(plan.location, plan.parts, ledger)
            done.append(plan)
    return done


def remove_drafts(ledger: Ledger) -> None:
    """A setup that was killed may have left the draft of a file, with the key in it, and its lock.

    Only one setup runs at a time, so a lock that is marked as ours has no holder.
    """
    locations = known_locations(ledger)
    for lock in (_lock_of(one.servers) for one in locations if one.client.locks_servers_file):
        with suppress(OSError):
            if lock.stat().st_mtime_ns % 10**9 == OUR_LOCK_NANOSECONDS:
                lock.rmdir()
    files = [file for location in locations for file in files_of(location)]
    for file in (*files, paths.config_file()):
        for draft in drafts_beside(file):
            with suppress(OSError):
                draft.unlink()


def apply(planned: Change, ledger: Ledger) -> None:
    """Plans again if the file's client has written to it meanwhile."""
    file, location = planned.file, planned.location
    locked = location.client.locks_servers_file and file == location.servers
    try:
        if planned.new is not None:
            ledger.make_folders(Path(os.path.realpath(file)).parent)
        with _folder_lock(file, location.client.title) if locked else nullcontext():
            for _ in range(ATTEMPTS):
                unchanged = read_text(file) == planned.old
                change = planned if unchanged else plan_file(file, location, planned.parts, ledger)
                if not change.needed or _written(change, ledger):
                    return
    except OSError as error:
        raise ForecallError(
            f"cannot write {paths.shown(file)}: {reason(error)}; it was left as it is",
            "put that right, then run the command again",
        ) from None
    raise ForecallError(
        f"{paths.shown(file)} keeps changing", f"close {location.client.title}, then try again"
    )


def record(location: Location, parts: Parts, ledger: Ledger) -> None:
    """Notes which parts that client has now."""
    install = Install(
        client=location.client.name,
        servers=str(location.servers),
        hooks=str(location.hooks or ""),
        instructions=str(location.instructions or ""),
        kb=parts.kb is not None,
        search=parts.search is not None,
        sensor=parts.sensor,
        hint=parts.hint,
        wrap=parts.wrap,
    )
    if parts != NOTHING and location.client.option in ledger.left_out:
        ledger.left_out.remove(location.client.option)
    earlier = ledger.install_at(location)
    position = ledger.installs.index(earlier) if earlier else len(ledger.installs)
    ledger.installs[position : position + 1] = [] if parts == NOTHING else [install]


def masked(text: str, keys: Iterable[str]) -> str:
    ours = [rf"(?<![\w-]){re.escape(key)}(?![\w-])" for key in sorted(keys, key=len, reverse=True)]
    return re.sub("|".join([*ours, _AGENT_KEY]), KEY_MASK, text)


def _written(change: Change, ledger: Ledger) -> bool:
    """False if someone else wrote the file before or right after us."""
    file, stays = change.file, has_ours(change, change.new)
    original = ledger.original_of(file)
    if stays and (original is None or not has_ours(change, change.old)):
        backup = None if change.old is None else masked(change.old, change.keys())
        original = ledger.keep_original(file, backup)
    if original and change.may_wrap and change.parts.wrap:
        before, _ = change.documents()
        client = change.location.client
        original.without_args = wrapping.lacking_args(before, client, original.without_args)
    mode = _new_mode(change, original or Original())
    # Saved first, so that whatever a crash leaves behind can still be undone.
    ledger.save()
    if read_text(file) != change.old:
        return False
    if change.new is None:
        Path(os.path.realpath(file)).unlink()
    else:
        write_atomically(file, encoded(change.new), mode)
    if not stays:
        ledger.forget_original(file)
    return read_text(file) == change.new


def _new_mode(change: Change, original: Original) -> int | None:
    """Narrow while the file holds our key, and then as it was, unless the user has changed it."""
    if change.old is None:
        return 0o600
    mode = change.file.stat().st_mode & 0o7777
    if change.holds_key:
        if mode & OTHERS_MAY_USE:
            original.mode = mode
        return mode & ~OTHERS_MAY_USE
    wider, original.mode = original.mode, None
    return wider if wider is not None and mode == wider & ~OTHERS_MAY_USE else mode


@contextmanager
def _folder_lock(file: Path, title: str) -> Iterator[None]:
    """The client holds this file by making a folder beside it."""
    lock = _lock_of(file)
    deadline = time.monotonic() + LOCK_WAIT_SECONDS
    while not _took(lock):
        if time.monotonic() > deadline:
            raise ForecallError(
                f"{title} has {paths.shown(file)} locked; it was left as it is",
                f"try again; if no {title} is running, delete {paths.shown(lock)}",
            )
        time.sleep(LOCK_POLL_SECONDS)
    try:
        yield
    finally:
        with suppress(OSError):
            lock.rmdir()


def _lock_of(file: Path) -> Path:
    return file.with_name(f"{file.name}.lock")


def _took(lock: Path) -> bool:
    try:
        lock.mkdir()
    except FileExistsError:
        with suppress(OSError):
            if time.time() - lock.stat().st_mtime > STALE_LOCK_SECONDS:
                lock.rmdir()
        return False
    marked = int(time.time()) * 10**9 + OUR_LOCK_NANOSECONDS
    with suppress(OSError):
        os.utime(lock, ns=(marked, marked))
    return True
