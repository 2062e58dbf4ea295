"""What the user chose for a scan or a fix. This module loads nothing that a model needs."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from forecalld.errors import ForecallError
from forecalld.json_values import Json
from forecalld.lint.accepted import Accepted

TASKS_FILE = "tasks.json"


@dataclass(frozen=True, kw_only=True)
class FitOptions:
    # The folder for the files that are written.
    out: Path
    # Whether a model is to attempt tasks.
    eval: bool
    # None for TASKS_FILE in `out`, which is generated if it is missing.
    tasks_file: Path | None
    runs: int
    max_turns: int
    # For the probe: the arguments of calls that should succeed, by tool.
    known_good: dict[str, list[Json]] = field(default_factory=dict)
    # Refusals by clients that the project has chosen to live with.
    accepted: Accepted | None = None


@dataclass(frozen=True)
class Listener:
    """Is told of each step, and of an error that ends the work early without failing it."""

    progress: Callable[[str], None]
    on_error: Callable[[ForecallError], None]
