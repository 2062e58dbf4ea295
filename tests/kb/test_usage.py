from forecalld.kb.store import usage
from tests.report.sample import observation


def test_a_busy_day_keeps_an_even_and_bounded_sample(db):
    with db.transaction():
        for ms in range(1200):
            usage.count_call(db, observation(id=f"call-{ms}", at=5, duration_ms=ms))
        usage.count_call(db, observation(at=5, error="broke"))
    (row,) = usage.read_days(db, 0, 0)
    sample = set(usage.milliseconds(row.durations))
    assert (row.calls, row.failures, row.timed, len(sample)) == (1201, 1, 1200, usage.SAMPLE_SIZE)
    thirds = [sum(ms // 400 == third for ms in sample) for third in range(3)]
    assert all(100 < count < 167 for count in thirds), thirds


def test_pruning_keeps_the_day_that_it_falls_in(db):
    for day in (1, 2, 3):
        usage.count_call(db, observation(at=day * usage.DAY_SECONDS + 5))
    usage.prune(db, 2.5 * usage.DAY_SECONDS)
    assert sorted(row.day for row in usage.read_days(db, 0, 9)) == [2, 3]
