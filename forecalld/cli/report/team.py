"""A team's figures: from its database on the server's machine, or else from its server."""

from argparse import Namespace
from contextlib import closing
from urllib.parse import urlencode

from forecalld.cli.options import kb_location
from forecalld.config import Config
from forecalld.errors import ForecallError
from forecalld.json_values import Json
from forecalld.net.link import Link
from forecalld.outbox.destination import Destinations
from forecalld.report.figures import health
from forecalld.report.page import body_of
from forecalld.team.team_database import default_file


def team_report(args: Namespace, config: Config) -> Json:
    if args.db is not None or kb_location.address(args) or default_file().exists():
        with kb_location.reading(args) as db:
            return health(db, args.days, args.server)
    destination = Destinations("").current(config)
    if config.kb.local or destination.problem:
        raise ForecallError(
            "this machine belongs to no team, and serves no team's KB",
            "join one with `forecall setup --url URL --key KEY`, or name its database with --db",
        )
    query = {"days": args.days} | ({} if args.server is None else {"server": args.server})
    with closing(Link(destination.origin, destination.key, config.network)) as link:
        answer = link.request("GET", f"/report.json?{urlencode(query, errors='replace')}")
    if answer.status in (401, 403):
        raise ForecallError(
            f"{link.origin} refused this machine's key",
            "ask for a new one, and run `forecall setup --key KEY`",
        )
    if answer.status != 200 or not _is_report(report := answer.json()):
        raise ForecallError(
            f"{link.origin} gave no report (HTTP {answer.status})",
            "only a team's server of this version gives one; upgrade it, or try fewer --days",
        )
    return dict(report)


def _is_report(answer: Json) -> bool:
    """Drawing the page reads every part that the terminal does."""
    try:
        body_of(answer)
    except (LookupError, TypeError, ValueError, AttributeError, ArithmeticError):
        return False
    return True
