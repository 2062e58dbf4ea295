"""Which Tool Search server is meant, and the bearer that signing in to it gave."""

import json
import os
from pathlib import Path
from urllib.parse import urlsplit

from forecalld import paths
from forecalld.errors import ForecallError, reason
from forecalld.files import json_in, write_atomically
from forecalld.json_values import table
from forecalld.net import addresses
from forecalld.search.service import wire

MAX_SESSION_BYTES = 1_048_576


def is_remote(asked: bool) -> bool:
    return asked or bool(os.environ.get(wire.SERVER_VARIABLE, "").strip())


def server_url() -> str:
    """Without a closing slash. It may have a path, which the API's paths then follow."""
    url = os.environ.get(wire.SERVER_VARIABLE, "").strip() or wire.DEFAULT_SERVER
    try:
        return addresses.origin(url) + urlsplit(url).path.rstrip("/")
    except ForecallError as error:
        raise ForecallError(f"cannot use {wire.SERVER_VARIABLE}: {error}", error.hint) from None


def session_file() -> Path:
    return Path.home() / ".config" / "tool-search" / "session.json"


def bearer(server: str) -> str:
    """The variable's token, else the one saved for this server, else ""."""
    if token := os.environ.get(wire.TOKEN_VARIABLE, "").strip():
        return _checked(token, wire.TOKEN_VARIABLE)
    try:
        with session_file().open("rb") as file:
            saved = json.loads(file.read(MAX_SESSION_BYTES))
    except (FileNotFoundError, NotADirectoryError):
        return ""
    except OSError as error:
        raise _unusable(paths.shown(session_file()), reason(error)) from None
    except (ValueError, RecursionError):
        raise _unusable(paths.shown(session_file()), "it is not JSON") from None
    # What one server issued is not shown to another.
    origin = addresses.origin(server)
    if not (token := wire.token_in(saved)) or saved.get(wire.SESSION_SERVER_KEY, origin) != origin:
        return ""
    return _checked(token, paths.shown(session_file()))


def save(server: str, token: str, account: object) -> None:
    file = session_file()
    saved = {
        wire.TOKEN_KEYS[0]: token,
        wire.SESSION_SERVER_KEY: addresses.origin(server),
        wire.ACCOUNT_KEY: account,
    }
    try:
        file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        file.parent.chmod(0o700)
        write_atomically(file, f"{json.dumps(saved, indent=2)}\n".encode(), 0o600)
    except OSError as error:
        raise ForecallError(
            f"cannot write {paths.shown(file)}: {reason(error)}; you are not signed in",
            "make its folder writable, then run `forecall login` again",
        ) from None


def is_ours() -> bool:
    """The service's own client keeps its session in the same file, without naming a server."""
    return wire.SESSION_SERVER_KEY in table(json_in(session_file()))


def forget() -> bool:
    """False if there was no session."""
    file = session_file()
    existed = file.exists()
    if existed:
        # Saving follows a symlink, so the bearer is in the file behind it.
        file.resolve().unlink()
        file.unlink(missing_ok=True)
    return existed


def _checked(token: str, place: str) -> str:
    try:
        return addresses.checked_key(token)
    except ForecallError:
        raise _unusable(place, "its token has characters that no token has") from None


def _unusable(place: str, why: str) -> ForecallError:
    return ForecallError(
        f"cannot use {place}: {why}",
        "correct it, or clear it (`forecall logout` deletes the file) and run `forecall login`",
    )
