"""`config.toml`: the user's consent and choices. docs/configuration.md describes each setting.

It is read with tomllib and checked by the table in `config_schema`, not by pydantic, because
`status` and the daemon's first answer cannot wait for that import.
"""

import re
import tomllib
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from forecalld import paths
from forecalld.config_schema import CONFIG_VERSION, BadSetting, Config, Network, upgrade, validate
from forecalld.errors import ForecallError, reason

__all__ = ["Config", "ConfigError", "load", "update"]

MAX_CONFIG_BYTES = 1_048_576
NEW_FILE = (
    "# Forecall's settings. The daemon reads this file again when it changes.\n"
    f"version = {CONFIG_VERSION}\n"
)


class ConfigError(ForecallError):
    def __init__(self, problem: str) -> None:
        super().__init__(
            f"cannot use {paths.shown(paths.config_file())}: {problem}",
            "fix that file; nothing is recorded or sent until then",
        )


def load() -> Config:
    """The defaults, which record nothing, when there is no file. A broken file never gives them."""
    return parse(_read(paths.config_file()))


def network_with_saved(own: Network) -> Network:
    """For reaching the KB: what this process lacks comes from the shell in which setup ran."""
    try:
        saved = load().network
    except ConfigError:
        return own
    return Network(*(given or kept for given, kept in zip(own, saved, strict=True)))


def parse(text: str) -> Config:
    try:
        return validate(tomllib.loads(text))
    except (tomllib.TOMLDecodeError, ValueError) as error:
        last_line = f"line {max(1, len(text.splitlines()))}"
        raise ConfigError(str(error).replace("end of document", last_line)) from None
    except RecursionError:
        raise ConfigError("it is nested too deeply") from None
    except BadSetting as error:
        raise ConfigError(f"{error} (at line {_line_of(error.keys, text)})") from None


def update(changes: Mapping[str, object]) -> bool:
    """Sets each `section.key`, or deletes it for None. Comments stay. True if anything changed."""
    import tomlkit

    old = _read(paths.config_file())
    parse(old)
    document = tomlkit.parse(old or NEW_FILE)
    upgrade(document)
    for name, value in changes.items():
        section, key = name.split(".", 1)
        if value is None:
            document.get(section, {}).pop(key, None)
        elif document.get(section, {}).get(key) != value:
            document.setdefault(section, tomlkit.table())[key] = value
    new = tomlkit.dumps(document)
    if new == old:
        return False
    parse(new)
    paths.make_state_folder()
    _write(new.encode())
    return True


def _write(content: bytes) -> None:
    """On a full disk it writes over the old text, so that consent can still be withdrawn."""
    from forecalld.files import is_disk_full, write_atomically

    try:
        write_atomically(paths.config_file(), content, 0o600)
    except OSError as error:
        if not is_disk_full(error):
            raise
        # A file has room to the end of its last block. Cut short, it records nothing either.
        with paths.config_file().open("r+b") as file:
            file.write(content)
            file.truncate()


def withdraw_consent() -> None:
    """In a broken file too, or the consent would come back with its repair."""
    try:
        update({"sensor.enabled": False})
    except ConfigError:
        switch = re.compile(rb"""(\benabled["']?[ \t]*=[ \t]*)true\b""")
        with suppress(OSError):
            _write(switch.sub(rb"\1false", paths.config_file().read_bytes()))
        raise


def _read(file: Path) -> str:
    try:
        with file.open("rb") as opened:
            content = opened.read(MAX_CONFIG_BYTES + 1)
    except (FileNotFoundError, NotADirectoryError):
        return ""
    except OSError as error:
        raise ConfigError(reason(error)) from None
    if len(content) > MAX_CONFIG_BYTES:
        raise ConfigError("it is larger than 1 MiB")
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise ConfigError(f"it is not UTF-8 (at line {line})") from None


def _line_of(keys: tuple[str, ...], text: str) -> int:
    """The first line that names the last key, at or after the line that names the first."""
    lines = [line.partition("#")[0].partition("=")[0] for line in text.split("\n")]
    found = 0
    for key in keys:
        names = ([part.strip(" \t\r[]\"'") for part in line.split(".")] for line in lines[found:])
        found += next((offset for offset, parts in enumerate(names) if key in parts), 0)
    return found + 1
