"""Random calls and changes of settings, through a real daemon to a real team's server."""

import gzip
import random

import httpx
import pytest

from tests.support import events, loopback
from tests.support.sensor import Sensor
from tests.support.team import TeamServer

STEPS = 70
SERVERS, TOOLS, FOLDERS = ("alder", "birch"), ("carve", "drill"), ("/work/elm", "/work/fir")
CHOICES = {
    "sensor.enabled": [True, True, True, False],
    "sensor.send": ["results", "results", "failures", "shapes"],
    "ignore.servers": [[], ["alder"]],
    "ignore.tools": [[], ["drill"]],
    "ignore.projects": [[], ["/work/fir"]],
    "redact.words": [[], ["bluebird"]],
}


def relay_to(team, gate):
    """Keeps each request. While the gate is shut it refuses them, so that a queue builds up."""

    class Relay(loopback.Handler):
        def forward(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            if not gate["open"]:
                return self.reply(b"{}", status=503)
            is_packed = self.headers.get("Content-Encoding") == "gzip"
            gate["requests"].append((gzip.decompress(body) if is_packed else body).decode())
            headers = {name: value for name, value in self.headers.items() if name != "Host"}
            url = team.origin + self.path
            answer = httpx.request(
                self.command, url, headers=headers, content=body, trust_env=False
            )
            self.send_response(answer.status_code)
            self.send_header("Forecall-Features", answer.headers["Forecall-Features"])
            self.send_header("Content-Length", str(len(answer.content)))
            self.end_headers()
            return self.wfile.write(answer.content)

        do_GET = do_POST = forward

    return Relay


def make_call(sensor, chance, settings):
    """Gives what may be seen nowhere: the secret, the prose, and any call without consent."""
    server, tool, folder = map(chance.choice, (SERVERS, TOOLS, FOLDERS))
    secret, mark, subject = ("".join(chance.choices("bcdfghjklmnp", k=12)) for _ in range(3))
    prose = f"we buy the {subject} company in spring"
    arguments = {"password": secret, "note": prose}
    text = f"bluebird {mark} must be given, not {secret}: {prose}"
    where = {"cwd": folder, "session_id": f"talk-{chance.randrange(3)}"}
    fails = chance.random() < 0.7
    sensor.send(
        events.call(server, tool, arguments, error=text if fails else None, result=text, **where)
    )
    if fails and chance.random() < 0.5:
        sensor.send(events.call(server, tool, {**arguments, "loose": True}, **where))
    ignored = [name for key in CHOICES if key.startswith("ignore") for name in settings[key]]
    is_allowed = settings["sensor.enabled"] and {server, tool, folder}.isdisjoint(ignored)
    return [secret, subject] if fails and is_allowed else [secret, subject, mark]


@pytest.mark.parametrize("seed", range(2))
def test_nothing_forbidden_is_in_a_request_an_export_or_the_teams_page(make_home, seed):
    chance, gate = random.Random(seed), {"open": False, "requests": []}
    sensor, team = Sensor(make_home("member")), TeamServer(make_home("server")).ready()
    settings = {key: choices[0] for key, choices in CHOICES.items()}
    forbidden, sent = [], ""
    try:
        key = team.new_key()
        with loopback.serving(relay_to(team, gate)) as origin:
            sensor.point_at(f"{origin}/mcp", key)
            sensor.start()
            for step in range(1, STEPS + 1):
                forbidden += make_call(sensor, chance, settings)
                if chance.random() < 0.3:
                    name = chance.choice(list(CHOICES))
                    settings[name] = chance.choice(CHOICES[name])
                    sensor.configure(settings)
                if step % 14 == 0 and settings["sensor.enabled"]:
                    gate |= {"open": True, "requests": []}
                    sensor.home.run("flush")
                    gate["open"], requests = False, "\n".join(gate["requests"])
                    hidden = ("ignore.servers", "ignore.tools", "redact.words")
                    assert [n for kind in hidden for n in settings[kind] if n in requests] == []
                    sent += requests
        page = team.request("GET", "/report", key).raise_for_status().text
    finally:
        team.stop()
    export = sensor.home.run("kb", "export").stdout
    for place in (sent, export, page):
        assert "must be given" in place
        assert [one for one in forbidden if one in place] == []
