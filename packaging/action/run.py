"""The action's step: dump, lint and scan, write the outputs and summary, and only then fail."""

import json
import os
import secrets
import subprocess
import sys
import tempfile
from pathlib import Path

from forecalld.fit.axes import NEVER_REACHED, SEVERITIES
from forecalld.fit.card import findings_of
from forecalld.json_values import Json
from forecalld.lint.formats.markdown import escaped

COULD_NOT_RUN = 2
SUMMARY_FINDINGS = 50
# Each input that gives `scan` a value, and its option there.
SCAN_OPTIONS = {
    "probe-args": "args",
    "allow": "allow",
    "scan-fail-under": "fail-under",
    "scan-fail-on": "fail-on",
}


def given(name: str) -> str:
    return os.environ.get("INPUT_" + name.upper().replace("-", "_"), "").strip()


def options(*names: str) -> list[str]:
    return [f"--{name}={given(name)}" for name in names if given(name)]


def switches(*names: str) -> list[str]:
    return [f"--{name}" for name in names if given(name).lower() == "true"]


def forecall(*words: str, stdin: bytes = b"") -> "subprocess.CompletedProcess[bytes]":
    command = [sys.executable, "-P", "-m", "forecalld", *words]
    return subprocess.run(command, input=stdin, capture_output=True, check=False)


def log(text: bytes) -> None:
    """The runner obeys commands in a step's output, and this text comes from the server."""
    token = secrets.token_hex(16).encode()
    sys.stdout.buffer.write(b"::stop-commands::%s\n%s\n::%s::\n" % (token, text.rstrip(), token))


def checked(done: "subprocess.CompletedProcess[bytes]") -> bytes:
    if done.returncode:
        log(done.stderr)
        sys.exit(COULD_NOT_RUN)
    return done.stdout


def append(variable: str, text: bytes) -> None:
    with open(os.environ[variable], "ab") as file:
        file.write(text)


def server() -> list[str]:
    """The words that name the server, which end a command line."""
    if given("command"):
        return ["--", "bash", "-c", given("command")]
    headers = [f"--header={line}" for line in given("headers").splitlines() if line.strip()]
    return [*headers, given("url") or os.path.abspath(given("file"))]


def logged(done: "subprocess.CompletedProcess[bytes]") -> int:
    log(done.stdout + done.stderr)
    return done.returncode


def check_dump() -> int:
    return logged(forecall("dump", *options("check"), *server())) if given("check") else 0


def scan(folder: Path) -> int:
    words = [f"--{option}={given(name)}" for name, option in SCAN_OPTIONS.items() if given(name)]
    words += switches("probe", "fail-on-unreached")
    if not words:
        return 0
    status = logged(forecall("scan", f"--out={folder}", *words, *options("accept"), *server()))
    if (report := folder / "compat.json").exists():
        card = json.loads(report.read_bytes())
        score = card["aggregate"]["weighted"]
        append("GITHUB_OUTPUT", f"scan-score={score}\nscan-report={report}\n".encode())
        append("GITHUB_STEP_SUMMARY", scan_summary(score, findings_of(card)).encode())
    return status


def scan_summary(score: float, findings: list[Json]) -> str:
    """The errors, the warnings and the tools that were never reached."""
    lines = ["", f"## Scan: {score:.1f} / 10", ""]
    told = [
        each for each in findings if each["severity"] != "info" or each["ruleId"] == NEVER_REACHED
    ]
    told.sort(key=lambda found: SEVERITIES.index(found["severity"]))
    for found in told[:SUMMARY_FINDINGS]:
        label = "never reached" if found["ruleId"] == NEVER_REACHED else found["severity"]
        place = ".".join(found[key] for key in ("tool", "param") if key in found) or "the server"
        lines.append(f"- **{label}** {escaped(place)}: {escaped(found['message'])}")
    if len(told) > SUMMARY_FINDINGS:
        lines.append(f"- and {len(told) - SUMMARY_FINDINGS} more in the report")
    return "\n".join(lines) + "\n"


def main() -> int:
    if sum(bool(given(name)) for name in ("file", "url", "command")) != 1:
        print("::error::Give exactly one of the inputs file, url and command.")
        return COULD_NOT_RUN
    if given("file") and (given("check") or switches("probe")):
        print("::error::The inputs probe and check need a server: give url or command, not file.")
        return COULD_NOT_RUN
    dumped = b"" if given("file") else checked(forecall("dump", *server()))
    shared = options("baseline", "max-tools", "max-bytes", "accept")
    shared += ["--advice"] if given("target") else switches("advice")

    def lint(*words: str) -> "subprocess.CompletedProcess[bytes]":
        return forecall("lint", *shared, *words, "--", given("file") or "-", stdin=dumped)

    folder = Path(tempfile.mkdtemp(prefix="forecall-", dir=os.environ["RUNNER_TEMP"]))
    report, sarif = folder / "report.json", folder / "report.sarif"
    report.write_bytes(checked(lint("--json")))
    sarif.write_bytes(checked(lint("--format=sarif")))
    scored = json.loads(report.read_bytes())
    outputs = f"score={scored['scoreAvg']}\ntools={scored['toolCount']}\n"
    append("GITHUB_OUTPUT", f"{outputs}report={report}\nsarif={sarif}\n".encode())
    append("GITHUB_STEP_SUMMARY", checked(lint("--format=markdown")))
    if given("url"):
        # The dump has the address without its query.
        address = escaped(json.loads(dumped)["source"]["url"])
        append("GITHUB_STEP_SUMMARY", f"\nDumped from {address}\n".encode())
    if switches("annotations"):
        sys.stdout.buffer.write(checked(lint("--format=github")))
    gates = options("fail-under", "min-tool-score", "fail-on", "fail-on-advice", "target")
    gated = lint(*gates, *switches("fail-on-breaking"), *options("lang"))
    return max(logged(gated), check_dump(), scan(folder))


if __name__ == "__main__":
    sys.exit(main())
