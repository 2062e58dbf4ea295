"""Secrets that their structure or their place gives away."""

import string
from collections.abc import Iterable

from redaction.names import Strength
from redaction.rule import SECRET, TOKEN, Match, Rule, compiled
from redaction.values import is_secret, is_wordy, looks_generated, secret_at
from redaction.view import Span, View

MAX_PEM_CHARS = 16_384

_BASE64 = "[A-Za-z0-9+/=]"
_BASE64_CHARS = string.ascii_letters + string.digits + "+/="
_DASHES = "-" * 5
_LOGIN_CHARS = string.ascii_letters + string.digits + "_.-+!#$%^&*~?/:"
_PUBLIC_USERS = ("git", "root", "user", "admin", "anonymous", "postgres")
# What comes between a program's name and one of its options.
_OPTIONS = r"(?:[\"'],[\"']?|(?= ))(?: *+[^\s|;&,]{1,200}+,?){0,16}? *+[\"']?"
# What parts an option from its value, on a command line or in a list of arguments.
_THEN = r"(?:[\"'], ?| )"


def _pem_start(match: Match, view: View) -> Iterable[Span]:
    """Reads back from an END line: a last line of any length, full lines, and a cut first one."""
    start = view.run_start(match.start(), _BASE64_CHARS + string.whitespace, MAX_PEM_CHARS)
    lines = list(compiled(r"\S+").finditer(view.text, start, match.start()))
    body = []
    while lines and (len(lines[-1][0]) >= 40 or not is_wordy(lines[-1][0])):
        body.append(lines.pop())
    return [(body[-1].start(), body[0].end())] if body else []


def _bearer(match: Match, view: View) -> Iterable[Span]:
    value = view.text[slice(*match.span(1))].rstrip(".")
    found = len(value) >= 8 and is_secret(value, Strength.SECRET, certain=False)
    is_parameter = view.text[match.end() : match.end() + 1] == '"' and value.endswith("=")
    return [(match.start(1), match.start(1) + len(value))] if found and not is_parameter else []


def _basic(match: Match, view: View) -> Iterable[Span]:
    value = view.text[slice(*match.span(1))]
    return [match.span(1)] if value.endswith("=") or looks_generated(value) else []


def _url_login(match: Match, view: View) -> Iterable[Span]:
    return [] if match[1] in _PUBLIC_USERS else [match.span(1)]


def _login_before_host(match: Match, view: View) -> Iterable[Span]:
    start = view.run_start(match.start(), _LOGIN_CHARS, 200)
    login = view.text[start : match.start()]
    if ":" not in login and "/" not in login:
        return []
    found = compiled(r"(?:jdbc:\w+:\w+:)?[\w.-]+([:/])(?!//)(.+)").fullmatch(login)
    if not found or login.startswith(("mailto:", "npm:")):
        return []
    certain = match[0].endswith("(") or login.startswith("jdbc:")
    chosen = found[1] == ":" and not is_wordy(found[2])
    if certain or chosen or ("/" not in found[2] and looks_generated(found[2])):
        return [(start + found.start(2), match.start())]
    return []


def _password(match: Match, view: View) -> Iterable[Span]:
    return secret_at(view, match.end(), Strength.PASSWORD, certain=True)


RULES = (
    Rule(
        "pem",
        SECRET,
        rf"{_DASHES}BEGIN [A-Z0-9 ]{{1,40}}{_DASHES}\s*+"
        r"((?>(?:\s*+(?:(?:Proc-Type|DEK-Info|Version|Comment): [^\n\"]{1,80}"
        rf"|{_BASE64}{{20,}}+))*)"
        rf"(?:\s*+{_BASE64}{{1,19}}+(?:\s+={_BASE64}{{4}})?(?=\s*+(?:{_DASHES}|$|\.\.\.|…|[\"'])))?)",
        (f"{_DASHES}begin",),
        "text",
        hides=f"{_DASHES}BEGIN PRIVATE KEY{_DASHES}\n{'A' * 64}\nAAAA",
        keeps=f"the key must start with {_DASHES}BEGIN PRIVATE KEY{_DASHES} and a new line",
    ),
    Rule(
        "pem-end",
        SECRET,
        rf"{_DASHES}END [A-Z0-9 ]{{1,40}}",
        (f"{_DASHES}end",),
        "text",
        _pem_start,
        hides=f"{'A' * 64}\nAA==\n{_DASHES}END PRIVATE KEY{_DASHES}",
        keeps=f"the key must end with {_DASHES}END PRIVATE KEY{_DASHES}",
    ),
    Rule(
        "jwt",
        TOKEN,
        r"eyJ(?<![A-Za-z]eyJ)[\w-]{8,}+(?:\.{1,2}[\w-]++){0,4}=*",
        ("eyJ",),
        "keys",
        hides="ey" + "J" + "a0" * 6 + ".bbbb.cccc",
        keeps="a JWT_ACCESS_TOKEN starts with eyJ",
    ),
    Rule(
        "bearer",
        TOKEN,
        r"bearer[ +:]{1,4}[\"']?([\w.~+/|:-]++=*)",
        ("bearer",),
        scope="lower",
        refine=_bearer,
        hides="Bearer abc123def",
        keeps="Bearer authentication is required",
    ),
    Rule(
        "basic",
        TOKEN,
        r"basic ([a-z0-9+/]{6,}+=*)",
        (" basic ", "+basic"),
        scope="lower",
        refine=_basic,
        hides="Basic YTpiYw==",
        keeps="Basic authentication is not supported",
    ),
    Rule(
        "url-login",
        SECRET,
        # A password may hold @, / or #, so the last @ ends it; `host:8080/a@b` has no login.
        r"://((?:[^\s:/\"'?#]{0,128}+:(?!\d{1,5}[/?#,])(?:[^\s\":]|:(?!//)){1,512}"
        r"|[^\s:/\"'?#@]{1,256}+))@(?=[\w\[\0/(%$-]|$)",
        ("@",),
        scope="lower",
        refine=_url_login,
        hides="redis://:sunshine@cache/0",
        keeps="ssh://git@example.com/team/app.git",
    ),
    Rule(
        "login-before-host",
        SECRET,
        r"@(?<=[^\s@]{5}@)(?!sha\d|v?\d+(?:\.\d+){0,2}(?![.\d])|latest)(?:(?:tcp|unix)?\(|[\w/])",
        ("@",),
        scope="lower",
        refine=_login_before_host,
        hides="app:sunshine@tcp(db)/app",
        keeps="uses actions/checkout@main",
    ),
    Rule(
        "command-login",
        SECRET,
        rf"[ \"'](?:-[uUa]{_THEN}?|--(?:proxy-)?user(?:=|{_THEN})|--auth[ =])"
        r"[\"']?[^\s:\"'/]{1,128}+:(?!\d{1,5}\s|//)",
        (" -u", " -a", "-user ", " --auth "),
        "text",
        _password,
        hides="curl -u admin:sunshine example.com",
        keeps="docker run -u 1000:1000 app",
    ),
    Rule(
        "command-password",
        SECRET,
        rf"(?:mysql|mariadb|7z|unrar)\w{{0,10}}{_OPTIONS}-p(?=\S)(?![\"'][,\]])"
        rf"|(?:login|sshpass|mongo\w{{0,8}}){_OPTIONS}-p{_THEN}?|redis-cli{_OPTIONS}-a{_THEN}"
        rf"|(?:sqlcmd|bcp|zip|mosquitto_\w{{3}}|ipmitool){_OPTIONS}-P{_THEN}?"
        rf"|ldap\w{{1,8}}{_OPTIONS}-w{_THEN}",
        (" -p", "redis-cli", " -w "),
        "text",
        _password,
        hides="mysql -u root -psunshine",
        keeps="mkdir -p failed",
    ),
    Rule(
        "password-tool",
        SECRET,
        r"htpasswd -\w{0,4}b\w{0,4} (?:\S{1,200}+ ){2}|convertto-securestring (?:-string )?(?!-)"
        r"| -u [\w.\\/-]{1,64}+%",
        ("htpasswd", "securestring", "smbclient"),
        scope="lower",
        refine=_password,
        hides="htpasswd -b users ada sunshine",
        keeps="htpasswd -b users ada $PASSWORD",
    ),
    Rule(
        "sql-password",
        SECRET,
        r"identified (?:with \w{1,40} )?by (?!password )",
        ("identified ",),
        scope="lower",
        refine=lambda match, view: (
            _password(match, view)
            if view.text[match.start()] == "I"
            else secret_at(view, match.end(), Strength.PASSWORD, certain=False)
        ),
        hides="CREATE USER app IDENTIFIED BY 'sunshine'",
        keeps="rows are identified by position",
    ),
    Rule(
        "login-pair",
        SECRET,
        r"\((?:(?<=auth\()|(?<=auth=\()|(?<=login\()|(?<=credentials\()|(?<=credential\())"
        r"[\"'][^\"'\n]{0,128}[\"'], ?(?=[\"'])",
        ("auth ", "login ", "credential"),
        scope="lower",
        refine=_password,
        hides="get(url, auth=('app', 'sunshine'))",
        keeps="login('app', password)",
    ),
    Rule(
        "password-hash",
        SECRET,
        r"\$(?:2[abxy]|[156y]|apr1|argon2i?d?|scrypt|pbkdf2[\w-]{0,10})\$[\w./+$=,-]{20,}",
        ("$",),
        scope="lower",
        hides="$2b$12$" + "a" * 53,
        keeps="costs $5 or $6",
    ),
    Rule(
        "webhook",
        SECRET,
        r"hook(?:s\.slack\.com/\w{1,20}|s/catch|s/\d{6,20}|b2)/([\w/@-]{16,})",
        ("hooks ", "hookb"),
        scope="lower",
        hides="https://hooks.slack.com/services/" + "T0/B0/" + "x" * 24,
        keeps="POST /webhooks/incoming/github",
    ),
)
