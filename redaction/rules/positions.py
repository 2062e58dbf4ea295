"""Passwords known by their position: in a pipe, a call, a protocol's login or a file's line."""

from collections.abc import Iterable

from redaction.lists import items_at, unquoted
from redaction.names import Strength
from redaction.rule import SECRET, Match, Rule, compiled
from redaction.values import is_quote, is_secret, is_wordy, read_value, says_nothing, secret_at
from redaction.view import Span, View

# Between two arguments, on a command line or in a list.
_GAP = r"(?:[\"'], ?| ++)"
_ARGUMENT = r"(?:\"[^\"\n]{0,200}+(?:\"(?!,)|(?=\"))|'[^'\n]{0,200}+(?:'(?!,)|(?='))|\S{1,200}+)"
_SKIPPED = rf"{_GAP}{_ARGUMENT}"
_READS_PASSWORD = (
    r"(?:sudo\b[^|\n]{0,80}? -[a-zA-Z]{0,3}S|(?:password|token|pass)-stdin|--with-token"
    r"|--passphrase-fd|\b(?:ch|smb|vnc)?passwd(?<!/passwd)\b|\b(?:kinit|cryptsetup)\b|\bsu [-\w]"
    r"|-pass(?:in)? stdin|\bsecrets? (?:create|put|set|versions add)\b|\bvault login)"
)
# Which argument is the password, by how the function's name ends.
_PASSWORD_ARGUMENT = {
    **dict.fromkeys(("getconnection", "pdo", "mysqli", "sequelize", "ftp", "ftp_tls"), 2),
    **dict.fromkeys(("mysqli_connect", "mysql_connect", "mysql.connect", "mysqldb.connect"), 2),
    **dict.fromkeys(("mssql.connect", "dbi->connect", "odbc_connect", "db2_connect"), 2),
    **dict.fromkeys(("ldap_bind", "ftp_login", "datasource", "mysql.new"), 2),
    **dict.fromkeys(("oracle.connect", "oci_connect", "auth.basic", "tokens.basic"), 1),
    **dict.fromkeys(("auth", "authentication", "authprovider", "authenticator"), 1),
    **dict.fromkeys(("login", "authenticate", "credential", "credentials", "signin"), 1),
    **dict.fromkeys(("simple_bind", "simple_bind_s", "username_pw_set", "userpassword"), 1),
    **dict.fromkeys(("authenticationtoken", "passwordtoken"), 1),
    "andpassword": -1,
}
_SASL_MECHANISMS = "PLAIN|LOGIN|XOAUTH2|OAUTHBEARER"


def _password(match: Match, view: View) -> Iterable[Span]:
    start = match.end()
    # In `"PASS " + password` the quote closes a string.
    if is_quote(view, start) and view.text[start + 1 : start + 2] in " ,)}\n":
        return []
    return secret_at(view, start, Strength.PASSWORD, certain=True)


def _argument(match: Match, view: View) -> Iterable[Span]:
    return [] if view.text[match.end() : match.end() + 1] in "/-" else _password(match, view)


def _group(match: Match, view: View) -> Iterable[Span]:
    span = match.span(match.lastindex or 0)
    return [span] if is_secret(view.text[slice(*span)], Strength.PASSWORD, certain=True) else []


def _piped(match: Match, view: View) -> Iterable[Span]:
    if is_quote(view, match.end()):
        start, end = read_value(view, match.end(), 400)
        # `$PASSWORD\n` is a variable, and `%s\n` a format.
        return [] if says_nothing(view.text[start:end].strip()) else _password(match, view)
    return _password(match, view)


def _call(match: Match, view: View) -> Iterable[Span]:
    before = view.before(match.start(), 24)
    place = next((n for end, n in _PASSWORD_ARGUMENT.items() if before.endswith(end)), None)
    if place is None:
        return []
    items, end = items_at(view, match.start())
    if len(items) > max(place, 1) and is_quote(view, items[place][0]):
        start, stop = unquoted(view, items[place])
        if is_secret(view.text[start:stop], Strength.PASSWORD, certain=True):
            return [(start, stop)]
    return [(end, end)]


def _protocol_login(match: Match, view: View) -> Iterable[Span]:
    """Capitals alone do not make a command, so a plain word needs a further sign."""
    before = view.before(match.start(), 300)
    if match[0].startswith("PASS"):
        # Test runners print PASS before a file or a test.
        return _password(match, view) if compiled(r"\buser \S+\s|\b331 ").search(before) else []
    is_tagged = compiled(r"(?:^|\s)[a-z]{1,4}\d{1,6} $").search(before[-16:])
    start, end = read_value(view, match.end(), 200)
    value = view.text[start:end]
    if is_tagged or start > match.end():
        return _password(match, view)
    is_chosen = len(value) >= 6 and compiled(r"(?=.*[a-z]).*[\d!@#$%^&*]").match(value)
    return _password(match, view) if is_chosen and "=" not in value[:-2] else []


def _sasl(match: Match, view: View) -> Iterable[Span]:
    return [] if is_wordy(match[1]) or match[1].isupper() else [match.span(1)]


RULES = (
    Rule(
        "piped-password",
        SECRET,
        r"\b(?:echo|printf)(?: -[neE]{1,2})?(?: [\"']?%s[\s\\n]{0,3}[\"']?(?= [^|]))? "
        rf"(?=[^|]{{1,240}}+\|[^|\n]{{0,200}}?{_READS_PASSWORD})",
        (" echo ", " printf "),
        "text",
        _piped,
        hides="printf '%s\\n' 'sunshine' | sudo -p '' -S id",
        keeps="echo sunshine | sudo tee notes.txt",
    ),
    Rule(
        "here-string-password",
        SECRET,
        rf"{_READS_PASSWORD}[^|\n<]{{0,200}}+<<< ?",
        ("<<<",),
        "text",
        _piped,
        hides="sudo -S id <<< sunshine",
        keeps="grep sun <<< sunshine",
    ),
    Rule(
        "positional-password",
        SECRET,
        rf"(?:(?:rabbitmqctl{_GAP}[\"']?(?:add_user|change_password|authenticate_user)"
        rf"|wpa_passphrase|net user(?= \S{{1,64}}+ \S{{1,200}}+ /)){_SKIPPED}"
        rf"|(?:mosquitto_passwd(?: -c)? -b|htpasswd[\"'], ?[\"']-c?b){_SKIPPED}{_SKIPPED}"
        r"|net use (?:[a-z*]:? )?\\\S{1,200}+(?: /u\S{1,80}+|(?= \S{1,200}+ /u))"
        r"|mysqladmin[^\n|;]{0,120}? password|openssl passwd(?: -\w{1,4})?"
        r"|-(?:generic|internet)-password[^\n|;]{0,120}? -w|openssl [^\n|;]{0,120}? -k"
        rf"|secrets? set [^\n|;]{{0,120}}?(?:--body|--value)|nickserv :?identify){_GAP}"
        r"|\b(?:sqlplus|expdp|impdp|sqlldr|rman target)(?: -\w{1,8})? [\w$#]{1,64}+/",
        (
            *(
                "rabbitmqctl",
                "_pass",
                "htpasswd",
                " net ",
                "mysqladmin",
                "openssl",
                "-password",
                " secret",
            ),
            *("nickserv", "sqlplus", "pdp ", "sqlldr", " rman "),
        ),
        "lower",
        _argument,
        hides="rabbitmqctl add_user ada sunshine",
        keeps="rabbitmqctl add_user --help",
    ),
    Rule(
        "password-argument",
        SECRET,
        r"\((?<=\w\()(?=[^\n]{0,300}?,\s{0,40}+[\"']|\n)",
        tuple({name.split(".")[-1].split(">")[-1] + " ": 0 for name in _PASSWORD_ARGUMENT}),
        "lower",
        _call,
        hides="DriverManager.getConnection(url, 'app', 'sunshine')",
        keeps="DriverManager.getConnection(url, 'app', password)",
    ),
    Rule(
        "protocol-login",
        SECRET,
        rf"\b(?:PASS |LOGIN \S{{1,128}}+ |AUTH\"? (?!{_SASL_MECHANISMS})"
        r"(?:\"?[a-z_-]{1,40}+\"? (?=\"|\S{0,40}?[\d!@#$%^&*]))?)",
        (" pass ", " login ", " auth "),
        "text",
        _protocol_login,
        hides="USER ada\r\nPASS sunshine",
        keeps="PASS checkout, AUTH failed twice, LOGIN was refused",
    ),
    Rule(
        "encoded-login",
        SECRET,
        # The last is how an SMTP server asks for the password, in Base64.
        rf"(?:AUTH(?:ENTICATE)? (?:{_SASL_MECHANISMS}) |334 UGFzc3dvcmQ6\s{{1,4}}+(?:C: |> )?)"
        r"([A-Za-z0-9+/]{6,}+=*)",
        (" auth ", " authenticate ", " ugfzc"),
        "text",
        _sasl,
        hides="AUTH PLAIN AGEAYg==",
        keeps="250 AUTH PLAIN XOAUTH2",
    ),
    Rule(
        "redis-login",
        SECRET,
        r"\*(?:2\r?\n\$4\r?\nauth|3\r?\n\$4\r?\nauth\r?\n\$\d{1,3}\r?\n\S{1,128}+)"
        r"\r?\n\$\d{1,3}\r?\n([^\r\n]{1,512}+)",
        ("$0\r", "$0\n"),
        "lower",
        hides="*2\r\n$4\r\nAUTH\r\n$8\r\nsunshine\r\n",
        keeps="*2\r\n$4\r\nECHO\r\n$8\r\nsunshine\r\n",
    ),
    Rule(
        "connection-string",
        SECRET,
        r"(?:; ?(?:password|pwd) ?= ?|\b(?:password|pwd)=(?=\{|[^;\n=]{1,200}+;[\w ]{1,30}=))"
        r"(?:\{(?!\{|\w{1,40}\})((?>(?:[^}\n]|\}\}){1,200}))\}"
        r"|([^\s;\"'{][^;\n\"'=]{1,200}+)(?=;|[\"']|$))",
        (" password ", " pwd "),
        "lower",
        _group,
        hides="Server=db;Password=open sesame;Pooling=true",
        keeps="Server=db;Password={password};Pooling=true",
    ),
    Rule(
        "url-password-with-spaces",
        SECRET,
        r"://([\w.%-]{1,64}+:(?!\d{1,5}\b)[^\s@/\"]{1,64}+(?: [^\s@/\"]{1,64}+){1,5})@(?=[\w\[\0])",
        ("@",),
        "lower",
        hides="amqp://app:open sesame@broker",
        keeps="https://example.com: write to @support",
    ),
    Rule(
        "pgpass-line",
        SECRET,
        r":(?<=[\w*\0]:)(?:[56]\d{3}|\*):(?:[a-z_][\w-]{0,62}+|\*):(?:[a-z_][\w.@-]{0,62}+|\*):"
        r"([^\s\"][^\r\n\"]{2,200}+)",
        (":0000:", ":*:"),
        "lower",
        _group,
        hides="db:5432:shop:app:sunshine",
        keeps="main.c:5432:error:syntax: expected a name",
    ),
    Rule(
        "netrc-password",
        SECRET,
        r"(?:machine \S{1,255}+|default(?=\s{1,16}login ))"
        r"(?:\s{1,16}(?:login|account|port) \S{1,255}+){1,3}\s{1,16}password "
        r"|machine \S{1,255}+\s{1,16}password (?=\S{1,255}+\s{1,16}login )",
        (" machine ", " default "),
        "near-name",
        _password,
        hides="machine example.com login ada password sunshine",
        keeps="this machine needs a login and a password first",
    ),
)
