"""Keyed payments through three sidecars: none runs twice, and none that was acknowledged is lost."""

import asyncio
import contextlib
import json
import random
from collections.abc import AsyncIterator, Callable, Iterator
from pathlib import Path

from .callers import UNKNOWN, Callers, Payment
from .faults import PATIENCE, Fault, Saboteur, expect
from .fleet import SIZE, Sidecar, ballast, fleet, killed, paused
from .ledger import Ledger
from .report import Evidence, Plan, Report
from .stores import Store
from .wire import Message

# An owner that has been silent for 10 s is taken for dead.
LONG_PAUSE = 10
AUDITORS = 32


class Trial:
    def __init__(self, plan: Plan, store: Store, ledger: Ledger, sidecars: list[Sidecar]) -> None:
        self.plan, self.store, self.ledger, self.sidecars = plan, store, ledger, sidecars
        self.callers = Callers(plan, [sidecar.port for sidecar in sidecars])
        self.saboteur = Saboteur(plan, self.recovery)
        self.dice = random.Random(plan.seed)

    def faults(self) -> Iterator[Fault]:
        """One round. A kill comes early, so that its keys become unknown while the rest goes on."""
        callers, (first, second, third) = self.callers, self.dice.sample(range(SIZE), SIZE)

        def at_the_ledger() -> int:
            return sum(map(len, self.ledger.executing.values()))

        yield Fault("kill -9 of a sidecar", lambda: killed([self.sidecars[first]]),
                    lambda: len(self.ledger.executing[first]),
                    "broken connections", lambda: callers.seen[first, "broken"])
        yield Fault("kill -9 of every sidecar", lambda: killed(self.sidecars), at_the_ledger,
                    "broken connections", lambda: callers.count("broken"))
        yield Fault("SIGSTOP of a sidecar", lambda: paused(self.sidecars[second]),
                    lambda: len(self.ledger.executing[second]),
                    "timeouts", lambda: callers.seen[second, "silent"], lasts=self.dice.uniform(0.2, 1.2))
        for name, strike in self.store.outages().items():
            yield Fault(name, strike, at_the_ledger, "store-unavailable", lambda: callers.count("store-unavailable"))
        if self.plan.full_disk:
            yield Fault("a full disk", self.store.full, at_the_ledger,
                        "store-unavailable for lack of space", self.refusals_for_space())
        yield self.long_pause(third)

    def refusals_for_space(self) -> Callable[[], int]:
        """Counts refusals only once a log has newly named their cause."""
        def mentions() -> int:
            logs = self.store.log + "".join(sidecar.log for sidecar in self.sidecars)
            return logs.count("No space left on device") + logs.count("disk is full")

        mentioned, refused = mentions(), self.callers.count("store-unavailable")
        return lambda: self.callers.count("store-unavailable") - refused if mentions() > mentioned else 0

    def long_pause(self, victim: int) -> Fault:
        caught: list[Payment] = []

        @contextlib.asynccontextmanager
        async def strike() -> AsyncIterator[None]:
            caught.extend(self.callers.payments[name] for name in self.ledger.executing[victim])
            async with paused(self.sidecars[victim]):
                yield

        return Fault("SIGSTOP of a sidecar until it is taken for dead", strike,
                     lambda: len(self.ledger.executing[victim]), "of them told outcome-unknown",
                     lambda: sum(payment.told_unknown for payment in caught), lasts=LONG_PAUSE)

    async def recovery(self) -> None:
        before = self.callers.seen.copy()
        await expect(lambda: all(self.callers.seen[number, "ran"] > before[number, "ran"] for number in range(SIZE)),
                     "a sidecar takes no payments any more")

    async def sabotage(self) -> None:
        await self.recovery()
        for _ in range(self.plan.rounds):
            for fault in self.faults():
                await self.saboteur.inflict(fault)

    async def run(self) -> None:
        async with asyncio.TaskGroup() as tasks:
            faults = tasks.create_task(self.sabotage())
            await self.callers.keep_paying(lambda: not faults.done() or len(self.callers.payments) < self.plan.payments)

    async def audit(self) -> dict[str, Message]:
        """Kills everything, so that only the store's files remain, and then asks about each payment once more."""
        async with asyncio.timeout(PATIENCE):
            while await self.keys("--running"):
                await asyncio.sleep(0.2)
        async with killed(self.sidecars):
            self.store.crash()
        waiting, answers = iter(self.callers.payments.values()), {}

        async def auditor() -> None:
            for payment in waiting:
                answers[payment.name] = await self.callers.ask(payment, self.dice)

        await asyncio.gather(*(auditor() for _ in range(AUDITORS)))
        return answers

    async def keys(self, *options: str) -> set[str]:
        """Without options, those whose outcome is unknown."""
        listing = await ballast("keys", "list", "--store", self.store.url, "--json", "--limit", "100000", *options)
        return {key["key"] for key in json.loads(listing)["keys"]}

    def evidence(self) -> dict[str, Evidence]:
        done, cut = self.callers.mischief, self.ledger.cut
        told = sum(self.callers.payments[name].told_unknown for name in cut)
        return {
            "a payment is sent again after its reply": Evidence(
                "replays", done["twice"], done["twice"], done["repeated"]),
            "a payment is sent to all three at once": Evidence(
                "met key-in-progress", done["at once"], done["at once"], done["raced"]),
            "a caller leaves before the reply": Evidence("replays", done["left"], done["left"], done["recovered"]),
            "the ledger executes, and sends no reply": Evidence(UNKNOWN, len(cut), len(cut), told),
            **self.saboteur.evidence}


async def prove(plan: Plan, folder: Path, store: Store) -> Report:
    ledger = Ledger(plan.seed)
    rules = {"idempotency": {"required": True}} if plan.guarded else {}
    async with fleet(folder, store.sql_url, rules, ledger.execute) as sidecars:
        trial = Trial(plan, store, ledger, sidecars)
        await trial.run()
        payments = trial.callers.payments
        acknowledged = [payment for payment in payments.values() if payment.acknowledgements]
        answers = await trial.audit()
        listed = await trial.keys()
    unknown = {name for name, answer in answers.items() if answer.reason == UNKNOWN} | ledger.cut
    report = Report(plan, {
        "payments": len(payments), "sends": trial.callers.seen.total(),
        "executions": sum(map(len, ledger.entries.values())), "acknowledged": len(acknowledged),
        "unknown": len(unknown), "of those never executed": len(unknown - ledger.entries.keys()),
    }, trial.evidence())
    report.check("no payment ran twice", [name for name, entries in ledger.entries.items() if len(entries) > 1])
    report.check("each acknowledged payment is in the ledger, and still replays its reply", [
        payment.name for payment in acknowledged
        if "idempotent-replayed" not in answers[payment.name].fields
        or not all(ledger.gave(payment.name, reply) for reply in payment.acknowledgements)])
    report.check("`ballast keys` lists exactly the payments whose outcome is unknown", unknown ^ listed)
    report.check_faults()
    return report
