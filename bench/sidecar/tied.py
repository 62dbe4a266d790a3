"""Tied requests to replicas whose inbound sidecars have busy queues. The peers have nothing of the kind."""

import random

from servers import HOST, Servers, Tuning, free_port
from traffic import Backend, Workers, latencies, percentiles, print_row

REPLICAS = 4
USUAL, LONG, LONG_SHARE = 0.020, 0.200, 0.03
BUSY_SHARE = 0.8
CALLS_PER_SECOND = round(BUSY_SHARE * REPLICAS / (USUAL + LONG_SHARE * (LONG - USUAL)))
# With the whole budget every call is tied, so the budget cannot be what keeps the share that ran twice low.
CASES = {"untied": Tuning(ballast={}), "tied": Tuning(ballast={"hedge": {"tied": True, "budget": "100%"}})}


async def trial(servers: Servers, tuning: Tuning, seconds: int) -> str:
    dice = random.Random(0)

    def work() -> float:
        return LONG if dice.random() < LONG_SHARE else dice.uniform(USUAL / 2, USUAL * 3 / 2)

    replicas = {free_port(): await Backend(Workers(1, work)).start() for _ in range(REPLICAS)}
    keys = {"bulkhead": {"limit": 1, "max_wait": "5s"}, "peers": [f"{HOST}:{port}" for port in replicas]}
    for port, replica in replicas.items():
        servers.inbound(port, replica.port, keys)
    times = await latencies(servers.proxy("ballast", list(replicas), tuning=tuning).port, CALLS_PER_SECOND, seconds)
    ran = [target for replica in replicas.values() for target in replica.targets]
    return f"{percentiles(times)}{(len(ran) - len(set(ran))) / len(times):14.1%}"


def measure(servers: Servers, names: list[str], seconds: int) -> None:
    if "ballast" not in names:
        return
    print(f"\n{REPLICAS} replicas with one worker each, {BUSY_SHARE:.0%} busy at {CALLS_PER_SECOND} calls/s")
    print(f"{'':20}{'p50 ms':>10}{'p99 ms':>10}{'ran twice':>14}")
    for case, tuning in CASES.items():
        print_row(case, trial(servers, tuning, seconds))
