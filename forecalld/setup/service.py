"""The optional systemd unit, launchd agent or scheduled task that starts the daemon at login."""

import getpass
import html
import os
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from string import Template

from forecalld import paths
from forecalld.clients.documents import encoded, read_text
from forecalld.clients.locations import Machine
from forecalld.control import daemon_client
from forecalld.errors import ForecallError
from forecalld.files import write_atomically
from forecalld.setup.program import forecall_command
from forecalld.setup.state import editing
from forecalld.text import one_line

UNIT = "forecall.service"
LABEL = "dev.forecall.daemon"
TASK_FILE = "forecall-task.xml"
TASK_SCHEDULER = "Task Scheduler"
MANAGER_SECONDS = 30
# A task can set no variable, and pythonw.exe, which opens no window, has no streams.
_TASK_PROGRAM = (
    "import os, sys; os.environ['FORECALL_HOME'] = sys.argv[1]; "
    "sys.stdout = sys.stderr = open(os.devnull, 'w'); "
    "from forecalld.cli.main import main; sys.exit(main(['daemon', 'run']))"
)
Command = tuple[str, ...]


@dataclass(frozen=True)
class Service:
    """One service manager: where its file goes, and the commands that it takes."""

    manager: str
    file: Path
    reachable: Command
    load: tuple[Command, ...]
    unload: Command
    after_unload: tuple[Command, ...]
    loaded: Command


def this_service(platform: str = sys.platform) -> Service:
    if platform == "win32":
        file = paths.state_folder() / TASK_FILE
        # All users' tasks share one list of names.
        task = ("/TN", f"Forecall daemon of {getpass.getuser()}")
        create = ("schtasks", "/Create", *task, "/XML", str(file), "/F")
        return Service(
            TASK_SCHEDULER,
            file,
            reachable=("schtasks", "/Query"),
            load=(create, ("schtasks", "/Run", *task)),
            unload=("schtasks", "/Delete", *task, "/F"),
            after_unload=(),
            loaded=("schtasks", "/Query", *task),
        )
    if platform == "darwin":
        file = Path.home() / "Library" / "LaunchAgents" / f"{LABEL}.plist"
        domain = f"gui/{os.getuid()}"
        return Service(
            "launchd",
            file,
            reachable=("launchctl", "print", domain),
            load=(("launchctl", "bootstrap", domain, str(file)),),
            unload=("launchctl", "bootout", f"{domain}/{LABEL}"),
            after_unload=(),
            loaded=("launchctl", "print", f"{domain}/{LABEL}"),
        )
    systemctl = ("systemctl", "--user")
    reload = (*systemctl, "daemon-reload")
    return Service(
        "systemd",
        Machine(platform=platform).app_data() / "systemd" / "user" / UNIT,
        reachable=(*systemctl, "show-environment"),
        load=(reload, (*systemctl, "enable", "--now", UNIT)),
        unload=(*systemctl, "disable", "--now", UNIT),
        after_unload=(reload,),
        loaded=(*systemctl, "is-enabled", UNIT),
    )


def definition(service: Service) -> str:
    """The unit, the property list or the task, with this installation's paths."""
    if service.manager == TASK_SCHEDULER:
        return _task_definition()
    command, state = [*forecall_command(), "daemon", "run"], str(paths.state_folder())
    if service.manager == "launchd":
        arguments = "\n    ".join(f"<string>{html.escape(word)}</string>" for word in command)
        return _template(f"{LABEL}.plist").substitute(arguments=arguments, state=html.escape(state))
    # systemd refuses quotes and backslashes in a program's path, but not in its arguments.
    words = ["/bin/sh", "-c", 'exec "$@"', "forecall", *command]
    return _template(UNIT).substitute(
        command=" ".join(_unit_word(word).replace("$", "$$") for word in words),
        state=_unit_word(f"FORECALL_HOME={state}"),
    )


def _task_definition() -> str:
    domain = os.environ.get("USERDOMAIN")
    arguments = ["-P", "-c", _TASK_PROGRAM, str(paths.state_folder())]
    values = {
        "user": f"{domain}\\{getpass.getuser()}" if domain else getpass.getuser(),
        "command": subprocess.list2cmdline([Path(sys.executable).with_name("pythonw.exe")]),
        "arguments": subprocess.list2cmdline(arguments),
    }
    escaped = {name: html.escape(value, quote=False) for name, value in values.items()}
    return _template(TASK_FILE).substitute(escaped)


def has_manager(service: Service) -> bool:
    return _failure(service.reachable) is None


def is_loaded(service: Service) -> bool:
    return _failure(service.loaded) is None


def is_installed(service: Service) -> bool:
    """Whether its file is there, and is for this state folder."""
    if service.manager == TASK_SCHEDULER:
        return service.file.exists()
    state = str(paths.state_folder())
    marks = (f"<string>{html.escape(state)}</string>", _unit_word(f"FORECALL_HOME={state}"))
    text = read_text(service.file) or ""
    return any(mark in text for mark in marks)


def install(service: Service) -> None:
    if not has_manager(service):
        raise ForecallError(
            f"there is no service manager here ({service.manager} does not answer for this user)",
            "none is needed: hooks and `forecall watch` start the daemon on demand",
        )
    if service.file.exists():
        _failure(service.unload)
    paths.make_state_folder()
    with editing() as ledger:
        ledger.make_folders(service.file.parent)
    text = definition(service)
    content = text.encode("utf-16") if service.manager == TASK_SCHEDULER else encoded(text)
    write_atomically(service.file, content, 0o644)
    # The service's own daemon would leave at once while another holds the lock.
    daemon_client.stop()
    for command in service.load:
        if problem := _failure(command):
            uninstall(service)
            raise ForecallError(
                f"`{' '.join(command)}` failed: {problem}",
                "nothing was installed; the daemon still starts on demand",
            )


def uninstall(service: Service) -> bool:
    """False if there was none."""
    if not service.file.exists():
        return False
    remove(service)
    with editing() as ledger:
        ledger.remove_empty_folders()
    return True


def remove(service: Service) -> None:
    """Leaves the ledger alone, for a caller that is already editing it."""
    _failure(service.unload)
    service.file.unlink()
    # Without a manager to do it, the link that enabled the unit would be left dangling.
    (service.file.parent / "default.target.wants" / UNIT).unlink(missing_ok=True)
    for command in service.after_unload:
        _failure(command)


def _failure(command: Command) -> str | None:
    """Runs the command, and gives its complaint if it fails."""
    if shutil.which(command[0]) is None:
        return f"{command[0]} is not installed"
    # Not a pipe: what the command starts may inherit it, and Windows would then wait for ever.
    with tempfile.TemporaryFile() as stderr:
        try:
            done = subprocess.run(
                command,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=stderr,
                timeout=MANAGER_SECONDS,
            )
        except subprocess.TimeoutExpired:
            return "it did not answer"
        stderr.seek(0)
        complaint = one_line(stderr.read().decode(errors="replace"), 200)
    return (complaint or f"exit status {done.returncode}") if done.returncode else None


def _template(name: str) -> Template:
    packaged = Path(__file__).with_name("service_templates")
    folder = packaged if packaged.is_dir() else Path(__file__).parents[2] / "packaging" / "service"
    return Template((folder / name).read_text("utf-8"))


def _unit_word(word: str) -> str:
    for plain, escaped in (("\\", "\\\\"), ('"', '\\"'), ("\n", "\\n"), ("%", "%%")):
        word = word.replace(plain, escaped)
    return f'"{word}"'
