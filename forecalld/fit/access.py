"""Finds the model's key and address, in the environment or in `.env`."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

from forecalld.errors import ForecallError
from forecalld.net import addresses

KEY_VARIABLE = "ANTHROPIC_API_KEY"
URL_VARIABLE = "ANTHROPIC_BASE_URL"
HOSTED_URL = "https://api.anthropic.com"
MAX_DOTENV_BYTES = 2**20
_SETTING = re.compile(
    rf"""^[ \t]*(?:export[ \t]+)?({KEY_VARIABLE}|{URL_VARIABLE})[ \t]*=[ \t]*["']?([^\s"']*)""",
    re.MULTILINE,
)


@dataclass(frozen=True)
class Access:
    url: str
    key: str = field(repr=False)


def find_access() -> Access | None:
    """None without a key. The environment wins over `.env`."""
    saved = _read_dotenv(Path(".env"))
    own_key, own_url = (os.environ.get(name, "").strip() for name in (KEY_VARIABLE, URL_VARIABLE))
    if not (key := own_key or saved.get(KEY_VARIABLE)):
        return None
    url = own_url or saved.get(URL_VARIABLE) or HOSTED_URL
    try:
        origin = addresses.origin(url)
    except ForecallError as error:
        raise ForecallError(f"cannot use {URL_VARIABLE}: {error}", error.hint) from None
    # The `.env` may have come with someone else's repository.
    if (
        own_key
        and not own_url
        and url != HOSTED_URL
        and not addresses.is_loopback(urlsplit(url).hostname or "")
    ):
        raise ForecallError(
            f".env would send your shell's {KEY_VARIABLE} to {origin}",
            f"set {URL_VARIABLE} in the shell if you mean that",
        )
    return Access(url, addresses.checked_key(key))


def _read_dotenv(file: Path) -> dict[str, str]:
    if not file.is_file():
        return {}
    with file.open("rb") as opened:
        content = opened.read(MAX_DOTENV_BYTES)
    # PowerShell's `>` writes UTF-16.
    encoding = "utf-16" if content.startswith((b"\xff\xfe", b"\xfe\xff")) else "utf-8-sig"
    settings = _SETTING.findall(content.decode(encoding, "replace"))
    return {name: value for name, value in settings if not value.startswith("#")}
