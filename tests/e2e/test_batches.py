"""Events that reach the sidecar in one turn of its loop, with and without io_uring."""

import contextlib
import random
import signal
import sys
import time
from pathlib import Path

import pytest
from harness import echo, eventually, reply, request, section

FORBID = Path(__file__).parent / "harness/forbid.py"
IO_URING_CALLS = {"setup": 425, "enter": 426}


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


@pytest.mark.parametrize("forbidden", [None, *IO_URING_CALLS])
def test_each_caller_in_a_crowd_gets_its_own_reply(rig, forbidden):
    launcher = [sys.executable, FORBID, str(IO_URING_CALLS[forbidden])] if forbidden else []
    sidecar = rig.sidecar(launcher, dependencies={"d": section(rig.backend(echo), timeout="1m")})
    bodies = [random.Random(number).randbytes(number * 200) for number in range(100)]
    clients = [sidecar.connect() for _ in bodies]
    for _ in range(2):
        with paused(sidecar):
            for client, body in zip(clients, bodies):
                client.send(request("POST", body=body))
        assert [client.read_reply().body for client in clients] == bodies


@pytest.mark.parametrize("spoil", [
    lambda upstream: upstream.send(reply(body=b"unasked")),
    lambda upstream: upstream.close(),
    lambda upstream: upstream.reset(),
], ids=["speaks", "closes", "resets"])
def test_a_write_does_not_take_a_connection_that_was_just_spoilt(rig, spoil):
    backend = rig.listener()
    sidecar = rig.proxy(backend)
    client = sidecar.begin()
    upstream = backend.take_request().send(reply())
    client.read_reply()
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
