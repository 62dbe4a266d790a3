"""CPU time per request. A machine's speed drifts, so the proxies take turns and rounds are compared in pairs."""

import re
import subprocess
from statistics import median

from servers import HOST, LOAD_CORE, Server, Servers, pinned

COOKIES = "; ".join(f"cookie{number}={'c0ffee' * 6}" for number in range(8))

# Each is a script for wrk, which adds Host.
CASES = {
    "small GET": "",
    "20 headers": f'wrk.headers.Cookie = "{COOKIES}"; for n = 1, 18 do wrk.headers["X-F" .. n] = ("v"):rep(30) end',
    "1 KB POST": 'wrk.method = "POST"; wrk.body = ("x"):rep(1000)',
    "1 MB reply": 'wrk.path = "/large"',
}


def microseconds_per_request(proxy: Server, script: str) -> list[float]:
    """In user space and in total, over one second of load from 64 connections."""
    command = pinned(LOAD_CORE, "wrk", "-t1", "-c64", "-d1s", "-s", script, f"http://{HOST}:{proxy.port}/")
    before = proxy.cpu_seconds()
    report = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
    requests = re.search(r"\b([1-9]\d*) requests in", report)
    if not requests or re.search("Non-2xx|Socket errors", report):
        raise SystemExit(f"Some requests failed, so the figures would mean nothing:\n{report}")
    return [1e6 * (end - start) / int(requests[1]) for start, end in zip(before, proxy.cpu_seconds())]


def measure(servers: Servers, names: list[str], seconds: int) -> None:
    origin, script = servers.origin(), servers.folder / "case.lua"
    proxies = {name: servers.proxy(name, [origin.port]) for name in names}
    print(f"\nCPU per request: median of {seconds} interleaved rounds, and of Ballast's ratio to the peer in each")
    print(f"{'':21}{'user µs':>10}{'total µs':>10}{'user ratio':>13}{'total ratio':>13}")
    for case, text in CASES.items():
        script.write_text(text)
        rounds: dict[str, list[list[float]]] = {name: [] for name in names}
        for number in range(seconds):
            for turn in range(len(names)):
                name = names[(number + turn) % len(names)]
                rounds[name].append(microseconds_per_request(proxies[name], str(script)))
        for name in names:
            row = f"{case:12} {name:8}" + "".join(f"{median(kind):10.2f}" for kind in zip(*rounds[name]))
            if name != "ballast" and "ballast" in rounds:
                for ours, theirs in zip(zip(*rounds["ballast"]), zip(*rounds[name])):
                    row += f"{median(a / b if b else float('inf') for a, b in zip(ours, theirs)):13.2f}"
            print(row, flush=True)
