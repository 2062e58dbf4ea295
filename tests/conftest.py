import pytest
from hypothesis import HealthCheck, settings

from tests.support.home import Home

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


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
