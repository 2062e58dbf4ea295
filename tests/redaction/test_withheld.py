"""Results that the daemon withholds whole, because no rule could find the secret in them."""

from forecalld.clients.events.model import Call, Event
from forecalld.config_schema import Config, Sensor
from forecalld.sensor.digests import Digests
from forecalld.sensor.directory import Callee
from forecalld.sensor.observe import Arrival, observe
from redaction import MAX_SECRETS


def observed_text(tool, arguments, result, failed=False):
    arrival = Arrival("id", 0.0, Callee("shop", "", tool), "https://kb.example.com")
    config = Config(Sensor(enabled=True, send="results"))
    call = Call("shop", tool, arguments, result, failed)
    return observe(Event("claude-code", "", "talk", ""), call, arrival, config, Digests(b"k")).text


def test_a_secret_that_was_asked_for_is_withheld_and_a_refusal_is_kept():
    assert observed_text("get_secret", {"name": "db"}, "marmalade") == "<SECRET>"
    assert observed_text("get_secret", {"name": "db"}, "not found", failed=True) == "not found"
    assert observed_text("get_recipe", {"name": "jam"}, "marmalade") == "marmalade"


def test_a_result_is_withheld_when_the_call_passed_too_many_secrets_to_look_for():
    rows = [{"password": f"tulip{n}"} for n in range(MAX_SECRETS + 1)]
    assert observed_text("add", {"rows": rows}, f"bad tulip{MAX_SECRETS}", True) == "<SECRET>"
    assert observed_text("add", {"rows": rows[:9]}, "bad tulip8", True) == "bad <SECRET>"
