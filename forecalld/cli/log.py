"""`forecall log`: the exact bodies that were sent lately, and those that are queued."""

import json
import time
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from typing import Any

from forecalld import paths
from forecalld.cli.output import print_json, warn
from forecalld.control import daemon_client
from forecalld.json_values import json_for_terminal

FOLLOW_SECONDS = 0.25
Entry = dict[str, Any]


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("-f", "--follow", action="store_true", help="keep printing new ones")
    parser.add_argument(
        "--json",
        action="store_true",
        help="add each one's id, and the detail that a team's server also gets",
    )


def run(args: Namespace) -> int:
    if args.follow:
        for entry in _follow():
            _print_line(entry, args.json)
        return 0
    entries = _entries(0) if paths.database_file().exists() else []
    if args.json:
        print_json([_described(entry) for entry in entries])
    elif not entries:
        warn("nothing is queued, and nothing was sent since the daemon started")
    else:
        for entry in entries:
            _print_line(entry, as_json=False)
    return 0


def _entries(after: int) -> list[Entry]:
    """What was sent, then what is queued after that place in the queue."""
    queued: list[Entry] = []
    while (page := daemon_client.request("outbox.log", after=after))["queued"]:
        queued += page["queued"]
        after = queued[-1]["seq"]
    sent = {entry["id"]: {**entry, "state": "sent"} for entry in page["sent"]}
    return [*sent.values(), *({**e, "state": "queued"} for e in queued if e["id"] not in sent)]


def _follow() -> Iterator[Entry]:
    daemon_client.start()
    after = 0
    shown: set[str] = set()
    while True:
        # Following must not bring back a daemon that the user stopped.
        if daemon_client.probe():
            entries = _entries(after)
            yield from (e for e in entries if e["state"] == "queued" or e["id"] not in shown)
            shown = {entry["id"] for entry in entries if entry["state"] == "sent"}
            after = max([after, *(e["seq"] for e in entries if e["state"] == "queued")])
        time.sleep(FOLLOW_SECONDS)


def _described(entry: Entry) -> Entry:
    body, detail = json.loads(entry["body"]), json.loads(entry["detail"])
    return {"state": entry["state"], "id": entry["id"], "body": body, "detail": detail}


def _print_line(entry: Entry, as_json: bool) -> None:
    line = json.dumps(_described(entry)) if as_json else f"{entry['state']:<7}{entry['body']}"
    print(json_for_terminal(line), flush=True)
