"""Fetches one server's tool list."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from forecalld.connect.dump import capture, encode
from forecalld.files import save

if TYPE_CHECKING:
    from forecalld.connect.target import Target


def dump_quietly(target: "Target", seconds: float, output: Path) -> None:
    """A failure leaves the file as it was."""
    document, _ = fetch(target, seconds)
    save(output, encode(document))


def fetch(target: "Target", seconds: float) -> tuple[dict[str, Any], str]:
    """The dump, and the first line of any noise."""
    from forecalld.connect.session import connect

    with connect(replace(target, shows_paths=True), seconds) as session:
        return capture(session), session.noise
