"""A throw-away PostgreSQL cluster on loopback, from Debian's binaries."""

import os
import pwd
import shutil
import signal
import socket
import subprocess
import tempfile
import uuid
from contextlib import contextmanager
from pathlib import Path

from tests.support import outside
from tests.support.waiting import wait_until

# Few connections, taken in turn, so that each client meets what the others left behind.
PGBOUNCER = """[databases]
{name} = host=127.0.0.1 port={database_port} user=kb
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = {port}
unix_socket_dir =
auth_type = any
pool_mode = transaction
default_pool_size = 2
server_round_robin = 1
"""


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def binaries():
    """Debian keeps the server's programs off the PATH. None where there are none."""
    found = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb")) or [shutil.which("initdb")]
    return found[-1] and Path(found[-1]).resolve().parent


class Cluster:
    def __init__(self):
        self._bin = binaries() or Path(outside.program("initdb")).parent
        self._folder = Path(tempfile.mkdtemp(prefix="forecall-postgres-"))
        self._options = {"cwd": self._folder, "env": {"LC_ALL": "C"}}
        if os.geteuid() == 0:
            # PostgreSQL refuses to run as root.
            user = pwd.getpwnam("nobody")
            os.chown(self._folder, user.pw_uid, user.pw_gid)
            self._options |= {"user": user.pw_uid, "group": user.pw_gid, "extra_groups": []}
        self.port = free_port()
        command = [
            self._bin / "initdb",
            "-D",
            "data",
            "-U",
            "kb",
            "-A",
            "trust",
            "-E",
            "UTF8",
            "-N",
        ]
        subprocess.run(command, check=True, capture_output=True, **self._options)
        self.start()

    def new_database(self):
        """The URL of an empty schema, which is far quicker to make than a database."""
        import psycopg

        url = f"postgresql://kb@127.0.0.1:{self.port}/postgres"
        name = f"kb_{uuid.uuid4().hex}"
        with psycopg.connect(url, autocommit=True) as connection:
            connection.execute(f"CREATE SCHEMA {name}")
        return f"{url}?options=-csearch_path%3D{name}"

    @contextmanager
    def pooled_database(self):
        """The URL of an empty database behind a PgBouncer in transaction mode."""
        import psycopg

        program = shutil.which("pgbouncer", path="/usr/sbin") or outside.program("pgbouncer")
        name, port = f"kb_{uuid.uuid4().hex}", free_port()
        with psycopg.connect(f"postgresql://kb@127.0.0.1:{self.port}/postgres") as connection:
            connection.autocommit = True
            connection.execute(f"CREATE DATABASE {name}")
        settings = self._folder / f"{name}.ini"
        settings.write_text(PGBOUNCER.format(name=name, database_port=self.port, port=port))
        settings.chmod(0o644)
        pooler = subprocess.Popen([program, settings], stderr=subprocess.DEVNULL, **self._options)
        try:
            self._wait_for(port)
            yield f"postgresql://kb@127.0.0.1:{port}/{name}"
        finally:
            pooler.kill()
            pooler.wait(60)

    def start(self):
        address = ["-h", "127.0.0.1", "-p", str(self.port)]
        command = [self._bin / "postgres", "-D", "data", "-k", "", *address]
        self._process = subprocess.Popen(command, stderr=subprocess.DEVNULL, **self._options)
        self._wait_for(self.port)

    def _wait_for(self, port):
        ready = [self._bin / "pg_isready", "-q", "-U", "kb", "-h", "127.0.0.1", "-p", str(port)]
        wait_until(lambda: subprocess.run(ready).returncode == 0, 60, "PostgreSQL")

    def crash(self):
        """An immediate shutdown, after which the next start replays the log."""
        self._process.send_signal(signal.SIGQUIT)
        self._process.wait(60)

    def close(self):
        self.crash()
        shutil.rmtree(self._folder)
