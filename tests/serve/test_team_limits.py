from forecalld.team.limits import RateLimiter


def test_a_key_is_admitted_again_after_the_wait_that_it_was_told():
    limiter = RateLimiter()
    assert [limiter.seconds_to_wait("key", 3, 0) for _ in range(5)] == [0, 0, 0, 20, 20]
    assert [limiter.seconds_to_wait("key", 3, now) for now in (19.5, 20.1, 20.1)] == [1, 0, 20]


def test_a_long_rest_earns_no_more_than_a_minutes_requests():
    limiter = RateLimiter()
    limiter.seconds_to_wait("key", 2, 0)
    assert [limiter.seconds_to_wait("key", 2, 9_000) for _ in range(3)] == [0, 0, 30]
