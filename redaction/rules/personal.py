"""Email addresses, and the numbers and addresses that belong to a person."""

import string
from collections.abc import Iterable

from redaction.names import wordset
from redaction.rule import EMAIL, ID, Match, Rule, compiled
from redaction.view import Span, View

# Latin, Greek and Cyrillic letters. East Asian text stands against an address with no space.
_LETTERS = r"a-z0-9\u00c0-\u052f"
# Read backwards from the @.
_MAILBOX = rf"(?:[{_LETTERS}_.%+-]|'(?=[a-z])){{1,128}}|[\u3040-\u9fff]{{1,16}}|\"[^\"\n]{{1,64}}\""
_LOGIN = r"[^\s/\"'?,;]*|[^\s:/\"'?#]*:(?!\d{1,5}[/?#,])[^\s\"]*"
_NOT_DOMAINS = wordset("png jpg jpeg gif svg webp js ts css json service socket timer tgz")
_STREETS = sorted(wordset("Street St Avenue Ave Road Rd Boulevard Blvd Lane Parkway Terrace"))
_STREET_LETTERS = string.ascii_letters + "äöüÄÖÜß-"
_SEPARATORS = str.maketrans("", "", " .-()+")
_DOUBLED = str.maketrans("0123456789", "0246813579")
_CAPITALISED = r"[A-Z\u00c0-\u00de][a-z\u00df-\u024f'.-]{1,20}+"
_DISPLAY_NAME = rf"(?<=\")[^\"\n:]{{1,60}}\" ?$|(?<!\w){_CAPITALISED}(?: {_CAPITALISED}){{1,2}} $"
# Opening with the digit, and only then looking behind it, lets `re` skip the text between digits.
_FIRST_DIGIT = r"[0-9](?<![\w.+-][0-9])"
_NUMBER_END = r"(?![\w]|[.-]\d)"

# A space in these also stands for a hyphen, an underscore or nothing.
_IDENTITY_NAMES = (
    *("passport", "national id", "national insurance", "social security", "social insurance"),
    *("tax id", "taxpayer id", "identity card", "id card", "identity number", "personal id"),
    *("driver license", "drivers license", "driver's license", "driving licence", "medicare"),
    *("drivers licence", "license number", "licence number", "medical record", "steuer id"),
    *("steuernummer", "personalausweis", "personnummer", "codice fiscale", "aadhaar", "aadhar"),
    *("マイナンバー", "個人番号", "身份证", "주민등록번호", "паспорт", "снилс"),
)
_IDENTITY_INITIALS = [
    "ssn",
    "nino",
    "nhs",
    "cpf",
    "cnpj",
    "dni",
    "nie",
    "nif",
    "curp",
    "bsn",
    "pesel",
    "nric",
    "itin",
    "mrn",
]
_BIRTH_NAMES = (
    *("birth", "birth date", "birthday", "born", "geburtsdatum", "geboren", "geboortedatum"),
    *("naissance", "nacimiento", "nascimento", "nascita", "生年月日", "誕生日", "出生日期"),
    *("생년월일", "рождения"),
)
_IS = r"[\"']?(?: is| was| on| am)?[ \t:=：は#>(]{1,8}+[\"']?"
_MONTH = r"[a-zé]{3,10}\.?"
_DATE = (
    r"\d{4}[-/.年] ?\d\d?[-/.月] ?\d\d?日?|\d\d?[-/.]\d\d?[-/.]\d{2,4}|(?:19|20)\d{6}"
    rf"|\d\d?(?:st|nd|rd|th|\.)?[ -]{_MONTH},?[ -]\d{{4}}|{_MONTH} \d\d?(?:st|nd|rd|th)?,? \d{{4}}"
)
_CUT_DATE = rf"(?:\d\d?\.? {_MONTH}|{_MONTH} \d\d?),?(?= ?$)"


def _any_of(names: Iterable[str]) -> str:
    return "|".join(name.replace(" ", "[ _-]?") for name in names)


def _identity_number(match: Match, view: View) -> Iterable[Span]:
    is_date = compiled(_DATE).fullmatch(match[1]) and not match[1].isdigit()
    return [match.span(1)] if sum(map(str.isdigit, match[1])) >= 5 and not is_date else []


def _email(match: Match, view: View) -> Iterable[Span]:
    before = view.before(match.start(), 160)
    mailbox = compiled(_MAILBOX).match(before[::-1])
    if not mailbox or mailbox[0] == "tig" or match[1] in _NOT_DOMAINS:
        return []
    # The host after a URL's login is no part of an address.
    _, scheme, authority = before.rpartition("://")
    if scheme and compiled(_LOGIN).fullmatch(authority):
        return []
    return [(match.start() - mailbox.end(), match.end())]


def _digits(text: str) -> str:
    return text.translate(_SEPARATORS)


def _passes_luhn(digits: str) -> bool:
    return (
        sum((digits[::-2] + digits[-2::-2].translate(_DOUBLED)).encode()) % 10
        == len(digits) * ord("0") % 10
    )


def _card(match: Match, view: View) -> Iterable[Span]:
    """Tries the number with and without its last group, which may be the security code."""
    named = "card" in view.before(match.start(), 24)
    for number in (match[0], match[0].rsplit(" ", 1)[0]):
        digits = _digits(number)
        plausible = 14 <= len(digits) <= 16 or not number.isdigit() or number.startswith("62")
        if 13 <= len(digits) <= 19 and (named or (plausible and _passes_luhn(digits))):
            return [(match.start(), match.start() + len(number))]
    return []


def _phone(match: Match, view: View) -> Iterable[Span]:
    if compiled(r"\+\d{4,}\.\d{1,4}").fullmatch(match[0]):
        return []
    least = 8 if match[0][0] == "+" else 10
    return [match.span()] if least <= len(_digits(match[0])) <= 15 else []


def _email_name(match: Match, view: View) -> Iterable[Span]:
    start = match.start()
    name = compiled(_DISPLAY_NAME).search(view.text[max(0, start - 80) : start])
    return (
        [(start - len(name[0]), start - len(name[0]) + len(name[0].rstrip('" ')))] if name else []
    )


def _iban(match: Match, view: View) -> Iterable[Span]:
    start = match.start() - 2
    account = view.text[start : match.end()].replace(" ", "")
    number = "".join(str(int(char, 36)) for char in account[4:] + account[:4])
    return [(start, match.end())] if int(number) % 97 == 1 else []


RULES = (
    Rule(
        "email",
        EMAIL,
        rf"@(?!v?\d+\.[\dx])(?:[{_LETTERS}-]{{1,63}}+\.){{1,8}}([a-z]{{2,24}}+)",
        ("@",),
        scope="lower",
        refine=_email,
        hides="to ada.byron@example.com",
        keeps="peer react@19.0.0-rc.next, logo@2x.png",
    ),
    Rule(
        "email-name",
        EMAIL,
        r"<(?<=[\" ]<)[^\s<>@]{1,64}+@[\w.-]{4,80}>",
        ("@",),
        scope="lower",
        refine=_email_name,
        hides="From: Ada Byron <ada@example.com>",
        keeps="Cannot convert Partial <T>",
    ),
    Rule(
        "card",
        ID,
        r"[2-6](?<![\w.+-].)\d{3}(?:\d{9,15}+"
        r"|([ .-])\d{4,6}\1\d{4,5}(?:\1\d{1,4}){0,2})(?![\w]|\.\d)",
        ("0" * 13, "0000 0000", "0000-0000", "0000.0000"),
        scope="lower",
        refine=_card,
        hides="charged 4111 1111 1111 1111",
        keeps="value 4111111111111112 is out of range",
    ),
    Rule(
        "international-phone",
        ID,
        r"\+(?<![\w+]\+)[1-9]\d{0,14}+(?:[ .-]?\(\d{1,4}\)[ .-]?\d{1,8}+)?"
        r"(?:[ .-]\d{1,10}+){0,5}(?![\w:])",
        ("+0",),
        scope="lower",
        refine=_phone,
        hides="call +44 20 7946 0958",
        keeps="at 09:26:53 +0900",
    ),
    Rule(
        "national-phone",
        ID,
        r"\((?:\d{3}|0\d{1,4})\) ?\d{3,4}[ .-]\d{4}(?!\d)"
        rf"|{_FIRST_DIGIT}(?:(?:-\d)?\d\d([.-])\d{{3}}\1\d{{4}}|(?<=1)\d\d-\d{{4}}-\d{{4}}"
        r"|(?<=0)[1-9]\d{0,3}([ -])\d{2,4}\2\d{3,4}|(?<=0)[1-9](?:[ .]\d\d){4}"
        rf"|(?<=0)[1-9]\d{{2,3}} \d{{6,8}}|(?<=0)[789]0\d{{8}}"
        rf"|(?<=[2-9])\d\d [2-9]\d\d \d{{4}}){_NUMBER_END}",
        ("000-0000", "000.0000", "000 000", "00 00 00", "00.00.00.00", "0" * 11),
        scope="lower",
        refine=_phone,
        hides="call (415) 555-0123",
        keeps="due 03-14-2026",
    ),
    Rule(
        "named-number",
        ID,
        r"(?:phone|mobile|tel|fax|msisdn|ssn|passport|電話|携帯)(?:[ _-]?(?:number|no)|番号)?"
        r"[\"']?[ :=：は]{1,3}[\"']?(\+?\(?\d[\d ().-]{5,18}\d)",
        ("phone", "mobile", "tel ", "fax", "msisdn", "ssn ", "passport", "電話", "携帯"),
        scope="lower",
        hides="phone=5550123",
        keeps="phone: 10 digits are required",
    ),
    Rule(
        "identity-number",
        ID,
        rf"(?:{_any_of(_IDENTITY_NAMES)}|(?<![a-z])(?:{_any_of(_IDENTITY_INITIALS)}))"
        rf"(?:[ _-]?(?:number|num|no\.?|nr\.?|id)|番号|号码?)?{_IS}"
        r"((?:[a-z]{2} (?=\d))?[a-z]{0,6}-?\d[a-z\d]{0,20}+"
        r"(?:[ ./-]\d[a-z\d]{0,12}+|-[a-z\d]{1,8}+){0,5}(?: [a-d]\b(?! [a-z]))?)",
        (
            *(max(name.replace("'", " ").split(), key=len) for name in _IDENTITY_NAMES),
            *(f"{edge}{name}" for name in _IDENTITY_INITIALS for edge in " _"),
        ),
        scope="lower",
        refine=_identity_number,
        hides="passport no. X1234567",
        keeps="passport: 2 pages are missing",
    ),
    Rule(
        "birth-date",
        ID,
        rf"(?:{_any_of(_BIRTH_NAMES)}|(?<![a-z])dob|d\.o\.b\.?)(?<!stubborn){_IS}"
        rf"({_DATE}|{_CUT_DATE})(?!\d)",
        (" dob ", "_dob ", " o ", *(name.split()[0] for name in _BIRTH_NAMES)),
        scope="lower",
        hides="dateOfBirth: 1815-12-10",
        keeps="birth date must be before 2010-01-01",
    ),
    Rule(
        "social-security-number",
        ID,
        rf"{_FIRST_DIGIT}\d\d-\d\d-\d{{4}}{_NUMBER_END}",
        ("000-00-0000",),
        scope="lower",
        hides="holder 000-12-3456",
        keeps="part 1000-12-3456",
    ),
    Rule(
        "iban",
        ID,
        r"[0-9](?<=\b[A-Z]{2}.)\d(?:[A-Z0-9]{11,30}|(?: [A-Z0-9]{4}){2,7}(?: \d{1,3})?)\b",
        ("0000 00", "0" * 10),
        "text",
        _iban,
        hides="pay GB82 WEST 1234 5698 7654 32",
        keeps="code GB00 WEST 1234 5698",
    ),
    Rule(
        "street-address",
        ID,
        rf"{_FIRST_DIGIT}\d{{0,4}}[A-Z]? "
        rf"(?:(?:[A-Z][a-z]{{0,20}}\.?|\d{{1,3}}(?:st|nd|rd|th)) ){{1,3}}"
        rf"(?:{'|'.join(_STREETS)})\b"
        r"(?: [NS][EW]\b)?(?:\.?, (?:[A-Z][a-z]{1,20},? ){1,3}[A-Z]{2} \d{5})?",
        tuple(f" {street.lower()} " for street in _STREETS),
        "text",
        hides="ship to 221B Baker Street",
        keeps="502 Bad Gateway Status",
    ),
    Rule(
        "german-address",
        ID,
        rf"(?:[Ss]tra(?:ß|ss)e|gasse|allee|platz) \d{{1,4}}[a-z]?\b"
        rf"(?:, \d{{4,5}} {_CAPITALISED})?",
        ("straße", "strasse ", "gasse ", "allee ", "platz "),
        "text",
        lambda match, view: [(view.run_start(match.start(), _STREET_LETTERS, 40), match.end())],
        hides="liefern an Hauptstraße 12, 10115 Berlin",
        keeps="die Straße fehlt",
    ),
    Rule(
        "japanese-address",
        ID,
        r"〒 ?\d{3}-?\d{4}(?: ?[\u4e00-\u9fffヶケ]{2,30}\d[\d丁目番地号-]{0,16})?",
        ("〒",),
        scope="lower",
        hides="〒100-0001 東京都千代田区千代田1-1",
        keeps="〒は必須です",
    ),
)
