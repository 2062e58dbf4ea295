import pytest

from forecalld.failure.naming import is_named_in


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("since", "Since is required"),
        ("since", "sinceは必須です"),
        ("pageSize", "page_size is too large"),
        ("page_size", "Page size is too large"),
        ("path", "Invalid path"),
        ("id", "no such ID"),
        ("_id", "bad _id"),
        ("$top", "$top must be positive"),
        ("件名", "件名がありません"),
        ("q", "Missing q"),
        ("a", "expected number at a"),
        ("to", '{"error": "\\"to\\" is required"}'),
        ("to", "400: to must be an address"),
        ("type", "Missing required parameter: type"),
        ("type", "1 validation error\ntype\n  Field required"),
    ],
)
def test_a_name_is_found_as_errors_write_it(name, text):
    assert is_named_in(name, text)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("limit", "unlimited"),
        ("limit", "rate_limit reached"),
        ("a", "missing a number"),
        ("s", "retry in 5 s"),
        ("to", "unable to connect"),
        ("type", "invalid type: expected a string"),
        ("from", "no answer from the server"),
        ("_", "one, two"),
        ("", "anything"),
    ],
)
def test_an_ordinary_word_or_a_part_of_another_name_is_no_mention(name, text):
    assert not is_named_in(name, text)
