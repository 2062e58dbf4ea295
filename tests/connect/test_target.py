import pytest
from hypothesis import given
from hypothesis import strategies as st

from forecalld.connect.target import Target

WORD = "open" + "sesame"


@pytest.mark.parametrize(
    "words",
    [
        ["--api-key", WORD],
        [f"--token={WORD}"],
        ["--accessToken", WORD],
        ["-p", WORD],
        ["--jwt", WORD],
        ["--psk", WORD],
        ["-u", f"me:{WORD}"],
        ["-e", f"ANYTHING={WORD}"],
        [f"--env=ANYTHING={WORD}"],
        ["--header", f"X-Team: {WORD}"],
        [f"Authorization: Bearer {WORD}"],
        [f"postgresql://me:{WORD}@db.example/app"],
        [f"postgresql://me:{WORD}/#?@db.example/app"],
        [f"--url=https://mcp.example/mcp?k={WORD}"],
        [f"jdbc:sqlserver://db.example;pwd={WORD}"],
        ["-c", f"server --password {WORD}"],
        ["--config", f'{{"apiKey":"{WORD}"}}'],
        [f"Server=db;Pwd={WORD}"],
        [f"ghp_{WORD}" + "a1B2" * 7],
        [f"7f{WORD}3c9d41e0"],
    ],
)
def test_a_secret_argument_is_not_recorded(words):
    shown = Target("stdio", ("server", *words)).shown()
    assert shown.startswith("server ")
    assert WORD not in shown


def test_a_variable_repeated_as_an_argument_is_not_recorded(monkeypatch):
    assert WORD not in Target("stdio", ("server", WORD), {"A": WORD}).shown()
    monkeypatch.setenv("SERVICE_TOKEN", WORD)
    assert WORD not in Target("stdio", ("server", WORD)).shown()


@pytest.mark.parametrize(
    "line",
    [
        "npx -y @modelcontextprotocol/server-filesystem@2026.8.31 /srv/files",
        "uvx mcp-server-time==2026.10.19 --local-timezone=Asia/Tokyo",
        "docker run -i --rm -e GITHUB_TOKEN ghcr.io/github/github-mcp-server:latest",
        "python -u server.py -p 8080",
        "npx mcp-remote https://mcp.example/v1/sse --port 8080",
    ],
)
def test_an_ordinary_command_is_recorded_whole(line):
    assert Target("stdio", tuple(line.split())).source() == {"command": line}


def test_a_url_loses_its_credentials_query_and_key_like_segments():
    url = f"https://me:{WORD}@mcp.example:8443/s/{'a1B2' * 6}/mcp?key={WORD}#{WORD}"
    assert Target("http", url=url).source() == {"url": "https://mcp.example:8443/s/<SECRET>/mcp"}


@given(st.lists(st.text("-=:/@?# a1\n\"'", max_size=12), max_size=4))
def test_no_arguments_around_it_reveal_a_flagged_secret(words):
    assert WORD not in Target("stdio", ("server", *words, "--token", WORD, *words)).shown()


def test_a_key_of_letters_alone_is_not_recorded():
    assert Target("stdio", ("server", "xqzvkwjhtpfgbmrc")).shown() == "server <SECRET>"
