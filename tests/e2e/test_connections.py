"""Keep-alive and pipelining towards callers, and the pool towards endpoints."""

import socket
import time

import pytest
from harness import assert_made_by_ballast, echo, reply, request, statuses


def test_connections_are_reused_on_both_sides(rig):
    backend = rig.backend(echo)
    client = rig.proxy(backend).connect()
    for body in (b"one", b"", b"three"):
        assert client.send(request("PUT", body=body)).read_reply().body == body
    assert len(backend.connections) == 1


def test_a_caller_who_asks_to_close_closes_only_its_own_connection(rig):
    backend = rig.backend()
    sidecar = rig.proxy(backend)
    client = sidecar.begin(fields={"Connection": "close"})
    assert (client.read_reply()["Connection"], client.read_to_close()) == ("close", b"")
    assert sidecar.call().status == 200
    assert len(backend.connections) == 1


@pytest.mark.parametrize("first", [reply(fields={"Connection": "close"}), reply() + reply(body=b"unasked")],
                         ids=["asks-to-close", "says-too-much"])
def test_a_doubtful_connection_is_not_reused(rig, first):
    backend = rig.listener()
    client = rig.proxy(backend).begin()
    backend.take_request().send(first)
    assert client.read_reply().body == b"ok"
    client.send(request())
    backend.take_request().send(reply(body=b"second"))
    assert client.read_reply().body == b"second"


def test_a_busy_connection_retires_with_age(rig):
    backend = rig.backend()
    sidecar = rig.proxy(backend, max_connection_age="200ms", retry=False)
    for _ in range(10):
        assert sidecar.call().status == 200
        time.sleep(0.03)
    assert len(backend.connections) >= 2


def test_only_an_idempotent_request_reuses_a_connection_idle_for_over_a_second(rig):
    backends = {method: rig.backend() for method in ("GET", "POST")}
    sidecars = {method: rig.proxy(backend) for method, backend in backends.items()}
    for sidecar in sidecars.values():
        sidecar.call()
    time.sleep(1.1)
    assert statuses(sidecar.call(method) for method, sidecar in sidecars.items()) == [200, 200]
    assert [len(backend.connections) for backend in backends.values()] == [1, 2]


def test_a_get_that_meets_an_idle_close_is_resent_and_the_breaker_is_unmoved(rig):
    backend = rig.listener()
    client = rig.proxy(backend, retry=False, breaker={"min_calls": 1, "window": 1}).begin()
    upstream = backend.take_request().send(reply())
    for _ in range(15):  # More than the retry budget holds.
        assert client.read_reply().status == 200
        client.send(request())
        upstream.read_request()
        upstream.close()
        upstream = backend.take_request().send(reply())


def test_a_post_that_meets_an_idle_close_is_not_resent(rig):
    backend = rig.backend(lambda got: reply() if got.method == "GET" else None)
    sidecar = rig.proxy(backend)
    sidecar.call()
    assert_made_by_ballast(sidecar.call("POST", body=b"pay"), 502, "connection-lost", "maybe")
    assert [got.method for got in backend.requests] == ["GET", "POST"]


def test_pipelined_requests_are_answered_in_order(rig):
    def first_is_slow(got):
        time.sleep(0.1 if got.body == b"0" else 0)
        return echo(got)

    bodies = [str(number).encode() for number in range(200)]
    client = rig.proxy(rig.backend(first_is_slow)).connect()
    client.send(b"".join(request("POST", body=body) for body in bodies))
    assert [client.read_reply().body for _ in bodies] == bodies


def test_the_body_of_a_refused_request_is_never_read_as_a_request(rig):
    backend = rig.backend()
    sidecar = rig.proxy(backend, routes=[{"match": "POST /*", "rate_limit": {"rate": "1/h"}}])
    sidecar.call("POST")
    client = sidecar.connect()
    client.send(request("POST", body=request("GET", "/inside")) + request(fields={"Connection": "close"}))
    assert client.read_reply().status == 429
    client.read_to_close()
    assert "/inside" not in [got.target for got in backend.requests]


@pytest.mark.parametrize("leave", [
    lambda client: client.close(),
    lambda client: client.reset(),
    lambda client: client.socket.shutdown(socket.SHUT_WR),
], ids=["close", "reset", "half-close"])
def test_a_caller_who_leaves_cancels_the_attempt_and_counts_for_nothing(rig, leave):
    backend = rig.listener()
    sidecar = rig.proxy(backend, timeout="5m", bulkhead={"limit": 1}, breaker={"min_calls": 1, "window": 1})
    client = sidecar.begin("GET", "/abandoned")
    upstream = backend.take_request()
    leave(client)
    assert upstream.read_to_close() == b""
    client, upstream = sidecar.begin("GET", "/next"), backend.accept()
    assert upstream.read_request().target == "/next"
    upstream.send(reply())
    assert client.read_reply().status == 200
