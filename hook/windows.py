"""What the hook does differently on Windows: a named pipe, a lock, and a detached daemon.

`ctypes` is the one module here that is not built in. Without it the hook could not ask who
owns the pipe.
"""

import _thread
import _winapi
import ctypes
import msvcrt
import os
import sys
from ctypes import wintypes

from hook import frame

# Tells mypy to read the rest only when it checks for Windows.
assert sys.platform == "win32"

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from subprocess import Popen

# A new process gets no other descriptors than its streams, so the lock is the daemon's stdin.
LOCK_DESCRIPTOR = 0
PACKAGE_ROOT = os.path.dirname(os.path.dirname(__file__))
PIPES = "\\\\.\\pipe\\"
CHUNK_BYTES = 1 << 16
# A client's environment holds its secrets, so the daemon gets only these.
KEPT_VARIABLES = (
    *("USERPROFILE", "USERNAME", "HOMEDRIVE", "HOMEPATH", "APPDATA", "LOCALAPPDATA"),
    *("PATH", "PATHEXT", "SYSTEMROOT", "SYSTEMDRIVE", "WINDIR", "PROGRAMDATA", "TEMP", "TMP"),
    *("LANG", "LANGUAGE", "LC_ALL", "LC_MESSAGES"),
)

# Windows' own constants, where `_winapi` lacks them.
FILE_SHARE_READ, FILE_SHARE_DELETE = 1, 4
OPEN_ALWAYS = 4
ERROR_SHARING_VIOLATION = 32
ERROR_PIPE_NOT_CONNECTED = 233
OWNER_SECURITY_INFORMATION = 1
TOKEN_QUERY, TOKEN_USER = 8, 1
# Keeps whoever serves a pipe from acting as the user who opens it.
SECURITY_SQOS_PRESENT, SECURITY_IDENTIFICATION = 0x100000, 0x10000

advapi = ctypes.WinDLL("advapi32", use_last_error=True)
kernel = ctypes.WinDLL("kernel32", use_last_error=True)
kernel.CreateFileW.restype = wintypes.HANDLE


def check(succeeded: int) -> None:
    if not succeeded:
        raise ctypes.WinError(ctypes.get_last_error())


def run_for(seconds: float, work: "Callable[[], None]") -> None:
    """Returns when the work is done or the time is up. Windows cannot interrupt a read."""
    running = _thread.allocate_lock()
    running.acquire()

    def run() -> None:
        try:
            work()
        except OSError:
            pass
        finally:
            running.release()

    _thread.start_new_thread(run, ())
    running.acquire(timeout=seconds)


class Pipe:
    """One end of a named pipe, with the few methods of a socket that we use."""

    def __init__(self, handle: int, seconds: float) -> None:
        self._handle = handle
        self._seconds = seconds

    def settimeout(self, seconds: float) -> None:
        self._seconds = seconds

    def send(self, data: memoryview) -> int:
        # A chunk fits the pipe's buffer, so a write that is cancelled has sent none of it.
        writing, _ = _winapi.WriteFile(self._handle, data[:CHUNK_BYTES], overlapped=True)
        return self._finish(writing)

    def sendall(self, data: bytes) -> None:
        unsent = memoryview(data)
        while unsent:
            unsent = unsent[self.send(unsent) :]

    def recv(self, size: int) -> bytes:
        try:
            reading, _ = _winapi.ReadFile(self._handle, size, overlapped=True)
            self._finish(reading)
        except OSError as error:
            if error.winerror in (_winapi.ERROR_BROKEN_PIPE, ERROR_PIPE_NOT_CONNECTED):
                return b""
            raise
        return reading.getbuffer() or b""

    def close(self) -> None:
        _winapi.CloseHandle(self._handle)

    def _finish(self, operation: "_winapi.Overlapped") -> int:
        if _winapi.WaitForSingleObject(operation.event, int(self._seconds * 1000) + 1):
            operation.cancel()
        # It may have finished while it was being cancelled.
        size, error = operation.GetOverlappedResult(True)
        if error == _winapi.ERROR_OPERATION_ABORTED:
            raise TimeoutError
        return size


def connect(state: str, seconds: float) -> Pipe:
    """Anyone may make a pipe of a dead daemon's name, so nothing is sent to another user's."""
    with open(os.path.join(state, frame.SOCKET), "rb") as address:
        name = PIPES + address.read().decode("ascii", "replace")
    access = _winapi.GENERIC_READ | _winapi.GENERIC_WRITE
    flags = _winapi.FILE_FLAG_OVERLAPPED | SECURITY_SQOS_PRESENT | SECURITY_IDENTIFICATION
    handle = open_handle(name, access, 0, _winapi.OPEN_EXISTING, flags)
    try:
        if _owner_of(handle) != this_user():
            raise ConnectionRefusedError
    except OSError:
        _winapi.CloseHandle(handle)
        raise
    return Pipe(handle, seconds)


def open_handle(name: str, access: int, sharing: int, creation: int, flags: int = 0) -> int:
    """`_winapi.CreateFile` garbles a name that is not ASCII before Python 3.13."""
    handle: int = kernel.CreateFileW(
        name, wintypes.DWORD(access), sharing, None, creation, wintypes.DWORD(flags), None
    )
    check(handle != wintypes.HANDLE(-1).value)
    return handle


def this_user() -> str:
    """The user's security identifier, such as S-1-5-21-…-1001."""
    token, size = wintypes.HANDLE(), wintypes.DWORD()
    process = wintypes.HANDLE(_winapi.GetCurrentProcess())
    check(advapi.OpenProcessToken(process, TOKEN_QUERY, ctypes.byref(token)))
    found = ctypes.create_string_buffer(256)
    try:
        check(advapi.GetTokenInformation(token, TOKEN_USER, found, len(found), ctypes.byref(size)))
    finally:
        kernel.CloseHandle(token)
    return _identifier(ctypes.c_void_p.from_buffer(found))


def _owner_of(handle: int) -> str:
    found, size = ctypes.create_string_buffer(256), wintypes.DWORD()
    pipe = wintypes.HANDLE(handle)
    check(
        advapi.GetKernelObjectSecurity(
            pipe, OWNER_SECURITY_INFORMATION, found, len(found), ctypes.byref(size)
        )
    )
    owner, defaulted = ctypes.c_void_p(), wintypes.BOOL()
    check(advapi.GetSecurityDescriptorOwner(found, ctypes.byref(owner), ctypes.byref(defaulted)))
    return _identifier(owner)


def _identifier(binary: ctypes.c_void_p) -> str:
    text = wintypes.LPWSTR()
    check(advapi.ConvertSidToStringSidW(binary, ctypes.byref(text)))
    try:
        return text.value or ""
    finally:
        kernel.LocalFree(text)


def take_lock(state: str) -> int | None:
    """The daemon's lock, or None while another process holds it.

    To hold it is to have the file open for writing, and to let nobody else do so. Unlike a lock
    on a range of bytes, that passes to a new process with the handle.
    """
    file, sharing = os.path.join(state, frame.LOCK), FILE_SHARE_READ | FILE_SHARE_DELETE
    try:
        handle = open_handle(file, _winapi.FILE_GENERIC_WRITE, sharing, OPEN_ALWAYS)
    except PermissionError as error:
        if error.winerror == ERROR_SHARING_VIOLATION:
            return None
        raise
    lock = msvcrt.open_osfhandle(handle, os.O_NOINHERIT)
    # The id in it is a dead daemon's, and may be another program's by now.
    os.ftruncate(lock, 0)
    return lock


def start_daemon(state: str) -> bool:
    """False when there is a daemon already, or none can be started."""
    try:
        lock = take_lock(state)
        if lock is None:
            return False
        try:
            launch(state, lock, detached=True)
        finally:
            os.close(lock)
    except OSError:
        return False
    return True


def launch(state: str, lock: int, *, detached: bool) -> "Popen[bytes]":
    """Starts the daemon, which inherits the lock and no other handle."""
    import subprocess

    # A virtual environment's python.exe only starts the real one, and stays to hold its handles.
    # The variable is how it tells the real one which environment to use.
    python = getattr(sys, "_base_executable", sys.executable)
    environment = {name: os.environ[name] for name in KEPT_VARIABLES if name in os.environ}
    environment["__PYVENV_LAUNCHER__"] = sys.executable

    def start(flags: int) -> "Popen[bytes]":
        return subprocess.Popen(
            [python, *frame.DAEMON_ARGUMENTS, PACKAGE_ROOT, state],
            stdin=lock,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL if detached else None,
            # Windows lets nobody delete a process's working directory.
            cwd=os.environ.get("SYSTEMROOT", os.sep),
            env=environment,
            creationflags=flags,
        )

    if not detached:
        return start(0)
    # With a console of its own that has no window, its children open none either.
    apart = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
    try:
        return start(apart | subprocess.CREATE_BREAKAWAY_FROM_JOB)
    except PermissionError:
        # The client's job object forbids leaving it, so the daemon may end with the client.
        return start(apart)
