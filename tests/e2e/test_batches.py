"""Events that reach the sidecar in one turn of its loop, with and without io_uring."""

import contextlib
import random
import select
import signal
import sys
import time
from pathlib import Path

import pytest
from harness import echo, eventually, head, reply, request, section

FORBID = Path(__file__).parent / "harness/forbid.py"
IO_URING_CALLS = {"setup": 425, "enter": 426, "register": 427}
# After this many small reads, a connection is read in another way.
HABIT = 6


def threads_are(state, sidecar):
    threads = Path(f"/proc/{sidecar.process.pid}/task").glob("*/stat")
    return all(thread.read_text().rpartition(")")[2].split()[0] == state for thread in threads)


@contextlib.contextmanager
def paused(sidecar):
    """What is sent meanwhile is all found at once, in the order of its arrival."""
    eventually(lambda: threads_are("S", sidecar))
    sidecar.process.send_signal(signal.SIGSTOP)
    try:
        eventually(lambda: threads_are("T", sidecar))
        yield
    finally:
        sidecar.process.send_signal(signal.SIGCONT)


def converse(sidecar, backend, exchanges):
    """Returns both ends of connections that have carried so many exchanges."""
    client = sidecar.begin()
    upstream = backend.take_request().send(reply())
    client.read_reply()
    for _ in range(exchanges - 1):
        client.send(request())
        upstream.read_request()
        upstream.send(reply())
        client.read_reply()
    return client, upstream


@pytest.mark.parametrize("forbidden", [None, *IO_URING_CALLS])
def test_each_caller_in_a_crowd_gets_its_own_reply(rig, forbidden):
    launcher = [sys.executable, FORBID, str(IO_URING_CALLS[forbidden])] if forbidden else []
    sidecar = rig.sidecar(launcher, dependencies={"d": section(rig.backend(echo), timeout="1m")})
    bodies = [random.Random(number).randbytes(number * 200) for number in range(100)]
    clients = [sidecar.connect() for _ in bodies]
    for _ in range(HABIT):
        with paused(sidecar):
            for client, body in zip(clients, bodies):
                client.send(request("POST", body=body))
        assert [client.read_reply().body for client in clients] == bodies


def test_more_regular_callers_than_the_ring_has_room_for_are_all_served(rig):
    sidecar = rig.proxy(rig.backend(echo), timeout="1m")
    clients = [sidecar.connect() for _ in range(40)]
    for _ in range(HABIT):
        for client in clients:
            client.send(request()).read_reply()
    bodies = [random.Random(number).randbytes(40_000) for number in range(len(clients))]
    with paused(sidecar):
        for client, body in zip(clients, bodies):
            client.send(request("POST", body=body))
    assert [client.read_reply().body for client in clients] == bodies


@pytest.mark.parametrize("leaver", [0, 1], ids=["caller", "endpoint"])
def test_the_end_of_a_regular_connection_is_seen_and_passed_on(rig, leaver):
    backend = rig.listener()
    ends = client, upstream = converse(rig.proxy(backend), backend, HABIT)
    client.send(request())
    upstream.read_request()
    upstream.send(reply(body=b"half of it")[:-5])
    client.read_head()
    assert client.read(5) == b"half "
    ends[leaver].close()
    assert ends[1 - leaver].read_to_close() == b""


def test_a_regular_endpoint_is_still_held_back_by_a_caller_that_does_not_read(rig):
    backend = rig.listener()
    client, upstream = converse(rig.proxy(backend), backend, HABIT)
    client.send(request())
    upstream.read_request()
    upstream.send(head("HTTP/1.1 200 OK", {"Content-Length": 1 << 30}))
    pieces, sent = random.Random(1), bytearray()
    while len(sent) < 100 << 20 and select.select([], [upstream.socket], [], 0.3)[1]:
        piece = pieces.randbytes(3000)
        sent += piece[:upstream.socket.send(piece)]
    assert len(sent) < 100 << 20
    client.read_head()
    assert client.read(len(sent)) == sent


def test_the_middle_of_a_large_body_is_passed_on_though_its_sender_pauses(rig):
    backend = rig.listener()
    sidecar = rig.proxy(backend)
    client = sidecar.begin()
    upstream = backend.take_request()
    with paused(sidecar):
        upstream.send(head("HTTP/1.1 200 OK", {"Content-Length": 1 << 20}) + bytes(30_000))
    client.read_head()
    client.read(30_000)
    upstream.send(b"more")
    assert client.read(4) == b"more"


@pytest.mark.parametrize("exchanges", [1, HABIT])
@pytest.mark.parametrize("spoil", [
    lambda upstream: upstream.send(reply(body=b"unasked")),
    lambda upstream: upstream.close(),
    lambda upstream: upstream.reset(),
], ids=["speaks", "closes", "resets"])
def test_a_write_does_not_take_a_connection_that_was_just_spoilt(rig, spoil, exchanges):
    backend = rig.listener()
    sidecar = rig.proxy(backend)
    client, upstream = converse(sidecar, backend, exchanges)
    with paused(sidecar):
        client.send(request("POST", body=b"pay"))
        spoil(upstream)
    backend.take_request().send(reply(body=b"paid"))
    assert client.read_reply().body == b"paid"


def test_a_connection_is_kept_when_its_caller_is_heard_first(rig):
    backend = rig.listener()
    sidecar = rig.proxy(backend)
    client = sidecar.begin()
    upstream = backend.take_request()
    with paused(sidecar):
        client.send(b"GET /next HTTP/1.1\r\n")
        upstream.send(reply())
    client.read_reply()
    client.send(b"Host: localhost\r\n\r\n")
    assert upstream.read_request().target == "/next"


def test_a_reply_that_came_in_time_is_not_lost_because_the_sidecar_was_held_up(rig):
    backend = rig.listener()
    sidecar = rig.proxy(backend, timeout="1s")
    client = sidecar.begin("POST", body=b"pay")
    upstream = backend.take_request()
    with paused(sidecar):
        upstream.send(reply(body=b"paid"))
        time.sleep(1.1)
    assert client.read_reply().body == b"paid"
