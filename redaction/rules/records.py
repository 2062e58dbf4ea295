"""Secrets that one field of a record names and another holds, and both sides of a change."""

from collections.abc import Iterable

from redaction.names import Strength, label_strength
from redaction.rule import SECRET, Match, Rule, compiled
from redaction.values import is_quote, read_value, secret_at, secret_to_line_end
from redaction.view import Span, View

# How far from the naming field the value is sought, on either side.
MAX_RECORD_CHARS = 400

_IS = r"[\"']?[ \t]{0,24}+(?:=>|[:=])[ \t]{0,24}+"
_PICKERS = ("element", "selector", "locator", "target")
_NAMERS = (
    *_PICKERS,
    *("name", "key", "field", "label", "header", "path", "id", "type", "variable", "attribute"),
    *("property", "setting", "parameter", "option", "column", "placeholder", "autocomplete"),
)
_SIDES = "old|new|before|after|from|to|previous|current|expected|actual"
_VALUE_KEY = rf"(?<![a-z])([a-z]{{0,12}}value|val|text|content|{_SIDES}){_IS}(?=[^\s{{\[])"
_SECRET_TYPES = ("password", "securestring", "concealed", "secret", "secret_text")
_RECORD_START = r"(?s).*(?:[{<]|\n *- |^ *- )"
_RECORD_END = r"\}(?![\w!#$%&*+=?@^~])|[\"'/ ]>|\n\s*?\n|\n *- (?! )"
_ARROW = r" ?(?:->|=>|→|==>) ?|,? (?:to|but got|but was|now) "


def _record(match: Match, view: View) -> Iterable[Span]:
    namer, group = match[1], match.lastindex or 0
    if namer == "type":
        level = Strength.PASSWORD if match[group] in _SECRET_TYPES else Strength.NONE
    else:
        level = label_strength(view.text[slice(*match.span(group))])
    if level <= Strength.WEAK:
        return
    for key in _value_keys(view, match):
        if key[1] in ("text", "content") and namer not in _PICKERS:
            continue
        if key[1].endswith("value") and view.before(key.start(), 80).rstrip(" \t+-").endswith("\n"):
            yield from secret_to_line_end(view, key.end(), level)
        else:
            yield from secret_at(view, key.end(), level, certain=True)


def _value_keys(view: View, naming: Match) -> list[Match]:
    """Those of the record around the naming field. A second such field starts another record."""
    lower, start, end = view.lower, naming.start(), naming.end()
    boundary = compiled(rf"{_RECORD_END}|\b{naming[1]}{_IS}")
    following = boundary.search(lower, end, end + MAX_RECORD_CHARS)
    keys = compiled(_VALUE_KEY).finditer
    found = list(keys(lower, end, following.start() if following else end + MAX_RECORD_CHARS))
    opening = compiled(_RECORD_START).match(lower, max(0, start - MAX_RECORD_CHARS), start)
    if opening and not boundary.search(lower, opening.end(), start):
        found += keys(lower, opening.end(), start)
    return found


def _both_sides(match: Match, view: View) -> Iterable[Span]:
    level, start = view.names[match.start()][1], match.end()
    old_end = read_value(view, start, MAX_RECORD_CHARS)[1] + is_quote(view, start)
    arrow = compiled(", ?" if match[0].endswith("[") else _ARROW).match(view.lower, old_end)
    if not arrow:
        return []
    # "to" also follows a value in a sentence, and an arrow may lead to a verdict.
    if "from" not in match[0] and not is_quote(view, start) and arrow[0].strip(" ,")[:1].isalpha():
        return []
    return [
        span
        for place in (start, arrow.end())
        for span in secret_at(view, place, level, certain=False)
    ]


def _members(match: Match, view: View) -> Iterable[Span]:
    level = view.names[match.start()][1]
    for key in compiled(_VALUE_KEY).finditer(view.lower, *match.span(1)):
        if key[1] not in ("text", "content"):
            yield from secret_at(view, key.end(), level, certain=False)


RULES = (
    Rule(
        "named-in-record",
        SECRET,
        rf"({'|'.join(_NAMERS)}){_IS}"
        r"(?:\"([^\"\n]{2,120}+)(?=\")|'([^'\n]{2,120}+)(?=')|([^\s\"',;&{}<>=:]{2,120}+))",
        ("val", "text ", "content ", *(f" {side}" for side in _SIDES.split("|"))),
        "near-name",
        _record,
        hides='{"Name": "/db/password", "Version": 2, "Value": "sunshine"}',
        keeps='[{"name": "password", "length": 8}, {"name": "city", "value": "Lisbon"}]',
    ),
    Rule(
        "secret-by-type",
        SECRET,
        rf"(type){_IS}[\"']?(securestring|concealed)",
        ("securestring", "concealed"),
        "lower",
        _record,
        hides='{"Type": "SecureString", "Value": "sunshine"}',
        keeps='{"Type": "SecureString", "Version": "second"}',
    ),
    Rule(
        "later-value",
        SECRET,
        r"</(?:name|key)>(?>(?:\s{0,40}+<(?!value|name|key)\w{1,30}>[^<]{0,80}+</\w{1,30}>){1,5})"
        r"\s{0,40}+<value>"
        r"|[\"']?(?>(?: --(?!value)[\w-]{1,30}+(?: [^\s-]\S{0,80}+)?){0,5}) --value[ =]",
        ("</", " --"),
        "after-name",
        lambda match, view: secret_at(
            view, match.end(), view.names[match.start()][1], certain=True
        ),
        hides="put-parameter --name db_password --overwrite --value sunshine",
        keeps="put-parameter --name db_password --value $PASSWORD",
    ),
    Rule(
        "changed-value",
        SECRET,
        r"(?:[\"']? {0,40}+(?:=>|[:=]) {0,8}+\[?|[\"']?(?: [a-z]{2,12}){0,3}? from )"
        r"(?=(?:\"[^\"\n]{1,200}+\"|'[^'\n]{1,200}+'|[^\s\"',]{1,200}+)"
        rf"(?:{_ARROW}|, ?[\"'][^\n,]{{1,120}}\]))",
        (":", "=", " "),
        "after-name",
        _both_sides,
        hides='password: "sunshine" -> "marmalade"',
        keeps="the password moved from settings to profile",
    ),
    Rule(
        "value-in-object",
        SECRET,
        r"[\"']? ?(?:=>|[:=]) ?(?=(\{[^{}]{1,400}+"
        rf"|(?:\n[ \t]{{1,40}}+(?:value|{_SIDES}):[^\n]{{1,200}}+){{1,2}}))",
        (":", "="),
        "after-name",
        _members,
        hides='{"password": {"old": "sunshine", "new": "marmalade"}}',
        keeps='{"password": {"type": "string", "title": "Password"}}',
    ),
)
