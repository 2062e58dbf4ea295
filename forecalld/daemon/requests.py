"""Answering a command's request: `{"op", "params"}` in, a result or an error out."""

import json
import sqlite3
from collections.abc import Callable, Mapping

from forecalld import log, paths
from forecalld.daemon.frames import Frame
from forecalld.errors import ForecallError
from forecalld.json_values import Json
from hook.frame import REQUEST

Handlers = Mapping[str, Callable[[Json], object]]


def answer_request(payload: bytes, handlers: Handlers) -> bytes:
    try:
        return json.dumps({"result": _run(payload, handlers)}).encode()
    except ForecallError as error:
        problem = error
    except sqlite3.Error as error:
        problem = ForecallError(f"the daemon's database failed: {error}", "run `forecall doctor`")
    except Exception as error:  # noqa: BLE001
        log.note_bug("a request", error)
        problem = ForecallError(
            f"the daemon met a bug of ours ({type(error).__name__})",
            f"please report it, with the end of {paths.shown(paths.log_file())}",
        )
    return json.dumps({"error": str(problem), "hint": problem.hint}).encode()


def is_ping(incoming: Frame) -> bool:
    try:
        return incoming.kind == REQUEST and json.loads(incoming.payload)["op"] == "ping"
    except (ValueError, KeyError, TypeError, RecursionError):
        return False


def _run(payload: bytes, handlers: Handlers) -> object:
    try:
        request = json.loads(payload)
        handler, params = handlers[request["op"]], dict(request["params"])
    except (ValueError, KeyError, TypeError, RecursionError):
        raise ForecallError(
            "the daemon does not know that request", "run `forecall daemon restart`"
        ) from None
    return handler(params)
