"""A server to connect to, and how to name it without its secrets."""

import os
import re
import shlex
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal
from urllib.parse import parse_qsl, urlsplit

from forecalld import paths
from forecalld.config_schema import Network
from forecalld.errors import ForecallError
from redaction import Removal, explain, redact
from redaction.engine import hide, replaced
from redaction.names import mentions_secret
from redaction.rule import PATH, SECRET, TOKEN
from redaction.values import looks_generated

Transport = Literal["stdio", "http", "sse"]
HIDDEN = SECRET
MIN_SECRET_LENGTH = 6
SETTLE_SECONDS = 1.5
# A short flag and what follows it, except `python -u FILE`, `npx -p @scope/name` and `-p PORT`.
_SHORT_SECRET = re.compile(r"-[Hk] .*|-u .*:.*|-p (?!@[\w.-]+/|[\d:]{2,11}$).*", re.DOTALL)
_ASSIGNMENT = re.compile(r"(-{0,2}[\w.-]+)=(?!=\d[\w.]*$)(.*)", re.DOTALL)
_URL = re.compile(r"([a-zA-Z][\w+.:-]{0,30}://)(?:[^?#]*@|.*:.*@)?([^/?#]*)([^?#]*).*", re.DOTALL)
_LONG_RUN = re.compile(r"[A-Za-z0-9+]{16,}|\b[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}")
_SETTING = re.compile(r"(?<!=)=(?!=\d)|\?|://")
_HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)


@dataclass(frozen=True, repr=False)
class Target:
    transport: Transport
    command: tuple[str, ...] = ()
    env: Mapping[str, str] = field(default_factory=dict)
    cwd: str = ""
    url: str = ""
    headers: Mapping[str, str] = field(default_factory=dict)
    # Variables of our own that the server does not inherit.
    withheld: tuple[str, ...] = ()
    # In place of this shell's proxy and CA settings.
    network: Network | None = None
    # Errors name this machine's files. Only for those that go to the user and into no report.
    shows_paths: bool = False
    # How long a tool list that may change must stay the same.
    settle_seconds: float = SETTLE_SECONDS
    # Hears what the user should know meanwhile, such as a wait.
    tell: Callable[[str], None] = field(default=lambda text: None, compare=False)
    # Takes a person to the address of a sign-in. None where nobody can be asked.
    show_sign_in: Callable[[str], None] | None = field(default=None, compare=False)
    # Hears of each message: `>` or `<`, its raw text, and the secrets that it may hold.
    trace: Callable[[str, str, list[str]], None] | None = field(default=None, compare=False)

    def check(self) -> None:
        """Refuses what a library would refuse later, quoting the secret in it."""
        if self.transport == "stdio":
            texts = [*self.command, *self.env, *self.env.values(), self.cwd]
            if any("\0" in text for text in texts) or any("=" in name for name in self.env):
                raise ForecallError("the command or its environment is malformed", "correct it")
            if self.cwd and not os.path.isdir(self.cwd):
                raise ForecallError(f"there is no folder {self.cwd}", "correct --cwd")
            return
        if not _is_web_address(self.url):
            raise ForecallError("the URL is not an http(s) address", "write https://HOST/PATH")
        for name, value in self.headers.items():
            if not (_HEADER_NAME.fullmatch(name) and value.isascii() and value.isprintable()):
                raise ForecallError(
                    "a header holds characters that HTTP does not allow",
                    'write it as --header "Name: value", in ASCII on one line',
                )

    def environment(self) -> dict[str, str]:
        inherited = {name: value for name, value in os.environ.items() if name not in self.withheld}
        return inherited | dict(self.env)

    def source(self) -> dict[str, str]:
        """The command or the URL, fit to be committed."""
        if self.transport != "stdio":
            return {"url": _public_url(self.url)}
        return {"command": _public_command(self.command, self._given_secrets())}

    def shown(self) -> str:
        return next(iter(self.source().values()))

    def secrets(self) -> list[str]:
        """What we gave the server, and it may repeat."""
        after_flags = [
            word.partition("=")[2] if word.startswith("-") else word
            for before, word in zip(("", *self.command), self.command, strict=False)
            if _is_secret_after(before, word) or (word.startswith("-") and mentions_secret(word))
        ]
        return _longest_first([*self._given_secrets(), *after_flags])

    def credentials(self) -> list[str]:
        """The secrets without the plain settings of `env`, which an answer may well hold."""
        plain = {value for name, value in self.env.items() if not mentions_secret(name)}
        plain |= {value for name, value in self.headers.items() if not mentions_secret(name)}
        # Such as AUTH_MODE=required, in the shell.
        plain |= {value for value in os.environ.values() if value.isalpha() and len(value) < 12}
        return [secret for secret in self.secrets() if secret not in plain]

    def keys(self) -> list[str]:
        """The credentials that no answer has a reason to hold, as it has for `?project=shop`."""
        query = parse_qsl(self.url.partition("?")[2])
        plain = {value for name, value in query if not mentions_secret(name)}
        return [key for key in self.credentials() if key not in plain and not key.isdigit()]

    def _given_secrets(self) -> list[str]:
        inherited = [
            value
            for name, value in os.environ.items()
            if mentions_secret(name) and not os.path.isabs(value)
        ]
        tokens = [value.rpartition(" ")[2] for value in self.headers.values()]
        query = [value for _, value in parse_qsl(self.url.partition("?")[2])]
        return _longest_first([*inherited, *self.env.values(), *tokens, *query])


def holds_secret(text: str) -> bool:
    redacted = redact(text)
    # Any random-looking word is redacted as a token, the name of a pod too.
    marks = (HIDDEN, TOKEN) if re.search(r"eyJ|(?i:bearer |basic )", text) else (HIDDEN,)
    return any(redacted.count(mark) > text.count(mark) for mark in marks)


def redact_but_paths(text: str, cwd: str) -> str:
    """As `redact`, but a path into a folder of this machine stays, without any secret in it."""

    def shown(removal: Removal) -> Removal:
        start, end, placeholder, _ = removal
        path = _local_path(text[start:end], cwd) if placeholder == PATH else ""
        return removal._replace(placeholder=path or placeholder)

    return replaced(text, [shown(removal) for removal in explain(text)[1]])


def _local_path(text: str, cwd: str) -> str:
    """Empty unless its folder exists, since a key with slashes in it can look like a path."""
    path = re.sub(r"^(?:file:)?//(?=/)", "", text)
    folder = os.path.dirname(path)
    if not folder.strip("/") or not os.path.isdir(os.path.join(cwd, os.path.expanduser(folder))):
        return ""
    return re.sub(r"[^/\\]+", lambda name: _public_text(name[0]), paths.shown(path))


def _longest_first(values: list[str]) -> list[str]:
    return sorted({v for v in values if len(v) >= MIN_SECRET_LENGTH}, key=len, reverse=True)


def _is_web_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        named = parts.hostname and parts.port != 0
    except ValueError:
        return False
    return bool(named) and parts.scheme in ("http", "https") and url.isprintable()


def _public_url(url: str) -> str:
    """Without credentials, query and fragment. Some hosts put the key in the path."""
    found = _URL.fullmatch(url)
    if not found:
        return HIDDEN
    scheme, host, path = found.groups()
    return scheme + host.partition(";")[0] + "/".join(map(_public_text, path.split("/")))


def _public_command(words: Sequence[str], secrets: Sequence[str]) -> str:
    public = (
        HIDDEN if _is_secret_after(before, word) else _public_word(word, secrets)
        for before, word in zip(("", *words), words, strict=False)
    )
    return " ".join(shlex.quote(word) if re.search(r"\s|^$", word) else word for word in public)


def _is_secret_after(before: str, word: str) -> bool:
    named = before.startswith("-") and "=" not in before and mentions_secret(before)
    marked = before.lower() in ("bearer", "basic") or _SHORT_SECRET.fullmatch(f"{before} {word}")
    return bool(named or marked) and not word.startswith("--")


def _public_word(word: str, secrets: Sequence[str]) -> str:
    if found := _ASSIGNMENT.fullmatch(word):
        name, value = found.groups()
        # Without a dash it sets a variable, as after `env` or `docker run -e`.
        hidden = not name.startswith("-") or mentions_secret(name) or value.startswith("-")
        return f"{name}={HIDDEN if hidden else _public_word(value, secrets)}"
    word = hide(word, secrets)
    if "://" in word and not re.search(r"[\s\"]", word):
        return _public_url(word)
    # A script, JSON or a connection string has too many forms to take apart safely.
    if re.search(r"[\s:={]", word) and (mentions_secret(word) or _SETTING.search(word)):
        return HIDDEN
    return _public_text(word)


def _public_text(text: str) -> str:
    if (
        holds_secret(text)
        or TOKEN in redact(text)
        or (re.search("[;=]", text) and mentions_secret(text))
    ):
        return HIDDEN
    return HIDDEN if any(map(_may_be_key, _LONG_RUN.findall(text))) else text


def _may_be_key(run: str) -> bool:
    # Redaction spares ids and words with numbers in them, but in a command either may be a key.
    return looks_generated(run) or len(re.findall(r"\d+", run)) >= 2
