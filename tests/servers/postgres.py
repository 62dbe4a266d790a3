"""A PostgreSQL cluster of its own, with the default durability."""

import contextlib
import itertools
import os
import pwd
import shutil
import signal
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from .server import Server

SUPERUSER = "ballast"
# Any role that a test creates has to give its password.
ACCESS = f"host all {SUPERUSER} 127.0.0.1/32 trust\nhost all all 127.0.0.1/32 scram-sha-256\n"


def program(name: str) -> str:
    """Debian keeps the server's programs off the PATH, in a folder for each version."""
    versions = sorted(Path("/usr/lib/postgresql").glob("*/bin/postgres"), key=lambda path: -float(path.parts[-3]))
    folders = [*(str(path.parent) for path in versions), os.environ["PATH"]]
    if found := shutil.which(name, path=os.pathsep.join(folders)):
        return found
    raise FileNotFoundError(f"{name} is missing: install the package postgresql")


class Postgres(Server):
    """`settings` are those of postgresql.conf."""

    stop_signal = signal.SIGINT

    def __init__(self, folder: Path | str, disk: Path | None = None, **settings: object) -> None:
        super().__init__(folder, disk)
        self.url = self.url_of("postgres")
        self._numbers = itertools.count(1)
        self._settings = {
            "listen_addresses": "127.0.0.1", "port": self.port, "unix_socket_directories": "", "max_connections": 200,
            "dynamic_shared_memory_type": "mmap",  # so that kill -9 leaves nothing in /dev/shm
            **settings}

    def url_of(self, database: str) -> str:
        return f"postgres://{SUPERUSER}@127.0.0.1:{self.port}/{database}"

    def fresh_database(self) -> str:
        """Makes an empty database, and returns its URL."""
        name = f"fresh_{next(self._numbers)}"
        self.sql(f"CREATE DATABASE {name}")
        return self.url_of(name)

    @contextlib.contextmanager
    def temporary_database(self) -> Iterator[str]:
        """Drops it afterwards: its hundreds of files are quick to delete only until they have reached the disk."""
        url = self.fresh_database()
        yield url
        self.sql(f"DROP DATABASE {url.rpartition('/')[2]} WITH (FORCE)")

    def sql(self, statements: str, url: str | None = None) -> str:
        """Returns the rows, one a line, with | between their columns."""
        done = subprocess.run([program("psql"), "-XAtq", "-v", "ON_ERROR_STOP=1", url or self.url],
                              input=statements, capture_output=True, text=True)
        if done.returncode:
            raise RuntimeError(done.stderr)
        return done.stdout.strip()

    def account(self) -> dict[str, Any]:
        if os.geteuid() != 0:
            return {}
        nobody = pwd.getpwnam("nobody")  # PostgreSQL refuses to run as root
        return {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}

    def prepare(self) -> None:
        if account := self.account():
            os.chown(self.data, account["user"], account["group"])
        subprocess.run([program("initdb"), "--no-sync", "--auth=trust", "--encoding=UTF8", "--locale=C",
                        f"--username={SUPERUSER}", self.data],
                       cwd="/", stdout=subprocess.DEVNULL, check=True, **account)
        (self.data / "pg_hba.conf").write_text(ACCESS)

    def command(self) -> list[str]:
        settings = (f"--{name}={value}" for name, value in self._settings.items())
        return [program("postgres"), "-D", str(self.data), *settings]

    def answers(self) -> bool:
        return subprocess.run([program("pg_isready"), "--quiet", "--dbname", self.url]).returncode == 0
