"""Addresses, ports and the values in a URL's query."""

from collections.abc import Iterable

from redaction.names import wordset
from redaction.rule import ID, IP, PORT, QUERY, Match, Rule, compiled
from redaction.view import HIDDEN, Span, View

_HEX_AND_COLON = "0123456789abcdefABCDEF:"
_HOST_CHARS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789.-_" + HIDDEN
_BEFORE_VERSION = r"(?:(?:version|\bver|\bv|build|release|section|firmware|oid)\W{0,4}|[=<>~]= ?)$"
_AFTER_VERSION = r"\)? (?:requires [\w.-]+ ?[<>=~(]|depends on |is incompatible with |was yanked)"
_PRODUCT = r"(?<![\w/.])[A-Z]\w*/$"
_TOP_DOMAINS = wordset(
    "com net org io dev app ai co cloud local internal lan svc corp home test example invalid "
    "localhost localdomain edu gov info tech us uk de fr jp cn eu ca au"
)
_BEFORE_HOST = (
    r"(?://|@|tcp[46]?[ (]|(?:connect\w* to|connection to|listening on|econn\w+|dial|host|server"
    r"|broker|address|upstream|proxy|reach)[ :=\"'`]{1,3})$"
)
_NO_HOSTS = wordset("line row column offset position index byte code status limit size id pid")
_SERVICE_PORTS = wordset("1433 1521 3306 5432 5672 6379 6443 8080 8443 9092 9200 11211 27017")
# Parameters that say how something is asked for, and never what or by whom.
_SETTINGS = wordset(
    "page per_page page_size pagesize limit offset format version api-version v sort order lang "
    "locale hl view tab tabs alt type timeout ssl sslmode charset scope grant_type response_type "
    "token_type error fields include expand status mode"
)
_PARAMETER = r"([\w.\[\]$-]{1,64})=([^\s&#\"'<>\u3000-\u303f]*+)&?"


def _ipv4(match: Match, view: View) -> Iterable[Span]:
    start = view.run_start(match.start(), "0123456789", 4)
    if compiled(r"[a-z0-9]$|\d\.$").search(view.before(start, 2)):
        return []
    if max(map(int, view.text[start : match.end()].split("."))) > 255:
        return []
    is_version = compiled(_BEFORE_VERSION).search(view.before(start, 12)) or (
        view.before(start, 1) == "/"
        and compiled(_PRODUCT).search(view.text[max(0, start - 24) : start])
    )
    is_version = is_version or compiled(_AFTER_VERSION).match(view.lower, match.end())
    return [] if is_version else [(start, match.end())]


def _colon_address(match: Match, view: View) -> Span | None:
    """The run of hex groups around a match, without a label such as the `ce:` of `source:`."""
    start, end = view.run_start(match.start(), _HEX_AND_COLON, 48), match.end()
    before = view.before(start, 1)
    if before.isascii() and before.isalnum():
        start = view.text.index(":", start) + 1
    elif view.text[start] == ":" != view.text[start + 1]:
        start += 1
    if view.text[end - 1] == ":" != view.text[end - 2]:
        end -= 1
    following = view.text[end : end + 1]
    return None if following.isascii() and following.isalnum() else (start, end)


def _ipv6(match: Match, view: View) -> Iterable[Span]:
    span = _colon_address(match, view)
    address = view.lower[slice(*span)] if span else ""
    if not span or not address.strip("abcdef:"):
        return []
    if address == "::1":
        return [span]
    groups = address.partition(".")[0].split(":")
    if (longest := max(map(len, groups))) > 5:
        return []
    if "::" in address:
        return [span] if address.count("::") == 1 and longest > 2 else []
    is_hardware = len(groups) >= 6 and all(len(group) == 2 for group in groups)
    return [span] if len(groups) in (8, 9) or is_hardware else []


def _port(match: Match, view: View) -> Iterable[Span]:
    start = view.run_start(match.start(), _HOST_CHARS, 100)
    host, port, before = view.lower[start : match.start()], match[1], view.before(start, 48)
    found = _is_host(host, port, before[-18:]) if host else _is_bare_port(port, before)
    return [match.span(1)] if found and int(port) < 65536 else []


def _is_host(host: str, port: str, before: str) -> bool:
    if host in ("localhost", HIDDEN * len(IP)) or compiled(_BEFORE_HOST).search(before):
        return True
    if "." in host:
        is_address = compiled(r"\d+(\.\d+){3}").fullmatch(host)
        return bool(is_address) or host.rpartition(".")[2] in _TOP_DOMAINS
    if host in _NO_HOSTS or not host[0].isalpha() or len(port) < 4:
        return False
    return port in _SERVICE_PORTS or before.endswith((" on ", " at ", " to ", " from "))


def _is_bare_port(port: str, before: str) -> bool:
    """After an IPv6 address in brackets, or with no host as in `listen tcp :8080`."""
    if len(port) > 3 and before.endswith((" ", "::", "*")):
        return True
    return bool(compiled(r"\[[\0\da-f]*[\0:][\0\da-f:.]*(?:%\w+)?\]$").search(before))


def _socket_port(match: Match, view: View) -> Iterable[Span]:
    """Python's `(host, port)`, once an earlier pass has hidden the address."""
    return [match.span(1)] if view.before(match.start(), 5) == "'" + HIDDEN * len(IP) else []


def _query_values(match: Match, view: View) -> Iterable[Span]:
    position = match.end()
    while parameter := compiled(_PARAMETER).match(view.lower, position):
        position, value = parameter.end(), parameter[2].rstrip(".,;:)]}")
        is_setting = parameter[1] in _SETTINGS and len(value) <= 24
        if not is_setting and not compiled(r"\d{0,4}|true|false|\{\w*").fullmatch(value):
            yield parameter.start(2), parameter.start(2) + len(value)
        if not parameter[0].endswith("&"):
            return


RULES = (
    Rule(
        "ipv4",
        IP,
        r"\.(?<=\d\.)\d{1,3}\.\d{1,3}\.\d{1,3}"
        r"(?![a-z0-9]|\.\d{1,3}(?!\d)|[.-](?:alpha|beta|rc|dev|pre|snapshot|final|release))",
        (".0.0", ".00.0", ".000.0"),
        scope="lower",
        refine=_ipv4,
        hides="connect ECONNREFUSED 192.0.2.7",
        keeps="version 1.2.3.4 of Chrome/124.0.0.0",
    ),
    Rule(
        "ipv6-or-mac",
        IP,
        r":(?::(?:(?<=[0-9a-f]::)|(?=[0-9a-f]))|(?:[0-9a-f]{1,4}:){3})[0-9a-f:]*+(?:(?:\.\d{1,3}){3})?",
        ("::", ":0:", ":00:", ":000:", ":0000:"),
        scope="lower",
        refine=_ipv6,
        hides="no route to 2001:db8::7",
        keeps="Cache::add failed at 09:26:53",
    ),
    Rule(
        "dashed-mac",
        IP,
        r"(?i)[0-9a-f]{2}(?:-[0-9a-f]{2}){5}(?![\w-])",
        scope="unusual-word",
        hides="adapter 00-00-5E-00-53-01",
        keeps="backup 2026-03-14-09-26-53",
    ),
    Rule(
        "dotted-mac",
        IP,
        r"\.(?<=\b([0-9a-f]{4})\.)([0-9a-f]{4}\.[0-9a-f]{4})(?!\w|\.\d)",
        ("0.0", "0..", "..0"),
        scope="lower",
        hides="learned 0000.5e00.5301",
        keeps="build 2026.0314.1",
    ),
    Rule(
        "address-in-host-name",
        ID,
        r"(?:ip|ec2)-(\d{1,3}(?:-\d{1,3}){3})(?!\d)",
        ("ip-0", "ec0-0"),
        scope="lower",
        hides="node ip-192-0-2-7.internal",
        keeps="pip-24-0",
    ),
    Rule(
        "port",
        PORT,
        r":(?<![\"'].)(?<![ t:]\d\d:)(\d{2,5}+)(?![\w]|[.:-]\d)",
        (":00",),
        scope="lower",
        refine=_port,
        hides="listening on localhost:4000",
        keeps="status:404 at Client.java:2141",
    ),
    Rule(
        "named-port",
        PORT,
        r"port(?<!trans....)(?<!im....)(?<!ex....)(?<!re....)(?<!sup....)(?<!view....)"
        r"(?: number)?[\"']?(?: ?[:=] ?| )[\"']?(\d{2,5}+)(?!\w|\.\d)"
        r"|ポート(?:番号)?[ :：は]{0,2}(\d{2,5})",
        ("port ", "ポート"),
        scope="lower",
        hides="db port 4000",
        keeps="report 2026 is missing",
    ),
    Rule(
        "socket-port",
        PORT,
        r"', (?<=[\0\d]', )(\d{2,5})(?:, 0, 0)?\)",
        ("', 00",),
        scope="lower",
        refine=_socket_port,
        hides="Connect call failed ('192.0.2.7', 4000)",
        keeps="rows: ('v2', 4000)",
    ),
    Rule(
        "query",
        QUERY,
        r"\?(?<=[\w/\0]\?)(?=[\w.\[\]$-]{1,64}=)",
        ("?=", "?_", "?-", "?0", "?[", "?.", "?$"),
        scope="lower",
        refine=_query_values,
        hides="GET /search?q=divorce+lawyer",
        keeps="GET /items?page=2&sort=name",
    ),
)
