"""Starts the server first, so that the rest of `wrap` loads while the server does."""

import os

from forecalld.wrap.process import Server


def from_launcher(state: str, launcher: str, words: list[str]) -> None:
    """For a wrapped entry, whose words are `--name NAME --client CLIENT -- COMMAND...`."""
    serve(words[5:], words[1], words[3], state, launcher)


def serve(command: list[str], name: str, client: str, state: str = "", switch: str = "") -> None:
    """Ends this process as the server's ended.

    The daemon of the `state` folder is told of calls for as long as the file `switch` exists.
    """
    server = Server(command)
    try:
        from forecalld.wrap import relay
        from forecalld.wrap.courier import Courier
        from forecalld.wrap.traffic import Traffic

        courier = Courier(state, switch) if state else Courier(*_own_places())
        about = {"server": name, "client": client, "command": command, "folder": _folder()}
        relay.run(server, Traffic(courier, about))
    finally:
        server.end_children()
    server.exit_alike()


def _own_places() -> tuple[str, str]:
    from forecalld import paths

    try:
        return str(paths.state_folder()), str(paths.config_file())
    except RuntimeError:
        # A user with no home folder, as in some containers, has no settings either.
        return "", ""


def _folder() -> str:
    try:
        return os.getcwd()
    except OSError:
        return ""
