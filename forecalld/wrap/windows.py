"""The server's process on Windows. `posix.py` has the same operations."""

import sys

assert sys.platform == "win32"

import ctypes  # noqa: E402
import os  # noqa: E402
import shutil  # noqa: E402
import signal  # noqa: E402
import subprocess  # noqa: E402
from ctypes import wintypes  # noqa: E402

NOT_FOUND = 127
_EXTENDED_LIMITS = 9
_BREAKAWAY_OK = 0x800
_KILL_ON_JOB_CLOSE = 0x2000


class _Limits(ctypes.Structure):
    """JOBOBJECT_EXTENDED_LIMIT_INFORMATION, with names only as far as we need them."""

    _fields_ = (
        ("time_limits", ctypes.c_int64 * 2),
        ("flags", wintypes.DWORD),
        ("working_set", ctypes.c_size_t * 2),
        ("active_processes", wintypes.DWORD),
        ("affinity", ctypes.c_size_t),
        ("classes", wintypes.DWORD * 2),
        ("io_counters", ctypes.c_uint64 * 6),
        ("memory", ctypes.c_size_t * 4),
    )


class Server:
    def __init__(self, command: list[str]) -> None:
        _join_job()
        stdin, self.stdin = os.pipe()
        self.stdout, stdout = os.pipe()
        self.stderr, stderr = os.pipe()
        self._process, self._status = _start(command, stdin, stdout, stderr), NOT_FOUND
        for end in (stdin, stdout, stderr):
            os.close(end)
        self.was_stopped = False
        # The console sends these to the server as well.
        for number in (signal.SIGINT, signal.SIGBREAK):
            signal.signal(number, self._note_stop)

    def wait(self) -> int:
        if self._process:
            self._status = self._process.wait()
        return self._status

    def end_children(self) -> None:
        """The job ends them as we exit."""

    def exit_alike(self) -> None:
        # A crash's status has its top bit set, and `_exit` takes a signed number.
        os._exit(ctypes.c_int32(self._status).value)

    def _note_stop(self, _number: int, _frame: object) -> None:
        self.was_stopped = True


def _start(
    command: list[str], stdin: int, stdout: int, stderr: int
) -> subprocess.Popen[bytes] | None:
    # Windows by itself looks only for `.exe`, and `npx` is a `.cmd`.
    program = shutil.which(command[0]) or command[0]
    try:
        return subprocess.Popen([program, *command[1:]], stdin=stdin, stdout=stdout, stderr=stderr)
    except OSError as error:
        os.write(stderr, os.fsencode(f"forecall: cannot start {command[0]}: {error.strerror}\n"))
        return None


def _join_job() -> None:
    """Our children are born into it, and die when its one handle closes at our own end.

    The daemon asks to break away. Where Windows refuses the job, the server still runs.
    """
    kernel = ctypes.WinDLL("kernel32")
    kernel.CreateJobObjectW.restype = kernel.GetCurrentProcess.restype = wintypes.HANDLE
    job = wintypes.HANDLE(kernel.CreateJobObjectW(None, None))
    limits = _Limits(flags=_KILL_ON_JOB_CLOSE | _BREAKAWAY_OK)
    kernel.SetInformationJobObject(
        job, _EXTENDED_LIMITS, ctypes.byref(limits), ctypes.sizeof(limits)
    )
    kernel.AssignProcessToJobObject(job, wintypes.HANDLE(kernel.GetCurrentProcess()))
