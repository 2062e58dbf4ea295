import pytest

from forecalld.cli.layout import Column, fields, table
from forecalld.cli.output import say
from forecalld.line_breaks import break_lines
from forecalld.terminal import cells, paint, styled, uncoloured

HEADS = [
    Column("Tool", overflow="cut"),
    Column("Calls", right=True),
    Column("Why", overflow="break"),
]
ROWS = [
    ("a_very_long_name_of_a_tool", "1,200", "it fails when the cursor is empty"),
    ("検索", "7", ""),
]


@pytest.mark.parametrize(
    "whole",
    [
        "`forecall setup --local --sensor --hook`.",
        "~/Library/Application Support/Claude/config.json",
        r"C:\Program Files (x86)\Forecall\hook.cmd",
        "https://example.com/a-long/path?with=query",
    ],
)
@pytest.mark.parametrize("width", [20, 45, 60])
def test_a_command_a_path_and_a_url_are_never_broken(whole, width):
    text = f"Some words come before {whole} and some more words come after it"
    lines = break_lines(text, width)
    assert any(whole in line for line in lines)
    assert all(len(line) <= width or line == whole for line in lines)
    assert " ".join(lines).split() == text.split()


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("Sensor  off, so nothing is learned", ["Sensor  off, so nothing", "        is learned"]),
        ("  - the names and types of arguments", ["  - the names and types", "    of arguments"]),
        ("forecall kb add: error: no text", ["forecall kb add: error:", "no text"]),
        ("  forecall setup --local --sensor", ["  forecall setup --local --sensor"]),
        (
            "説明がありません。説明を追加してください。",
            ["説明がありません。説明を", "追加してください。"],
        ),
    ],
)
def test_a_broken_line_goes_on_below_its_text(text, lines):
    assert break_lines(text, 24) == lines


def test_only_our_own_colours_are_kept_and_each_ends_with_its_line():
    first, second = break_lines(styled("\x1b[5m ", paint("red", "one two three four")), 20)
    assert first == "\\x1b[5m \x1b[31mone two\x1b[0m"
    assert second == "\x1b[31mthree four\x1b[0m"


def test_a_pipe_gets_whole_plain_lines(capsys, monkeypatch):
    monkeypatch.delenv("COLUMNS", raising=False)
    say(paint("bold", "word"), " word" * 50)
    assert capsys.readouterr().out == "word" + " word" * 50 + "\n"
    assert ROWS[0][0] in table(HEADS, ROWS)[1]


def test_a_table_gives_up_words_and_keeps_numbers(monkeypatch):
    monkeypatch.setenv("COLUMNS", "44")
    assert list(map(uncoloured, table(HEADS, ROWS))) == [
        "Tool               Calls  Why",
        "a_very_long_name…  1,200  it fails when the",
        "                          cursor is empty",
        "検索                   7",
    ]
    assert max(map(cells, fields([("Label", "word " * 30)]))) <= 44
