"""The daemon's view of `config.toml`, read again whenever the file changes."""

import threading

from forecalld import config, paths
from forecalld.config import Config, ConfigError
from forecalld.files import stamp


class Settings:
    def __init__(self) -> None:
        self._file = str(paths.config_file())
        self._lock = threading.Lock()
        self._read_at: object = "never"
        self._config: Config | None = None

    def current(self) -> Config | None:
        """None while the file is broken: no default or older setting may stand in."""
        with self._lock:
            if (version := stamp(self._file)) != self._read_at:
                self._read_at = version
                try:
                    self._config = config.load()
                except ConfigError:
                    self._config = None
            return self._config
