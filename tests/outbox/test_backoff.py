from email.utils import formatdate

import pytest

from forecalld.net.retry import retry_after
from forecalld.outbox.backoff import retry_delay

NOW = 1_800_000_000


def test_delay_doubles_with_jitter_up_to_a_minute():
    assert [retry_delay(failures, 1) for failures in (1, 2, 3, 7, 10**6)] == [1, 2, 4, 60, 60]
    assert retry_delay(3, 0) == 2


@pytest.mark.parametrize(
    ("header", "seconds"),
    [
        ("7", 7),
        (formatdate(NOW + 90, usegmt=True), 90),
        (formatdate(NOW - 90, usegmt=True), 0),
        ("1e999", 3600),
        *((nonsense, 0) for nonsense in ("", "nan", "-5", "soon")),
    ],
)
def test_retry_after_is_seconds_or_a_date(header, seconds):
    assert retry_after(header, NOW) == seconds
