"""Secrets that the name beside them gives away. Each pattern starts where such a name ends."""

from collections.abc import Iterable

from redaction.names import Name, Strength
from redaction.rule import SECRET, Match, Rule, Scope, compiled
from redaction.values import (
    JUDGED_CHARS,
    is_quote,
    is_secret,
    is_wordy,
    looks_generated,
    read_value,
    says_nothing,
    secret_at,
)
from redaction.view import Span, View

_QUOTE = "[\"'`]"
# What may open a value: a list, a string prefix, a wrapper such as Some("..."), a YAML block.
_OPENING = rf"(?:\[\s{{0,40}}(?!redac|filt|hidd|obj)|[bur](?={_QUOTE})|\w{{1,20}}\((?={_QUOTE})|[|>]-?\n\s{{1,40}})?"
_SCHEME = r"(?:bearer|basic|token|bot|api-?key|key|ssws|oauth|negotiate|ntlm|splunk|digest)[ +]++"
_COOKIE = r"[ \"']*+([\w.%$-]{1,80})=\"?([^\s;,\"']*+)\"?;?"
_COOKIE_ATTRIBUTES = ("path", "domain", "expires", "max-age", "samesite", "priority")
_PHRASE_NAMES = ("phrase", "mnemonic")
_REST_OF_PHRASE = r"(?: [^\s\"'=:,;(]{1,40}){1,30}+(?=[\r\n\"']|$)"


def _assigned(match: Match, view: View) -> Iterable[Span]:
    name, start = view.names[match.start()], match.end()
    quoted = is_quote(view, start)
    if scheme := compiled(_SCHEME).match(view.lower, start + quoted):
        return secret_at(view, scheme.end(), Name(name.start, Strength.SECRET), certain=False)
    if quoted:
        # In `"Enter password: " + x` the quote closes a string.
        closes = view.text[start + 1 : start + 2] in (",", ")", "}", " ", "\n")
        return [] if closes else secret_at(view, start, name, certain=True)
    if name.strength is Strength.WEAK:
        return secret_at(view, start, name, certain=False)
    return _bare_value(match, view, name)


def _bare_value(match: Match, view: View, name: Name) -> Iterable[Span]:
    start, end = read_value(view, match.end(), JUDGED_CHARS)
    written = view.lower[name.start : match.start()]
    opens_line = view.before(name.start, 24).rstrip(" \t-")[-1:] in ("", "\n")
    if name.strength is Strength.PASSWORD and (opens_line or written.endswith(_PHRASE_NAMES)):
        rest = compiled(_REST_OF_PHRASE).match(view.text, end)
        if rest and view.text[start:end].isalpha() and not says_nothing(view.text[start:end]):
            return [] if says_nothing(view.text[start : rest.end()]) else [(start, rest.end())]
    goes_on = view.text[end : end + 1] == " " and view.text[end + 1 : end + 2].isalpha()
    if "=" in match[0]:
        certain = not match[0].endswith("= ") or match[0].startswith(" ")
    elif goes_on and not compiled(r" \w{1,30}[=:]").match(view.text, end):
        certain = False
    else:
        # "Unexpected token: identifier" is a sentence, and "wrong password: sunshine" is not.
        in_sentence = written.isalpha() and view.before(name.start, 2).strip().isalpha()
        certain = name.strength is Strength.PASSWORD or not (in_sentence or written == "pass")
    if written.endswith("authorization") and goes_on and not certain:
        return _after_unknown_scheme(view, (start, end), name)
    return secret_at(view, start, name, certain=certain)


def _after_unknown_scheme(view: View, scheme: Span, name: Name) -> Iterable[Span]:
    word = view.text[scheme[0] : scheme[1]]
    is_scheme = is_wordy(word) or word.startswith("AWS4")
    return secret_at(view, scheme[1] + 1 if is_scheme else scheme[0], name, certain=False)


def _value(match: Match, view: View) -> Iterable[Span]:
    return secret_at(view, match.end(), view.names[match.start()], certain=True)


def _element(match: Match, view: View) -> Iterable[Span]:
    found = is_secret(view.text[slice(*match.span(1))], view.names[match.start()][1], certain=True)
    return [match.span(1)] if found else []


def _spoken(match: Match, view: View) -> Iterable[Span]:
    name, start = view.names[match.start()], match.end()
    first, last = read_value(view, start, JUDGED_CHARS)
    value = view.text[first:last]
    if view.text[name.start] == "-":
        # `--password requires an argument` against `--password sunshine --verbose`
        goes_on = compiled(r" [A-Za-z]").match(view.text, last)
        usage = value.isupper() and is_wordy(value)
        return [] if usage else secret_at(view, start, name, certain=not goes_on)
    if name.strength is Strength.PASSWORD:
        chosen = len(value) >= 4 and compiled(_CHOSEN).match(value) and "=" not in value
        found = (first > start and "," not in match[0]) or chosen or looks_generated(value)
    else:
        found = looks_generated(value) and compiled(r"[\w.+/~-]+=*").fullmatch(value)
    return secret_at(view, start, name, certain=True) if found else []


# A number of four digits or more, or letters with a digit or a symbol among them.
_CHOSEN = r"\d{4,}$|(?!sha\d|md5|argon|pbkdf|utf|base64|\d+-)(?=.*[A-Za-z]).*[\d!@#$%^*]"


def _cookies(match: Match, view: View) -> Iterable[Span]:
    if not view.before(match.start(), 7).endswith(("cookie", "cookies")):
        return
    position = match.end()
    while cookie := compiled(_COOKIE).match(view.text, position):
        position, value = cookie.end(), cookie[2]
        if cookie[1].lower() not in _COOKIE_ATTRIBUTES and len(value) >= 8:
            yield cookie.span(2)
        if not cookie[0].endswith(";"):
            return


RULES = (
    Rule(
        "assigned-value",
        SECRET,
        rf"(?:{_QUOTE}\]?|\]|\*\*)?[ \t]{{0,40}}(?:: ?(?:str|string) ?=|=>|:=|=(?!=)|:(?!:)|[：＝]|->)"
        rf"(?:\*\*(?= ))?[ \t\u3000]{{0,40}}{_OPENING}(?=\S{{3}}|{_QUOTE})",
        (":", "=", "：", "＝", "->", "    "),
        Scope.AFTER_NAME,
        _assigned,
        hides="DB_PASSWORD=sunshine",
        keeps="password: field required",
    ),
    Rule(
        "cookie",
        SECRET,
        rf"{_QUOTE}?[:= ] ?\[?(?=[ \"']*+[\w.%$-]{{1,80}}=)",
        (":", "=", " "),
        Scope.AFTER_NAME,
        _cookies,
        hides="Cookie: lang=en; remember=marmalade",
        keeps="Set-Cookie: lang=en; Domain=example.com",
    ),
    Rule(
        "element",
        SECRET,
        r"(?:\"| [^<>]{0,80})?>\s{0,40}(?:<!\[cdata\[|<(?:value|string)>)?([^<\n]{1,4096}+)(?:</|$)",
        (">", " type="),
        Scope.AFTER_NAME,
        _element,
        hides="<password>sunshine</password>",
        keeps="<password>${env.PASSWORD}</password>",
    ),
    Rule(
        "labelled-value",
        SECRET,
        rf"{_QUOTE}?,?\s{{1,40}}{_QUOTE}?(?:parameter)?value{_QUOTE}? ?[:=] ?"
        rf"|{_QUOTE}?,{_QUOTE}?(?:parameter)?value{_QUOTE}? ?[:=] ?"
        r"|</(?:key|name)>\s{0,40}<(?:string|value)>"
        r"|\n  [^\n]{1,160}input_value=",
        ("valu", "</", "\n"),
        Scope.AFTER_NAME,
        _value,
        hides="- name: DB_PASSWORD\n  value: sunshine",
        keeps="- name: DB_PASSWORD\n  valueFrom: vault",
    ),
    Rule(
        "spoken-value",
        SECRET,
        rf"(?:[ \t]{{1,8}}(?:(?:is|was|to|of|value|used|provided):? )?|{_QUOTE}, ?(?={_QUOTE})"
        rf"|\((?={_QUOTE})| ?[はがを是为] ?|(?=[「『]))(?=[^\s:=|<(-][^\s]{{3}})",
        (" ", "\t", ",", "(", "は", "が", "を", "是", "为", "「", "『"),
        Scope.AFTER_NAME,
        _spoken,
        hides="migrate --password sunshine --dry-run",
        keeps="option --password requires an argument",
    ),
)
