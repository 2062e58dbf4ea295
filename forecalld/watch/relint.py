"""From a file's last state and its present bytes to its next state."""

import hashlib
import os
import time
from typing import NamedTuple

from forecalld import __version__
from forecalld.json_values import Json
from forecalld.lint import diff
from forecalld.lint.reading import MAX_BYTES, MAX_TOOLS, read_bytes, read_tool_list
from forecalld.lint.refusals import InputError
from forecalld.lint.report import assess
from forecalld.text import one_line

LIST_NAME = "tools.json"
MAX_CHANGES_KEPT = 500
_CHANGE_LISTS = ("tools", "newIssues", "resolvedIssues", "breaking")


class Limits(NamedTuple):
    max_bytes: int = MAX_BYTES
    max_tools: int = MAX_TOOLS


class State(NamedTuple):
    # What `watch list --json` shows.
    row: Json
    # Of the last save that could be linted.
    digest: str = ""
    snapshot: Json | None = None


def is_tool_list(name: str) -> bool:
    return name == LIST_NAME


def unlinted(path: str) -> State:
    figures = ("scoreAvg", "error", "change", "toolCount", "issueCount", "lintedAt")
    lists: Json = {key: [] for key in _CHANGE_LISTS}
    return State({"path": path, **dict.fromkeys(figures), **lists})


def without_changes(row: Json) -> Json:
    return {**row, "change": None, **{key: [] for key in _CHANGE_LISTS}}


def relint(last: State, limits: Limits) -> State:
    """A file that cannot be linted keeps its last good score, and gains an error."""
    try:
        data = _read(last.row["path"], limits)
        digest = f"{__version__} {limits} {hashlib.sha256(data).hexdigest()}"
        if digest == last.digest:
            return last._replace(row={**last.row, "error": None})
        snapshot = diff.snapshot(assess(read_tool_list(data, *limits)))
    except InputError as error:
        said = f"{error}; {error.hint}" if "limit" in error.values else str(error)
        return last._replace(row={**last.row, "error": one_line(said)})
    row = {
        **unlinted(last.row["path"]).row,
        "scoreAvg": snapshot["scoreAvg"],
        "toolCount": snapshot["toolCount"],
        "issueCount": len(snapshot["issues"]),
        "lintedAt": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime()),
    }
    if _is_same_save(digest, last.digest):
        # Only Forecall or the limits have changed, so the last save's changes still stand.
        row |= {key: last.row[key] for key in ("change", *_CHANGE_LISTS)}
    elif last.snapshot:
        changes = diff.compare(last.snapshot, snapshot)
        row["change"] = changes["change"]
        for key in _CHANGE_LISTS:
            row[key] = changes[key][:MAX_CHANGES_KEPT]
    return State(row, digest, snapshot)


def got_worse(last: State, now: State) -> bool:
    """A first description brings minor issues with it, so those count only without a gain."""
    change, issues = now.row["change"], now.row["newIssues"]
    if _is_same_save(now.digest, last.digest) or change is None:
        return False
    critical = any(issue["severity"] == "critical" for issue in issues)
    return bool(change < 0 or critical or now.row["breaking"] or (issues and change == 0))


def _is_same_save(digest: str, other: str) -> bool:
    """A digest ends with the hash of the file's bytes."""
    return digest.rpartition(" ")[2] == other.rpartition(" ")[2]


def _read(path: str, limits: Limits) -> bytes:
    # Opening a pipe would wait for ever.
    if os.path.exists(path) and not os.path.isfile(path):
        raise InputError("unreadable", file=path, reason="it is not a regular file")
    return read_bytes(path, limits.max_bytes)
