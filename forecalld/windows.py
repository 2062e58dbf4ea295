"""Reaching, starting, stopping and being the daemon on Windows, and keeping its files private."""

import _winapi
import ctypes
import os
import signal
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from ctypes import wintypes

from hook import frame, windows

# Tells mypy to read the rest only when it checks for Windows.
assert sys.platform == "win32"

LOCK_DESCRIPTOR = windows.LOCK_DESCRIPTOR
STOP_SIGNALS = (signal.SIGINT, signal.SIGBREAK)
RENAMES_OPEN_FILES = False
READER_SECONDS = 2.0
RETRY_SECONDS = 0.01
# Windows waits on at most 64 objects at once.
MAX_BACKLOG = 60

# Windows' own constants, where `_winapi` lacks them.
ERROR_ACCESS_DENIED = 5
PIPE_REJECT_REMOTE_CLIENTS = 8
DACL_SECURITY_INFORMATION, PROTECTED_DACL_SECURITY_INFORMATION = 4, 0x80000000
SDDL_REVISION, SE_FILE_OBJECT = 1, 1
SEM_NOGPFAULTERRORBOX = 2
MAX_DESCRIPTOR_BYTES = 1 << 16

take_lock = windows.take_lock
start_daemon = windows.start_daemon
connect = windows.connect
_advapi, _kernel, _check = windows.advapi, windows.kernel, windows.check


def become_daemon(state: str, lock: int) -> None:
    """Windows cannot replace a process, so this one waits for the daemon and exits as it does."""
    daemon = windows.launch(state, lock, detached=False)
    os.close(lock)
    # Ctrl-C reaches the daemon too, which needs a moment to leave.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    sys.exit(daemon.wait())


class _SecurityAttributes(ctypes.Structure):
    _fields_ = (
        ("size", wintypes.DWORD),
        ("descriptor", ctypes.c_void_p),
        ("inheritable", wintypes.BOOL),
    )


class Listener:
    """A named pipe that only this user can open, and only from this machine.

    A pipe has no backlog. Its stand-in is a row of instances, each of which one client can open
    and write to before it is accepted.
    """

    def __init__(self, name: str, backlog: int) -> None:
        self._name = windows.PIPES + name
        user = windows.this_user()
        self._access = f"O:{user}D:P(A;;FA;;;{user})"
        self._instances = [self._new_instance(_winapi.FILE_FLAG_FIRST_PIPE_INSTANCE)]
        self._instances += [self._new_instance() for _ in range(min(backlog, MAX_BACKLOG) - 1)]

    def accept(self) -> windows.Pipe:
        """Waits for a client. Of several, the one on the oldest instance comes first."""
        events = [connecting.event for _, connecting in self._instances]
        ready = _winapi.WaitForMultipleObjects(events, False, _winapi.INFINITE)
        self._instances.append(self._new_instance())
        handle, _ = self._instances.pop(ready)
        return windows.Pipe(handle, 0)

    def _new_instance(self, flags: int = 0) -> tuple[int, "_winapi.Overlapped"]:
        with _descriptor(self._access) as descriptor:
            attributes = _SecurityAttributes(ctypes.sizeof(_SecurityAttributes), descriptor, False)
            handle = _winapi.CreateNamedPipe(
                self._name,
                _winapi.PIPE_ACCESS_DUPLEX | _winapi.FILE_FLAG_OVERLAPPED | flags,
                PIPE_REJECT_REMOTE_CLIENTS,
                _winapi.PIPE_UNLIMITED_INSTANCES,
                windows.CHUNK_BYTES,
                windows.CHUNK_BYTES,
                0,
                ctypes.addressof(attributes),
            )
        try:
            return handle, _winapi.ConnectNamedPipe(handle, overlapped=True)
        except OSError:
            _winapi.CloseHandle(handle)
            raise


def listen(state: str, backlog: int) -> Listener:
    """Pipes' names are shared by all users, so each daemon takes one that nobody can foresee."""
    name = f"forecall-{os.urandom(16).hex()}"
    listener = Listener(name, backlog)
    with open(os.path.join(state, frame.SOCKET), "w", encoding="ascii") as address:
        address.write(name)
    return listener


def lock_is_held(state: str) -> bool:
    """Opens the file in a way that allows no writer, which fails if there is one."""
    file = os.path.join(state, frame.LOCK)
    sharing = windows.FILE_SHARE_READ | windows.FILE_SHARE_DELETE
    try:
        handle = windows.open_handle(file, _winapi.GENERIC_READ, sharing, _winapi.OPEN_EXISTING)
    except OSError as error:
        return error.winerror == windows.ERROR_SHARING_VIOLATION
    _winapi.CloseHandle(handle)
    return False


def signal_to_stop(pid: int) -> bool:
    """False where there is no such signal."""
    return False


def kill(pid: int) -> None:
    # Any signal but those of the console ends the process at once.
    with suppress(OSError):
        os.kill(pid, signal.SIGTERM)


def make_process_private() -> None:
    # Windows' report of a crash holds a dump of the memory, which would put raw text on a disk.
    _kernel.SetErrorMode(SEM_NOGPFAULTERRORBOX)


def make_folder_private(folder: str) -> None:
    """Lets in only this user and the system itself. What is in the folder inherits that."""
    entries = f"(A;OICI;FA;;;SY)(A;OICI;FA;;;{windows.this_user()})"
    if _access_list(folder) in (f"D:P{entries}", f"D:PAI{entries}"):
        return
    present, defaulted, wanted = wintypes.BOOL(), wintypes.BOOL(), ctypes.c_void_p()
    parts = wintypes.DWORD(DACL_SECURITY_INFORMATION | PROTECTED_DACL_SECURITY_INFORMATION)
    with _descriptor(f"D:P{entries}") as descriptor:
        answers = map(ctypes.byref, (present, wanted, defaulted))
        _check(_advapi.GetSecurityDescriptorDacl(descriptor, *answers))
        set_with_contents = _advapi.SetNamedSecurityInfoW
        if error := set_with_contents(folder, SE_FILE_OBJECT, parts, None, None, wanted, None):
            raise ctypes.WinError(error)
        # Under Wine, that call adds the parent's entries even to a protected list.
        _check(_advapi.SetFileSecurityW(folder, DACL_SECURITY_INFORMATION, descriptor))


def copy_access(source: str, target: str) -> None:
    """Gives a file the access list of the one that it will replace."""
    with suppress(OSError):
        _check(_advapi.SetFileSecurityW(target, DACL_SECURITY_INFORMATION, _security_of(source)))


def despite_readers(change: Callable[[], object]) -> None:
    """Replaces or deletes a file. Windows refuses while a client or a virus scanner has it open."""
    deadline = time.monotonic() + READER_SECONDS
    while True:
        try:
            change()
            return
        except PermissionError as error:
            is_open = error.winerror in (ERROR_ACCESS_DENIED, windows.ERROR_SHARING_VIOLATION)
            if not is_open or time.monotonic() > deadline:
                raise
        time.sleep(RETRY_SECONDS)


def give_back_memory() -> None:
    """Windows' heap does so by itself."""


@contextmanager
def _descriptor(text: str) -> Iterator[ctypes.c_void_p]:
    """A security descriptor, from its text form (SDDL)."""
    descriptor = ctypes.c_void_p()
    convert = _advapi.ConvertStringSecurityDescriptorToSecurityDescriptorW
    _check(convert(text, SDDL_REVISION, ctypes.byref(descriptor), None))
    try:
        yield descriptor
    finally:
        _kernel.LocalFree(descriptor)


def _security_of(path: str) -> "ctypes.Array[ctypes.c_char]":
    found, size = ctypes.create_string_buffer(MAX_DESCRIPTOR_BYTES), wintypes.DWORD()
    read = _advapi.GetFileSecurityW
    _check(read(path, DACL_SECURITY_INFORMATION, found, len(found), ctypes.byref(size)))
    return found


def _access_list(path: str) -> str:
    text, parts = wintypes.LPWSTR(), DACL_SECURITY_INFORMATION
    convert = _advapi.ConvertSecurityDescriptorToStringSecurityDescriptorW
    _check(convert(_security_of(path), SDDL_REVISION, parts, ctypes.byref(text), None))
    try:
        return text.value or ""
    finally:
        _kernel.LocalFree(text)
