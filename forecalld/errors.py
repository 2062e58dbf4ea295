"""The one error that Forecall expects, and the exit statuses."""

# A gate or a check failed, or the answer was no.
FAILED = 1
COULD_NOT_RUN = 2


class ForecallError(Exception):
    """Says what failed and what state things are in; `hint` says what to do next."""

    def __init__(self, message: str, hint: str = "") -> None:
        super().__init__(message)
        self.hint = hint


def reason(error: OSError) -> str:
    """The system's words for a failure, without the number and the path that `str` adds."""
    return error.strerror or type(error).__name__
