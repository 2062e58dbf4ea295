import json
from urllib.parse import quote, quote_plus

import pytest

from redaction import MAX_SECRETS, asks_for_secret, redact, secret_values

ODD = 'müll "x" a\\nb&c%20d'


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ({"password": "open sesame", "user": "kim"}, ["open sesame"]),
        ({"a": [{"b": {"apiKey": "tulip"}}]}, ["tulip"]),
        ({"pin": 4821, "max_tokens": 4096, "has_password": True}, ["4821"]),
        ({"headers": {"Authorization": "Bearer tulip"}}, ["Bearer tulip", "tulip"]),
        ({"credentials": {"type": "basic", "value": "tulip"}}, ["tulip"]),
        ({"env": [{"name": "DB_PASSWORD", "value": "tulip"}]}, ["tulip"]),
        ({"パスワード": "tulip"}, ["tulip"]),
        ({"key": "user:1", "token_type": "bearer", "password": "", "author": "kim"}, []),
        ({"password": 10**5000, "token": float("nan")}, []),
        ("password", []),
        ({"apiKeys": ["tulip"], "max_tokens": "4096", "keys": ["name"]}, ["tulip"]),
        ({"access_tokens": ["tulip"], "input_tokens": [1, 2]}, ["tulip"]),
        ({"dsn": "postgres://kim:tu%40lip@db/shop"}, ["tu%40lip", "tu@lip"]),
        ({"conn": "Server=db;Password=tulip;", "url": "http://db:5432/a@b"}, ["tulip"]),
    ],
)
def test_values_under_secret_like_names_are_collected(arguments, expected):
    assert secret_values(arguments) == expected


def test_any_depth_is_read():
    arguments = {"token": "tulip"}
    for _ in range(5000):
        arguments = {"a": [arguments]}
    assert secret_values(arguments) == ["tulip"]


@pytest.mark.parametrize("secret", ["plainword", "open sesame", ODD, "ＡＢＣ１２３"])
@pytest.mark.parametrize("encode", [str, lambda s: json.dumps(s)[1:-1], quote, quote_plus])
def test_an_echo_goes_however_it_is_written(secret, encode):
    assert (
        redact(f"no match for {encode(secret)} here", secrets=[secret])
        == "no match for <SECRET> here"
    )


def test_a_short_secret_goes_only_where_it_stands_alone():
    assert redact("cat in concatenate", secrets=["cat"]) == "<SECRET> in concatenate"


def test_a_shortened_echo_goes():
    redacted = redact("got 'correct ho...ry staple'", secrets=["correct horse battery staple"])
    assert redacted == "got '<SECRET>...<SECRET>'"


def test_a_secret_is_found_among_thousands():
    secrets = [f"filler{n}" for n in range(5000)] + ["tulip", "marmalade"]
    assert redact("tulip and marmalade", secrets=secrets) == "<SECRET> and <SECRET>"


def test_a_secret_that_spells_a_placeholder_leaves_placeholders_whole():
    assert redact("SECRET kim@example.com", secrets=["SECRET", "EMAIL"]) == "<SECRET> <EMAIL>"


@pytest.mark.parametrize(
    "arguments",
    [
        {"body": json.dumps({"user": {"password": "Tulip-Bed"}})},
        {"body": json.dumps({"inner": json.dumps([{"api_key": "Tulip-Bed"}])})},
        {"body": "user=kim&password=Tulip-Bed"},
        {"args": ["--verbose", "--password", "Tulip-Bed"]},
        {"args": ["--api-key=Tulip-Bed"]},
        {"argv": ["curl", "-u", "kim:Tulip-Bed"]},
        {"command": "mysql", "args": ["-u", "root", "-pTulip-Bed"]},
        {"command": "echo Tulip-Bed | sudo -S id"},
        {"command": "PGPASSWORD=Tulip-Bed psql shop"},
        {"env": ["LANG=C", "DB_PASSWORD=Tulip-Bed"]},
        {"headers": ["X-Api-Key: Tulip-Bed"]},
        {"headers": ["Authorization: Bearer Tulip-Bed"]},
        {"headers": [["X-Api-Key", "Tulip-Bed"]]},
        {"element": "Password field", "text": "Tulip-Bed"},
        {"fields": [{"type": "password", "value": "Tulip-Bed"}]},
        {"sql": "INSERT INTO users (name, password) VALUES ('kim', 'Tulip-Bed')"},
        {"mot_de_passe": "Tulip-Bed"},
        {"Hasło": "Tulip-Bed"},
        {"rows": [*({"id": n} for n in range(20_000)), {"password": "Tulip-Bed"}]},
    ],
)
def test_a_secret_inside_an_argument_goes_from_the_result_in_any_case(arguments):
    redacted = redact("no Tulip-Bed, TULIP-BED or tulip-bed", secrets=secret_values(arguments))
    assert redacted == "no <SECRET>, <SECRET> or <SECRET>"


@pytest.mark.parametrize(
    "arguments",
    [
        {"fields": ["password", "email"]},
        {"args": ["--password", "--verbose"]},
        {"env": ["TOKEN=$TOKEN", "KEY=name"]},
        {"body": '{"password": '},
        {"query": "how do I reset a password in bulk"},
    ],
)
def test_talk_of_secrets_is_no_secret(arguments):
    assert secret_values(arguments) == []


def test_collecting_stops_at_the_limit():
    assert len(secret_values([{"password": f"tulip{n}"} for n in range(9000)])) == MAX_SECRETS


@pytest.mark.parametrize(
    ("tool", "arguments", "expected"),
    [
        ("get_secret", {}, True),
        ("vaultRead", {"path": "shop"}, True),
        ("create_api_key", {}, True),
        ("get_env", {"name": "DB_PASSWORD"}, True),
        ("run", {"command": "vault kv get -field=value shop/db"}, True),
        ("run", {"args": ["printenv", "GITHUB_TOKEN"]}, True),
        ("list_secrets", {}, False),
        ("get_env", {"name": "LANG"}, False),
        ("get_token_price", {}, False),
        ("read_file", {"path": "password_policy.md"}, False),
    ],
)
def test_a_call_that_asks_for_a_secret_is_known(tool, arguments, expected):
    assert asks_for_secret(tool, arguments) is expected
