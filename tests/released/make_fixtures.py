"""Installs the released commit, uses it as a person would, and keeps what it wrote in fixtures/.

    .venv/bin/python -m tests.released.make_fixtures

It needs git, PostgreSQL and a way to install packages. Nothing is edited afterwards, except that
the key and the token give way to placeholders, and some files are renamed (`stored.kept_as`).
"""

import json
import shutil
import subprocess
import tempfile
import time
from contextlib import closing
from datetime import UTC, datetime

from tests.released import front_door, release, stored
from tests.released.front_door import recover, serving, stdio_tool
from tests.released.stored import FIXTURES, KEYS, MADE_IN
from tests.support import events, postgres
from tests.support.home import Home

OWN_FILES = {
    ".claude.json": '{\n  "mcpServers": {\n'
    '    "shop": {"command": "npx", "args": ["@acme/shop"]}\n  }\n}\n',
    ".claude/settings.json": '{\n\t"theme": "dark"\n}\n',
    ".codex/config.toml": '# Mine.\n[mcp_servers.my-demo]\ncommand = "demo"\n',
    ".gemini/settings.json": '{\n  // Mine.\n  "theme": "light"\n}\n',
    ".cursor/mcp.json": '{"mcpServers": {}}\n',
}
EVERY_SETTING = """
from datetime import UTC, datetime
from forecalld import config
day = lambda number: datetime(2026, 1, number, tzinfo=UTC)
config.update({
    "sensor.enabled": True, "sensor.send": "shapes", "sensor.without": ["cursor"],
    "sensor.paused_from": day(2), "sensor.paused_until": day(3),
    "kb.local": False, "kb.key_client": "codex", "kb.since": day(1), "kb.max_megabytes": 120,
    "queue.max_megabytes": 2.5, "queue.max_days": 3,
    "ignore.servers": ["npm:@acme/hr-*"], "ignore.tools": ["drive/export_*"],
    "ignore.projects": ["~/clients"],
    "redact.words": ["Bluebird"], "redact.patterns": [r"TICKET-\\d+"],
    "network.proxy": "http://proxy.example.com:3128", "network.no_proxy": "example.com",
    "network.ca_file": "/etc/acme/ca.pem", "network.ca_folder": "/etc/acme/certs",
    "daemon.idle_minutes": 5, "watch.notify": False, "search.dump_folder": "/srv/lists",
    "clients.codex": "/srv/codex/config.toml",
})
"""
# `kb keys create`, with its dice loaded so that the tests know the key without storing it.
CREATE_KEY = """
import secrets, sys
from forecalld.cli.main import main
secrets.choice = lambda _: sys.argv[1]
sys.exit(main(["kb", "keys", "create", *sys.argv[2:]]))
"""
# What `dump --all` and `login` call to save their files, which spares a server for each.
SEARCH_FILES = """
import sys
from pathlib import Path
from forecalld import config
from forecalld.search import last_dump, session
last_dump.record(Path.home() / "lists", ["shop.json"])
config.update({"search.dump_folder": str(Path.home() / "lists")})
session.save("https://search.example.com", sys.argv[1], {"plan": "trial"})
"""


def released_python(home, program, *words):
    subprocess.check_output([home.bin / "python", "-I", "-c", program, *words], env=home.env)


def tool_list(name, description):
    schema = {"type": "object", "properties": {"id": {"type": "string"}}}
    return json.dumps(
        {"tools": [{"name": name, "description": description, "inputSchema": schema}]}
    )


def record_of(home, tool):
    return home.json("failures", "--tool", tool)[0]["workarounds"][0]["id"]


def work_alone(home):
    for name, text in OWN_FILES.items():
        home.write(name, text)
    (home.path / ".local/bin").mkdir(parents=True)
    (home.path / ".local/bin/forecall").symlink_to(home.bin / "forecall")
    home.run("setup", "--local", "--sensor", "--hook")
    recover(home, "payroll", "`month` is required", after={"month": "May"})
    recover(home, "get_stock", "`sku` is required", after={"sku": "a"})
    stdio_tool(
        home, "--local", "kb_dispute", record_id=record_of(home, "get_stock"), reason="It is wrong."
    )


def work_in_a_team(home, database):
    """Gives the origin of the team's server, which is gone when this returns."""
    for name, limit in (("ann", []), ("bob", ["--rate-limit", "600"]), ("left", [])):
        released_python(home, CREATE_KEY, KEYS[name][-1], name, "--db", database, *limit)
    home.run("kb", "keys", "revoke", "left", "--db", database)
    with serving(home, database) as server:
        home.run(
            "setup", "--url", server.url, "--key", KEYS["ann"], "--sensor", "--hook", "--search"
        )
        recover(home, "list_orders", stored.SINCE, after={"since": "2026-01-01"})
        recover(home, "get_order", "Unknown argument `verbose`", before={"verbose": True})
        recover(home, "set_limit", "`limit` must be a number", {"limit": "5"}, {"limit": 5})
        recover(home, "checkout", "No such `branch`", {"branch": "mian"}, {"branch": "main"})
        recover(home, "list_carts", "401 Unauthorized: call login first", first="login")
        recover(home, "get_rates", "429 Too Many Requests")
        events.run_hook(home, events.call(tool="find", result='{"error": "index is offline"}'))
        home.run("flush")
        failure = {"server": "shop", "error_text": "409 Conflict", "workaround": "Reload it first."}
        confirmed, disputed, deleted = (
            server.tool(KEYS["bob"], "kb_report", tool=tool, **failure)["record_id"]
            for tool in ("save_cart", "save_order", "save_user")
        )
        server.tool(KEYS["ann"], "kb_confirm", record_id=confirmed, outcome="worked")
        server.tool(KEYS["ann"], "kb_dispute", record_id=disputed, reason="It loses edits.")
        home.run("kb", "forget", deleted, "--db", database)
        server.post("/sensor/batch", KEYS["bob"], stored.BATCH).raise_for_status()
        home.run("flush")
    return server.origin


def work_offline(home):
    recover(home, "refund", "`reason` is required for ann@example.com", after={"reason": "late"})
    note = ["--workaround", "Ask for the “admin” rôle.", "--notes", "Only on staging."]
    home.run(
        "kb",
        "add",
        "--server",
        "shop",
        "--tool",
        "purge",
        "--error",
        "403 Forbidden",
        *note,
        "--here",
    )
    line = events.captured(
        "codex-is-error.transcript-line", timestamp=datetime.now(UTC).isoformat()
    )
    transcript = home.write(stored.TRANSCRIPT, json.dumps(line) + "\n")
    events.run_hook(home, events.captured("codex-stop", transcript_path=str(transcript)))
    home.run("watch", "add", home.write("server/tools.json", tool_list("ping", "Ping a host.")))
    home.write("lists/shop.json", tool_list("track_parcel", "Track a parcel on its way."))
    released_python(home, SEARCH_FILES, stored.TOKEN)
    [found] = home.json("search", "track a parcel")["results"]
    outcome = {"call_id": found["call_id"], "outcome": "failure", "notes": "It timed out."}
    stdio_tool(home, "--search", "report_outcome", **outcome)
    return found["call_id"]


def team_answers(home, database):
    commands = {
        "failures": ["failures"],
        "keys": ["kb", "keys", "list"],
        "export": ["kb", "export"],
    }
    return {name: home.json(*words, "--db", database) for name, words in commands.items()}


def keep_home(home):
    """Gives each kept file's mode."""
    modes = {}
    for file in sorted(home.path.rglob("*")):
        if file.is_file() and not file.is_symlink() and not is_passing(file):
            name = file.relative_to(home.path).as_posix()
            content = file.read_bytes()
            for placeholder, secret in stored.SECRETS.items():
                assert file.suffix != ".db" or secret.encode() not in content
                content = content.replace(secret.encode(), placeholder.encode())
            stored.kept_as(name).parent.mkdir(parents=True, exist_ok=True)
            stored.kept_as(name).write_bytes(content)
            modes[name] = f"{file.stat().st_mode & 0o777:o}"
    return modes


def is_passing(file):
    if file.name.endswith("-wal"):
        assert file.stat().st_size == 0, f"{file} still holds data"
    return file.name.endswith(("-wal", "-shm", ".log", ".lock"))


def make_member_and_team(home):
    team = str(FIXTURES / "team.db")
    work_alone(home)
    facts = {"origin": work_in_a_team(home, team), "call_id": work_offline(home)}
    home.run("daemon", "stop")
    home.run("kb", "export", FIXTURES / "export.json")
    commands = ("failures", "log", "report", "status", "watch list")
    facts["member"] = {command: home.json(*command.split()) for command in commands}
    facts["sqlite"] = team_answers(home, team)
    home.run("daemon", "stop")
    return facts | {"own_files": OWN_FILES, "modes": keep_home(home)}


def make_postgres_dump(home):
    with closing(postgres.Cluster()) as cluster:
        url = f"postgresql://kb@127.0.0.1:{cluster.port}/postgres"
        work_alone(home)
        work_in_a_team(home, url)
        dump = [postgres.binaries() / "pg_dump", "--no-owner", "--column-inserts", url]
        lines = subprocess.check_output(dump, text=True).splitlines(keepends=True)
        # Without psql's own commands and the comments, any driver can run it.
        statements = [line for line in lines if not line.startswith(("\\", "--", "\n"))]
        (FIXTURES / "team.sql").write_text("".join(statements))
        return team_answers(home, url)


def make_config(home):
    released_python(home, EVERY_SETTING)
    shutil.copyfile(home.state / "config.toml", FIXTURES / "every-setting.toml")


def main():
    MADE_IN.mkdir()
    try:
        with tempfile.TemporaryDirectory() as source:
            installed = release.install(release.unpack(source), MADE_IN / "venv", ".[postgres]")
        shutil.rmtree(FIXTURES, ignore_errors=True)
        FIXTURES.mkdir()

        def in_new_home(name, make):
            with closing(front_door.use_installation(Home(MADE_IN / name), installed)) as home:
                return make(home)

        facts = in_new_home("home", make_member_and_team)
        facts["postgres"] = in_new_home("second", make_postgres_dump)
        in_new_home("third", make_config)
        facts["packages"] = str(next(MADE_IN.glob("venv/lib/*/site-packages")))
        facts["made_at"] = time.time()
        (FIXTURES / "facts.json").write_text(json.dumps(facts, indent=1) + "\n")
        for file in filter(is_passing, list(FIXTURES.iterdir())):
            file.unlink()
    finally:
        shutil.rmtree(MADE_IN)


if __name__ == "__main__":
    main()
