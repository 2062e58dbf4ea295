"""Redaction, suspicion and grouping: ordinary texts, the worst ones known, and the first call."""

import json
import statistics
import subprocess
import sys
from functools import partial

from forecalld.failure.fingerprint import template
from forecalld.failure.suspect import error_line
from redaction import args_shape, redact, secret_values
from tests.bench.measure import duration, seconds
from tests.redaction.texts import ORDINARY, hostile, wide_arguments

FIRST_CALL = """
import json, re, sys, time, typing
text = json.load(sys.stdin)
start = time.perf_counter()
import redaction
redaction.redact(text)
print(time.perf_counter() - start)
"""


def best(action, rounds):
    return min(seconds(action) for _ in range(rounds))


def first_call(text):
    command = [sys.executable, "-c", FIRST_CALL]
    return float(subprocess.check_output(command, input=json.dumps(text), text=True))


def run():
    for name, text in ORDINARY.items():
        taken = statistics.median(seconds(partial(redact, text)) for _ in range(300))
        yield duration(f"Redact 2 KB: {name}", taken, 1)
    for job, action in (
        ("Redact", redact),
        ("Suspect", error_line),
        ("Group", partial(template, arguments={"query": "a a.a 1"})),
    ):
        taken, unit = max((best(partial(action, text), 3), u) for u, text in hostile(20_000))
        yield duration(f"{job} the worst 20 KB found ({unit[:16]!r} repeated)", taken, 50)
    taken = statistics.median(first_call(ORDINARY["traceback"]) for _ in range(7))
    yield duration("Import redaction and redact a first traceback", taken)
    arguments = {"owner": "a", "repo": "b", "issue_number": 1, "body": "c", "access_token": "d"}
    yield duration("Shape of five arguments", best(partial(args_shape, arguments), 300))
    for job, action in (("Shape", args_shape), ("Secrets", secret_values)):
        taken, kind = max(
            (best(partial(action, wide), 3) / len(json.dumps(wide)) * 1e6, kind)
            for kind, wide in wide_arguments().items()
        )
        yield duration(f"{job} of the worst arguments found, for each MB ({kind})", taken, 100)
    taken = max(best(partial(error_line, text * 10), 50) for text in ORDINARY.values())
    yield duration("Look for a failure in a 20 KB result", taken)
