"""Inflicts a fault, and keeps the evidence that it met work in flight and was felt."""

import asyncio
import collections
import time
from collections.abc import Awaitable, Callable
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass

from .report import Evidence, Plan

# The fault lasts for as long as its context is open.
Strike = Callable[[], AbstractAsyncContextManager[None]]

# Seconds to wait for something that must happen. Only a failing run waits this long.
PATIENCE = 60


async def until(condition: Callable[[], object], seconds: float = PATIENCE) -> bool:
    """Whether it came true in time. No other task runs between its coming true and the return."""
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            return False
        await asyncio.sleep(0.01)
    return True


async def expect(condition: Callable[[], object], otherwise: str) -> None:
    if not await until(condition):
        raise TimeoutError(otherwise)


@dataclass(frozen=True)
class Fault:
    name: str
    strike: Strike
    in_flight: Callable[[], int]
    """How much work it would meet now."""
    symptom: str
    symptoms: Callable[[], int]
    """How often the symptom has been seen so far."""
    lasts: float = 0
    """The least seconds. It goes on until it is felt, and for a moment more."""


class Saboteur:
    def __init__(self, plan: Plan, recovery: Callable[[], Awaitable[None]]) -> None:
        self.evidence: dict[str, Evidence] = collections.defaultdict(Evidence)
        self._recovery = recovery
        # Without the guard some faults cannot be felt, and are not worth waiting for.
        self._tries, self._overtime = (5, 10) if plan.guarded else (1, 3)

    async def inflict(self, fault: Fault) -> None:
        """A fault that nobody felt is inflicted again."""
        evidence = self.evidence[fault.name]
        evidence.symptom = fault.symptom
        for _ in range(self._tries):
            await expect(fault.in_flight, f"nothing was in flight for: {fault.name}")
            in_flight, before = fault.in_flight(), fault.symptoms()
            async with fault.strike():
                await asyncio.sleep(fault.lasts)
                await until(lambda: fault.symptoms() > before, self._overtime)
                await asyncio.sleep(0.3)
                symptoms = fault.symptoms() - before
            evidence.add(in_flight, symptoms)
            await self._recovery()
            if symptoms:
                return
