"""CPU time per request over HTTP/2 and gRPC, in clear, under h2load."""

import re
import subprocess
from dataclasses import dataclass, replace
from functools import partial

import cpu
from servers import EVERY_STAGE, HOST, LOAD_CORE, Server, Servers, pinned

GRPC_HEADERS = ("-H", "content-type: application/grpc", "-H", "te: trailers", "-H", "grpc-timeout: 5S")
MESSAGE = b"\0\0\0\0\x64" + bytes(range(100))


@dataclass(frozen=True)
class Case:
    path: str
    size: int
    """Of the reply."""
    http2_to_backends: bool
    streams: int = 32
    """On each of eight connections."""
    is_grpc: bool = False


CASES = {
    "HTTP/2 to 1.1, small": Case("/", 13, False),
    "HTTP/2 to 2, small": Case("/small", 13, True),
    "unary gRPC": Case("/message.grpc", len(MESSAGE), True, is_grpc=True),
    "HTTP/2 to 1.1, 1 MB": Case("/large", 1_000_000, False, streams=2),
    "HTTP/2 to 2, 1 MB": Case("/large", 1_000_000, True, streams=2),
}


def load(case: Case, servers: Servers, proxy: Server) -> int:
    """For one second. Returns how many requests were answered."""
    call = ("-d", str(servers.folder / "message.grpc"), *GRPC_HEADERS) if case.is_grpc else ()
    command = pinned(LOAD_CORE, "h2load", "-D1", "-c8", f"-m{case.streams}", *call,
                     f"http://{HOST}:{proxy.port}{case.path}")
    report = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
    done = re.search(r"\b([1-9]\d*) succeeded, 0 failed, 0 errored", report)
    data = re.search(r"\((\d+)\) data", report)
    # A gRPC failure has the status 200 too, but no message.
    if not done or not data or int(data[1]) < case.size * int(done[1]):
        raise SystemExit(f"Some requests failed, so the figures would mean nothing:\n{report}")
    return int(done[1])


def origin_for(case: Case, servers: Servers) -> Server:
    if not case.http2_to_backends:
        return servers.origin()
    (servers.folder / "small").write_text('{"stock": 12}')
    (servers.folder / "message.grpc").write_bytes(MESSAGE)
    types = servers.folder / "mime.types"
    types.write_text("application/grpc grpc\n")
    grpc = ["--no-content-length", "--trailer=grpc-status: 0", f"--mime-types-file={types}"]
    return servers.nghttpd(grpc if case.is_grpc else [])


def measure(servers: Servers, names: list[str], seconds: int) -> None:
    cpu.print_heading(seconds)
    for title, case in CASES.items():
        with Servers(servers.folder) as own:
            origin = origin_for(case, own)
            # With its default, nginx sends an HTTP/2 caller a large reply at twice the cost.
            tuning = replace(EVERY_STAGE, http2_from_callers=True, http2_to_backends=case.http2_to_backends,
                             nginx="proxy_busy_buffers_size 896k;")
            proxies = {name: own.proxy(name, [origin.port], tuning=tuning) for name in names}
            cpu.compare(title, proxies, partial(load, case, own), seconds)
