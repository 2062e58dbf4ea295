import pytest

from forecalld.checked_json import BadField
from forecalld.team.sensor_body import SentEvent

BODY = {"server": "mail", "tool": "send", "is_error": True}


def test_nulls_unknown_fields_and_half_an_emoji_are_taken():
    body = {**BODY, "tool": "a\ud83d\0", "error_text": None, "env": None, "new\ud83d": 1}
    event = SentEvent.read({"id": "1", "body": body, "detail": {"duration_ms": 1.5, "at": None}})
    assert (event.body.tool, event.body.error_text) == ("a\ufffd\ufffd", "")
    assert event.detail.duration_ms == 1.5


@pytest.mark.parametrize(
    ("body", "detail", "refusal"),
    [
        ({"server": " \n"}, {}, "`server` must be a string that is not empty"),
        ({"tool": "private" * 40}, {}, "`tool` must be at most 256 characters"),
        ({"is_error": "true"}, {}, "`is_error` must be true or false"),
        ({"env": {"client": ["private"]}}, {}, "`client` must be a string"),
        ({"args_shape": "private"}, {}, "`args_shape` must be an object"),
        ({}, {"fingerprint": "ab\n"}, "`fingerprint` must be at most 64 hexadecimal digits"),
        *[
            ({}, {"at": at}, "`at` must be a number from 0 to 100,000,000,000")
            for at in (True, "1", -1, float("nan"), 10**400)
        ],
    ],
)
def test_a_refusal_names_the_field_and_never_quotes_it(body, detail, refusal):
    with pytest.raises(BadField) as raised:
        SentEvent.read({"id": "1", "body": BODY | body, "detail": detail})
    assert str(raised.value) == refusal
