"""What is sent again, where and when."""

import email.utils
import random
import socket
import time

import pytest
from harness import CHUNKED, LAST_CHUNK, answer, assert_made_by_ballast, chunk, echo, free_address, in_turn, reply
from harness import statuses

QUICK = {"backoff": "1ms"}
KEY = {"Idempotency-Key": "order-17"}


@pytest.mark.parametrize("jitter", ["full", "equal", "decorrelated", "none"])
def test_a_read_is_retried_until_it_succeeds(rig, jitter):
    backend = rig.backend(in_turn(None, reply(503), reply()))
    assert rig.proxy(backend, retry={**QUICK, "jitter": jitter}).call().body == b"ok"
    assert len(backend.requests) == len(backend.connections) == 3


def test_the_backoff_grows(rig):
    backend = rig.backend(answer(500))
    rig.proxy(backend, retry={"backoff": "50ms", "multiplier": 3, "jitter": "none"}).call()
    first, second, third = (got.arrived for got in backend.requests)
    assert second - first >= 0.049 and third - second >= 0.149


@pytest.mark.parametrize("size", [10, 300_000])
def test_the_last_reply_is_returned_as_it_was(rig, size):
    backend = rig.backend(in_turn(*(reply(503, digit * size, {"X-Try": int(digit)}) for digit in (b"1", b"2", b"3"))))
    got = rig.proxy(backend, retry=QUICK).call()
    assert (got.status, got["X-Try"], got.reason, got.body) == (503, "3", None, b"3" * size)


@pytest.mark.parametrize("retry, status, attempts", [
    (QUICK, 404, 1), (QUICK, 501, 1), (QUICK, 429, 3), (False, 503, 1),
    ({**QUICK, "statuses": [501]}, 501, 3), ({**QUICK, "statuses": [501]}, 503, 1),
])
def test_only_the_listed_statuses_are_retried(rig, retry, status, attempts):
    backend = rig.backend(answer(status))
    assert rig.proxy(backend, retry=retry).call().status == status
    assert len(backend.requests) == attempts


@pytest.mark.parametrize("idempotent, method, fields, attempts", [
    ("methods", "PUT", {}, 3), ("methods", "DELETE", {}, 3), ("methods", "PATCH", {}, 1), ("methods", "POST", KEY, 1),
    ("keyed", "POST", KEY, 3), ("keyed", "POST", {}, 1), ("always", "POST", {}, 3), ("never", "PUT", KEY, 1),
])
def test_only_an_idempotent_request_is_sent_again(rig, idempotent, method, fields, attempts):
    backend = rig.backend(answer(503))
    assert rig.proxy(backend, retry=QUICK, idempotent=idempotent).call(method, "/", fields, b"pay").status == 503
    assert [got.body for got in backend.requests] == [b"pay"] * attempts


def test_a_post_that_was_reset_was_perhaps_executed(rig):
    backend = rig.listener()
    client = rig.proxy(backend, retry=QUICK).begin("POST", body=b"pay")
    backend.take_request().reset()
    assert_made_by_ballast(client.read_reply(), 502, "connection-lost", "maybe")
    assert not backend.called_within(0)


def test_a_request_that_found_nobody_was_never_sent(rig):
    assert_made_by_ballast(rig.proxy(free_address(), retry=QUICK).call("POST", body=b"pay"), 502, "unreachable", "no")


def test_a_connection_that_is_not_accepted_in_time_means_never_sent(rig):
    backend = rig.listener()
    backend.socket.listen(0)
    rig.enter_context(socket.create_connection(backend.address))  # Fills the backlog.
    sidecar = rig.proxy(backend, connect_timeout="100ms", retry=False)
    assert_made_by_ballast(sidecar.call("POST", body=b"pay"), 502, "unreachable", "no")


def test_perhaps_executed_sticks_when_later_attempts_are_never_sent(rig):
    backend = rig.listener()
    client = rig.proxy(backend, retry=QUICK).begin("PUT", body=b"x")
    backend.take_request()
    backend.close()
    got = client.read_reply()
    assert (got.status, got["Ballast-Executed"]) == (502, "maybe")


@pytest.mark.parametrize("size", [3, 200_000])
def test_a_post_that_was_never_sent_moves_on_without_a_budget(rig, size):
    backend = rig.backend()
    sidecar = rig.proxy(free_address(), backend, retry={**QUICK, "budget": "0%"})
    assert statuses(sidecar.calls(20, "POST", "/", {}, b"x" * size)) == [200] * 20
    assert [len(got.body) for got in backend.requests] == [size] * 20


def test_a_retry_prefers_an_endpoint_not_yet_tried(rig):
    backends = [rig.backend(answer(503)) for _ in range(3)]
    rig.proxy(*backends, retry=QUICK).call()
    assert [len(backend.requests) for backend in backends] == [1, 1, 1]


def test_the_budget_bounds_the_retries(rig):
    backend = rig.backend(answer(503))
    assert statuses(rig.proxy(backend, retry=QUICK, breaker=False).calls(50)) == [503] * 50
    assert 10 <= len(backend.requests) - 50 <= 15


@pytest.mark.parametrize("chunked", [False, True], ids=["sized", "chunked"])
@pytest.mark.parametrize("keys, size, attempts", [
    ({}, 65_536, 2), ({}, 65_537, 1), ({"replay_limit": "1KiB"}, 1024, 2), ({"replay_limit": "1KiB"}, 1025, 1),
])
def test_a_retry_has_identical_bytes_or_does_not_happen(rig, keys, size, attempts, chunked):
    backend, body = rig.backend(in_turn(reply(503), reply())), random.Random(size).randbytes(size)
    got = rig.proxy(backend, retry=QUICK, **keys).call("PUT", body=[body[:100], body[100:]] if chunked else body)
    assert got.status == (200 if attempts == 2 else 503)
    assert [got.body for got in backend.requests] == [body] * attempts


def test_a_retry_in_the_middle_of_an_upload_sends_all_of_it(rig):
    backend = rig.listener()
    client = rig.proxy(backend, retry=QUICK).begin("PUT", fields=CHUNKED).send(chunk(b"first "))
    upstream = backend.accept()
    upstream.read_head()
    upstream.read_chunk()
    upstream.reset()
    upstream = backend.accept()
    client.send(chunk(b"second") + LAST_CHUNK)
    upstream.send(echo(upstream.read_request()))
    assert client.read_reply().body == b"first second"


def test_retry_after_in_seconds_is_obeyed(rig):
    backend = rig.backend(in_turn(reply(429, fields={"Retry-After": 1}), reply()))
    assert rig.proxy(backend, retry=QUICK).call().status == 200
    assert backend.requests[1].arrived - backend.requests[0].arrived >= 0.99


def test_retry_after_as_a_date_is_obeyed(rig):
    backend = rig.backend()
    sidecar, moment = rig.proxy(backend, retry=QUICK), round(time.time() + 1)
    backend.handler = in_turn(reply(503, fields={"Retry-After": email.utils.formatdate(moment, usegmt=True)}), reply())
    assert sidecar.call().status == 200
    assert time.time() >= moment - 0.01


@pytest.mark.parametrize("value, attempts", [("3600", 1), ("9" * 30, 1), ("soon", 3)])
def test_retry_after_beyond_the_deadline_ends_the_call_and_nonsense_is_ignored(rig, value, attempts):
    backend = rig.backend(answer(429, fields={"Retry-After": value}))
    got = rig.proxy(backend, retry=QUICK, timeout="10m").call()
    assert (got.status, got["Retry-After"], len(backend.requests)) == (429, value, attempts)


def test_a_listed_4xx_is_retried_and_stays_the_callers_fault(rig):
    backend = rig.backend(answer(409))
    sidecar = rig.proxy(backend, retry={"statuses": [409], "backoff": "1ms"}, breaker={"min_calls": 2},
                        fallback=[{"static": {"status": 200}}])
    assert [got.status for got in sidecar.calls(3)] == [409] * 3
    assert len(backend.requests) == 9
