import math
import statistics
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from forecalld.kb.store import usage
from forecalld.kb.store.usage import DAY_SECONDS, ToolDay
from forecalld.report import wording
from forecalld.report.durations import median_and_p95, sorted_runs
from forecalld.report.figures import health
from forecalld.report.findings import findings_in
from forecalld.storage import database
from tests.report.sample import observation, recording


def reported(*observations, **options):
    with recording() as record:
        for one in observations:
            record(one)
    with database.reading() as db:
        return health(db, **options)


def ago(days):
    return time.time() - days * DAY_SECONDS


def test_a_tool_has_its_calls_failures_durations_size_and_causes():
    report = reported(
        *(observation(duration_ms=ms, result_chars=100) for ms in range(10, 170, 10)),
        *(observation(error="no such order", result_chars=50) for _ in range(3)),
        observation(error="rate limited", outcome="suspected", result_chars=50),
    )
    (tool,) = report["servers"][0]["tools"]
    causes = [(cause["text"], cause["count"]) for cause in tool.pop("top_causes")]
    assert causes == [("no such order", 3), ("rate limited", 1)]
    assert tool == {
        "tool": "search",
        "calls": 20,
        "failures": 4,
        "suspected": 1,
        "failure_rate": 0.2,
        "median_ms": 85,
        "p95_ms": 160,
        "result_chars": 1800,
        "mean_result_chars": 90,
        "last_called": time.strftime("%Y-%m-%d", time.gmtime()),
        "concerns": ["fails often"],
    }


def test_only_the_days_asked_for_count_causes_included():
    calls = [observation(error="broke", at=ago(days)) for days in (9, 2, 2, 0)]
    report = reported(*calls, days=3)
    assert report["daily"] == {"calls": [2, 0, 1], "failures": [2, 0, 1]}
    assert report["servers"][0]["top_causes"][0]["count"] == 3


def test_a_server_is_its_package_whatever_it_is_called():
    report = reported(
        observation("gh", identity="npm:hub", error="broke"),
        observation("github", identity="npm:hub"),
        observation("github"),
        observation("other"),
    )
    summary = [(s["aliases"], s["calls"], len(s["top_causes"])) for s in report["servers"]]
    assert summary == [(["github", "gh"], 3, 1), (["other"], 1, 0)]


def test_one_alias_for_two_packages_is_two_servers():
    report = reported(observation("db", identity="npm:a"), observation("db", identity="npm:b"))
    assert sorted(server["identity"] for server in report["servers"]) == ["npm:a", "npm:b"]


@given(st.lists(st.lists(st.integers(0, 2**32 - 1), max_size=30), min_size=1, max_size=5))
def test_percentiles_are_exact_while_every_duration_is_kept(tools):
    runs = []
    for taken in tools:
        text = "".join(f"{ms:08x}" for ms in taken)
        runs += sorted_runs([ToolDay("t", "s", "", 0, len(taken), 0, 0, 0, len(taken), text)])
    every = sorted(ms for taken in tools for ms in taken)
    if every:
        p95 = every[math.ceil(len(every) * 95 / 100) - 1]
        assert median_and_p95(runs) == (round(statistics.median(every)), p95)
    else:
        assert median_and_p95(runs) == (None, None)


def test_a_busy_day_is_sampled_evenly_and_weighs_as_all_its_calls():
    busy = [observation(id=f"call-{ms}", duration_ms=ms) for ms in range(4000)]
    quiet = [observation(at=ago(1), duration_ms=50_000) for _ in range(100)]
    (server,) = reported(*busy, *quiet)["servers"]
    assert server["median_ms"] == pytest.approx(2050, rel=0.12)
    assert server["p95_ms"] == pytest.approx(3895, rel=0.05)
    with database.reading() as db:
        assert max(len(row.durations) for row in usage.read_days(db, 0, 10**6)) == 400 * 8


def test_a_sampled_day_weighs_as_all_its_calls():
    def day(calls, sample):
        text = "".join(f"{ms:08x}" for ms in sample)
        return ToolDay("t", "s", "", 0, calls, 0, 0, 0, calls, text)

    runs = sorted_runs([day(3000, range(0, 3000, 10)), day(100, [9000] * 100)])
    assert median_and_p95(runs) == pytest.approx((1550, 2945), abs=10)


def test_absurd_durations_and_sizes_are_bounded():
    absurd = observation(duration_ms=10**30, result_chars=10**30)
    (server,) = reported(absurd, observation(duration_ms=-1))["servers"]
    assert (server["calls"], server["median_ms"]) == (2, usage.MAX_DURATION_MS)


def test_figures_never_round_to_a_wrong_impression():
    shares = [wording.percent(part, 100_000) for part in (0, 1, 99_999, 100_000)]
    assert shares == ["0%", "0.1%", "99.9%", "100%"]
    sizes = [wording.compact(size) for size in (999, 1000, 37_640, 999_900)]
    assert sizes == ["999", "1k", "37.6k", "1M"]


def test_failures_spread_thin_over_many_tools_are_laid_to_the_server():
    report = reported(*(observation(tool=f"tool_{n}", error="broke") for n in range(10)))
    (finding,) = findings_in(report)
    assert finding["message"] == "fails often in the server as a whole (100%)"
