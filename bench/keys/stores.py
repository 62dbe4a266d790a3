"""The two stores, each with its default durability, on the disk that holds the temporary folder."""

import abc
import contextlib
import os
import re
import sqlite3
import subprocess
from pathlib import Path

from tests.servers import Postgres
from tests.servers.postgres import program

WITHOUT_HTTP = Path(os.environ.get("KEYS_BENCH", Path(__file__).parents[2] / "build/bench/bench/keys/keys_bench"))

# What the sidecar stores of the service's reply is about this long.
REPLY_BYTES = 150

PGBENCH_SCRIPT = f"""
\\set a random(1, 9000000000000000000)
\\set b random(1, 9000000000000000000)
INSERT INTO ballast_keys (id, request, caller, owner, run, created, until, ttl, archive, service, scope, name, summary)
  VALUES (int8send(:a) || int8send(:b), '{"r" * 16}', '{"c" * 16}', 1, :a, :now, :now, 86400000, 0, 'bench', '',
          '{"k" * 32}', 'POST /pay') ON CONFLICT (id) DO NOTHING;
UPDATE ballast_keys SET expires = (date_part('epoch', now()) * 1000)::bigint + ttl, status = 200,
  reply = '{"x" * REPLY_BYTES}' WHERE id = int8send(:a) || int8send(:b);
"""


class Store(abc.ABC):
    url: str
    random_id: str
    """In SQL."""

    @abc.abstractmethod
    def sql(self, statement: str) -> str:
        """The first value of the result."""

    @abc.abstractmethod
    def settle(self) -> None:
        """Does the upkeep that the work so far has left, so that it falls into nobody's turn."""

    def stock(self, count: int) -> None:
        """Leaves so many keys: copies, under random ids, of one that the sidecar stored."""
        same = "request, caller, owner, run, created, until, ttl, archive, status, scope, name, summary, reply"
        self.sql(f"""
            WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < {count})
            INSERT INTO ballast_keys (id, expires, service, {same})
            SELECT {self.random_id}, expires - {count} + n, summary, {same}
            FROM numbers, (SELECT * FROM ballast_keys WHERE status = 200 LIMIT 1) AS model""")
        self.trim()

    def trim(self) -> None:
        """Removes all but the stock, whose service is named like its summary."""
        self.sql("DELETE FROM ballast_keys WHERE service <> summary")
        self.sql("DELETE FROM ballast_large_replies")
        self.settle()

    def count(self) -> int:
        return int(self.sql("SELECT count(*) FROM ballast_keys WHERE expires > 0"))

    def without_http(self, way: str, seconds: int) -> float:
        return float(subprocess.check_output([WITHOUT_HTTP, self.url, str(seconds), str(REPLY_BYTES), way]))


class SqliteStore(Store):
    random_id = "randomblob(16)"

    def __init__(self, path: Path) -> None:
        self.path, self.url = path, f"sqlite:{path}"

    def sql(self, statement: str) -> str:
        with contextlib.closing(sqlite3.connect(self.path, timeout=60, isolation_level=None)) as connection:
            connection.execute("PRAGMA cache_size = -500000")
            return str((connection.execute(statement).fetchone() or [""])[0])

    def settle(self) -> None:
        self.sql("PRAGMA wal_checkpoint(RESTART)")


class PostgresStore(Store):
    random_id = "uuid_send(gen_random_uuid())"

    def __init__(self, server: Postgres) -> None:
        self.server, self.url = server, server.fresh_database()

    def sql(self, statement: str) -> str:
        return self.server.sql(statement, self.url)

    def settle(self) -> None:
        self.sql("VACUUM ANALYZE ballast_keys; CHECKPOINT")

    def pgbench(self, callers: int, threads: int, seconds: int) -> float:
        options = f"-n -M prepared -c {callers} -j {threads} -T {seconds} -D now=1800000000000 -f -".split()
        report = subprocess.check_output([program("pgbench"), *options, self.url], input=PGBENCH_SCRIPT, text=True)
        return float(re.findall(r"tps = ([\d.]+) \(without initial connection time\)", report)[0])
