import pytest

from tests.support.sensor import Sensor

OPTIONS = ()


@pytest.mark.slow
def test_flush_says_that_a_sync_was_refused_though_the_queue_is_empty(team, home):
    Sensor(home).point_at(team.url, team.new_key("gone"))
    assert home.run("flush").stdout == "The queue is empty.\n"
    team.command("keys", "revoke", "gone")
    flushed = home.run("flush", status=0)
    assert "workarounds were not swapped" in flushed.stdout
    assert "HTTP 401: it refused the key" in flushed.stderr
    assert "forecall setup --key KEY" in flushed.stderr
