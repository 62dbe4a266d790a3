"""Scripted backends, and callers who arrive at random however slowly they are answered."""

import asyncio
import contextlib
import gc
import heapq
import itertools
import math
import random
import time
from collections.abc import Awaitable, Callable, Coroutine
from typing import NamedTuple

from servers import HOST

END_OF_HEAD = b"\r\n\r\n"
NUMBERS = itertools.count()

# Is given the head of a request, and returns the status of its reply.
Handler = Callable[[bytes], Awaitable[int]]


class Answer(NamedTuple):
    is_good: bool
    took: float


class Backend:
    def __init__(self, handler: Handler) -> None:
        self.handler, self.port = handler, 0
        self.targets: list[bytes] = []

    async def start(self, port: int = 0) -> "Backend":
        self._server = await asyncio.start_server(self._serve, HOST, port, backlog=1024)
        self.port = self._server.sockets[0].getsockname()[1]
        return self

    async def _serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with contextlib.closing(writer), contextlib.suppress(OSError, EOFError, asyncio.CancelledError):
            while head := await reader.readuntil(END_OF_HEAD):
                self.targets.append(head.split()[1])
                writer.write(b"HTTP/1.1 %d Scripted\r\nContent-Length: 0" % await self.handler(head) + END_OF_HEAD)


class Workers:
    """Serves in order of arrival, and finishes even the work whose caller has left."""

    def __init__(self, count: int, work: Callable[[], float]) -> None:
        self.free_at, self.work = [0.0] * count, work

    def resize(self, count: int, work: Callable[[], float]) -> None:
        self.free_at, self.work = sorted(heapq.nlargest(count, self.free_at + [0.0] * count)), work

    async def __call__(self, _head: bytes) -> int:
        done = max(time.monotonic(), self.free_at[0]) + self.work()
        heapq.heapreplace(self.free_at, done)
        return await asyncio.sleep(done - time.monotonic(), 200)


def taking(seconds: float) -> Handler:
    return lambda _: asyncio.sleep(seconds, 200)


async def call(port: int, fields: bytes = b"", patience: float = 5) -> int:
    """The status, or 504 if there is none. Each call's target is a new number."""
    with contextlib.suppress(OSError, EOFError, asyncio.TimeoutError):
        reader, writer = await asyncio.open_connection(HOST, port)
        with contextlib.closing(writer):
            writer.write(b"GET /%d HTTP/1.1\r\nHost: bench" % next(NUMBERS) + fields + END_OF_HEAD)
            return int((await asyncio.wait_for(reader.readuntil(END_OF_HEAD), patience)).split()[1])
    return 504


async def send_calls(port: int, rate: int, seconds: float, patience: float = 5) -> list[asyncio.Task[Answer]]:
    """Returns once the last has left. Each is timed from when it was due, so that a stall hides nothing.

    Every proxy gets the same arrivals.
    """
    async def answer(due: float) -> Answer:
        return Answer(await call(port, patience=patience) == 200, time.monotonic() - due)

    gaps, due, calls = random.Random(seconds), time.monotonic(), []
    for _ in range(round(rate * seconds)):
        due += gaps.expovariate(rate)
        await asyncio.sleep(due - time.monotonic())
        calls.append(asyncio.create_task(answer(due)))
    return calls


async def latencies(port: int, rate: int, seconds: float, patience: float = 5) -> list[float]:
    """Sorted. A failure is infinitely slow."""
    answers = await asyncio.gather(*await send_calls(port, rate, seconds, patience))
    return sorted(took if is_good else math.inf for is_good, took in answers)


def percentile(times: list[float], share: float) -> float:
    return sorted(times)[math.ceil(share * len(times)) - 1]


def percentiles(times: list[float]) -> str:
    """The columns p50 and p99, in milliseconds."""
    return "".join(f"{1000 * percentile(times, share):10.1f}" for share in (0.5, 0.99))


def print_row(label: str, trial: Coroutine[None, None, str]) -> None:
    gc.collect()
    gc.disable()  # Its pauses would count as the proxy's.
    print(f"{label:20}{asyncio.run(trial)}", flush=True)
    gc.enable()
