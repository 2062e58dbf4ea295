"""The findings that a project has accepted, each with its reason. They fail no gate."""

import tomllib
from difflib import get_close_matches
from pathlib import Path
from typing import NamedTuple

from forecalld.errors import ForecallError, reason
from forecalld.json_values import Json, table
from forecalld.lint.explanations import RULES
from forecalld.lint.explanations.unscored import ADVICE_RULES, BREAKING_RULES

MAX_BYTES = 1_048_576
_EXAMPLE = 'write [[accept]], and below it code = "…", tool = "…" and reason = "…"'


class Entry(NamedTuple):
    code: str
    reason: str
    # Empty for a finding about the whole server.
    tool: str = ""
    # Each of these narrows it further.
    param: str = ""
    at: str = ""
    cause: str = ""

    def covers(self, finding: Json) -> bool:
        """Whether it covers the finding, or at least one of its arguments."""
        names_several = isinstance(finding.get("tools"), list)
        tools = finding["tools"] if names_several else [finding["tool"] or ""]
        params = finding.get("params") or [finding.get("param")]
        return (
            self.code == finding["code"]
            and self.tool in tools
            and self.param in ("", *params)
            and self.at in ("", finding.get("at"))
            and self.cause in ("", finding.get("cause"))
        )

    def subject(self) -> str:
        what = " ".join(filter(None, (self.code, self.cause, self.param, self.at)))
        return f"{self.tool}: {what}" if self.tool else what

    def as_json(self) -> Json:
        return {key: value for key, value in self._asdict().items() if value}


class Accepted:
    def __init__(self, path: str) -> None:
        self.path = path
        tables = _read(path)
        self.entries = [_entry(f"{path}: entry {at}", one) for at, one in enumerate(tables, 1)]

    def still_open(self, finding: Json) -> Json | None:
        """What is left of it. A finding about several arguments loses only the accepted ones."""
        params = {entry.param for entry in self.entries if entry.covers(finding)}
        if not params:
            return finding
        if "" in params:
            return None
        left = [one for one in finding.get("params", ()) if one not in params]
        return {**finding, "params": left} if left else None

    def covering(self, findings: list[Json]) -> list[Entry]:
        return [entry for entry in self.entries if any(map(entry.covers, findings))]

    def needless(self, used: list[Entry], *, with_advice: bool, compared: bool) -> list[Entry]:
        """The other entries, apart from those for checks that were not run."""
        unchecked: set[str] = set()
        if not with_advice:
            unchecked.update(ADVICE_RULES)
        if not compared:
            unchecked.update(BREAKING_RULES)
        return [one for one in self.entries if one not in used and one.code not in unchecked]


def _read(path: str) -> list[object]:
    try:
        with Path(path).open("rb") as file:
            content = file.read(MAX_BYTES + 1)
        if len(content) > MAX_BYTES:
            raise ForecallError(
                f"{path} is larger than 1 MiB", "name the file of accepted findings"
            )
        document = tomllib.loads(content.decode("utf-8-sig"))
    except OSError as error:
        raise ForecallError(f"cannot read {path}: {reason(error)}", "check --accept") from None
    except UnicodeDecodeError:
        raise ForecallError(f"{path} is not UTF-8", "save it as UTF-8") from None
    except (ValueError, RecursionError) as error:
        raise ForecallError(f"{path} is not valid TOML: {error}", _EXAMPLE) from None
    tables = document.pop("accept", [])
    if document or not isinstance(tables, list):
        raise ForecallError(f"{path} holds something other than [[accept]] tables", _EXAMPLE)
    return tables


def _entry(place: str, written: object) -> Entry:
    keys = table(written)
    for key, value in keys.items():
        if key not in Entry._fields:
            raise ForecallError(
                f"{place} has the unknown key {key}", f"use {', '.join(Entry._fields)}"
            )
        if not isinstance(value, str):
            raise ForecallError(f"{place} has a {key} that is not text", "put one value in quotes")
    for key in ("code", "reason"):
        if not keys.get(key, "").strip():
            raise ForecallError(f"{place} has no {key}", _EXAMPLE)
    if keys["code"] not in RULES:
        near = get_close_matches(keys["code"], RULES, n=1)
        hint = f"did you mean {near[0]}?" if near else "`forecall explain` lists lint's codes"
        raise ForecallError(f"{place} has the unknown code {keys['code']}", hint)
    return Entry(**keys)
