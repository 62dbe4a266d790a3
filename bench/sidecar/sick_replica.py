"""Latency from the moment that one of three replicas turns slow without failing."""

from servers import Servers
from traffic import Backend, latencies, percentiles, print_row, taking

WELL, SICK = 0.010, 0.200
CALLS_PER_SECOND = 200
WARM_UP_SECONDS = 2


async def trial(servers: Servers, name: str, seconds: int) -> str:
    replicas = [await Backend(taking(WELL)).start() for _ in range(3)]
    proxy = servers.proxy(name, [replica.port for replica in replicas])
    await latencies(proxy.port, CALLS_PER_SECOND, WARM_UP_SECONDS)
    sick = replicas[0]
    sick.handler, sick.targets = taking(SICK), []
    times = await latencies(proxy.port, CALLS_PER_SECOND, seconds)
    return f"{percentiles(times)}{len(sick.targets) / len(times):16.1%}"


def measure(servers: Servers, names: list[str], seconds: int) -> None:
    print(f"\nOne replica of three goes from {WELL * 1000:.0f} to {SICK * 1000:.0f} ms, at {CALLS_PER_SECOND} calls/s")
    print(f"{'':20}{'p50 ms':>10}{'p99 ms':>10}{'sent to it':>16}")
    for name in names:
        print_row(name, trial(servers, name, seconds))
