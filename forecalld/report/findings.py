"""What is wrong with a server, each with what to do about it."""

import shlex
from collections.abc import Iterator, Sequence

from forecalld.json_values import Json
from forecalld.report import wording
from forecalld.report.definitions import tokens_of
from forecalld.text import one_line

NAMED_TOOLS = 3
MAX_NAME_CHARS = 60
MAX_CAUSE_CHARS = 400
_REMEDIES = {
    "fails often": "`forecall failures --server {server}` lists the causes and their fixes",
    "slow": "see the server's log for the cause, or have agents ask for less at a time",
    "large results": "tell agents how to ask for less, in a note: `forecall kb note --help`",
}


def findings_in(report: Json) -> list[Json]:
    """The gravest first."""
    broken = report.get("not_starting", [])
    names = {one["server"] for one in broken}
    costs = [one for one in report.get("definitions", []) if one["server"] not in names]
    return [
        *map(not_starting, broken),
        *(finding for server in report["servers"] for finding in _concerns(server)),
        *filter(None, map(idle_tools, costs)),
    ]


def not_starting(failed: Json) -> Json:
    cause = one_line(failed["cause"], MAX_CAUSE_CHARS)
    return _finding(
        "not_starting",
        failed["server"],
        f"did not start on {failed['checked']}: {cause}",
        f"{start_fix(failed['hint'], failed['client'])}; `forecall doctor --servers` tries again",
    )


def start_fix(hint: str, client: str) -> str:
    return f"{hint or 'see its log'}, or take it out of the config of {client}"


def idle_tools(cost: Json) -> Json | None:
    idle = cost["never_called"]
    if not idle:
        return None
    tokens = f"about {wording.compact(tokens_of(idle))} tokens"
    if len(idle) < cost["tools"]:
        names = _some([_name(one["tool"]) for one in idle])
        return _finding(
            "idle_tools",
            cost["server"],
            f"{len(idle):,} of its {cost['tools']:,} tools, never called, take {tokens}: {names}",
            "switch off those that you do not need, in the server's options or in your client",
        )
    clients = " and ".join(cost["clients"]) or "your client"
    return _finding(
        "idle_server",
        cost["server"],
        f"never called, yet its definitions take {tokens}",
        f"if you can do without it, take it out of the config of {clients}, "
        "or add it only to the projects that need it",
    )


def _concerns(server: Json) -> Iterator[Json]:
    for concern, remedy in _REMEDIES.items():
        column = wording.CONCERNS.index(concern)
        places = [one for one in server["tools"] if concern in one["concerns"]]
        if not places and concern in server["concerns"]:
            places = [{**server, "tool": "the server as a whole"}]
        if places:
            named = [f"{_name(one['tool'])} ({wording.cells(one)[column]})" for one in places]
            message = f"{concern} in {_some(named)}"
            fix = remedy.format(server=shlex.quote(_name(server["server"])))
            yield _finding(concern.replace(" ", "_"), server["server"], message, fix)


def _some(names: Sequence[str]) -> str:
    listed = ", ".join(names[:NAMED_TOOLS])
    return f"{listed} and {len(names) - NAMED_TOOLS:,} more" if names[NAMED_TOOLS:] else listed


def _name(tool: str) -> str:
    return one_line(tool, MAX_NAME_CHARS)


def _finding(kind: str, server: str, message: str, fix: str) -> Json:
    return {"kind": kind, "server": server, "message": message, "fix": fix}
