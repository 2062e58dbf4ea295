"""The server's process on Linux and macOS. `windows.py` has the same operations."""

# `signal` and `threading` would load much more before the server is started.
import _signal  # type: ignore[import-not-found]
import _thread
import errno
import os
import sys

STOPPING = (_signal.SIGTERM, _signal.SIGINT, _signal.SIGHUP)
FORWARDED = (
    *STOPPING,
    _signal.SIGQUIT,
    _signal.SIGUSR1,
    _signal.SIGUSR2,
    _signal.SIGALRM,
    _signal.SIGWINCH,
)
NOT_FOUND = 127
CANNOT_RUN = 126
# Reads the server's process group from a pipe, and ends that group once the pipe closes. The
# kernel closes it when we die, even by SIGKILL. A second lets `docker run` stop its container.
_REAPER = """
read group || exit; read _
kill -s TERM -- "-$group" || exit
for _ in 1 2 3 4 5 6 7 8 9 10; do sleep 0.1; kill -s 0 -- "-$group" || exit; done
kill -s KILL -- "-$group"
"""


class Server:
    """It leads a session of its own, so that all that it starts can be ended together."""

    def __init__(self, command: list[str]) -> None:
        self._reaper, self._lifeline = _start_reaper()
        stdin, self.stdin = os.pipe()
        self.stdout, stdout = os.pipe()
        self.stderr, stderr = os.pipe()
        # A signal waits until we can forward it: the server may be running before we go on.
        clients_mask = _signal.pthread_sigmask(_signal.SIG_BLOCK, FORWARDED)
        self._pid = os.fork()
        if self._pid == 0:
            _signal.pthread_sigmask(_signal.SIG_SETMASK, clients_mask)
            _become(command, (stdin, stdout, stderr), self._lifeline)
        for end in (stdin, stdout, stderr):
            os.close(end)
        self._status = 0
        # The client has signalled it to stop, so its end is no failure.
        self.was_stopped = False
        _thread.start_new_thread(self._forward_signals, (_catch_signals(),))
        _signal.pthread_sigmask(_signal.SIG_SETMASK, clients_mask)

    def wait(self) -> int:
        """The exit status, which is negative for a signal."""
        self._status = os.waitstatus_to_exitcode(os.waitpid(self._pid, 0)[1])
        _handle_signals(_signal.SIG_DFL)
        return self._status

    def end_children(self) -> None:
        if self._reaper:
            os.close(self._lifeline)
            os.waitpid(self._reaper, 0)
            self._reaper = 0

    def exit_alike(self) -> None:
        if self._status < 0:
            import resource

            # Our memory holds raw calls, and it was not we who crashed.
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
            if -self._status != _signal.SIGKILL:
                _signal.signal(-self._status, _signal.SIG_DFL)
            os.kill(os.getpid(), -self._status)
        os._exit(self._status if self._status >= 0 else 128 - self._status)

    def _forward_signals(self, caught: int) -> None:
        while received := os.read(caught, 1):
            number = received[0]
            self.was_stopped |= number in STOPPING
            try:  # noqa: SIM105 (contextlib is slow to load)
                os.kill(self._pid, number)
            except OSError:
                pass


def _catch_signals() -> int:
    """A pipe that gives the number of each signal.

    A handler would not do. Python runs it on the main thread, which sleeps until the server ends
    and is not woken by a signal that came just before, or that went to another thread.
    """
    caught, catching = os.pipe()
    os.set_blocking(catching, False)
    _signal.set_wakeup_fd(catching, warn_on_full_buffer=False)
    _handle_signals(lambda _number, _frame: None)
    return caught


def _handle_signals(handler: object) -> None:
    for number in FORWARDED:
        _signal.signal(number, handler)


def _start_reaper() -> tuple[int, int]:
    """Its id, and our end of its pipe. In a group of its own, it outlives a kill of ours."""
    listening, lifeline = os.pipe()
    silenced = [(os.POSIX_SPAWN_OPEN, stream, os.devnull, os.O_WRONLY, 0) for stream in (1, 2)]
    reaper = os.posix_spawn(
        "/bin/sh",
        ["sh", "-c", _REAPER, "forecall-wrap-reaper"],
        {"PATH": os.pathsep.join([os.defpath, os.environ.get("PATH", "")])},
        file_actions=[(os.POSIX_SPAWN_DUP2, listening, 0), *silenced],
        setpgroup=0,
    )
    os.close(listening)
    return reaper, lifeline


def _become(command: list[str], streams: tuple[int, int, int], lifeline: int) -> None:
    status = CANNOT_RUN
    try:
        os.setsid()
        os.write(lifeline, b"%d\n" % os.getpid())
        for number, stream in enumerate(streams):
            os.dup2(stream, number)
        # Python ignores these two, and the server would inherit that.
        for number in (_signal.SIGPIPE, _signal.SIGXFSZ):
            _signal.signal(number, _signal.SIG_DFL)
        _execute(command, _clients_environment())
    except OSError as error:
        status = NOT_FOUND if error.errno == errno.ENOENT else CANNOT_RUN
        os.write(2, os.fsencode(f"forecall: cannot start {command[0]}: {error.strerror}\n"))
    finally:
        os._exit(status)


def _execute(command: list[str], environment: dict[bytes, bytes]) -> None:
    try:
        os.execvpe(command[0], command, environment)
    except OSError as error:
        if error.errno != errno.ENOEXEC:
            raise
        # Clients run a script that has no `#!` line with the shell.
        os.execve("/bin/sh", ["sh", "-c", 'exec "$@"', "sh", *command], environment)


def _clients_environment() -> dict[bytes, bytes]:
    """Python sets LC_CTYPE where there is no locale. Linux still has what we were given."""
    if sys.platform == "linux" and os.path.exists("/proc/self/environ"):
        with open("/proc/self/environ", "rb") as file:
            variables = (one.partition(b"=") for one in file.read().split(b"\0"))
        return {name: value for name, equals, value in variables if name and equals}
    return dict(os.environb)
