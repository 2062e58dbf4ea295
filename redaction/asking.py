"""Tells a call whose result is a secret, which may then stand alone with no name beside it."""

import re
from collections.abc import Mapping
from itertools import islice

from redaction.names import Strength, label_strength, words_of, wordset

MAX_ARGUMENTS = 50
MAX_COMMAND_CHARS = 2_000

_READING = wordset(
    "get read fetch reveal show retrieve access lookup resolve view decrypt generate create "
    "rotate reset issue export env getenv"
)
_STORES = wordset("secret secrets vault keychain keyring credential credentials password decrypt")
_NO_VALUES = wordset("list search delete remove count scan scanning validate check")
_SUBJECTS = wordset("name names key path id field variable var parameter item ref reference uri")
_COMMANDS = ("command", "cmd", "script", "args", "argv")
_PRINTS_SECRET = re.compile(
    r"\b(?:vault (?:kv get|read)|op (?:read|item get)|(?:go)?pass show|bw get|auth token"
    r"|get-secret-value|secrets? (?:show|get|versions access)|get secrets?\b|--with-decryption"
    r"|find-(?:generic|internet)-password|secret-tool lookup|get-login-password"
    r"|(?:print|get)-access-token|keyring get)"
)
_PRINTS_NAMED = re.compile(r"\b(?:printenv |echo \"?\$\{?|cat |config get )([\w./~-]{1,200})")


def asks_for_secret(tool: str, arguments: Mapping[str, object]) -> bool:
    """As `get_secret` does, `get_env` of `DB_PASSWORD`, or a shell's `vault kv get`."""
    words = set(words_of(tool[-200:]))
    if not words.isdisjoint(_NO_VALUES):
        return False
    reads = not words.isdisjoint(_READING)
    if reads and (not words.isdisjoint(_STORES) or _names_secret(tool)):
        return True
    for name, value in islice(arguments.items(), MAX_ARGUMENTS):
        parts = value[:MAX_ARGUMENTS] if isinstance(value, list) else [value]
        text = " ".join(part[:MAX_COMMAND_CHARS] for part in parts if isinstance(part, str))
        if name in _COMMANDS and _prints_secret(text[:MAX_COMMAND_CHARS]):
            return True
        if reads and not _SUBJECTS.isdisjoint(words_of(name[-40:])) and _names_secret(text):
            return True
    return False


def _names_secret(text: str) -> bool:
    return label_strength(text) > Strength.WEAK


def _prints_secret(command: str) -> bool:
    named = _PRINTS_NAMED.findall(command)
    return bool(_PRINTS_SECRET.search(command)) or any(map(_names_secret, named))
