"""The Windows Python that .ci/windows builds, and a profile in which Forecall is installed."""

import json
import os
import shutil
import subprocess
import zipfile
from contextlib import suppress
from pathlib import Path

from forecalld import shells
from forecalld.log import BUG_MARK
from tests.support import events
from tests.support.outside import ROOT, program
from tests.support.waiting import wait_until

BUILT = ROOT / ".tools" / "windows"
BASE_PYTHON = BUILT / "python" / "python.exe"
USER = "Zoë O'Neil"
DRIVE_C = BUILT / "prefix" / "drive_c"
PROFILE = DRIVE_C / "users" / USER
# Where install.ps1 puts it.
PROGRAMS_FOLDER = PROFILE / "AppData" / "Local" / "Programs"
ENVIRONMENT = PROGRAMS_FOLDER / "forecall" / "venv"
PYTHON = ENVIRONMENT / "Scripts" / "python.exe"
FORECALL = ENVIRONMENT / "Scripts" / "forecall.exe"
STATE = PROFILE / "AppData" / "Local" / "forecall"
SCRIPTS = Path(__file__).with_name("programs")
WINE_VARIABLES = {
    "WINEPREFIX": str(BUILT / "prefix"),
    "WINEDEBUG": "-all",
    "WINEDLLOVERRIDES": "mscoree,mshtml,winemenubuilder.exe=",
    "HOME": str(BUILT / "home"),
    "USER": USER,
    "LC_ALL": "C.UTF-8",
    "PATH": "/usr/bin:/bin",
}


def windows_path(path):
    if path.is_relative_to(DRIVE_C):
        return "C:\\" + str(path.relative_to(DRIVE_C)).replace("/", "\\")
    return "Z:" + str(path).replace("/", "\\")


def start(*words, env=None, **options):
    """Starts a Windows program, with pipes unless told otherwise."""
    spelled = [windows_path(word) if isinstance(word, Path) else str(word) for word in words]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    variables = WINE_VARIABLES | (env or {})
    command = [program("wine"), *spelled]
    return subprocess.Popen(command, env=variables, cwd=PROFILE, **pipes | options)


def finish(process):
    """Waits for a program whose stdin has been dealt with, and gives all that it printed.

    Wine hands Linux's stderr down to every descendant, the daemon too, so that pipe never ends.
    """
    try:
        output = process.stdout.read()
        process.wait(timeout=60)
    finally:
        process.kill()
    os.set_blocking(process.stderr.fileno(), False)
    complaint = process.stderr.read() or b""
    return subprocess.CompletedProcess(
        process.args, process.returncode, output.decode(), complaint.decode(errors="replace")
    )


def feed(process, content):
    with process.stdin:
        process.stdin.write(content)


def run(*words, stdin=b"", status=0, env=None):
    with start(*words, env=env) as process:
        feed(process, stdin)
        done = finish(process)
    assert "Traceback (most recent" not in done.stderr, done.stderr
    assert status is None or done.returncode == status, done.stderr or done.stdout
    return done


def server(*options):
    """Commands this prefix's own wineserver."""
    nothing = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
    subprocess.run([program("wineserver"), *options], env=WINE_VARIABLES, **nothing)


def install():
    """As install.ps1 does, but the environment borrows the dependencies that are already built."""
    [wheel] = (BUILT / "wheel").glob("*.whl")
    with zipfile.ZipFile(wheel) as packed:
        sources = [name for name in packed.namelist() if name.endswith(".py")]
        stale = [name for name in sources if packed.read(name) != (ROOT / name).read_bytes()]
    assert not stale, f"run .ci/windows again, since {stale} changed"
    shutil.rmtree(ENVIRONMENT.parent, ignore_errors=True)
    run(BASE_PYTHON, "-m", "venv", "--without-pip", "--system-site-packages", ENVIRONMENT)
    run(PYTHON, "-m", "pip", "install", "--no-index", "--no-deps", wheel)


class Profile:
    """What `Home` is on POSIX. There is one profile, so it is emptied after each test."""

    path = PROFILE
    state = STATE

    def __init__(self):
        self.close(check=False)

    def run(self, *words, **options):
        return run(FORECALL, *words, **options)

    def json(self, *words):
        return json.loads(self.run(*words, "--json").stdout)

    def python(self, name, *words):
        """What a program in programs/ prints, as JSON."""
        return json.loads(run(PYTHON, SCRIPTS / f"{name}.py", *words).stdout)

    def write(self, name, text):
        file = PROFILE / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(text.encode())
        return file

    def files(self):
        ours = (path for path in PROFILE.rglob("*") if not path.is_relative_to(PROGRAMS_FOLDER))
        found = filter(Path.is_file, ours)
        return {str(path.relative_to(PROFILE)): path.read_bytes() for path in found}

    def hook_words(self):
        """The installed hook without its shell, since Wine has neither PowerShell nor bash."""
        settings = json.loads((PROFILE / ".claude" / "settings.json").read_bytes())
        command = settings["hooks"]["PostToolUseFailure"][0]["hooks"][0]["command"]
        return [*shells.program_in(command), *(word for word in command.split() if "--" in word)]

    def make_hook_patient(self):
        """On a busy machine, Wine takes longer to start the daemon than a hook waits."""
        launcher = STATE / "forecall-hook"
        patient = "import hook\nhook.DEADLINE_SECONDS = 120\n"
        launcher.write_text(launcher.read_text().replace("import hook\n", patient))

    def hook(self, event):
        done = run(*self.hook_words(), stdin=events.as_bytes(event))
        assert done.stderr == ""
        return done.stdout

    def status_when(self, condition):
        return wait_until(lambda: condition(now := self.json("status")) and now, 60, "a status")

    def kill_daemon(self):
        """Gives the id that it had, or None."""
        return self.python("kill_daemon")

    def close(self, *, check=True):
        if (STATE / "daemon.lock").exists():
            self.kill_daemon()
        log = STATE / "forecall.log"
        logged = log.read_text() if log.is_file() else ""
        for path in (*PROFILE.glob(".*"), *PROFILE.glob("AppData/[LR]*/*"), PROFILE / "work"):
            if path.is_dir() and path.name not in ("Microsoft", PROGRAMS_FOLDER.name):
                shutil.rmtree(path)
            elif path.is_file():
                os.unlink(path)
        assert not check or f" {BUG_MARK} in " not in logged, logged


def processes(word):
    """The ids of this prefix's processes with that in their command. They are Linux's too."""
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            is_ours = WINE_VARIABLES["WINEPREFIX"].encode() in (process / "environ").read_bytes()
            if is_ours and word.encode() in (process / "cmdline").read_bytes():
                found.append(int(process.name))
    return found
