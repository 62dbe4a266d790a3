"""The load on a failing service below three hops, of which each may make three attempts."""

import asyncio
import math
import random
import re

from servers import Servers, Tuning
from traffic import Backend, Handler, call, latencies, print_row

HOPS = 3
CALLS_PER_SECOND = 70
# The share of requests that fail at the bottom, and the seconds of health before that. A budget is full after ten.
CASES = {"dead": (1.0, 0), "dead, warm": (1.0, 10), "5% fail": (0.05, 0)}
TUNING = Tuning(
    ballast={"breaker": False},  # It would hide what the retries do.
    nginx="proxy_next_upstream http_503;",
    haproxy=("retries 2", "retry-on 503"),
)


def failing(share: float) -> Handler:
    dice = random.Random(0)
    return lambda _: asyncio.sleep(0, 503 if dice.random() < share else 200)


def passing_on(port: int) -> Handler:
    """A service that forwards `baggage`, as OpenTelemetry does."""
    return lambda head: call(port, b"".join(re.findall(rb"(?i)\r\nbaggage:[^\r]*", head)))


async def trial(servers: Servers, name: str, seconds: int, share: float, warm_up: int) -> str:
    bottom = below = await Backend(failing(0)).start()
    for _ in range(HOPS):
        # nginx tries each entry of its list only once.
        top = servers.proxy(name, [below.port] * (3 if name == "nginx" else 1), tuning=TUNING)
        below = await Backend(passing_on(top.port)).start()
    await latencies(top.port, CALLS_PER_SECOND, warm_up)
    bottom.handler, bottom.targets = failing(share), []
    times = await latencies(top.port, CALLS_PER_SECOND, seconds)
    calls, requests = len(times), len(bottom.targets)
    return f"{calls:8}{requests:10}{requests / calls:9.2f}×{sum(map(math.isfinite, times)) / calls:12.2%}"


def measure(servers: Servers, names: list[str], seconds: int) -> None:
    print(f"\nA failing service {HOPS} hops down, at {CALLS_PER_SECOND} calls/s")
    print(f"{'':20}{'calls':>8}{'requests':>10}{'load':>10}{'succeeded':>12}")
    for case, settings in CASES.items():
        for name in names:
            print_row(f"{case:12}{name}", trial(servers, name, seconds, *settings))
