import json
from urllib.parse import quote, quote_plus

import pytest

from redaction import redact, secret_values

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
