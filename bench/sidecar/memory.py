"""Resident memory when idle, and for each idle connection that has made one request."""

import contextlib
import http.client
import resource
import select
import time

from servers import HOST, Server, Servers

CONNECTIONS = 10_000
# nginx starts to close idle connections when fewer than a sixteenth of its slots are free.
CAPACITY = CONNECTIONS + 1000


def resident_with_connections(proxy: Server) -> int:
    with contextlib.ExitStack() as held:
        closures = select.poll()
        for _ in range(CONNECTIONS):
            client = held.enter_context(contextlib.closing(http.client.HTTPConnection(HOST, proxy.port, timeout=10)))
            client.request("GET", "/")
            reply = client.getresponse()
            if not reply.read() or reply.status != 200 or reply.will_close:
                raise SystemExit(f"A request was answered {reply.status}, with {reply.getheaders()}")
            closures.register(client.sock, select.POLLIN)
        resident = proxy.resident_bytes()
        if closed := closures.poll(0):
            raise SystemExit(f"The proxy closed {len(closed)} connections, so the figure would mean nothing")
    return resident


def measure(servers: Servers, names: list[str], _seconds: int) -> None:
    _, hard_limit = resource.getrlimit(resource.RLIMIT_NOFILE)
    if hard_limit < CAPACITY + 1000:
        raise SystemExit(f"This needs {CAPACITY + 1000} descriptors, but `ulimit -Hn` is {hard_limit}")
    resource.setrlimit(resource.RLIMIT_NOFILE, (hard_limit, hard_limit))
    origin = servers.origin()
    print(f"\nResident memory, with one thread\n{'':8}{'idle MB':>10}   bytes per connection, at {CONNECTIONS:,}")
    for name in names:
        proxy = servers.proxy(name, [origin.port], CAPACITY)
        time.sleep(0.5)
        idle = proxy.resident_bytes()
        each = (resident_with_connections(proxy) - idle) / CONNECTIONS
        print(f"{name:8}{idle / 1e6:10.1f}{each:10.0f}", flush=True)
