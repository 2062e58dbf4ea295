"""The settings, their defaults, and what each may hold."""

from collections.abc import Callable, Mapping, MutableMapping
from datetime import datetime
from functools import lru_cache
from types import MappingProxyType
from typing import Any, Literal, NamedTuple

CONFIG_VERSION = 1
# For each version after the first, what turns the version before it into that one. An upgrade
# must never widen what the user agreed to keep or send.
UPGRADES: dict[int, Callable[[MutableMapping[str, Any]], None]] = {}
SEND_LEVELS = ("results", "failures", "shapes")
SendLevel = Literal["results", "failures", "shapes"]
UNTIL_RESUMED = "resume"


# Named tuples, because importing dataclasses would add a tenth to the time of `status`.
class Sensor(NamedTuple):
    enabled: bool = False
    send: SendLevel = "results"
    paused_from: datetime | str = ""
    paused_until: datetime | str = ""
    # The clients whose sensor was taken out, which go on calling their old hook until restarted.
    without: tuple[str, ...] = ()
    # When the user last turned it on. No earlier call is recorded, however it is heard of.
    since: datetime | str = ""
    # Whether the pause stops advice too.
    pause_advice: bool = False
    # The pauses before the last, each as START/END. An import of history must leave them out.
    earlier_pauses: tuple[str, ...] = ()


class Kb(NamedTuple):
    local: bool = True
    # The client whose `forecall` entry holds the remote KB's address and key.
    key_client: str = ""
    # When the user last moved to another KB.
    since: datetime | str = ""
    max_megabytes: float = 200


class Queue(NamedTuple):
    max_megabytes: float = 50
    max_days: float = 14


class Ignore(NamedTuple):
    servers: tuple[str, ...] = ()
    tools: tuple[str, ...] = ()
    projects: tuple[str, ...] = ()


class Redact(NamedTuple):
    words: tuple[str, ...] = ()
    patterns: tuple[str, ...] = ()


class Network(NamedTuple):
    proxy: str = ""
    no_proxy: str = ""
    ca_file: str = ""
    ca_folder: str = ""


class Daemon(NamedTuple):
    idle_minutes: float = 30


class Watch(NamedTuple):
    notify: bool = True


class Search(NamedTuple):
    dump_folder: str = ""


class Advice(NamedTuple):
    values: bool = False
    guard: bool = False


class Wrap(NamedTuple):
    # Whether a wrapped server gives hints. A hook has a flag of its own for that.
    hints: bool = True
    # The clients whose servers setup has wrapped.
    clients: tuple[str, ...] = ()


class Config(NamedTuple):
    sensor: Sensor = Sensor()
    kb: Kb = Kb()
    queue: Queue = Queue()
    ignore: Ignore = Ignore()
    redact: Redact = Redact()
    network: Network = Network()
    daemon: Daemon = Daemon()
    watch: Watch = Watch()
    search: Search = Search()
    # Each client's file of servers. The daemon cannot see the variables that move them.
    clients: Mapping[str, str] = MappingProxyType({})
    advice: Advice = Advice()
    wrap: Wrap = Wrap()

    def paused(self, now: float) -> bool:
        until = self.sensor.paused_until
        return now < until.timestamp() if isinstance(until, datetime) else until == UNTIL_RESUMED

    def was_paused(self, then: float) -> bool:
        start = self.sensor.paused_from
        if isinstance(start, datetime) and start.timestamp() <= then and self.paused(then):
            return True
        return any(start <= then < end for start, end in _periods(self.sensor.earlier_pauses))

    def had_other_kb(self, then: float) -> bool:
        return isinstance(self.kb.since, datetime) and then < self.kb.since.timestamp()

    def recording(self, now: float) -> bool:
        return self.sensor.enabled and not self.paused(now)

    def sending(self, now: float) -> bool:
        return self.recording(now) and not self.kb.local


class BadSetting(Exception):
    """Names a setting and what it should be, never the value, which may be a secret."""

    def __init__(self, keys: tuple[str, ...], problem: str) -> None:
        super().__init__(f"{'.'.join(keys)} {problem}")
        self.keys = keys


@lru_cache(maxsize=1)
def _periods(written: tuple[str, ...]) -> list[tuple[float, float]]:
    """Raises ValueError for one that is not two ISO 8601 times with a slash between them."""
    ends = (map(datetime.fromisoformat, period.split("/")) for period in written)
    return [(start.timestamp(), end.timestamp()) for start, end in ends]


def _is_period_list(value: Any) -> bool:
    try:
        return _is_text_list(value) and len(_periods(tuple(value))) == len(value)
    except (ValueError, OverflowError, OSError):
        return False


def _is_text_list(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) and item for item in value)


def _is_time(value: object) -> bool:
    return value == "" or (isinstance(value, datetime) and 1970 < value.year < 9999)


def _is_pause(value: object) -> bool:
    return _is_time(value) or value == UNTIL_RESUMED


Check = tuple[Callable[[Any], bool], str]
_CHECKS_BY_DEFAULT: dict[type, Check] = {
    bool: (lambda value: isinstance(value, bool), "true or false"),
    int: (lambda value: type(value) in (int, float) and 0 < value < 1e9, "a number above 0"),
    str: (lambda value: isinstance(value, str) and "\0" not in value, "a string"),
    tuple: (_is_text_list, "a list of non-empty strings"),
}
_CHECKS_BY_KEY: dict[str, Check] = {
    "send": (lambda value: value in SEND_LEVELS, '"results", "failures" or "shapes"'),
    "paused_from": (_is_time, "a date and time"),
    "earlier_pauses": (_is_period_list, "a list of periods, each as START/END"),
    "since": (_is_time, "a date and time"),
    "paused_until": (_is_pause, f'a date and time, or "{UNTIL_RESUMED}"'),
}


def upgrade(document: MutableMapping[str, Any]) -> None:
    """Rewrites an older file's settings as today's. A file that names no version is version 1."""
    version = document.get("version", 1)
    if version not in range(1, CONFIG_VERSION + 1):
        problem = f"is not {CONFIG_VERSION} or an earlier one; a newer Forecall may read it"
        raise BadSetting(("version",), problem)
    for later in range(int(version) + 1, CONFIG_VERSION + 1):
        UPGRADES[later](document)
        document["version"] = later


def validate(document: dict[str, Any]) -> Config:
    upgrade(document)
    document.pop("version", None)
    config = Config(**{name: _section(name, table) for name, table in document.items()})
    if config.redact.patterns:
        _check_patterns(config.redact.patterns)
    return config


def _section(name: str, table: object) -> Any:
    if name not in Config._fields:
        raise BadSetting((name,), f"is not one of the sections {', '.join(Config._fields)}")
    if not isinstance(table, dict):
        raise BadSetting((name,), "must be a section")
    if name == "clients":
        return {key: _checked((name, key), value, "") for key, value in table.items()}
    section = Config._field_defaults[name]
    for key, value in table.items():
        if key not in section._fields:
            raise BadSetting((name, key), f"is not one of {', '.join(section._fields)}")
        section = section._replace(**{key: _checked((name, key), value, getattr(section, key))})
    return section


def _checked(keys: tuple[str, str], value: object, default: object) -> object:
    accepts, wanted = _CHECKS_BY_KEY.get(keys[1]) or _CHECKS_BY_DEFAULT[type(default)]
    if not accepts(value):
        raise BadSetting(keys, f"must be {wanted}")
    return tuple(value) if isinstance(value, list) else value


def _check_patterns(patterns: tuple[str, ...]) -> None:
    from redaction import user_rules

    try:
        user_rules((), patterns)
    except ValueError as error:
        raise BadSetting(("redact", "patterns"), f"has a bad pattern: {error}") from None
