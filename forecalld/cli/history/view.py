"""The history on one screen."""

from forecalld.cli.history import mistakes
from forecalld.cli.layout import figure_columns, table
from forecalld.cli.output import say, say_lines
from forecalld.history import wording
from forecalld.history.selection import Selection
from forecalld.json_values import Json
from forecalld.terminal import paint
from forecalld.text import counted

SHOWN_SERVERS = 5
SHOWN_MISTAKES = 3


def show(summary: Json, selection: Selection, *, is_set_up: bool) -> None:
    if not summary["servers"]:
        say(wording.no_calls(summary, selection))
        _say_if_any(wording.passed_over(summary["passed_over"]))
        return
    say(paint("bold", wording.headline(summary)), " ", wording.sources(summary), "\n")
    _show_servers(summary["servers"])
    mistakes.show(summary["mistakes"][:SHOWN_MISTAKES])
    say()
    _say_if_any(wording.invented(summary))
    say(paint("bold", wording.worth(summary)))
    _say_if_any(wording.passed_over(summary["passed_over"]))
    command = "forecall history import" if is_set_up else "forecall setup --recommended"
    say(f"Nothing was stored or sent. To learn from it: `{command}`")


def _show_servers(servers: list[Json]) -> None:
    heads = figure_columns(*wording.SERVER_TITLES)
    # One more row takes no more room than the line that would stand for it.
    shown = servers if len(servers) <= SHOWN_SERVERS + 1 else servers[:SHOWN_SERVERS]
    say_lines(table(heads, map(wording.server_cells, shown), indent=2))
    if more := len(servers) - len(shown):
        say("  ", paint("dim", f"and {counted(more, 'more server')}; --html FILE lists them"))


def _say_if_any(text: str) -> None:
    if text:
        say(text)
