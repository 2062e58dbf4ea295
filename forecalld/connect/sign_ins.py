"""Where OAuth tokens are kept: a private folder for each server. Looking there loads no SDK."""

import hashlib
from pathlib import Path
from urllib.parse import urlsplit

from forecalld import paths
from forecalld.files import save

FOLDER = "sign-ins"
_URL_FILE = "url"


def folder_of(url: str) -> Path:
    """A trailing slash, a fragment or the host's letter case does not make another server."""
    parts = urlsplit(url)
    name = repr((parts.scheme, parts.netloc.lower(), parts.path.rstrip("/"), parts.query))
    return paths.state_folder() / FOLDER / hashlib.sha256(name.encode()).hexdigest()[:32]


def kept_url(url: str) -> str:
    """The spelling that the tokens were issued for, or "" if this server has no folder."""
    file = folder_of(url) / _URL_FILE
    return file.read_text(encoding="utf-8") if file.is_file() else ""


def kept_urls() -> list[str]:
    files = (paths.state_folder() / FOLDER).glob(f"*/{_URL_FILE}")
    return sorted(file.read_text(encoding="utf-8") for file in files)


def make_folder(url: str) -> None:
    (paths.make_state_folder() / FOLDER).mkdir(mode=0o700, exist_ok=True)
    folder_of(url).mkdir(mode=0o700, exist_ok=True)
    save(folder_of(url) / _URL_FILE, url.encode(), 0o600)
