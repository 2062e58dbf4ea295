"""The part of setup that learns from past conversations. No trouble here undoes or fails it."""

from forecalld.cli.output import print_error, say
from forecalld.clients.catalog import CLIENTS
from forecalld.errors import ForecallError


def clients_with_history() -> list[str]:
    """Their titles."""
    from forecalld.clients.transcripts.model import Losses
    from forecalld.history.selection import EVERYTHING

    names = {transcript.client for transcript in EVERYTHING.transcripts(Losses())}
    return [client.title for client in CLIENTS.values() if client.name in names]


def learn_from_history() -> None:
    from forecalld.cli.history.importing import import_history

    say()
    try:
        import_history()
    except (ForecallError, OSError) as error:
        print_error(
            ForecallError(
                f"setup is done, but your history was not all imported: {error}",
                "`forecall history import` goes on from where it stopped",
            )
        )


def show_mistakes() -> None:
    from forecalld.cli.history.mistakes import show_most_repeated

    try:
        show_most_repeated()
    except ForecallError as error:
        print_error(error)
