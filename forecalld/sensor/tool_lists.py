"""Keeps the tool list that each wrapped server gave last, for `search`, `report` and `lint`."""

import json
import os
import threading
from contextlib import suppress
from typing import Any

from forecalld import log, wrapped_tools
from forecalld.clients.events.model import ToolPage
from forecalld.config_schema import Config
from forecalld.files import json_in, write_atomically
from forecalld.json_values import Json, text_of
from forecalld.privacy.excerpt import Rules, own_rules, safe_name
from forecalld.privacy.ignore import ignores_tool
from forecalld.recent import Recent
from forecalld.sensor.digests import Digests
from forecalld.sensor.directory import Callee

MAX_LIST_CHARS = 2_000_000
MAX_TOOLS = 1000
UNFINISHED_LISTS = 8


class ToolLists:
    def __init__(self, digests: Digests) -> None:
        self._digests = digests
        self._unfinished: Recent[str, list[Json]] = Recent(UNFINISHED_LISTS)
        self._saving = threading.Lock()

    def take(self, connection: str, server: Callee, page: ToolPage, config: Config) -> None:
        """A long list takes a while to redact, so it is saved on a thread."""
        earlier = self._unfinished.pop(connection) or []
        wanted = [
            tool
            for tool in page.tools
            if not ignores_tool(config.ignore, server.server, server.identity, tool["name"])
        ]
        tools = [*([] if page.is_first else earlier), *wanted][:MAX_TOOLS]
        if page.is_last:
            arguments = (server.server, tools, config)
            threading.Thread(target=self._save, args=arguments, daemon=True).start()
        else:
            self._unfinished[connection] = tools

    def _save(self, alias: str, tools: list[Json], config: Config) -> None:
        with self._saving, log.border("a tool list"), suppress(OSError, RecursionError):
            rules, text = own_rules(config.redact), json.dumps([tools, config.redact])
            alias, version = safe_name(alias, rules), self._digests.lasting(text)
            file = wrapped_tools.file_of(alias)
            if not tools or len(text) > MAX_LIST_CHARS:
                file.unlink(missing_ok=True)
            elif text_of(json_in(file), "digest") == version:
                # Its age shows whether the server is still in use.
                os.utime(file)
            else:
                document = {"alias": alias, "digest": version, "tools": _redacted(tools, rules)}
                file.parent.mkdir(mode=0o700, exist_ok=True)
                write_atomically(file, json.dumps(document, indent=2).encode() + b"\n", 0o600)


def _redacted(value: Any, rules: Rules) -> Any:
    """A description may name the user's folders, tables or account."""
    if isinstance(value, dict):
        return {safe_name(key, rules): _redacted(one, rules) for key, one in value.items()}
    if isinstance(value, list):
        return [_redacted(one, rules) for one in value]
    return safe_name(value, rules) if isinstance(value, str) else value
