"""Text that was typed into a field of a page or a form, whose label says that it is a secret."""

from collections.abc import Iterable

from redaction.names import Strength, label_strength
from redaction.rule import SECRET, Match, Rule, compiled
from redaction.values import is_quote, secret_at, secret_to_line_end
from redaction.view import Span, View

MAX_LOCATOR_CHARS = 160
MAX_LABELS = 8

_ROLES = ("textbox", "searchbox", "textfield", "text field", "edittext", "spinbutton", "input")
_TYPING = r"(?:fill(?:_in)?|type|send_?keys|press_?sequentially|set_?value|insert_?text|val)"
_STRING = r"(?:\"[^\"\n]{0,160}+\"|'[^'\n]{0,160}+'|`[^`\n]{0,160}+`)"
_QUOTED_WORDS = r"[\"'`#=.]([^\"'`#=.()\[\]{}\n]{2,80}+)"


def _locator_strength(locator: str) -> Strength:
    """The most telling of the labels, ids and attributes in code that picks a field."""
    labels = set(compiled(_QUOTED_WORDS).findall("." + locator)[-MAX_LABELS:])
    return max(map(label_strength, labels), default=Strength.NONE)


def _snapshot(match: Match, view: View) -> Iterable[Span]:
    level = label_strength(view.text[slice(*match.span(1))])
    return secret_to_line_end(view, match.end(), level) if level > Strength.WEAK else []


def _typed_by_code(match: Match, view: View) -> Iterable[Span]:
    if match[1]:
        locator = view.text[slice(*match.span(1))]
    else:
        locator = view.text[max(0, match.start() - MAX_LOCATOR_CHARS) : match.start()]
        # A chain of calls and Playwright's call log put the locator on an earlier line.
        locator = locator.rpartition(";")[2].rstrip(" \t\n.")
        locator = locator if locator.endswith("-") else locator.rpartition("\n")[2]
    level = _locator_strength(locator)
    return secret_at(view, match.end(), level, certain=True) if level > Strength.WEAK else []


def _typed_into(match: Match, view: View) -> Iterable[Span]:
    level = _locator_strength(view.text[slice(*match.span(2))])
    start = match.start(1)
    found = level > Strength.WEAK
    return secret_at(view, start, level, certain=is_quote(view, start)) if found else []


def _filled_with(match: Match, view: View) -> Iterable[Span]:
    level = _locator_strength(view.text[slice(*match.span(1))])
    certain = match[0].endswith(": ")
    return secret_at(view, match.end(), level, certain=certain) if level > Strength.WEAK else []


RULES = (
    Rule(
        "field-in-snapshot",
        SECRET,
        rf"(?:{'|'.join(_ROLES)}):? [\"']([^\"'\n]{{1,80}}+)[\"']"
        r"(?:(?>(?: \[[^\]\n]{1,60}+\]){0,8})'?:"
        r"(?: |(?:\n *+- /placeholder:[^\n]{0,160}+)?\n *+- text: )"
        r"|[^\n]{0,120}?[ ,(\[]value(?:=|: ))(?=\S)",
        tuple(role.split()[-1] for role in _ROLES),
        "near-name",
        _snapshot,
        hides='- textbox "Password" [ref=e5]: open sesame',
        keeps='- textbox "Password hint" [ref=e5]: first pet',
    ),
    Rule(
        "typed-by-code",
        SECRET,
        rf"(?:\b{_TYPING}[( ](?:({_STRING}), ?(?:with: )?)?|\.value ?= ?)(?=[\"'`])",
        ("fill", "type ", "keys ", "sequentially", "val", "text "),
        "near-name",
        _typed_by_code,
        hides="page.getByLabel('Password').fill('sunshine')",
        keeps="page.getByLabel('Password').clear(); page.getByLabel('City').fill('Lisbon')",
    ),
    Rule(
        "typed-into",
        SECRET,
        rf"\b(?:typ(?:ed?|ing)|enter(?:ed|ing)?|fill(?:ed|ing)?|input) (?:text:? )?"
        rf"({_STRING}|\S{{4,80}}+) in(?:to)? (?=([^\n,;]{{1,80}}))",
        (" typ", " enter", " fill", " input "),
        "near-name",
        _typed_into,
        hides='typed "sunshine" into the password box',
        keeps="type something into the password box",
    ),
    Rule(
        "filled-with",
        SECRET,
        r"\b(?:fill(?:ed|ing)?|typed into) ([^\n]{1,100}?)(?: with(?: value| text)?:?|:) ",
        (" fill", " typed "),
        "near-name",
        _filled_with,
        hides="Filled #password with: sunshine",
        keeps="fill the password field with care",
    ),
    Rule(
        "field-value",
        SECRET,
        r"[\"']? (?:field|input|box)(?: value)?(?::| =| to| is| contains| has value) ",
        (" field", " input", " box"),
        "after-name",
        lambda match, view: secret_at(
            view, match.end(), view.names[match.start()][1], certain=False
        ),
        hides="set the password field to Sunshine7",
        keeps="the password field is read-only",
    ),
    Rule(
        "form-part",
        SECRET,
        r"\"\r?\n(?:content-[^\n]{1,80}\n){0,3}\r?\n(?!--)",
        ('"\r', '"\n'),
        "after-name",
        lambda match, view: (
            secret_to_line_end(view, match.end(), view.names[match.start()][1])
            if "form-data" in view.before(match.start(), 80)
            else []
        ),
        hides='form-data; name="password"\r\n\r\nsunshine\r\n--part',
        keeps='no field "password"\n\nRetrying',
    ),
)
