"""Callers who send a payment again, to any sidecar, until they know what became of it."""

import asyncio
import collections
import json
import random
from collections.abc import Callable
from dataclasses import dataclass, field

from .faults import PATIENCE
from .report import Plan
from .wire import HOST, Message, call

MOST_OPEN = 300
UNKNOWN = "outcome-unknown"


@dataclass
class Payment:
    name: str
    acknowledgements: list[Message] = field(default_factory=list)
    """Every reply of the service's that a caller was given."""
    told_unknown: bool = False

    def request(self) -> Message:
        fields = {"host": HOST, "idempotency-key": self.name, "content-type": "application/json"}
        return Message("POST /payments HTTP/1.1", fields, json.dumps({"payment": self.name}).encode())


class Callers:
    def __init__(self, plan: Plan, ports: list[int]) -> None:
        self.payments: dict[str, Payment] = {}
        self.seen: collections.Counter[tuple[int, str]] = collections.Counter()
        """How the sends to each sidecar ended: "ran", "replayed", a reason of Ballast's, or one of `call`'s."""
        self.mischief: collections.Counter[str] = collections.Counter()
        self._plan, self._ports = plan, ports

    def count(self, ending: str) -> int:
        return sum(self.seen[sidecar, ending] for sidecar in range(len(self._ports)))

    async def keep_paying(self, wanted: Callable[[], bool]) -> None:
        room = asyncio.Semaphore(MOST_OPEN)
        async with asyncio.TaskGroup() as open_payments:
            while wanted():
                for _ in range(self._plan.rate // 50):
                    await room.acquire()
                    name = f"payment-{len(self.payments)}"
                    self.payments[name] = Payment(name)
                    paying = open_payments.create_task(self._pay(self.payments[name]))
                    paying.add_done_callback(lambda _: room.release())
                await asyncio.sleep(0.02)

    async def ask(self, payment: Payment, dice: random.Random) -> Message:
        """Sends until the reply is the service's, or says that the outcome is unknown."""
        pause = 0.05
        async with asyncio.timeout(3 * PATIENCE):
            while True:
                reply = await self._send(payment, dice.randrange(len(self._ports)), dice.choice([0.5, 1, 6]))
                if isinstance(reply, Message) and reply.reason in (None, UNKNOWN):
                    return reply
                await asyncio.sleep(dice.uniform(0, pause := min(2 * pause, 1)))

    async def _pay(self, payment: Payment) -> None:
        dice = random.Random(f"{self._plan.seed} {payment.name}")
        way = dice.choices(["plainly", "twice", "at once", "hanging up"], [70, 10, 10, 10])[0]
        if way == "at once":
            replies = await asyncio.gather(*(self._send(payment, number, 1) for number in range(len(self._ports))))
            self.mischief["raced"] += "key-in-progress" in [got.reason for got in replies if isinstance(got, Message)]
        elif way == "hanging up":
            port = dice.choice(self._ports)
            if (reply := await call(port, payment.request(), dice.uniform(0.002, 0.03))) == "silent":
                self.mischief["left"] += 1
                reply = await self.ask(payment, dice)
                self.mischief["recovered"] += "idempotent-replayed" in reply.fields
            self._note(payment, reply)
        if not payment.acknowledgements and not payment.told_unknown:
            await self.ask(payment, dice)
        if way == "twice":
            reply = await self.ask(payment, dice)
            self.mischief["repeated"] += "idempotent-replayed" in reply.fields
        self.mischief[way] += 1

    async def _send(self, payment: Payment, sidecar: int, patience: float) -> Message | str:
        reply = await call(self._ports[sidecar], payment.request(), patience)
        self.seen[sidecar, self._note(payment, reply)] += 1
        return reply

    @staticmethod
    def _note(payment: Payment, reply: Message | str) -> str:
        if isinstance(reply, str):
            return reply
        if reply.reason:
            payment.told_unknown |= reply.reason == UNKNOWN
            return reply.reason
        if reply not in payment.acknowledgements:
            payment.acknowledgements.append(reply)
        return "replayed" if "idempotent-replayed" in reply.fields else "ran"
