"""A PostgreSQL server of the tests' own, on loopback. Run as a module, it says whether one is installed."""

import os
import secrets
import shutil
import socket
import subprocess
import sys
import tempfile
from itertools import count
from pathlib import Path

import psycopg


def programs():
    """Debian keeps the server's programs off the path."""
    found = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"), key=lambda path: float(path.parts[-3]))
    initdb = found[-1] if found else shutil.which("initdb")
    return initdb and Path(initdb).resolve().parent


class Postgres:
    """Benchside gets a role with no special rights, as it would in a lab. `durable` is for benchmarks."""

    def __init__(self, *, durable=False):
        self._durable, self._password, self._numbers = durable, secrets.token_hex(), count()
        self._user = "nobody" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root

    def __enter__(self):
        self._folder = Path(tempfile.mkdtemp(prefix="benchside-postgres-"))
        (self._folder / "password").write_text(self._password)
        for path in (self._folder, self._folder / "password") if self._user else ():
            shutil.chown(path, self._user)
        with socket.create_server(("127.0.0.1", 0)) as listener:
            self._port = listener.getsockname()[1]
        access = ["--username=postgres", "--pwfile=password", "--auth=scram-sha-256"]
        self._run("initdb", "--no-sync", "--no-locale", "--encoding=UTF8", *access)
        with (self._folder / "data" / "postgresql.conf").open("a") as settings:
            settings.write(f"listen_addresses = '127.0.0.1'\nport = {self._port}\nfsync = {self._durable}\n")
            # Far from UTC, so that a time which loses its zone shows.
            settings.write("unix_socket_directories = ''\ntimezone = 'Pacific/Auckland'\n")
        self.start()
        self._administer(f"CREATE ROLE benchside LOGIN PASSWORD '{self._password}'")
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self._folder)

    def start(self):
        self._run("pg_ctl", "start", "--log=log")

    def stop(self):
        self._run("pg_ctl", "stop", "--mode=fast")

    def new_database(self, encoding="UTF8"):
        name = f"home{next(self._numbers)}"
        self._administer(f"CREATE DATABASE {name} OWNER benchside ENCODING {encoding} TEMPLATE template0")
        return self._url("benchside", name)

    def drop(self, url):
        self._administer(f"DROP DATABASE {url.rpartition('/')[2]} WITH (FORCE)")

    def _url(self, user, database):
        return f"postgresql://{user}:{self._password}@127.0.0.1:{self._port}/{database}"

    def _administer(self, statement):
        with psycopg.connect(self._url("postgres", "postgres"), autocommit=True) as connection:
            connection.execute(statement)

    def _run(self, program, *arguments):
        command = [programs() / program, *arguments, "--pgdata=data"]
        subprocess.run(command, cwd=self._folder, user=self._user, stdout=subprocess.DEVNULL, check=True)


if __name__ == "__main__":
    sys.exit(not programs())
