"""Contenders for one lease, each of which runs `ballast lease run` again as soon as it ends."""

import asyncio
import collections
import contextlib
import os
import signal
import sys
from dataclasses import dataclass
from pathlib import Path

from .fleet import BALLAST, DIES_WITH_US, assert_no_sanitizer_report

LEASE, TTL = "primary", 2
CONTENDERS = 3


def send(pid: int, number: signal.Signals) -> None:
    with contextlib.suppress(ProcessLookupError):
        os.kill(pid, number)


@dataclass(frozen=True)
class Holder:
    """The ids of its two processes."""

    ballast: int
    writer: int


class Holders:
    def __init__(self, folder: Path, store: str, ports: list[int]) -> None:
        self.by_writer: dict[int, Holder] = {}
        """Those whose command runs."""
        self.seen: collections.Counter[str] = collections.Counter()
        """How the writes ended: "accepted", "failed", or a reason of Ballast's."""
        self.lost = 0
        """The commands that `ballast lease run` ended."""
        self._log = folder / "holders.log"
        self._command = [*DIES_WITH_US, str(BALLAST), "lease", "run", LEASE, "--ttl", f"{TTL}s", "--store", store, "--",
                         sys.executable, "-IS", str(Path(__file__).with_name("writer.py")), *map(str, ports)]

    async def contend(self) -> None:
        while True:
            await self._take_a_turn()
            assert_no_sanitizer_report(self._log.read_text(errors="replace"))
            await asyncio.sleep(0.1)

    async def _take_a_turn(self) -> None:
        with self._log.open("a") as log:
            process = await asyncio.create_subprocess_exec(
                *self._command, stdin=asyncio.subprocess.DEVNULL, stdout=asyncio.subprocess.PIPE, stderr=log)
        assert process.stdout
        try:
            if first_line := await process.stdout.readline():
                holder = self.by_writer[int(first_line)] = Holder(process.pid, int(first_line))
                async for line in process.stdout:
                    self.seen[line.decode().strip()] += 1
                del self.by_writer[holder.writer]
                self.lost += await process.wait() > 0
            await process.wait()
        finally:
            if process.returncode is None:
                process.kill()
                await process.wait()
