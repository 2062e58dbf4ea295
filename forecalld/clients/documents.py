"""Reads a client's JSON or TOML file, and says where a broken one is broken."""

import json
import stat
import tomllib
from pathlib import Path
from typing import Any

from forecalld import paths
from forecalld.clients import jsonc
from forecalld.errors import ForecallError, reason

MAX_FILE_BYTES = 128 * 1024 * 1024


def read_document(file: Path) -> dict[str, Any]:
    """Empty for a file that is missing or blank."""
    return parse_document(file, read_text(file) or "")


def read_text(file: Path) -> str | None:
    """None for a missing file. Bytes that are not UTF-8 survive `encoded`."""
    try:
        status = file.stat()
        if not stat.S_ISREG(status.st_mode):
            raise _unreadable(file, "it is not a regular file")
        if status.st_size > MAX_FILE_BYTES:
            raise _unreadable(file, "it is larger than 128 MiB")
        content = file.read_bytes()
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise _unreadable(file, reason(error)) from None
    if content.startswith((b"\xff\xfe", b"\xfe\xff")):
        raise _unreadable(file, "it is UTF-16, not UTF-8")
    return content.decode("utf-8", "surrogateescape")


def encoded(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


def parse_document(file: Path, text: str) -> dict[str, Any]:
    try:
        document = _parse_toml(text) if file.suffix == ".toml" else _parse_json(text)
    except json.JSONDecodeError as error:
        raise unparsable(file, f"line {error.lineno}, column {error.colno}: {error.msg}") from None
    except RecursionError:
        raise unparsable(file, "it is nested too deeply") from None
    except ValueError as error:
        last_line = f"line {max(1, len(text.splitlines()))}"
        problem = str(error).replace("at end of document", f"at {last_line}").partition(";")[0]
        raise unparsable(file, problem) from None
    if not isinstance(document, dict):
        raise unparsable(file, "line 1: it does not hold an object")
    return document


def unparsable(file: Path, problem: str) -> ForecallError:
    return ForecallError(
        f"cannot parse {paths.shown(file)} ({problem}); it was left as it is",
        "fix that file, then run the command again",
    )


def _parse_toml(text: str) -> object:
    return tomllib.loads(text.removeprefix(jsonc.BOM))


def _parse_json(text: str) -> object:
    try:
        return jsonc.loads(text)
    except json.JSONDecodeError:
        if not jsonc.is_blank(text):
            raise
        return {}


def _unreadable(file: Path, problem: str) -> ForecallError:
    return ForecallError(
        f"cannot read {paths.shown(file)}: {problem}", "fix that file, then run the command again"
    )
