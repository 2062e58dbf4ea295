"""`forecall daemon start|stop|restart|run`."""

from argparse import ArgumentParser, Namespace

from forecalld import paths
from forecalld.cli.output import say, warn
from forecalld.control import daemon_client
from forecalld.errors import ForecallError, reason
from forecalld.system import system


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "action",
        choices=ACTIONS,
        help="start returns once it answers, stop once it is gone; run stays in the foreground",
    )


def run(args: Namespace) -> int:
    ACTIONS[args.action]()
    return 0


def _start() -> None:
    say(f"The daemon is running (pid {daemon_client.start()}).")


def _stop() -> None:
    say("The daemon has stopped." if daemon_client.stop() else "The daemon was not running.")


def _restart() -> None:
    daemon_client.stop()
    if daemon_client.request("check")["damaged"]:
        warn("the database is damaged; it is being set aside")
        daemon_client.stop()
    _start()


def _run_in_foreground() -> None:
    state = str(paths.make_state_folder())
    try:
        while (lock := system.take_lock(state)) is None:
            # The lock may have been held only by a command that was looking at it.
            if pid := daemon_client.holder_pid():
                # Not a failure: a service manager would start this again and again.
                warn(f"the daemon is already running (pid {pid})")
                return
        system.become_daemon(state, lock)
    except OSError as error:
        raise ForecallError(
            f"cannot start the daemon in {paths.shown(state)}: {reason(error)}",
            "make that folder writable, or set FORECALL_HOME to another",
        ) from None


ACTIONS = {"start": _start, "stop": _stop, "restart": _restart, "run": _run_in_foreground}
