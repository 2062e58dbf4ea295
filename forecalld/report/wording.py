"""How the terminal and the page both write a figure."""

from collections.abc import Iterable, Iterator

from forecalld import paths
from forecalld.failure.steps import quoted
from forecalld.json_values import Json
from forecalld.kb.pitfall import Pitfall
from forecalld.text import counted, one_line

COLUMNS = ("Calls", "Failed", "Median", "p95", "Result")
# The concern that each of those columns can show.
CONCERNS = ("", "fails often", "", "slow", "large results")
COST_COLUMNS = ("Tools", "Tokens", "Never called", "Their tokens")
CHARS_PER_TOKEN = 4
MAX_TOOL_CHARS = 80
OCCASIONS = {
    "before_call": "before a call",
    "after_failure": "after a failure",
    "guard": "by the guard",
}
OUTCOMES = {
    "avoided": "Avoided",
    "made_anyway": "Made anyway",
    "not_called": "Not called",
    "unclear": "Unclear",
}
AVOIDED_MEANS = (
    "Avoided means that the tool then worked for that agent, and never failed in that way. "
    "It might have worked without the advice too."
)
UNUSED_FIX = "take a server that you no longer need out of its client's config"


def summary(report: Json) -> str:
    whose = " of your team" if report.get("team") else ""
    if "project" in report:
        whose = f" in {paths.shown(report['project']['folder'])}"
    if not report["servers"]:
        return f"No calls{whose} were recorded in the last {counted(report['days'], 'day')}."
    share = "" if report["failure_rate"] is None else f"{failed(report)} failed, and "
    return (
        f"{counted(report['calls'], 'call')}{whose} to {counted(len(report['servers']), 'server')} "
        f"from {report['from']} to {report['to']}: "
        f"{share}results came to about {tokens(report)} tokens."
    )


def caveats(report: Json) -> Iterator[str]:
    if note := unrated_note(report):
        yield note
    if _is_new(report):
        yield "`forecall history import` adds those of your past conversations."
    if left_out := report.get("project", {}).get("calls_left_out"):
        yield f"This leaves out {counted(left_out, 'call')} whose project was not recorded."


def _is_new(report: Json) -> bool:
    """Nothing was ever recorded on this machine."""
    return report.get("recorded_since", "") is None


def condition_of(pitfall: Pitfall) -> str:
    """Which calls fail, where that is known."""
    argument, operation = pitfall.group.operation_argument, ""
    if argument:
        value = quoted(pitfall.operation, 60) if pitfall.operation else "one particular operation"
        operation = f"`{argument}` is {value}"
    return ", and ".join(dict.fromkeys(filter(None, (operation, pitfall.trigger))))


def advice_cost(advice: Json) -> str:
    if not advice["messages"]:
        return "" if advice["told"] else "No advice was given in this period."
    return (
        f"Agents got {counted(advice['messages'], 'message')} from Forecall, "
        f"of {counted(advice['chars'], 'character')} in all "
        f"(about {compact(advice['chars'] / CHARS_PER_TOKEN)} tokens)."
    )


def occasion_rows(advice: Json) -> Iterator[list[str]]:
    for occasion, title in OCCASIONS.items():
        if (counts := advice["occasions"][occasion])["told"]:
            yield [title, *(f"{counts[key]:,}" for key in ("told", *OUTCOMES))]


def outcomes(pitfall: Json) -> str:
    met = ((title, pitfall[key]) for key, title in OUTCOMES.items() if pitfall[key])
    return ", ".join(f"{title.lower()} {count:,}" for title, count in met)


def rate(side: Json) -> str:
    """Of a pitfall, before or after it was first told."""
    if not side["calls"]:
        return "no calls"
    return f"{percent(side['failures'], side['calls'])} of {counted(side['calls'], 'call')}"


def by_fix(findings: Iterable[Json]) -> dict[str, list[Json]]:
    """So that a fix is said once, after all the findings that it is for."""
    grouped: dict[str, list[Json]] = {}
    for finding in findings:
        grouped.setdefault(finding["fix"], []).append(finding)
    return grouped


def definitions_summary(report: Json) -> str:
    costs = report["definitions"]
    if not costs:
        return "Not measured. `forecall dump --all DIR` starts each server, and saves its tools."
    total = compact(sum(one["tokens"] for one in costs))
    since = report["recorded_since"]
    return (
        f"As last seen by `forecall dump --all` or `wrap`, the tools' definitions come to about "
        f"{total} tokens in a conversation that loads them all."
        + (f" Calls have been recorded since {since}." if since else "")
    )


def idle(cost: Json) -> str:
    return ", ".join(one_line(one["tool"], MAX_TOOL_CHARS) for one in cost["never_called"])


def cost_cells(cost: Json) -> tuple[str, ...]:
    """The values under COST_COLUMNS."""
    known = (f"{cost['tools']:,}", f"{cost['tokens']:,}")
    uncalled = cost["never_called"]
    if uncalled is None:
        return (*known, "-", "-")
    return (*known, f"{len(uncalled):,}", f"{sum(one['tokens'] for one in uncalled):,}")


def cells(figures: Json) -> tuple[str, ...]:
    """The values under COLUMNS, for a server or a tool."""
    return (
        f"{figures['calls']:,}",
        failed(figures),
        duration(figures["median_ms"]),
        duration(figures["p95_ms"]),
        f"{compact(figures['mean_result_chars'])} chars",
    )


def rated(calls: int, failures: int, unrated: Json | None) -> tuple[int, int]:
    """The calls and failures that a failure rate is made of."""
    if not unrated:
        return calls, failures
    return calls - unrated["calls"], failures - unrated["failures"]


def failed(figures: Json) -> str:
    calls, failures = rated(figures["calls"], figures["failures"], figures.get("unrated"))
    return percent(failures, calls) if calls else "-"


def unrated_note(report: Json) -> str:
    if "unrated" not in report:
        return ""
    return (
        f"Failure rates leave out {counted(report['unrated']['calls'], 'call')} from conversations "
        "in which failures cannot be seen, such as those of `codex exec --ephemeral`."
    )


def percent(part: float, whole: int) -> str:
    """Never rounds some to none, or most to all."""
    if part == 0:
        return "0%"
    return "100%" if part == whole else f"{min(max(part / whole, 0.001), 0.999):.1%}"


def duration(ms: int | None) -> str:
    if ms is None:
        return "-"
    if ms < 1000:
        return f"{ms} ms"
    return f"{ms / 1000:.1f} s" if ms < 120_000 else f"{ms / 60_000:,.0f} min"


def compact(number: float) -> str:
    for size, suffix in ((1e9, "G"), (1e6, "M"), (1e3, "k")):
        if number >= size * 0.9995:
            decimals = 1 if number < size * 99.95 else 0
            return f"{number / size:.{decimals}f}".removesuffix(".0") + suffix
    return f"{number:.0f}"


def tokens(report: Json) -> str:
    return compact(report["result_chars"] / CHARS_PER_TOKEN)


def disuse(server: Json, report: Json | None = None) -> str:
    """What is known of a configured server that the report has no calls of."""
    if not server["observed"]:
        state = "its calls are not recorded"
    elif report and _is_new(report):
        state = "no call is recorded yet"
    else:
        state = f"last called {server['last_called']}" if server["last_called"] else "never called"
    return f"{state} ({', '.join(server['clients'])})"
