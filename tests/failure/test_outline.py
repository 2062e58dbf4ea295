import re

from hypothesis import given
from hypothesis import strategies as st

from forecalld.failure.outline import TOKEN_BYTES, tokens_of


@given(st.text("aB7_ -.\n\x1féßİ日’😀\ud800\u00a0²"))
def test_a_text_has_a_token_for_each_run_of_letters_and_digits_in_any_case(text):
    words = re.findall(r"[^\W_]+", text.casefold())
    assert tokens_of(text) == b"".join(map(tokens_of, words))
    assert len(tokens_of(text)) == TOKEN_BYTES * len(words)
