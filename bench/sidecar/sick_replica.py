"""Latency from the moment that one of three replicas turns slow without failing."""

import asyncio
import contextlib
import gc
import math
import random
import time

from servers import HOST, Servers

WELL, SICK = 0.010, 0.200
CALLS_PER_SECOND = 200
WARM_UP_SECONDS = 2
END_OF_HEAD = b"\r\n\r\n"


class Replica:
    def __init__(self) -> None:
        self.delay, self.served = WELL, 0

    async def serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with contextlib.closing(writer), contextlib.suppress(OSError, EOFError, asyncio.CancelledError):
            while await reader.readuntil(END_OF_HEAD):
                self.served += 1
                await asyncio.sleep(self.delay)
                writer.write(b"HTTP/1.1 200 OK\r\nContent-Length: 0" + END_OF_HEAD)


async def latency(port: int, due: float) -> float:
    """Counted from when the call was due, so that a stall hides nothing. A failure is infinitely slow."""
    with contextlib.suppress(OSError, EOFError, asyncio.TimeoutError):
        reader, writer = await asyncio.open_connection(HOST, port)
        with contextlib.closing(writer):
            writer.write(b"GET / HTTP/1.1\r\nHost: bench" + END_OF_HEAD)
            if (await asyncio.wait_for(reader.readuntil(END_OF_HEAD), 5)).startswith(b"HTTP/1.1 200"):
                return time.monotonic() - due
    return math.inf


async def sorted_latencies(port: int, seconds: int) -> list[float]:
    """Every proxy gets the same random arrivals, however slowly it answers."""
    gaps, due, calls = random.Random(seconds), time.monotonic(), []
    for _ in range(CALLS_PER_SECOND * seconds):
        due += gaps.expovariate(CALLS_PER_SECOND)
        await asyncio.sleep(due - time.monotonic())
        calls.append(asyncio.create_task(latency(port, due)))
    return sorted(await asyncio.gather(*calls))


async def trial(servers: Servers, name: str, seconds: int) -> str:
    replicas = [Replica() for _ in range(3)]
    listeners = [await asyncio.start_server(replica.serve, HOST, 0) for replica in replicas]
    proxy = servers.proxy(name, [listener.sockets[0].getsockname()[1] for listener in listeners])
    await sorted_latencies(proxy.port, WARM_UP_SECONDS)
    sick = replicas[0]
    sick.delay, sick.served = SICK, 0
    times = await sorted_latencies(proxy.port, seconds)
    for listener in listeners:
        listener.close()
    p50, p99 = (1000 * times[math.ceil(share * len(times)) - 1] for share in (0.5, 0.99))
    return f"{name:8}{p50:10.1f}{p99:10.1f}{sick.served / len(times):16.1%}"


def measure(servers: Servers, names: list[str], seconds: int) -> None:
    print(f"\nOne replica of three goes from {WELL * 1000:.0f} to {SICK * 1000:.0f} ms, at {CALLS_PER_SECOND} calls/s")
    print(f"{'':8}{'p50 ms':>10}{'p99 ms':>10}{'sent to it':>16}")
    gc.disable()  # Its pauses would count as the proxy's.
    for name in names:
        print(asyncio.run(trial(servers, name, seconds)), flush=True)
        gc.collect()
    gc.enable()
