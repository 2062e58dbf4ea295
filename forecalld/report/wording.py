"""How the terminal and the page both write a figure."""

from forecalld.json_values import Json
from forecalld.text import counted

COLUMNS = ("Calls", "Failed", "Median", "p95", "Result")
CHARS_PER_TOKEN = 4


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
            return (
                f"{number / size:.{1 if number < size * 99.95 else 0}f}".removesuffix(".0") + suffix
            )
    return f"{number:.0f}"


def tokens(report: Json) -> str:
    return compact(report["result_chars"] / CHARS_PER_TOKEN)


def disuse(server: Json) -> str:
    """What is known of a configured server that the report has no calls of."""
    if not server["observed"]:
        state = "its calls are not recorded"
    else:
        state = f"last called {server['last_called']}" if server["last_called"] else "never called"
    return f"{state} ({', '.join(server['clients'])})"
