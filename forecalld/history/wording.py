"""The sentences about a history, which the terminal and the page share."""

import re
import time
from collections.abc import Mapping, Sequence
from typing import Any

from forecalld import paths
from forecalld.clients.catalog import CLIENTS
from forecalld.clients.transcripts.finding import folder_of
from forecalld.history.selection import Selection
from forecalld.json_values import Json
from forecalld.report.wording import percent
from forecalld.text import counted, one_line

MAX_NAME_CHARS = 60
SHOWN_INVENTED = 3
SERVER_TITLES = ("Server", "Calls", "Failed", "Rate", "Refused")
# Redaction writes an argument's name where an error repeats its value.
_ONLY_AN_ECHO = re.compile(r"<([a-z]\w*)>")
_LOSSES = {
    "cut_lines": "cut last line",
    "unknown_lines": "unknown line",
    "long_lines": "overlong line",
    "unreadable_files": "unreadable file",
}


def headline(summary: Json) -> str:
    return f"{counted(summary['calls'], 'MCP call')}, {summary['failed']:,} failed"


def sources(summary: Json) -> str:
    if not summary["calls"]:
        return f"in {counted(summary['transcripts'], 'transcript')}"
    clients = ", ".join(CLIENTS[name].title for name in summary["clients"])
    days = dict.fromkeys(_day(summary[end]) for end in ("first_at", "last_at"))
    return f"({clients}; {' to '.join(days)})"


def server_cells(server: Json) -> tuple[str, ...]:
    calls, failed = server["calls"], server["failed"]
    name = one_line(server["server"], MAX_NAME_CHARS)
    rate = percent(failed, calls) if calls else "-"
    return name, f"{calls:,}", f"{failed:,}", rate, f"{server['refused']:,}"


def mistakes_title(mistakes: Sequence[Json]) -> str:
    is_repeated = any(mistake["count"] > 1 for mistake in mistakes)
    return "Most repeated mistakes" if is_repeated else "Mistakes that were put right"


def subject(mistake: Json) -> str:
    return " / ".join(one_line(mistake[name], MAX_NAME_CHARS) for name in ("server", "tool"))


def how_often(mistake: Json) -> str:
    if mistake["count"] == 1:
        return "once"
    conversations = counted(mistake["conversations"], "conversation")
    # The first release counted no conversations.
    return f"{mistake['count']:,} times" + (
        f" in {conversations}" if mistake["conversations"] else ""
    )


def cause(mistake: Json) -> str:
    gist = mistake["gist"] or "(no text)"
    if echo := _ONLY_AN_ECHO.fullmatch(gist):
        gist = f"The error only repeats the call's `{echo[1]}`"
    # Its fix then says which argument to add.
    is_said = mistake["fix"] and mistake["trigger"].endswith("is missing")
    return f"{gist} (when {mistake['trigger']})" if mistake["trigger"] and not is_said else gist


def worth(summary: Json) -> str:
    repeats, warned = summary["repeats"], summary["warned_in_time"]
    if not repeats:
        return "No mistake was repeated in a later conversation."
    return (
        f"Later conversations repeated a known mistake {counted(repeats, 'time')}. Forecall "
        f"would have warned of {warned:,} ({percent(warned, repeats)}) before the call."
    )


def invented(summary: Json, limit: int = SHOWN_INVENTED) -> str:
    tools = summary["invented_tools"]
    if not tools:
        return ""
    named = [f"{subject(tool)} ({tool['count']:,})" for tool in tools[:limit]]
    more = f", and {len(tools) - limit:,} more" if len(tools) > limit else ""
    return f"Refused because no such tool existed: {', '.join(named)}{more}."


def passed_over(losses: Mapping[Any, int]) -> str:
    parts = [counted(losses[key], noun) for key, noun in _LOSSES.items() if losses.get(key)]
    return f"Passed over: {', '.join(parts)}." if parts else ""


def nothing_found(selection: Selection) -> str:
    folders = ", ".join(paths.shown(folder_of(client)) for client in selection.clients)
    since = f" since {_day(selection.since)}" if selection.since else ""
    return f"Found no transcript{since} in {folders}."


def no_calls(summary: Json, selection: Selection) -> str:
    if not summary["transcripts"]:
        return nothing_found(selection)
    since = f" since {_day(selection.since)}" if selection.since else ""
    place = f" in the project {paths.shown(selection.project)}" if selection.project else ""
    ignored = f", other than {summary['ignored']:,} that are ignored" if summary["ignored"] else ""
    transcripts = counted(summary["transcripts"], "transcript")
    return f"Read {transcripts}, and found no MCP call{place}{since}{ignored}."


def _day(at: float) -> str:
    return time.strftime("%Y-%m-%d", time.localtime(at))
