"""Writes an HTML page where the user asks for it, and opens it in their browser."""

import os
from pathlib import Path

from forecalld import paths
from forecalld.cli.output import warn
from forecalld.files import save


def write_page(page: str, name: str) -> None:
    """`-` is standard output. A new file is private, because a page holds error texts."""
    if name == "-":
        print(page, end="")
        return
    file = Path(os.path.expanduser(name))
    save(file, page.encode(), None if file.exists() else 0o600)
    warn(f"wrote {paths.shown(file)}")


def open_page(name: str) -> None:
    import webbrowser

    address = Path(os.path.expanduser(name)).absolute().as_uri()
    if not webbrowser.open(address):
        warn(f"no browser could be started; open {address} in one")
