"""The action's step: dump if need be, lint, write the outputs and summary, and only then fail."""

import json
import os
import secrets
import subprocess
import sys
import tempfile
from pathlib import Path

from forecalld.lint.formats.markdown import escaped

COULD_NOT_RUN = 2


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


def dump() -> bytes:
    if given("command"):
        return checked(forecall("dump", "--", "bash", "-c", given("command")))
    headers = [f"--header={line}" for line in given("headers").splitlines() if line.strip()]
    return checked(forecall("dump", given("url"), *headers))


def main() -> int:
    if sum(bool(given(name)) for name in ("file", "url", "command")) != 1:
        print("::error::Give exactly one of the inputs file, url and command.")
        return COULD_NOT_RUN
    dumped = b"" if given("file") else dump()
    shared = options("baseline", "max-tools", "max-bytes") + switches("advice")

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
    gates = options("fail-under", "min-tool-score", "fail-on", "fail-on-advice")
    gated = lint(*gates, *switches("fail-on-breaking"), *options("lang"))
    log(gated.stdout + gated.stderr)
    return gated.returncode


if __name__ == "__main__":
    sys.exit(main())
