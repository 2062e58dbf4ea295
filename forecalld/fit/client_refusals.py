"""Lint's check of what clients refuse, as findings of a scan."""

from collections.abc import Iterator

from forecalld.fit.axes import NAMESPACING, STRICTNESS, Finding, Severity
from forecalld.fit.listing import Listing
from forecalld.lint import UNCONFIRMED
from forecalld.lint.accepted import Accepted
from forecalld.lint.advice.refused import check_accepted, likely_alias
from forecalld.lint.wording import Wording


def check(listing: Listing, accepted: Accepted | None) -> Iterator[Finding]:
    say, alias = Wording("en"), likely_alias(listing.document)
    for tool in listing.tools:
        for _, issue in check_accepted(tool, alias, thorough=True):
            # A list that no server sent may be one of names and descriptions alone.
            if issue["cause"] == "missing" and "server" not in listing.document:
                continue
            if accepted and not accepted.still_open(issue | {"tool": tool["name"]}):
                continue
            is_confirmed = any(source != UNCONFIRMED for source in issue["sources"].values())
            severity: Severity = "error" if is_confirmed else "warning"
            axis = NAMESPACING if issue["code"] == "refused_name" else STRICTNESS
            yield Finding("client-refuses", axis, severity, say.issue(issue), tool["name"])
