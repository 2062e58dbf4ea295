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

        if not state:
            from forecalld import paths

            state, switch = str(paths.state_folder()), str(paths.config_file())
        about = {"server": name, "client": client, "command": command, "folder": _folder()}
        relay.run(server, Traffic(Courier(state, switch), about))
    finally:
        server.end_children()
    server.exit_alike()


def _folder() -> str:
    try:
        return os.getcwd()
    except OSError:
        return ""
