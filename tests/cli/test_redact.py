import json
import subprocess

import pytest

from tests.support.home import BIN


def configure(home, text):
    home.write(home.state / "config.toml", text)


def test_text_passes_through_uncut_with_its_bytes(home):
    filler = b"caf\xe9 \x1b[0m\r\n" * 5000
    command = [BIN / "forecall", "redact"]
    done = subprocess.run(
        command, input=filler + b"pwd=sunshine", env=home.env, capture_output=True
    )
    assert (done.returncode, done.stdout, done.stderr) == (0, filler + b"pwd=<SECRET>", b"")


def test_jsonl_answers_line_for_line(home):
    texts = ["to kim@example.com\nnow", "", "\ud800 日本"]
    done = home.run("redact", "--jsonl", stdin="".join(json.dumps(t) + "\n" for t in texts))
    assert list(map(json.loads, done.stdout.splitlines())) == ["to <EMAIL>\nnow", *texts[1:]]


@pytest.mark.parametrize(
    "line", [b"plain", b"12", b"[" * 9999, b'"a" "b"', b'"\xff"'], ids=range(5)
)
def test_jsonl_refuses_a_line_that_is_no_string(home, line):
    done = home.run("redact", "--jsonl", stdin=b'"fine"\n' + line, status=2)
    assert done.stdout == '"fine"\n'
    assert "line 2 is not a JSON string" in done.stderr


def test_explain_names_the_rule_and_never_the_value(home):
    done = home.run("redact", "--explain", stdin="ok\nmail kim@example.com, pwd=sunshine\n")
    assert done.stdout == "ok\nmail <EMAIL>, pwd=<SECRET>\n"
    assert done.stderr.splitlines() == [
        "2:6: <EMAIL> by email, length 15",
        "2:27: <SECRET> by assigned-value, length 8",
    ]


def test_the_users_words_and_patterns_apply(home):
    configure(home, "[redact]\nwords = ['heron']\npatterns = ['ACME-\\d+']\n")
    done = home.run("redact", "--explain", stdin="Heron owns ACME-7")
    assert done.stdout == "<SECRET> owns <SECRET>"
    assert "user-word" in done.stderr
    assert "user-pattern-1" in done.stderr


@pytest.mark.parametrize("setting", ["words = [", "patterns = ['(a+)+$']"])
def test_a_broken_config_is_refused(home, setting):
    configure(home, f"[redact]\n{setting}\n")
    done = home.run("redact", stdin="heron", status=2)
    assert done.stdout == ""
    assert "line 2" in done.stderr
