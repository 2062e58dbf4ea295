"""Fetches one server's tool list."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from forecalld.connect.dump import capture
from forecalld.connect.dump_file import save_if_changed

if TYPE_CHECKING:
    from forecalld.connect.target import Target


def dump_quietly(target: "Target", seconds: float, output: Path) -> None:
    """A failure leaves the file as it was."""
    document, _ = fetch(target, seconds)
    save_if_changed(output, document)


def fetch(target: "Target", seconds: float) -> tuple[dict[str, Any], str]:
    """The dump, and the first line of any noise."""
    from forecalld.connect.session import connect

    with connect(replace(target, shows_paths=True), seconds) as session:
        return capture(session), session.noise
