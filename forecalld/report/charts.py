"""The page's charts, as inline SVG that the style sheet colours."""

import math
from collections.abc import Callable, Iterator, Sequence
from datetime import date, timedelta

from forecalld.json_values import Json
from forecalld.report import wording
from forecalld.report.markup import Markup, tag
from forecalld.report.wording import rated
from forecalld.text import counted

WIDTH, HEIGHT = 480, 150
LEFT, RIGHT, TOP, BASE = 40, 476, 8, 128
SPARK_WIDTH, SPARK_HEIGHT = 120, 24
BAR_SHARE = 0.72


def calls_chart(daily: Json, first: date) -> Markup:
    top = _round_up(max(*daily["calls"], 2) / 2) * 2
    box = (LEFT, RIGHT, BASE, (BASE - TOP) / top)
    bars = _bars(daily["calls"], *box, "calls"), _bars(daily["failures"], *box, "failures")
    return _chart("Calls a day", daily, first, _grid(top, wording.compact), bars)


def failure_rate_chart(daily: Json, first: date) -> Markup:
    unrated = daily.get("unrated") or [None] * len(daily["calls"])
    pairs = enumerate(map(rated, daily["calls"], daily["failures"], unrated))
    rates = [(day, 100 * failures / calls) for day, (calls, failures) in pairs if calls]
    top = _round_up(max([2, *(rate for _, rate in rates)]) / 2) * 2
    step = (RIGHT - LEFT) / len(daily["calls"])
    points = [
        f"{LEFT + (day + 0.5) * step:.1f} {BASE - rate / top * (BASE - TOP):.1f}"
        for day, rate in rates
    ]
    marks = (
        tag("polyline", points=" ".join(points), class_="rate"),
        tag("path", d="".join(f"M{point}h0" for point in points), class_="dots"),
    )
    return _chart("Failure rate a day", daily, first, _grid(top, "{:.0f}%".format), marks)


def sparkline(daily: Json) -> Markup:
    box = (0, SPARK_WIDTH, SPARK_HEIGHT, SPARK_HEIGHT / max(*daily["calls"], 1))
    return tag(
        "svg",
        _bars(daily["calls"], *box, "calls"),
        _bars(daily["failures"], *box, "failures"),
        viewBox=f"0 0 {SPARK_WIDTH} {SPARK_HEIGHT}",
        class_="spark",
        aria_hidden="true",
    )


def _chart(
    label: str, daily: Json, first: date, grid: Iterator[Markup], marks: Sequence[Markup]
) -> Markup:
    parts = (*grid, *marks, *_dates(len(daily["calls"]), first), *_tooltips(daily, first))
    return tag("svg", *parts, viewBox=f"0 0 {WIDTH} {HEIGHT}", role="img", aria_label=label)


def _bars(
    counts: Sequence[int], left: float, right: float, base: float, scale: float, kind: str
) -> Markup:
    step = (right - left) / len(counts)
    width, gap = step * BAR_SHARE, step * (1 - BAR_SHARE) / 2
    outline = "".join(
        f"M{left + day * step + gap:.1f} {base}v-{max(count * scale, 0.6):.1f}h{width:.2f}V{base}z"
        for day, count in enumerate(counts)
        if count
    )
    return tag("path", d=outline, class_=kind)


def _grid(top: float, written: Callable[[float], str]) -> Iterator[Markup]:
    for share in (0, 0.5, 1):
        y = BASE - share * (BASE - TOP)
        yield tag("path", d=f"M{LEFT} {y}H{RIGHT}", class_="grid")
        yield tag("text", written(top * share), x=LEFT - 7, y=y + 3.5, text_anchor="end")


def _dates(days: int, first: date) -> Iterator[Markup]:
    places = {
        0: (LEFT, "start"),
        days // 2: ((LEFT + RIGHT) / 2, "middle"),
        days - 1: (RIGHT, "end"),
    }
    for day, (x, anchor) in places.items():
        yield tag("text", _short(first, day), x=x, y=HEIGHT - 5, text_anchor=anchor)


def _tooltips(daily: Json, first: date) -> Iterator[Markup]:
    step = (RIGHT - LEFT) / len(daily["calls"])
    for day, (calls, failures) in enumerate(zip(daily["calls"], daily["failures"], strict=True)):
        share = wording.percent(failures, calls)
        words = f"{_short(first, day)}: {counted(calls, 'call')}, {failures:,} failed ({share})"
        place = {"x": f"{LEFT + day * step:.1f}", "width": f"{step:.2f}"}
        yield tag("rect", tag("title", words), y=TOP, height=BASE - TOP, class_="day", **place)


def _short(first: date, days_later: int) -> str:
    day = first + timedelta(days_later)
    return f"{day.day} {day:%b}"


def _round_up(value: float) -> float:
    """The next whole number that reads well on an axis."""
    unit = 10.0 ** math.floor(math.log10(value))
    steps = (1, 1.5, 2, 3, 4, 5, 6, 8, 10)
    return next(step * unit for step in steps if step * unit >= value and step * unit % 1 == 0)
