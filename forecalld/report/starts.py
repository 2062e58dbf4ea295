"""The servers that did not start at the last `dump --all` or `doctor --servers`, and why."""

import json
import time
from collections.abc import Iterable
from pathlib import Path

from forecalld import config, paths
from forecalld.errors import ForecallError
from forecalld.files import json_in, save
from forecalld.json_values import Json, items_of, text_of
from forecalld.kb.store.usage import day_of
from forecalld.privacy.excerpt import own_rules, safe_text
from forecalld.report.figures import date_of

FILE_NAME = "failed-servers.json"
_KEYS = ("server", "client", "cause", "hint", "checked")


def record(failures: Iterable[tuple[str, str, ForecallError]]) -> None:
    """Each has the server's alias and its client. An error may quote the server, so is redacted."""
    rules, today = own_rules(config.load().redact), date_of(day_of(time.time()))
    rows = [
        {
            "server": alias,
            "client": client,
            "cause": safe_text(str(error), rules),
            "hint": error.hint,
            "checked": today,
        }
        for alias, client, error in failures
    ]
    if rows:
        paths.make_state_folder()
        save(_file(), json.dumps({"failed": rows}).encode() + b"\n", 0o600)
    else:
        _file().unlink(missing_ok=True)


def read() -> list[Json]:
    rows = items_of(json_in(_file()), "failed")
    return [{key: text_of(row, key) for key in _KEYS} for row in rows if text_of(row, "server")]


def _file() -> Path:
    return paths.state_folder() / FILE_NAME
