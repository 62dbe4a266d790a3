"""The stores, and the ways to take each away."""

import asyncio
import contextlib
import sys
from collections.abc import AsyncIterator, Callable
from pathlib import Path

from ..servers import Etcd, Postgres, Server
from .disk import fill
from .faults import Strike
from .fleet import DIES_WITH_US

HOLD_THE_LOCK = """
import sqlite3, sys
connection = sqlite3.connect(sys.argv[1], timeout=60, isolation_level=None)
connection.execute("BEGIN IMMEDIATE")
connection.execute("DELETE FROM ballast_keys")
connection.execute("DELETE FROM ballast_fences")
print(flush=True)
sys.stdin.read()
"""


class Store(contextlib.ExitStack):
    """Its data is on `disk`, and its log in `folder`."""

    def __init__(self, kind: str, folder: Path, disk: Path) -> None:
        super().__init__()
        self._disk, self._file = disk, disk / "store.db"
        self._server: Server | None = None
        self.url = self.sql_url = f"sqlite:{self._file}"
        if kind == "postgres":
            self._server = postgres = self.enter_context(Postgres(folder, disk, max_wal_size="64MB"))
            self.url = self.sql_url = postgres.url
        elif kind == "etcd":  # It keeps only leases, so the sidecars' fences stay in SQLite.
            self._server = etcd = self.enter_context(Etcd(folder, disk))
            self.url = etcd.url

    @property
    def log(self) -> str:
        return self._server.log.read_text(errors="replace") if self._server else ""

    def outages(self) -> dict[str, Strike]:
        if not self._server:
            return {"a process holds the store's lock, and is killed": self._locked}
        server = self._server
        return {"restart of the store": lambda: self._down(server.stop),
                "kill -9 of the store": lambda: self._down(server.kill)}

    @contextlib.asynccontextmanager
    async def full(self) -> AsyncIterator[None]:
        filler = self._disk / "filler"

        async def keep_full() -> None:
            while not freed.is_set():
                await asyncio.to_thread(fill, filler)
                await asyncio.sleep(0.05)

        freed = asyncio.Event()
        filling = asyncio.create_task(keep_full())
        yield
        freed.set()
        await filling
        filler.unlink()
        await self._start()

    def crash(self) -> None:
        """Leaves the store with only what it has written, as SQLite is left when its last user is killed."""
        if self._server:
            self._server.kill()
            self._server.start()

    async def _start(self) -> None:
        if server := self._server:
            await asyncio.to_thread(server.start)

    @contextlib.asynccontextmanager
    async def _down(self, end: Callable[[], None]) -> AsyncIterator[None]:
        await asyncio.to_thread(end)
        yield
        await self._start()

    @contextlib.asynccontextmanager
    async def _locked(self) -> AsyncIterator[None]:
        """The holder has deleted every key and fence, and never commits."""
        holder = await asyncio.create_subprocess_exec(
            *DIES_WITH_US, sys.executable, "-c", HOLD_THE_LOCK, self._file,
            stdin=asyncio.subprocess.PIPE, stdout=asyncio.subprocess.PIPE)
        assert holder.stdout and await holder.stdout.readline(), "the lock could not be taken"
        yield
        holder.kill()
        await holder.wait()
