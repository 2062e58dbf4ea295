"""`forecall status`: the daemon, the calls seen, the queue, the drops and the watches."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from forecalld.cli.output import print_json, say
from forecalld.cli.times import to_the_second
from forecalld.control import daemon_client
from forecalld.doctor.status import read_status
from forecalld.json_values import Json
from forecalld.terminal import paint
from forecalld.text import one_line

LABEL_WIDTH = 13
TROUBLES = ("Dropped", "Last error", "Hook", "Problem")


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON")


def run(args: Namespace) -> int:
    status = read_status()
    if args.json:
        print_json(status)
    else:
        for label, text in (*_rows(status), *_watch_rows(status), *_problem_rows(status)):
            say(paint("red" if label in TROUBLES else "bold", f"{label:<{LABEL_WIDTH}}"), text)
    return 0


def _rows(status: Json) -> Iterator[tuple[str, str]]:
    daemon, calls, queued = status["daemon"], status["calls"], status["queue"]
    idle = "not answering" if daemon_client.holder_pid() else "not running (it starts on demand)"
    yield "Daemon", f"running (pid {daemon['pid']})" if daemon["running"] else idle
    yield "Sensor", _sensor_words(status["sensor"])
    yield "Values", "kept on this machine" if status["advice"]["values"] else "not kept"
    yield "Guard", "on" if status["advice"]["guard"] else "off"
    yield "Destination", _destination_words(status)
    if ceiling := status["sendCeiling"]:
        yield "Ceiling", f"the team's KB takes at most `{ceiling}`, so no more than that is sent"
    yield "Calls", f"{calls['seen']:,} seen, {calls['failed']:,} failed"
    if last := status["lastEvent"]:
        call = one_line(f"{last['server']} / {last['tool']}", 80)
        at = to_the_second(last["at"])
        yield "Last event", f"{at}: {call}, {last['outcome']} ({last['client']})"
    if status["destination"] != "local" or queued["waiting"] or queued["sent"]:
        yield "Queue", f"{queued['waiting']:,} waiting, {queued['sent']:,} sent"
    if dropped := status["dropped"]:
        reasons = ", ".join(f"{reason} {number:,}" for reason, number in dropped.items())
        yield "Dropped", f"{sum(dropped.values()):,} ({reasons})"
    if error := status["lastDeliveryError"]:
        yield "Last error", f"{to_the_second(error['at'])}: {error['message']}"
        yield "", f"hint: {error['hint'] or 'the daemon keeps trying by itself'}"
    if gave_up := status["hookLastGaveUp"]:
        yield "Hook", f"last gave up on the daemon at {to_the_second(gave_up)}"


def _sensor_words(sensor: Json) -> str:
    until = (sensor["pausedUntil"] or "")[:19]
    advice = ", advice too" if sensor["advicePaused"] else ""
    return {
        "on": "on",
        "off": "off, so nothing is learned; `forecall setup --sensor` turns it on",
        "paused": f"paused until {'`forecall resume`' if until == 'resume' else until}{advice}",
        "stopped": "stopped, because the config is broken",
    }[sensor["state"]]


def _destination_words(status: Json) -> str:
    if status["destination"] == "local":
        return "local: nothing leaves this machine"
    if not status["destination"]:
        return "none, so nothing is sent"
    return f"{status['destination']} (send: {status['sensor']['send']})"


def _watch_rows(status: Json) -> Iterator[tuple[str, str]]:
    if status["watches"]:
        from forecalld.watch.summary import lines

        label = "Watching"
        for row in status["watches"]:
            for line in lines(row):
                yield label, line
                label = ""


def _problem_rows(status: Json) -> Iterator[tuple[str, str]]:
    for problem in status["problems"]:
        yield "Problem", problem["message"]
        yield "", f"hint: {problem['hint']}"
