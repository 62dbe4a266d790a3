"""Requests that fail when one of three supervised replicas is killed, again and again, under load."""

import asyncio
import contextlib
import http.client
import json
import math
import os
import signal
import sys
import time
from pathlib import Path

from servers import HOST, Servers, free_port
from traffic import Backend, latencies, percentiles, print_row, taking

WORK = 0.020
CALLS_PER_SECOND = 500
SECONDS_BETWEEN_KILLS = 2


async def be_a_replica(port: int, folder: Path) -> None:
    await Backend(taking(WORK)).start(port)
    (folder / f"{port}.draft").write_text(str(os.getpid()))
    (folder / f"{port}.draft").replace(folder / f"{port}.pid")
    await asyncio.Event().wait()


async def id_of(path: Path) -> int:
    """Waits until the replica listens."""
    deadline = time.monotonic() + 10
    while not path.exists():
        if time.monotonic() > deadline:
            raise SystemExit(f"the replica on {HOST}:{path.stem} did not start")
        await asyncio.sleep(0.005)
    return int(path.read_text())


async def kill_in_turn(paths: list[Path], seconds: int) -> list[float]:
    """Returns how long each was away."""
    absences, kills = [], max(1, seconds // SECONDS_BETWEEN_KILLS)
    began = time.monotonic()
    for number in range(kills):
        await asyncio.sleep(began + (number + 0.5) * seconds / kills - time.monotonic())
        path = paths[number % len(paths)]
        victim, killed = await id_of(path), time.monotonic()
        path.unlink()
        os.kill(victim, signal.SIGKILL)
        await id_of(path)
        absences.append(time.monotonic() - killed)
    return absences


def attempts_so_far(admin: int) -> int:
    with contextlib.closing(http.client.HTTPConnection(HOST, admin, timeout=5)) as connection:
        connection.request("GET", "/api/status")
        [inbound] = json.load(connection.getresponse())["dependencies"]
    return sum(endpoint["attempts"] for endpoint in inbound["endpoints"])


async def trial(servers: Servers, seconds: int, retries: bool) -> str:
    admin, *ports = (free_port() for _ in range(4))
    commands = {port: [sys.executable, __file__, str(port), str(servers.folder)] for port in ports}
    proxy = servers.supervising(commands, {"retry": retries}, admin)
    paths = [servers.folder / f"{port}.pid" for port in ports]
    for path in paths:
        await id_of(path)
    await latencies(proxy.port, CALLS_PER_SECOND, 1)
    before = attempts_so_far(admin)
    times, absences = await asyncio.gather(
        latencies(proxy.port, CALLS_PER_SECOND, seconds), kill_in_turn(paths, seconds))
    counts = len(absences), len(times), attempts_so_far(admin) - before - len(times), times.count(math.inf)
    return "".join(f"{count:8}" for count in counts) + f"{percentiles(times)}{1000 * max(absences):12.0f}"


def measure(servers: Servers, names: list[str], seconds: int) -> None:
    if "ballast" not in names:
        return
    print(f"\nOne of three supervised replicas is killed, at {CALLS_PER_SECOND} GETs/s of {WORK * 1000:.0f} ms")
    print(f"{'':20}{'kills':>8}{'calls':>8}{'resent':>8}{'failed':>8}{'p50 ms':>10}{'p99 ms':>10}{'back in ms':>12}")
    print_row("ballast", trial(servers, seconds, True))
    print_row("ballast, retry: off", trial(servers, seconds, False))


if __name__ == "__main__":
    asyncio.run(be_a_replica(int(sys.argv[1]), Path(sys.argv[2])))
