"""CPU time per request. A machine's speed drifts, so the proxies take turns and rounds are compared in pairs."""

import re
import socket
import ssl
import subprocess
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import median

from servers import CIPHER, EVERY_STAGE, HOST, LOAD_CORE, Server, Servers, Tuning, pinned

COOKIES = "; ".join(f"cookie{number}={'c0ffee' * 6}" for number in range(8))

# Each is a script for wrk, which adds Host.
CASES = {
    "small GET": "",
    "20 headers": f'wrk.headers.Cookie = "{COOKIES}"; for n = 1, 18 do wrk.headers["X-F" .. n] = ("v"):rep(30) end',
    "1 KB POST": 'wrk.method = "POST"; wrk.body = ("x"):rep(1000)',
    "1 MB reply": 'wrk.path = "/large"',
}
TLS_SIDES = {
    "TLS in": replace(EVERY_STAGE, tls_from_callers=True),
    "TLS out": replace(EVERY_STAGE, tls_to_backends=True),
}


def load(script: Path, scheme: str, proxy: Server) -> int:
    """For one second, from 64 connections. Returns how many requests were answered."""
    command = pinned(LOAD_CORE, "wrk", "-t1", "-c64", "-d1s", "-s", str(script), f"{scheme}://{HOST}:{proxy.port}/")
    report = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
    requests = re.search(r"\b([1-9]\d*) requests in", report)
    if not requests or re.search("Non-2xx|Socket errors", report):
        raise SystemExit(f"Some requests failed, so the figures would mean nothing:\n{report}")
    return int(requests[1])


def microseconds_per_request(proxy: Server, one_round: Callable[[Server], int]) -> list[float]:
    """In user space and in total."""
    before = proxy.cpu_seconds()
    requests = one_round(proxy)
    return [1e6 * (end - start) / requests for start, end in zip(before, proxy.cpu_seconds())]


def compare(case: str, proxies: Mapping[str, Server], one_round: Callable[[Server], int], seconds: int) -> None:
    names = list(proxies)
    rounds: dict[str, list[list[float]]] = {name: [] for name in names}
    for number in range(seconds):
        for turn in range(len(names)):
            name = names[(number + turn) % len(names)]
            rounds[name].append(microseconds_per_request(proxies[name], one_round))
    for name in names:
        row = f"{case:22} {name:8}" + "".join(f"{median(kind):10.2f}" for kind in zip(*rounds[name]))
        if name != "ballast" and "ballast" in rounds:
            for ours, theirs in zip(zip(*rounds["ballast"]), zip(*rounds[name])):
                row += f"{median(a / b if b else float('inf') for a, b in zip(ours, theirs)):13.2f}"
        print(row, flush=True)


def check_cipher(proxy: Server, pem: str) -> None:
    context = ssl.create_default_context(cafile=pem)
    with context.wrap_socket(socket.create_connection((HOST, proxy.port)), server_hostname=HOST) as connection:
        if CIPHER not in (chosen := connection.cipher() or ()):
            raise SystemExit(f"A proxy chose {chosen} and not {CIPHER}, so the figures could not be compared")


def measure_with(servers: Servers, names: list[str], seconds: int, tuning: Tuning, cases: Mapping[str, str]) -> None:
    origin, script = servers.origin(tuning.tls_to_backends), servers.folder / "case.lua"
    proxies = {name: servers.proxy(name, [origin.port], tuning=tuning) for name in names}
    for proxy in proxies.values() if tuning.tls_from_callers else ():
        check_cipher(proxy, servers.pem)
    for case, text in cases.items():
        script.write_text(text)
        compare(case, proxies, partial(load, script, "https" if tuning.tls_from_callers else "http"), seconds)


def print_heading(seconds: int) -> None:
    print(f"\nCPU per request: median of {seconds} interleaved rounds, and of Ballast's ratio to the peer in each")
    print(f"{'':31}{'user µs':>10}{'total µs':>10}{'user ratio':>13}{'total ratio':>13}")


def measure_tls(servers: Servers, names: list[str], seconds: int) -> None:
    print_heading(seconds)
    for side, tuning in TLS_SIDES.items():
        cases = {f"{side}, {case}": CASES[case] for case in ("small GET", "1 MB reply")}
        measure_with(servers, names, seconds, tuning, cases)


def measure(servers: Servers, names: list[str], seconds: int) -> None:
    print_heading(seconds)
    measure_with(servers, [name for name in names if name != "nghttpx"], seconds, EVERY_STAGE, CASES)
    measure_tls(servers, names, seconds)
