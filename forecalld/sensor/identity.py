"""A server's identity: its package or host, which teammates share however they alias it.

A server's own arguments and credentials never enter it. Where a command is not understood
there is no identity, rather than a guess that might be a secret.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple
from urllib.parse import urlsplit

from forecalld.clients.wrapped import original
from forecalld.net.addresses import is_loopback


class Runner(NamedTuple):
    """A program that fetches and starts a package."""

    words: tuple[str, ...]
    registry: str
    # Options that name the package, and those that take no value. Any other is taken to have one.
    naming: tuple[str, ...] = ()
    switches: tuple[str, ...] = ()


_NODE_SWITCHES = (
    *("-y", "--yes", "-q", "--quiet", "-s", "--silent", "--bun", "--no", "--no-install"),
    *("--offline", "--prefer-offline", "--prefer-online", "--ignore-existing", "--"),
)
_PYTHON_SWITCHES = (
    *("-q", "--quiet", "-v", "--verbose", "-n", "--no-cache", "--isolated", "--offline"),
    *("--refresh", "-U", "--upgrade", "--native-tls", "--no-progress", "--no-config", "--"),
)
_CONTAINER_SWITCHES = (
    *("-i", "-t", "-it", "-ti", "-d", "-q", "--rm", "--init", "--interactive", "--tty"),
    *("--privileged", "--read-only", "--quiet", "--"),
)
RUNNERS = (
    *(
        Runner(tuple(words.split()), "npm", ("-p", "--package"), _NODE_SWITCHES)
        for words in ("npx", "pnpx", "bunx", "bun x", "pnpm dlx", "yarn dlx", "npm exec")
    ),
    *(
        Runner(tuple(words.split()), "pypi", ("--from", "--spec"), _PYTHON_SWITCHES)
        for words in ("uvx", "uv tool run", "pipx run")
    ),
    *(Runner((name, "run"), "oci", (), _CONTAINER_SWITCHES) for name in ("docker", "podman")),
)
# Each captures the name, and leaves out the version.
_NAMES = {
    "npm": re.compile(r"((?:@[\w.-]+/)?[a-z0-9][\w.-]*)(?:@[\w.^~<>=*+-]*)?", re.ASCII),
    "pypi": re.compile(
        r"([A-Za-z0-9][\w.-]*)(?:\[[\w,-]*\])?(?:[@=<>~!][\w.=<>~!,*+]*)?", re.ASCII
    ),
    "oci": re.compile(r"((?:[a-z0-9.-]+(?::\d+)?/)*[a-z0-9][\w.-]*)(?::[\w.-]+)?(?:@[\w:]+)?"),
}
_INSTALLED_NPM = re.compile(r"node_modules/((?:@[\w.-]+/)?[a-z0-9][\w.-]*)/(?!.*node_modules/)")
_MODULE = re.compile(r"[A-Za-z_][\w.]*", re.ASCII)
# These only bridge to a URL, which is the real server.
_BRIDGES = ("npm:mcp-remote", "npm:supergateway", "npm:mcp-proxy", "pypi:mcp-proxy")
# These start whatever their arguments name, so servers that share one have nothing else in common.
_LAUNCHERS = re.compile(
    r"npm:(?:tsx|ts-node(?:-dev)?|node|nodemon|bun|deno|vite-node|jiti|esno|npm|pnpm|yarn|pm2"
    r"|cross-env|env-cmd|dotenv(?:-cli)?|@dotenvx/dotenvx|@smithery/cli|wrangler)"
    r"|(?:pypi|python):(?:fastmcp|mcp(?:\.cli)?|uvicorn|hypercorn|python|uv|poetry|pipx|mcp_proxy)"
    r"|oci:(?:.*/)?(?:python|node|deno|bun|uv|alpine|debian|ubuntu|busybox|socat|golang|openjdk)"
)
MAX_WORD_LENGTH = 300


def identify(command: Sequence[str], url: str) -> str:
    """Such as `npm:@scope/name`, `pypi:name`, `oci:image` or `host:example.com`; else ""."""
    if url:
        return _host(url)
    command = original(command)
    package = _package(_from_program([word[:MAX_WORD_LENGTH] for word in command]))
    if package in _BRIDGES:
        return _host(next((word for word in command if word.startswith("http")), ""))
    return "" if _LAUNCHERS.fullmatch(package) else package


def _host(url: str) -> str:
    try:
        host = urlsplit(url).hostname or ""
    except ValueError:
        return ""
    # Everyone's localhost is another server, and an address is not for keeping.
    is_name = re.fullmatch(r"[a-z0-9.-]{1,253}", host) and not host.replace(".", "").isdigit()
    return f"host:{host}" if is_name and not is_loopback(host) else ""


def _from_program(words: list[str]) -> list[str]:
    """From the program's bare name on, without `cmd /c` or `env NAME=value` in front."""
    for start, word in enumerate(words):
        name = re.sub(r"\.(exe|cmd|bat)$", "", re.split(r"[/\\]", word)[-1].lower())
        if name not in ("cmd", "env") and word.lower() != "/c" and "=" not in word:
            return [name, *words[start + 1 :]]
    return [""]


def _package(words: list[str]) -> str:
    for runner in RUNNERS:
        if tuple(words[: len(runner.words)]) == runner.words:
            found = _NAMES[runner.registry].fullmatch(_operand(runner, words[len(runner.words) :]))
            name = found[1].lower() if found else ""
            name = re.sub(r"[-_]+", "-", name) if runner.registry == "pypi" else name
            return f"{runner.registry}:{name}" if name else ""
    program, first, second = [*words, "", ""][:3]
    if program.startswith("python") and first == "-m" and _MODULE.fullmatch(second):
        return f"python:{second}"
    installed = program == "node" and _INSTALLED_NPM.search(first.replace("\\", "/"))
    return f"npm:{installed[1]}" if installed else ""


def _operand(runner: Runner, words: list[str]) -> str:
    remaining = iter(words)
    for word in remaining:
        option, equals, value = word.partition("=")
        if option in runner.naming:
            return value if equals else next(remaining, "")
        if not word.startswith("-"):
            return word
        if not equals and word not in runner.switches:
            next(remaining, "")
    return ""
