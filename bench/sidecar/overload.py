"""Replies in time as a share of capacity, while an overloaded service grows and then degrades."""

import time

from servers import Servers, Tuning
from traffic import Backend, Workers, latencies, print_row

TIMEOUT_MS = 400
# Workers, seconds of work for a request, and calls a second.
PHASES = ((6, 0.030, 500), (24, 0.040, 900), (3, 0.075, 250))
SETTLING_SECONDS = 5
# The peers need a number: the most that the last phase can serve in time, or the least that the second needs.
FIXED_LIMITS = (14, 24)


def tuning(limit: int) -> Tuning:
    return Tuning(
        ballast={"bulkhead": {"limit": "adaptive", "max_wait": "30ms"}, "timeout": f"{TIMEOUT_MS}ms", "retry": False,
                 "breaker": False},
        nginx=f"proxy_read_timeout {TIMEOUT_MS}ms;", nginx_server=f"max_conns={limit}",
        haproxy=(f"timeout server {TIMEOUT_MS}ms", "timeout queue 30ms", f"default-server maxconn {limit}"),
    )


async def trial(servers: Servers, name: str, seconds: int, limit: int) -> str:
    workers, shares = Workers(0, float), []
    proxy = servers.proxy(name, [(await Backend(workers).start()).port], tuning=tuning(limit))
    for count, work, rate in PHASES:
        workers.resize(count, lambda: work)
        await latencies(proxy.port, rate, SETTLING_SECONDS)
        began = time.monotonic()
        in_time = sum(1000 * took <= TIMEOUT_MS for took in await latencies(proxy.port, rate, seconds))
        # Until the last reply, because the service goes on working after the last call.
        shares.append(in_time / (time.monotonic() - began) / (count / work))
    return "".join(f"{share:12.0%}" for share in [*shares, min(shares)])


def measure(servers: Servers, names: list[str], seconds: int) -> None:
    print(f"\nGoodput within {TIMEOUT_MS} ms, as a share of capacity; each phase shows calls/s to capacity")
    phases = [f"{rate}:{count / work:.0f}" for count, work, rate in PHASES]
    print(f"{'':20}" + "".join(f"{title:>12}" for title in [*phases, "worst"]))
    for name in names:
        for limit in (0,) if name == "ballast" else FIXED_LIMITS:
            print_row(f"{name}, {limit or 'adaptive'}", trial(servers, name, seconds, limit))
