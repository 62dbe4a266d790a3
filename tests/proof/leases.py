"""Holders of a lease write through fenced sidecars: the resource never takes a lower token after a higher one."""

import asyncio
import contextlib
import random
import signal
from collections.abc import AsyncIterator, Iterator
from pathlib import Path
from typing import NamedTuple

from ..servers.keeper import children
from .faults import Fault, Saboteur, expect, until
from .fleet import SIZE, Sidecar, fleet, killed, paused
from .holders import CONTENDERS, LEASE, TTL, Holder, Holders, send
from .report import Plan, Report
from .stores import Store
from .wire import Message

# The fence lets a write that it has lost sight of be in flight for this long, so no write may take longer.
RUN_LIMIT = 5
SLOW_WRITE = 0.8


class Write(NamedTuple):
    token: int
    writer: int


class Resource:
    """Takes every write that reaches it. A write takes effect at its end, and so a slow one can be overtaken."""

    def __init__(self, seed: int) -> None:
        self.taken: list[Write] = []
        self.pending: list[tuple[int, Write]] = []
        """Each with the number of its sidecar."""
        self.slow_writer = self.slow_writes = 0
        self._dice = random.Random(seed)

    async def take(self, sidecar: int, request: Message) -> Message:
        write = Write(int(request.fields["x-token"]), int(request.body))
        self.pending.append((sidecar, write))
        self.slow_writes += (slow := write.writer == self.slow_writer)
        await asyncio.sleep(SLOW_WRITE if slow else self._dice.uniform(0, 0.04))
        self.pending.remove((sidecar, write))
        self.taken.append(write)
        return Message("HTTP/1.1 200 OK", {})

    @property
    def highest(self) -> Write:
        return max(self.taken, default=Write(0, 0))

    def stale_writes(self) -> Iterator[str]:
        """A token that two holders share counts too."""
        highest = Write(0, 0)
        for write in self.taken:
            if write.token > highest.token:
                highest = write
            elif write != highest:
                yield f"{write} after {highest}"


class Trial:
    def __init__(self, plan: Plan, store: Store, resource: Resource, sidecars: list[Sidecar], holders: Holders) -> None:
        self.plan, self.store, self.resource, self.sidecars, self.holders = plan, store, resource, sidecars, holders
        self.saboteur = Saboteur(plan, self.recovery)
        self.dice = random.Random(plan.seed)

    def leader(self) -> Holder:
        return self.holders.by_writer[self.resource.highest.writer]

    def leader_in_flight(self) -> int:
        writer = self.resource.highest.writer
        return sum(write.writer == writer for _, write in self.resource.pending) * (writer in self.holders.by_writer)

    def grants(self) -> int:
        return len({write.token for write in self.resource.taken})

    def faults(self) -> Iterator[Fault]:
        seen, in_flight, victim = self.holders.seen, self.leader_in_flight, self.dice.randrange(SIZE)

        def through_victim() -> int:
            return sum(sidecar == victim for sidecar, _ in self.resource.pending)

        yield Fault("a holder ends with slow writes in flight", self.leaving, in_flight, "new holders", self.grants)
        yield Fault("kill -9 of a holder", self.killing, in_flight, "new holders", self.grants)
        yield Fault("SIGSTOP of a holder past its lease; it writes again", self.pausing, in_flight,
                    "stale-token", lambda: seen["stale-token"])
        yield Fault("SIGSTOP of a sidecar while the holder changes", lambda: self.leaving_behind(victim),
                    lambda: in_flight() and through_victim(), "new holders", self.grants)
        for name, strike in self.store.outages().items():
            yield Fault(name, strike, in_flight, "holders stood down", lambda: self.holders.lost)
        yield Fault("kill -9 of a sidecar", lambda: killed([self.sidecars[victim]]), through_victim,
                    "failed writes", lambda: seen["failed"])

    @contextlib.asynccontextmanager
    async def leaving(self) -> AsyncIterator[None]:
        leader = self.leader()
        self.resource.slow_writer, before = leader.writer, self.resource.slow_writes
        await until(lambda: self.resource.slow_writes > before, SLOW_WRITE)
        send(leader.writer, signal.SIGUSR1)
        yield

    @contextlib.asynccontextmanager
    async def leaving_behind(self, victim: int) -> AsyncIterator[None]:
        leader = self.leader()
        async with paused(self.sidecars[victim]):
            send(leader.writer, signal.SIGUSR1)
            await asyncio.sleep(1)
        yield

    @contextlib.asynccontextmanager
    async def killing(self) -> AsyncIterator[None]:
        leader = self.leader()
        send(leader.ballast, signal.SIGKILL)
        yield

    @contextlib.asynccontextmanager
    async def pausing(self) -> AsyncIterator[None]:
        """The command wakes when another holder has written, and before anything can tell it to stop."""
        leader = self.leader()
        grants, frozen = self.grants(), descendants(leader.ballast)
        for pid in frozen:
            send(pid, signal.SIGSTOP)
        await until(lambda: self.grants() > grants, 5 * TTL)
        send(leader.writer, signal.SIGCONT)
        yield
        for pid in frozen:
            send(pid, signal.SIGCONT)
        await expect(lambda: leader.writer not in self.holders.by_writer or self.grants() == grants,
                     "a holder went on without its lease")

    async def recovery(self) -> None:
        before = len(self.resource.taken)
        await expect(lambda: len(self.resource.taken) > before + 2 * SIZE and self.leader_in_flight(),
                     "nobody writes any more")

    async def run(self) -> None:
        async with asyncio.TaskGroup() as tasks:
            contenders = [tasks.create_task(self.holders.contend()) for _ in range(CONTENDERS)]
            for _ in range(self.plan.rounds):
                for fault in self.faults():
                    await self.saboteur.inflict(fault)
            for contender in contenders:
                contender.cancel()


def descendants(pid: int) -> list[int]:
    return [pid, *(member for child in children(pid) for member in descendants(child))]


async def prove(plan: Plan, folder: Path, store: Store) -> Report:
    resource = Resource(plan.seed)
    fence = {"fence": {"lease": LEASE, "run_limit": f"{RUN_LIMIT}s"}} if plan.guarded else {}
    rules: dict[str, object] = {"trust": ["127.0.0.1/32"], "timeout": f"{RUN_LIMIT}s", **fence}
    async with fleet(folder, store.sql_url, rules, resource.take) as sidecars:
        holders = Holders(folder, store.url, [sidecar.port for sidecar in sidecars])
        trial = Trial(plan, store, resource, sidecars, holders)
        await trial.run()
    figures = {"holders": trial.grants(), "writes taken": len(resource.taken), "refused": holders.seen["stale-token"]}
    report = Report(plan, figures, trial.saboteur.evidence)
    report.check("no write was taken after one with a higher token", list(resource.stale_writes()))
    report.check_faults()
    return report
