"""Text to the terms that tools and tasks are matched on: names split, words stemmed."""

import atexit
import re
import sqlite3
import threading
import unicodedata
from collections.abc import Iterable
from functools import cache

MAX_WORD_CHARS = 40
STOP_WORDS = frozenset(
    """a about am an and any anything are as at be been being but by can could did do does doing
    e eg else etc everything for from g had has have he her here him his how i ie if in into
    is it its just kindly let ll m may me might mine must my need needs of on onto or our ours
    please re s shall she should so some someone something t than that the their them then
    there these they this those to too us ve very via want wants was we were what whatever
    when where whether which while who whom whose why will wish with would you your""".split()  # noqa: SIM905
)
# Porter's rules would make each of these the same as a common word that means something else.
_OWN_STEMS = {
    "news": "news",
    "customer": "customer",
    "customers": "customer",
    "production": "production",
    "general": "general",
    "generic": "generic",
    "organization": "organization",
    "organizations": "organization",
    "organisation": "organization",
    "organisations": "organization",
    "setting": "setting",
    "settings": "setting",
    "statuses": "statu",
    "aws": "aws",
    "dns": "dns",
    "prs": "pr",
    "ids": "id",
    "transit": "publictransit",
    "directions": "directions",
    "direction": "directions",
}
# Irregular forms, which no rule for endings reaches.
_BASE_FORMS = dict(
    pair.split(":")
    for pair in """bought:buy broke:break built:build children:child chose:choose chosen:choose
    found:find froze:freeze frozen:freeze gave:give given:give got:get hid:hide hidden:hide
    indices:index kept:keep made:make paid:pay ran:run sent:send shown:show sold:sell spent:spend
    taken:take told:tell took:take written:write wrote:write""".split()  # noqa: SIM905
)
_IDEOGRAPHS = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_WORD = re.compile(rf"([{_IDEOGRAPHS}]+)|[^\W_{_IDEOGRAPHS}]+")
_ASCII_WORD = re.compile("[a-z0-9]+")
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_BRITISH = re.compile(r"(?<=[a-z]{4})is(e[ds]?|ing|ations?)\b")
_ACCENT = re.compile("[\u0300-\u036f]")
# Brands that are written with a hump, and typed without.
_ONE_WORD = re.compile(
    "Git(?:Hub|Lab)|(?:Java|Type)Script|PagerDuty|YouTube|LinkedIn|PowerPoint|HubSpot|WhatsApp"
    "|PayPal|(?:Postgre|My|No)SQL|SQLite|MongoDB|GraphQL|BigQuery|arXiv|OAuth"
)
_stemmer_lock = threading.Lock()


def words(text: str) -> list[str]:
    """Lower case and unaccented. Scripts without spaces give overlapping pairs of characters."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFKD", text)))
    text = _HUMP.sub(" ", _ONE_WORD.sub(lambda brand: brand[0].capitalize(), text))
    if text.isascii():
        return [word for word in _ASCII_WORD.findall(text.lower()) if len(word) <= MAX_WORD_CHARS]
    found = []
    for word in _WORD.finditer(text.casefold()):
        if run := word[1]:
            found += [run[start : start + 2] for start in range(max(1, len(run) - 1))]
        elif len(word[0]) <= MAX_WORD_CHARS:
            found.append(word[0])
    return found


def stems(wanted: Iterable[str]) -> dict[str, str]:
    """The stem of each word, by the Porter stemmer that FTS5 has."""
    found = {word: word for word in wanted}
    english = [word for word in found if word.isascii() and word.isalpha()]
    regular = " ".join([_BASE_FORMS.get(word, word) for word in english])
    with _stemmer_lock:
        db = _stemmer()
        try:
            db.execute("INSERT INTO text VALUES (?)", (_BRITISH.sub(r"iz\1", regular),))
            for place, stem in db.execute("SELECT offset, term FROM tokens"):
                found[english[place]] = _OWN_STEMS.get(english[place], stem)
        finally:
            db.rollback()
    return found


@cache
def _stemmer() -> sqlite3.Connection:
    db = sqlite3.connect(":memory:", check_same_thread=False)
    atexit.register(db.close)
    db.execute("CREATE VIRTUAL TABLE text USING fts5(words, tokenize='porter ascii')")
    db.execute("CREATE VIRTUAL TABLE tokens USING fts5vocab(text, instance)")
    return db
