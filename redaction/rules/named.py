"""Secrets that the name beside them gives away. Each pattern starts where such a name ends."""

from collections.abc import Iterable

from redaction.names import Strength
from redaction.rule import SECRET, Match, Rule, compiled
from redaction.values import (
    JUDGED_CHARS,
    is_quote,
    is_secret,
    looks_generated,
    read_value,
    says_nothing,
    secret_at,
)
from redaction.view import Span, View

_QUOTE = "[\"'`]"
# What may open a value: a list, a string prefix, a wrapper such as Some("..."), a YAML block.
_OPENING = (
    rf"(?:\[\s{{0,40}}(?!redac|filt|hidd|obj)|[bur](?={_QUOTE})|\w{{1,20}}\((?={_QUOTE})"
    r"|[|>]-?\n\s{1,40})?"
)
# `:`, `=` and their kin, after whatever closes the name: a quote, a bracket, Markdown's bold.
_ASSIGNMENT = (
    rf"(?:{_QUOTE}\]?|\]|\*\*)?[ \t]{{0,40}}(?:: ?(?:str|string) ?=|=>|:=|=(?!=)|:(?!:)|[：＝]|->)"
    r"(?:\*\*(?= ))?[ \t\u3000]{0,40}"
)
# Neither a lone placeholder nor an object, whose members have names of their own.
_VALUE_AHEAD = rf"(?!{_QUOTE}?\0++(?![^\s\"']))(?=[^\s{{]\S\S|\{{[^\s\"'{{]|{_QUOTE})"
_SCHEME = r"(?:bearer|basic|token|bot|api-?key|key|ssws|oauth|negotiate|ntlm|splunk|digest)[ +]++"
_COOKIE = r"[ \"']*+([\w.%$-]{1,80})=\"?([^\s;,\"']*+)\"?;?"
_COOKIE_ATTRIBUTES = ("path", "domain", "expires", "max-age", "samesite", "priority")
_PHRASE_NAMES = ("phrase", "mnemonic")
_PHRASE = r"([A-Za-z]{1,40}+)(?>(?: [^\s\"'=:,;(]{1,40}+){1,30})(?= ?(?:[\r\n\"']|$))"
# A word that another follows, unless that one is the next name.
_MORE_WORDS = r"[^\s\"',;]{1,120}+ (?=\w)(?!\w{1,30}[=:])"
_PARTICLES = ("は", "が", "を", "是", "为")
_DIRECTIVES = ("requirepass", "masterauth")
# A short word, or one with the ending of a verb or an adjective.
_ENGLISH = r"(?:[a-z]{1,4}|option|[a-z]{2,12}(?:[^s]s|ed|ing|ble|ory|ive|ly|al|[ea]nt|cure|ess))\b"
_FIELD = r"(?i)user|name|mail|login|confirm|pass|token"
# A number of four digits or more, or letters with a digit or a symbol among them.
_CHOSEN = r"\d{4,}$|(?!sha\d|md5|argon|pbkdf|utf|base64|\d+-)(?=.*[A-Za-z]).*[\d!@#$%^*]"


def _assigned(match: Match, view: View) -> Iterable[Span]:
    (_, strength), start = view.names[match.start()], match.end()
    quoted = is_quote(view, start)
    if scheme := compiled(_SCHEME).match(view.lower, start + quoted):
        return secret_at(view, scheme.end(), Strength.SECRET, certain=False)
    if quoted:
        # In `"Enter password: " + x` the quote closes a string.
        closes = view.text[start + 1 : start + 2] in (",", ")", "}", " ", "\n")
        return [] if closes else secret_at(view, start, strength, certain=True)
    if strength is Strength.WEAK:
        return secret_at(view, start, strength, certain=False)
    return _phrase(match, view) or _bare_value(match, view)


def _phrase(match: Match, view: View) -> list[Span]:
    """A password of several words runs to the end of its line."""
    (name_start, strength), start = view.names[match.start()], match.end()
    phrase = strength is Strength.PASSWORD and compiled(_PHRASE).match(view.text, start)
    if not phrase or says_nothing(phrase[1]) or says_nothing(phrase[0]):
        return []
    is_named = view.before(match.start(), 8).endswith(_PHRASE_NAMES)
    return [phrase.span()] if is_named or _opens_line(view, name_start) else []


def _opens_line(view: View, position: int) -> bool:
    return view.before(position, 24).rstrip(" \t-")[-1:] in ("", "\n")


def _bare_value(match: Match, view: View) -> Iterable[Span]:
    (name_start, strength), start = view.names[match.start()], match.end()
    if "=" in match[0]:
        # `password= required` is an empty value before a word, unlike `password = sunshine`.
        certain = not match[0].endswith("= ") or match[0].startswith(" ")
        return secret_at(view, start, strength, certain=certain)
    name = view.lower[name_start : match.start()]
    if first_word := compiled(_MORE_WORDS).match(view.text, start):
        is_scheme = name.endswith("authorization") and first_word[0][0].isupper()
        after_scheme = (
            secret_at(view, first_word.end(), strength, certain=False) if is_scheme else []
        )
        return after_scheme or secret_at(view, start, strength, certain=False)
    # "Unexpected token: identifier" is a sentence, and "wrong password: sunshine" is not.
    in_sentence = (
        name.isalpha()
        and not _opens_line(view, name_start)
        and view.before(name_start, 2).strip().isalpha()
    )
    is_verdict = view.text[name_start : match.start()] == "PASS"
    certain = strength is Strength.PASSWORD or not (in_sentence or is_verdict)
    return secret_at(view, start, strength, certain=certain)


def _value(match: Match, view: View) -> Iterable[Span]:
    return secret_at(view, match.end(), view.names[match.start()][1], certain=True)


def _element(match: Match, view: View) -> Iterable[Span]:
    found = is_secret(view.text[slice(*match.span(1))], view.names[match.start()][1], certain=True)
    return [match.span(1)] if found else []


def _option(match: Match, view: View) -> Iterable[Span]:
    (name_start, strength), start = view.names[match.start()], match.end()
    if view.text[name_start] != "-" and not view.before(match.start(), 11).endswith(_DIRECTIVES):
        return []
    # `--password requires an argument`, and `--token TOKEN` in a usage line
    prose = compiled(rf"{_ENGLISH}(?= \w)|[A-Z_]{{2,15}}(?![\w!-])").match(view.text, start)
    return [] if prose else secret_at(view, start, strength, certain=True)


def _spoken(match: Match, view: View) -> Iterable[Span]:
    (_, strength), start = view.names[match.start()], match.end()
    if word := compiled(r"[a-z]{1,12}+(?![\w!@#$%^&*+/=:-])").match(view.text, start):
        # A plain word is a password only in "the password is sunshine".
        stated = match[0].strip() in _PARTICLES or (
            match[0] == " is "
            and compiled(rf"(?!{_ENGLISH})\w{{6,}}\.?(?![^\n\"])").match(view.text, start)
        )
        found = strength is Strength.PASSWORD and stated and not says_nothing(word[0])
        return [word.span()] if found else []
    first, last = read_value(view, start, JUDGED_CHARS)
    value = view.text[first:last]
    if strength is Strength.PASSWORD:
        chosen = len(value) >= 4 and compiled(_CHOSEN).match(value) and "=" not in value
        # In a list, as against a call, the next string is another name.
        is_argument = view.text[last + 1 : last + 2] == ")" and not compiled(_FIELD).search(value)
        quoted = first > start and ("," not in match[0] or is_argument)
        return (
            secret_at(view, start, strength, certain=True)
            if quoted or chosen or looks_generated(value)
            else []
        )
    is_login = compiled(r"\w+:\S{6,}").fullmatch(value) and "credential" in view.before(start, 16)
    if is_login or (compiled(r"[\w.+/~-]{8,}=*").fullmatch(value) and looks_generated(value)):
        return secret_at(view, start, strength, certain=True)
    return []


def _cookies(match: Match, view: View) -> Iterable[Span]:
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
        _ASSIGNMENT + _OPENING + _VALUE_AHEAD,
        (":", "=", "：", "＝", "->", "    "),
        "after-name",
        _assigned,
        hides="DB_PASSWORD=sunshine",
        keeps="password: field required",
    ),
    Rule(
        "cookie",
        SECRET,
        rf"(?:(?<=cookie)|(?<=cookies)){_QUOTE}?[:= ] ?\[?(?=[ \"']*+[\w.%$-]{{1,80}}=)",
        (":", "=", " "),
        "after-name",
        _cookies,
        hides="Cookie: lang=en; remember=marmalade",
        keeps="Set-Cookie: lang=en; Domain=example.com",
    ),
    Rule(
        "element",
        SECRET,
        r"(?:\"| [^<>]{0,80})?>\s{0,40}(?:<!\[cdata\[|<(?:value|string)>)?"
        r"((?>(?:[^<>\n]{0,200}+>){0,4})[^<>\n]{0,200}+)(?:</|(?<!\0)$)",
        (">", " type="),
        "after-name",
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
        "after-name",
        _value,
        hides="- name: DB_PASSWORD\n  value: sunshine",
        keeps="- name: DB_PASSWORD\n  valueFrom: vault",
    ),
    Rule(
        "option-value",
        SECRET,
        rf"(?: {{1,8}}|{_QUOTE}, ?(?={_QUOTE}))(?=[^\s:=|<(\[-]\S\S)(?!{_QUOTE}-)",
        (" ", ","),
        "after-name",
        _option,
        hides="migrate --password sunshine --dry-run",
        keeps="option --password requires an argument",
    ),
    Rule(
        "spoken-value",
        SECRET,
        r"(?:[ \t]{1,8}(?:(?:is|was|to|of|value|used|provided|es|est|ist|lautet|é|è):? )?"
        rf"|{_QUOTE}, ?(?={_QUOTE})"
        rf"|\((?={_QUOTE})| ?[はがを是为] ?|(?=[「『]))(?=[^\s:=|<(-][^\s]{{3}})",
        (" ", "\t", ",", "(", "は", "が", "を", "是", "为", "「", "『"),
        "after-name",
        _spoken,
        hides="login failed with password Sunshine7",
        keeps="the password is compromised",
    ),
)
