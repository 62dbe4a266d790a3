"""A service with no protection of its own: it executes every payment that reaches it, and records each time."""

import asyncio
import collections
import json
import random

from .wire import Message

CUT_SHARE = 0.01


class Ledger:
    def __init__(self, seed: int) -> None:
        self.entries: dict[str, list[Message]] = collections.defaultdict(list)
        """The reply to each execution of each payment. No two are alike."""
        self.cut: set[str] = set()
        """The payments that were executed, and whose connection was then broken."""
        self.executing: dict[int, list[str]] = collections.defaultdict(list)
        """By sidecar, those that are about to be answered."""
        self._seed, self._receipts = seed, 0

    async def execute(self, sidecar: int, request: Message) -> Message | None:
        name = json.loads(request.body)["payment"]
        dice = random.Random(f"{self._seed} {name} {len(self.entries[name])}")
        self._receipts += 1
        # Errors and large replies are stored too, and the large ones elsewhere.
        status = dice.choices(["201 Created", "402 Payment Required", "500 Internal Server Error"], [90, 7, 3])[0]
        note = dice.randbytes(20_000 if dice.random() < 0.01 else 10).hex()
        body = json.dumps({"payment": name, "receipt": self._receipts, "note": note}).encode()
        reply = Message(f"HTTP/1.1 {status}", {"location": f"/receipts/{self._receipts}"}, body)
        self.entries[name].append(reply)
        if dice.random() < CUT_SHARE:
            self.cut.add(name)
            return None
        self.executing[sidecar].append(name)
        await asyncio.sleep(dice.uniform(0, 0.04))
        self.executing[sidecar].remove(name)
        return reply

    def gave(self, name: str, reply: Message) -> bool:
        """Whether the reply has the status, the field and the body that the payment's first execution gave."""
        return any((first.start, first.fields["location"], first.body) ==
                   (reply.start, reply.fields.get("location"), reply.body) for first in self.entries.get(name, [])[:1])
