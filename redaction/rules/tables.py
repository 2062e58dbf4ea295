"""Secrets in a column whose heading names them: in a printed table, CSV, an INSERT or JSON rows."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from redaction.lists import items_at, unquoted
from redaction.names import Strength, label_strength
from redaction.rule import SECRET, Match, Rule, compiled
from redaction.values import is_quote, is_secret, secret_at
from redaction.view import Span, View

MAX_LINE_CHARS = 4_000

# A table inside a JSON string starts and ends in the middle of a line.
_LINE_BREAK = r"\r?\n|\": ?\"|\"(?:\}|, ?\"\w{1,40}(?=\":))"
_NOT_RULING = r"[^\s|+:=─-╿-]"
_CELLS = {
    "|": r"(?:^|(?<=\|))[^|]*+",
    "│": r"(?:^|(?<=│))[^│]*+",
    "\t": r"(?:^|(?<=\t))[^\t]*+",
    ",": r"(?:^|(?<=,))(?:\"(?>(?:[^\"]|\"\")*)\"|[^,]*+)",
    ";": r"(?:^|(?<=;))(?:\"(?>(?:[^\"]|\"\")*)\"|[^;]*+)",
    "  ": r"(?>(?:\S| (?! )(?<=\S ))+)",
}
_HEADING = r"[^\s=:(){}<>\0]{1,40}(?: [^\s=:(){}<>\0]{1,20}){0,3}"
_LABEL = r"[^=:\"'{}<>]{1,80}:?"
# Letters with a digit or a symbol, and no type such as varchar(255) or int32.
_CHOSEN = r"(?![a-z]+(?:8|16|32|64|128|256)$)(?=.*[A-Za-z])(?=.*[\d!@#$%^&*])[^\s()]{6,}"
_HARDWARE_PIN = r"(?:GPIO|P?[A-H])\d\d?"
_HTML_CELL = r"<t[dh]\b[^<>]{0,200}+>\s*+(?:<\w[^<>]{0,200}+>){0,3}([^<]*+)"
# What hashes a password in SQL, as in crypt('...', gen_salt('bf')).
_WRAPPER = r"\w{1,20}\((?=')"
_COLUMN = r"\s{0,40}+[\"'`\[]?[\w .-]{1,64}+[\"'`\]]?\s{0,40}+"
_BEFORE_ROWS = (
    r"\s{0,40}+values?\s{0,40}+|=|,\s{0,40}+(?:[\"']?(?:rows|data|values)[\"']?: ?\[\s{0,40}+)?"
)
# SQLAlchemy prints the values after the statement.
_NEXT_ROW = r"(?:\s{0,40}+,\s{0,40}+|[^\[]{0,120}\]\s?\[parameters: \[?)(?=[(\[])"


@dataclass
class _Table:
    separator: str
    headings: list[str]
    # The strength of each column whose heading names a secret.
    secret_columns: dict[int, Strength]
    # Without a ruling, a first cell that names a secret may be a label beside its value.
    ruled: bool = False


def _secret_columns(headings: list[str]) -> dict[int, Strength]:
    levels = enumerate(map(label_strength, headings))
    return {column: level for column, level in levels if level > Strength.WEAK}


def _holds_secret(view: View, cell: Span, level: Strength) -> bool:
    value = view.text[slice(*cell)]
    if compiled(_HARDWARE_PIN).fullmatch(value):
        return False
    is_password = level is Strength.PASSWORD
    return (is_password or " " not in value) and is_secret(value, level, certain=is_password)


def _lines(text: str) -> Iterator[Span]:
    start = 0
    for found in compiled(_LINE_BREAK).finditer(text):
        yield start, found.start()
        start = found.end()
    yield start, len(text)


def _cells(line: str, offset: int, separator: str) -> list[Span]:
    cells = []
    for cell in compiled(_CELLS[separator]).finditer(line):
        value = cell[0].strip(" \"'`")
        start = offset + cell.start() + cell[0].find(value)
        cells.append((start, start + len(value)))
    # The bars at both ends of a row enclose no cell.
    is_framed = separator in "|│" and line.lstrip().startswith(separator)
    return cells[1 : -1 if line.rstrip().endswith(separator) else None] if is_framed else cells


def _printed(match: Match, view: View) -> Iterator[Span]:
    """Reads every line once. A table lasts while its lines have the same number of cells."""
    table = None
    for start, end in _lines(view.text):
        line = view.text[start : min(end, start + MAX_LINE_CHARS)]
        if not compiled(_NOT_RULING).search(line):
            if table and line.strip():
                table.ruled = True
            else:
                table = None
            continue
        is_idle = table and not table.secret_columns and not view.has_name(start, end)
        if table and is_idle and table.separator in line:
            continue
        cells = _cells(line, start, table.separator) if table else []
        if table and cells and end == len(view.text) and len(cells) > 1:
            # A text that was cut ends in part of a row.
            cells += [(end, end)] * (len(table.headings) - len(cells))
        if table and len(cells) == len(table.headings):
            yield from _in_row(view, table, cells)
            if table.ruled or table.secret_columns or not view.has_name(start, end):
                continue
        table = None
        if separator := next((s for s in _CELLS if s in line.strip()), None):
            cells = _cells(line, start, separator)
            beside = _beside_label(view, cells, None) if view.has_name(start, end) else []
            yield from beside
            table = None if beside else _headed(view, separator, line, cells)


def _headed(view: View, separator: str, line: str, cells: list[Span]) -> _Table | None:
    if len(cells) < 2 or (separator in ",;" and f"{separator} " in line):
        return None
    headings = [view.text[slice(*cell)] for cell in cells]
    if not all(map(compiled(_HEADING).fullmatch, headings[1:])):
        return None
    named = view.has_name(cells[0][0], cells[-1][1])
    columns = _secret_columns(headings) if named else {}
    return _Table(separator, [heading.lower() for heading in headings], columns)


def _in_row(view: View, table: _Table, cells: list[Span]) -> Iterator[Span]:
    for column, level in table.secret_columns.items():
        is_heading = column or table.ruled or table.separator == ","
        if is_heading and _holds_secret(view, cells[column], level):
            yield cells[column]
    if view.has_name(cells[0][0], cells[-1][1]):
        value_column = table.headings.index("value") if "value" in table.headings else None
        yield from _beside_label(view, cells, value_column)


def _beside_label(view: View, cells: list[Span], value_column: int | None) -> list[Span]:
    """A table of settings has the name in one cell, and the value in a later one."""
    if value_column is None:
        if len(cells) != 2 or not compiled(_CHOSEN).fullmatch(view.text[slice(*cells[1])][:200]):
            return []
        value_column = 1
    earlier = (view.text[slice(*cell)] for cell in cells[:value_column])
    labels = filter(compiled(_LABEL).fullmatch, earlier)
    level = max(map(label_strength, labels), default=Strength.NONE)
    found = level > Strength.WEAK and _holds_secret(view, cells[value_column], level)
    return [cells[value_column]] if found else []


def _in_html(match: Match, view: View) -> Iterator[Span]:
    table = None
    for row in compiled(r"<tr\b(?>(?:[^<]++|<(?!/?tr\b))*)").finditer(view.lower, *match.span()):
        cells = [cell.span(1) for cell in compiled(_HTML_CELL).finditer(view.lower, *row.span())]
        if table and cells and len(cells) == len(table.headings):
            yield from _in_row(view, table, cells)
        elif beside := _beside_label(view, cells, None):
            yield from beside
        elif table := _headed(view, "<", row[0], cells):
            table.ruled = "<td" not in row[0]


def _bracketed(match: Match, view: View) -> Iterable[Span]:
    if not view.has_name(*match.span(1)):
        return
    headings = view.text[slice(*match.span(1))].split(",")
    columns, opening = _secret_columns(headings), match.end()
    while columns:
        items, end = items_at(view, opening)
        for column, level in columns.items():
            if column >= len(items) or len(items) > len(headings):
                continue
            start, _ = item = items[column]
            if wrapper := compiled(_WRAPPER).match(view.text, start):
                yield from secret_at(view, wrapper.end(), level, certain=True)
            # PostgreSQL quotes nothing in `Key (name)=(value)`.
            is_literal = (
                is_quote(view, start) or view.text[slice(*item)].isdigit() or match[0].endswith("=")
            )
            if is_literal and _holds_secret(view, value := unquoted(view, item), level):
                yield value
        following = compiled(_NEXT_ROW).match(view.lower, end)
        if not following:
            # An empty span tells the search to go on from here, so no row is read twice.
            yield end, end
            return
        opening = following.end()


RULES = (
    Rule(
        "table-column",
        SECRET,
        r"(?s).+",
        ("|", "│", "\t", ",", ";", "  "),
        "near-name",
        _printed,
        hides="| user | password |\n|---|---|\n| ada | sunshine |",
        keeps="| column | type |\n|---|---|\n| password | varchar(60) |\n| city | citext |",
    ),
    Rule(
        "html-column",
        SECRET,
        r"<tr\b(?>(?:[^<]++|<(?!/table))*)",
        (" tr ",),
        "near-name",
        _in_html,
        hides="<tr><th>User</th><th>Password</th></tr><tr><td>ada</td><td>sunshine</td></tr>",
        keeps="<tr><td>Password</td><td>Required</td></tr><tr><td>City</td><td>Lisbon</td></tr>",
    ),
    Rule(
        "row-of-values",
        SECRET,
        rf"[(\[]({_COLUMN}(?>(?:,{_COLUMN}){{0,99}}))[)\]](?:{_BEFORE_ROWS})(?=[(\[])",
        ("(", "["),
        "near-name",
        _bracketed,
        hides="INSERT INTO users (name, password) VALUES ('ada', 'sunshine')",
        keeps="INSERT INTO users (name, password) VALUES (?, ?)",
    ),
)
