import os
import signal

import pytest
from hypothesis import HealthCheck, settings

from tests.support.fake_kb import FakeKb
from tests.support.home import Home
from tests.support.sensor import Sensor

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.too_slow],
)
# FORECALL_FUZZ=20000 gives each property that many new examples, in place of the seeded few.
if examples := int(os.environ.get("FORECALL_FUZZ", "0")):
    seeded = settings.get_profile("seeded")
    settings.register_profile("fuzz", seeded, derandomize=False, max_examples=examples)
settings.load_profile("fuzz" if examples else "seeded")
# A background job or `nohup` ignores these, and the programs under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)
signal.signal(signal.SIGQUIT, signal.SIG_DFL)
signal.signal(signal.SIGHUP, signal.SIG_DFL)


@pytest.fixture
def make_home(tmp_path):
    homes = []

    def make(name):
        homes.append(Home(tmp_path / name))
        return homes[-1]

    yield make
    for made in homes:
        made.kill_daemon()
    for made in homes:
        made.close()


@pytest.fixture
def home(make_home):
    return make_home("home")


@pytest.fixture(autouse=True)
def _never_the_real_home(tmp_path, monkeypatch):
    """Code that a test calls in its own process sees the same HOME as the `home` fixture."""
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.delenv("FORECALL_HOME", raising=False)
    # Python's readline sets it, and output would then be wrapped.
    monkeypatch.delenv("COLUMNS", raising=False)


@pytest.fixture
def kb():
    fake = FakeKb()
    yield fake
    fake.close()


@pytest.fixture
def sensor(home, kb):
    """The sensor, on and sending to `kb`."""
    return Sensor(home, kb)


@pytest.fixture
def local_sensor(home):
    return Sensor(home)
