"""The result of one check: a line of `forecall doctor`."""

from dataclasses import dataclass

from forecalld.errors import ForecallError

RUN_SETUP = "run `forecall setup`"
GIVE_KEY = "run `forecall setup --key KEY`"


@dataclass(frozen=True)
class Check:
    subject: str
    message: str
    # How to fix it. A check that passed has none.
    fix: str = ""
    # What to do about something that works, but not as well as the user may think.
    advice: str = ""


def failure(subject: str, error: ForecallError) -> Check:
    return Check(subject, str(error), error.hint or RUN_SETUP)
