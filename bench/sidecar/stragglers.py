"""The tail, when any replica may stall on any request, and a few requests are slow wherever they go."""

import asyncio
import math
import random

from servers import Servers, Tuning
from traffic import Backend, latencies, percentiles, print_row

REPLICAS = 4
CALLS_PER_SECOND = 250
WARM_UP_SECONDS = 3
MEDIAN, SIGMA, HEAVY, STALL = 0.008, 0.25, 0.090, 0.400
ONE_HEAVY_IN, STALL_SHARE = 250, 0.025
# The peers retry after the shortest timeout that a heavy request survives.
TUNING = Tuning(
    ballast={"hedge": {"after": "p95"}},
    nginx="proxy_read_timeout 100ms;",
    haproxy=("timeout server 100ms", "retries 2", "option redispatch 1", "retry-on response-timeout"),
)


async def trial(servers: Servers, name: str, seconds: int) -> str:
    dice = random.Random(0)

    async def serve(head: bytes) -> int:
        heavy = int(head.split()[1][1:]) % ONE_HEAVY_IN == 0
        work = HEAVY if heavy else dice.lognormvariate(math.log(MEDIAN), SIGMA)
        return await asyncio.sleep(work + STALL * (dice.random() < STALL_SHARE), 200)

    replicas = [await Backend(serve).start() for _ in range(REPLICAS)]
    proxy = servers.proxy(name, [replica.port for replica in replicas], tuning=TUNING)
    await latencies(proxy.port, CALLS_PER_SECOND, WARM_UP_SECONDS)
    for replica in replicas:
        replica.targets = []
    times = await latencies(proxy.port, CALLS_PER_SECOND, seconds)
    return f"{percentiles(times)}{sum(len(replica.targets) for replica in replicas) / len(times) - 1:14.1%}"


def measure(servers: Servers, names: list[str], seconds: int) -> None:
    print(f"\n{STALL_SHARE:.1%} of requests stall for {STALL * 1000:.0f} ms, and one in {ONE_HEAVY_IN} needs"
          f" {HEAVY * 1000:.0f} ms anywhere, at {CALLS_PER_SECOND} calls/s")
    print(f"{'':20}{'p50 ms':>10}{'p99 ms':>10}{'extra load':>14}")
    for name in names:
        print_row(name, trial(servers, name, seconds))
