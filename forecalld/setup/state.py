"""What setup remembers: the user's choices, the files it changed, and what they held before."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import ClassVar

from filelock import FileLock

from forecalld import paths
from forecalld.clients.catalog import CLIENTS
from forecalld.clients.documents import encoded, read_text
from forecalld.clients.locations import Location
from forecalld.errors import ForecallError
from forecalld.files import write_atomically
from forecalld.setup.moved_home import earlier_home, in_this_home

LEDGER = "setup.json"
BACKUPS = "backups"
VERSION = 1


class _Saved:
    # Saving would silently drop a key that is not known here.
    __pydantic_config__: ClassVar = {"extra": "forbid"}


@dataclass
class Install(_Saved):
    """One client as we left it. Its paths are kept, as the variables that moved them may not be."""

    client: str
    servers: str
    hooks: str
    instructions: str
    kb: bool
    search: bool
    sensor: bool
    hint: bool
    wrap: bool = False

    def location(self) -> Location:
        hooks, instructions = (Path(p) if p else None for p in (self.hooks, self.instructions))
        return Location(CLIENTS[self.client], True, Path(self.servers), hooks, instructions)


@dataclass
class Original(_Saved):
    # The name of its copy among the backups; "" for a file that we created.
    backup: str = ""
    # Its mode, while it is narrower because it holds our key.
    mode: int | None = None
    # Its servers that have no `args` but for those that wrapping gives them.
    without_args: list[str] = field(default_factory=list)

    def text(self) -> str | None:
        if not self.backup:
            return None
        return read_text(_backups() / self.backup) or ""


@dataclass
class Ledger(_Saved):
    # "local" or "remote". Empty, like a `hint` of None, until the user has chosen.
    kb: str = ""
    hint: bool | None = None
    search: bool = False
    search_server: str = ""
    # Each `--client` that was taken out by name, and comes back only by name.
    left_out: list[str] = field(default_factory=list)
    installs: list[Install] = field(default_factory=list)
    originals: dict[str, Original] = field(default_factory=dict)
    created_folders: list[str] = field(default_factory=list)
    # The home folder in which the paths above were noted.
    home: str = field(default="", compare=False)
    # Whether the user wanted their history imported, so that the guided run asks only once.
    history: bool | None = None

    def follow_home(self) -> None:
        """So that a copy of a home is edited itself, and never the home that it was copied from."""
        if not (earlier := earlier_home(self.home)):
            return
        for one in self.installs:
            one.servers, one.hooks, one.instructions = (
                in_this_home(path, earlier) for path in (one.servers, one.hooks, one.instructions)
            )
        self.originals = {in_this_home(name, earlier): one for name, one in self.originals.items()}
        self.created_folders = [in_this_home(one, earlier) for one in self.created_folders]

    def install_at(self, location: Location) -> Install | None:
        place = (location.client.name, str(location.servers))
        return next((one for one in self.installs if (one.client, one.servers) == place), None)

    def original_of(self, file: Path) -> Original | None:
        """Found through links, since a file may have moved into a dotfiles repository."""
        real = os.path.realpath(file)
        found = (one for name, one in self.originals.items() if os.path.realpath(name) == real)
        return next(found, None)

    def keep_original(self, file: Path, text: str | None) -> Original:
        earlier = self.original_of(file)
        self.forget_original(file)
        original = self.originals[str(file)] = Original(mode=earlier.mode if earlier else None)
        if text is not None:
            original.backup = f"{os.urandom(4).hex()}-{file.name.lstrip('.')}"
            paths.make_state_folder()
            _backups().mkdir(mode=0o700, exist_ok=True)
            write_atomically(_backups() / original.backup, encoded(text), 0o600)
        return original

    def forget_original(self, file: Path) -> None:
        original = self.original_of(file)
        self.originals = {name: one for name, one in self.originals.items() if one is not original}
        if original and original.backup:
            (_backups() / original.backup).unlink(missing_ok=True)

    def forget_files(self) -> None:
        """For when nothing of ours is left in any of them."""
        for name in list(self.originals):
            self.forget_original(Path(name))
        self.installs, self.created_folders = [], []

    def make_folders(self, folder: Path) -> None:
        for missing in reversed([one for one in (folder, *folder.parents) if not one.exists()]):
            missing.mkdir(mode=0o700)
            self.created_folders.append(str(missing))

    def remove_empty_folders(self) -> None:
        for folder in sorted(self.created_folders, reverse=True):
            with suppress(OSError):
                os.rmdir(folder)
        self.created_folders = [one for one in self.created_folders if os.path.exists(one)]

    def save(self) -> None:
        file = paths.state_folder() / LEDGER
        document = {"version": VERSION, **asdict(self), "home": str(Path.home())}
        content = json.dumps(document, indent=2) + "\n"
        if self == Ledger():
            if file.exists():
                file.unlink()
            with suppress(OSError):
                _backups().rmdir()
        elif read_text(file) != content:
            paths.make_state_folder()
            write_atomically(file, content.encode(), 0o600)


def load() -> Ledger:
    file = paths.state_folder() / LEDGER
    try:
        text = read_text(file)
        return _validated(json.loads(text)) if text else Ledger()
    except (ValueError, RecursionError):
        raise ForecallError(
            f"{paths.shown(file)} is damaged, or from a newer Forecall",
            "delete it; setup finds its own entries without it",
        ) from None


def _validated(document: object) -> Ledger:
    # Loaded only here, because `status` cannot wait for it.
    from pydantic import TypeAdapter

    # The first release wrote no version.
    if isinstance(document, dict) and document.pop("version", 1) not in range(1, VERSION + 1):
        raise ValueError("unknown version")
    ledger = TypeAdapter(Ledger).validate_python(document)
    if any(install.client not in CLIENTS for install in ledger.installs):
        raise ValueError("unknown client")
    ledger.follow_home()
    return ledger


@contextmanager
def editing() -> Iterator[Ledger]:
    """The ledger, for one setup at a time. It is saved even if the work stops halfway."""
    with _alone():
        ledger = load()
        try:
            yield ledger
        finally:
            ledger.save()


@contextmanager
def _alone() -> Iterator[None]:
    if not paths.state_folder().is_dir():
        yield
        return
    file = paths.state_folder() / f"{LEDGER}.lock"
    with FileLock(file, mode=0o600):
        try:
            yield
        finally:
            # A setup that waits on this file sees that it is gone, and locks a new one.
            with suppress(OSError):
                file.unlink()


def _backups() -> Path:
    return paths.state_folder() / BACKUPS
