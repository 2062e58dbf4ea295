"""Ordinary texts of 2 KB, and texts built to be slow."""

import json

from redaction.rules import RULES

_PROSE = (
    "The scheduler keeps one queue for each worker and moves tasks between them when the load "
    "is uneven. Since version 2.4 it also records how long each task waited, which the "
    "dashboard shows next to the error rate. See https://docs.example.com/guide/scheduling for "
    "the configuration options, including max_concurrent_tasks and the retry policy.\n"
)
_ISSUES = [
    {
        "id": 4100 + n,
        "title": "Pagination skips the last page when the limit divides the total",
        "state": "open",
        "author": {"login": "kim", "type": "User"},
        "labels": ["bug", "needs-triage"],
        "html_url": f"https://example.com/acme/shop/issues/{n}",
        "created_at": "2026-03-14T09:26:53Z",
        "comments": n,
    }
    for n in range(8)
]
_FRAMES = "".join(
    f'  File "/home/kim/shop/orders/{name}.py", line {40 + n}, in {name}_order\n'
    f"    response = self.session.request(method, url, headers=headers, timeout=timeout)\n"
    f"requests.exceptions.ConnectionError: the remote end closed the connection early\n"
    f"During handling of the above exception, another exception occurred while retrying the call\n"
    for n, name in enumerate(("load", "price", "submit", "send", "retry", "report"))
)
_LOG = "".join(
    f"2026-03-14 09:26:{10 + n} INFO worker.pool finished the batch of {n * 37} items in {n}.5s\n"
    for n in range(24)
)
ORDINARY = {
    name: text[:2048]
    for name, text in {
        "prose": _PROSE * 7,
        "JSON": json.dumps(_ISSUES),
        "JSON inside JSON": json.dumps({"text": json.dumps(_ISSUES, indent=2)}),
        "log": "refused by 192.0.2.7:5432 for kim@example.com, password=sunshine\n" + _LOG,
        "traceback": "Traceback (most recent call last):\n" + _FRAMES * 2,
        "Japanese": "注文の一覧を取得しました。在庫のない商品は、次回の入荷まで表示されません。"
        * 19,
    }.items()
}

_WORDS = r"""
a A 0 . - _ / \ : @ % = ? ' " ( [ { < + ~ $ & ; , あ İ a. a- a_ aA a0 aA0 0. 0- 0: a: :: a/ /a/ a@
a@a. a@a.aa a:a@ ://a: ://a %25 %20 %5C \n \\n key key= key: pw= pw: pwd=a pwd=' pwd=" pin pin, pw>
token: secret_ cookie:a=; ?a=& ?a=b C:\ C:/a ~/ ./ ../ id: id=0 +0 :00 eyJ sk- <IP> <IP>: <ID>/
<SECRET> error: {"a": [[ [{ '/tmp/a aB3dE5gH7jK9/ abcdefghijkl. abcdefghijk0a/ {"error": password=
"""
_UNITS = (
    *_WORDS.split(),
    *(" ", "\n", "\t", "\x00", "\x1b[", "\x1b[0m", "a ", "0 ", "a\n", " \n", "/a ", " /a/b"),
    *("pw ", "pw a ", "pw: a ", "pwd: is ", "bearer ", "basic ", "mysql ", "login -p", " -u a"),
    *("4111 ", "1.1.1.1 ", "a@b.co ", "::1 ", "/home/a ", "C:\\a b ", "pw=abcd ", "1 A St "),
    *("q7ZxQ2vB9kLm ", "error a ", "echo ", "-----BEGIN A-----", "-----END A "),
    *("pw,a\n", "a,pw\n", "|pw|a|\n", "(pw),", "['pw'],", "name:pw ", "name=pw value=abc1 "),
    *("login(", "auth('a',", "input 'pw' ", "pw.fill('", "fill pw ", "pw:{", "pw from ", "sudo "),
    *(
        "AUTH a ",
        "PASS ",
        ";pwd=a ",
        "mysql,",
        "mysql a",
        "echo a|",
        "pw  a\n",
        "dob ",
        "<tr><td>pw",
        "ssn 1",
    ),
)


def hostile(size):
    """Each unit repeated up to the size, beside every cue so that no rule is skipped."""
    cues = " ".join(cue for rule in RULES for cue in rule.cues[:1]) + " "
    for unit in _UNITS:
        yield unit, (unit * size)[: size - len(cues)] + " " + cues[:-1]
        # Some rules treat the end of a text, which may have been cut, in a way of their own.
        yield unit, (cues + unit * size)[:size]


def wide_arguments():
    """About a megabyte of each kind."""
    labels = {f"label_{n}": "text" for n in range(40)}
    long_name = "é pw=abcd" * 20
    chain = {"a": 1}
    for _ in range(300):
        chain = {"a": [chain]}
    return {
        "nested map": {f"l{a}": {f"s{b}": labels for b in range(40)} for a in range(30)},
        "names": {f"name{n}": n for n in range(60_000)},
        "secret-like names": {f"key{n}_hint": n for n in range(50_000)},
        "long names": {f"a{a}": {f"{b}{long_name}": 1 for b in range(70)} for a in range(50)},
        "numbers": {"rows": [0] * 330_000},
        "lists": {"rows": [["a", n] for n in range(80_000)]},
        "rows": {"rows": [{"id": n, "key": f"row number {n}"} for n in range(30_000)]},
        "named values": {"rows": [{"name": f"n{n}", "value": n} for n in range(30_000)]},
        "passwords": {"rows": [{"password": f"tulip{n}"} for n in range(40_000)]},
        "commands": {"rows": [f"run --token tulip{n}" for n in range(40_000)]},
        "JSON text": {"body": json.dumps([{"key": n} for n in range(60_000)])},
        "depth": {"rows": [chain] * 370},
    }
