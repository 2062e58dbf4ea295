import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from forecalld.clients import jsonc


def test_comments_trailing_commas_and_a_bom_are_read_and_strings_left_alone():
    text = '\ufeff// a\n{"url": "http://a/*b*/", /* c */ "list": ["x,]", 1, // d\n],}'
    assert jsonc.loads(text) == {"url": "http://a/*b*/", "list": ["x,]", 1]}


@pytest.mark.parametrize("text", ["{,}", "[1,,]", "{} /* open", "{} /*/", '{"a": "b}', "{} x"])
def test_what_no_client_reads_is_refused(text):
    with pytest.raises(json.JSONDecodeError):
        jsonc.loads(text)


def test_an_error_names_the_line_in_the_file():
    with pytest.raises(json.JSONDecodeError) as caught:
        jsonc.loads('/* one\ntwo */ {\n"a": oops}')
    assert (caught.value.lineno, caught.value.colno) == (3, 6)


@pytest.mark.parametrize("piece", ["[", "/*", '"\\', ", ", '\\"', "{ "])
def test_long_runs_are_refused_without_backtracking(piece):
    with pytest.raises(ValueError, match=r"."):
        jsonc.loads(piece * 100_001)


@given(st.text('{}[],:"\\/*\n \ufeff1a\ud800'))
def test_every_character_keeps_its_position(text):
    plain = jsonc.strict(text)
    assert all(new in (old, " ") for old, new in zip(text, plain, strict=True))
