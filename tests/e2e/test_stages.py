"""The rate limit, the breaker, the bulkhead, the timeouts and the choice of endpoint."""

import threading
import time

import pytest
from harness import PATIENCE, answer, assert_made_by_ballast, eventually, in_turn, reply, section, statuses

BREAKER = {"min_calls": 4, "window": 4, "open_for": "1h"}


def never_answers(_):
    return b""


@pytest.mark.parametrize("limit", [{"rate": "1/h", "burst": 3}, {"rate": "3/h", "algorithm": "sliding_window"}])
def test_the_rate_limit_refuses_and_says_when_to_return(rig, limit):
    backend = rig.backend()
    replies = rig.proxy(backend, rate_limit=limit).calls(5)
    assert (statuses(replies), len(backend.requests)) == ([200] * 3 + [429] * 2, 3)
    assert_made_by_ballast(replies[-1], 429, "rate-limited", "no")
    assert 3000 < int(replies[-1]["Retry-After"]) <= 7200


@pytest.mark.parametrize("limit", [{"rate": "10/s", "burst": 1}, {"rate": "2/s", "algorithm": "sliding_window"}])
def test_the_rate_limit_admits_again_later(rig, limit):
    sidecar = rig.proxy(rig.backend(), rate_limit=limit)
    eventually(lambda: sidecar.call().status == 429)
    eventually(lambda: sidecar.call().status == 200)


def test_the_leaky_bucket_paces_a_burst(rig):
    backend = rig.backend()
    sidecar = rig.proxy(backend, rate_limit={"rate": "20/s", "algorithm": "leaky_bucket"})
    began = time.monotonic()
    assert statuses(sidecar.together(6)) == [200] * 6
    for turn, arrived in enumerate(sorted(got.arrived for got in backend.requests)):
        assert arrived - began >= turn * 0.049


def test_the_leaky_bucket_refuses_a_call_whose_turn_is_too_far_off(rig):
    sidecar = rig.proxy(rig.backend(), rate_limit={"rate": "1/h", "algorithm": "leaky_bucket", "max_wait": "1s"})
    assert statuses(sidecar.calls(2)) == [200, 429]


@pytest.mark.parametrize("window", [4, "1m"])
def test_the_breaker_opens_after_min_calls_not_attempts(rig, window):
    backend = rig.backend(answer(500))
    sidecar = rig.proxy(backend, breaker={**BREAKER, "window": window}, retry={"attempts": 2, "backoff": "1ms"})
    replies = sidecar.calls(6)
    assert (statuses(replies), len(backend.requests)) == ([500] * 4 + [503] * 2, 8)
    assert_made_by_ballast(replies[-1], 503, "breaker-open", "no")


@pytest.mark.parametrize("status", [404, 429])
def test_a_4xx_never_opens_the_breaker(rig, status):
    assert statuses(rig.proxy(rig.backend(answer(status)), breaker=BREAKER, retry=False).calls(10)) == [status] * 10


def test_local_refusals_never_open_the_breaker(rig):
    backend = rig.listener()
    sidecar = rig.proxy(backend, breaker=BREAKER, bulkhead={"limit": 1})
    sidecar.begin()
    backend.take_request()
    assert {got.reason for got in sidecar.calls(10)} == {"bulkhead-full"}


def test_slow_successes_open_the_breaker(rig):
    sidecar = rig.proxy(rig.backend(answer(delay=0.05)), breaker={**BREAKER, "slow_call": "20ms"})
    assert statuses(sidecar.calls(5)) == [200] * 4 + [503]


def test_exactly_the_probes_pass_and_then_close_the_breaker(rig):
    backend = rig.backend(answer(500))
    sidecar = rig.proxy(backend, breaker={**BREAKER, "open_for": "100ms", "probes": 2}, retry=False)
    sidecar.calls(4)
    released = threading.Event()
    backend.handler = lambda _: reply() if released.wait(PATIENCE) else None
    time.sleep(0.15)
    probes = [sidecar.begin() for _ in range(2)]
    eventually(lambda: len(backend.requests) == 6)
    assert {got.reason for got in sidecar.together(8)} == {"breaker-open"}
    released.set()
    assert statuses(probe.read_reply() for probe in probes) == [200, 200]
    assert statuses(sidecar.together(8)) == [200] * 8


def test_one_failed_probe_opens_the_breaker_again(rig):
    sidecar = rig.proxy(rig.backend(answer(500)), breaker={**BREAKER, "open_for": "500ms"}, retry=False)
    sidecar.calls(4)
    eventually(lambda: sidecar.call().status == 500)
    assert sidecar.call().reason == "breaker-open"


def test_a_stuck_dependency_fills_only_its_own_bulkhead(rig):
    stuck = rig.listener()
    sidecar = rig.sidecar(dependencies={
        "stuck": section(stuck, bulkhead={"limit": 2}), "well": section(rig.backend(), bulkhead={"limit": 2})})
    held = [(sidecar.begin(), stuck.take_request()) for _ in range(2)]
    assert_made_by_ballast(sidecar.call(), 503, "bulkhead-full", "no")
    assert sidecar["well"].call().status == 200
    for client, upstream in held:
        upstream.send(reply())
        assert client.read_reply().status == 200


def test_a_queued_call_gets_the_next_permit_and_the_queue_is_bounded(rig):
    backend = rig.listener()
    sidecar = rig.proxy(backend, bulkhead={"limit": 1, "max_wait": "1m", "max_queue": 1}, timeout="2m")
    first, upstream = sidecar.begin(), backend.take_request()
    queued = sidecar.begin("GET", "/queued")
    assert queued.silent_for(0.1)
    assert sidecar.call().reason == "bulkhead-full"
    upstream.send(reply(fields={"Connection": "close"}))
    backend.take_request().send(reply(201))
    assert statuses([first.read_reply(), queued.read_reply()]) == [200, 201]


def test_a_queued_call_waits_no_longer_than_max_wait(rig):
    backend = rig.listener()
    sidecar = rig.proxy(backend, bulkhead={"limit": 1, "max_wait": "100ms"})
    sidecar.begin()
    backend.take_request()
    began, got = time.monotonic(), sidecar.call()
    assert got.reason == "bulkhead-full" and got.arrived - began >= 0.099


def test_the_timeout_answers_and_hangs_up_on_the_backend(rig):
    backend = rig.listener()
    sidecar = rig.proxy(backend, timeout="400ms")
    began, client, upstream = time.monotonic(), sidecar.begin("POST", body=b"pay"), backend.take_request()
    got = client.read_reply()
    assert_made_by_ballast(got, 504, "timeout", "maybe")
    assert got.arrived - began >= 0.399 and upstream.read_to_close() == b""


def test_the_timeout_covers_all_attempts(rig):
    backend = rig.backend(never_answers)
    retry = {"attempts": 10, "attempt_timeout": "250ms", "backoff": "1ms"}
    assert rig.proxy(backend, timeout="700ms", retry=retry).call().reason == "timeout"
    assert len(backend.requests) in (2, 3)


def test_an_attempt_that_hangs_is_replaced(rig):
    sidecar = rig.proxy(rig.backend(in_turn(b"", reply())), retry={"attempt_timeout": "300ms", "backoff": "1ms"})
    assert sidecar.call().status == 200


@pytest.mark.parametrize("sickness", [answer(delay=0.2), answer(500)], ids=["slow", "failing-fast"])
def test_traffic_avoids_a_sick_endpoint(rig, sickness):
    sick = rig.backend(sickness)
    rig.proxy(sick, rig.backend(), rig.backend(), retry=False).calls(90)
    assert len(sick.requests) <= 10


def test_threads_share_one_rate_limit_exactly(rig):
    limit = {"rate": "1/h", "burst": 25}
    sidecar = rig.sidecar(threads=4, dependencies={"d": section(rig.backend(), rate_limit=limit)})
    assert sorted(statuses(sidecar.together(100))) == [200] * 25 + [429] * 75


def test_threads_share_one_bulkhead_exactly(rig):
    backend = rig.backend(never_answers)
    sidecar = rig.sidecar(threads=4, dependencies={"d": section(backend, bulkhead={"limit": 7}, timeout="1m")})
    clients = [sidecar.begin() for _ in range(60)]
    eventually(lambda: sum(not client.silent_for(0) for client in clients) >= 53 and len(backend.requests) >= 7)
    assert [client.read_reply().reason for client in clients if not client.silent_for(0)] == ["bulkhead-full"] * 53
    assert len(backend.requests) == 7


def test_a_permit_passes_between_threads(rig):
    queue = {"limit": 2, "max_wait": "1m"}
    sidecar = rig.sidecar(threads=4, dependencies={"d": section(rig.backend(), bulkhead=queue, timeout="1m")})
    assert statuses(sidecar.together(100)) == [200] * 100


def test_threads_share_one_retry_budget(rig):
    backend = rig.backend(answer(503))
    keys = {"retry": {"backoff": "1ms", "budget": "0%"}, "breaker": False}
    assert statuses(rig.sidecar(threads=4, dependencies={"d": section(backend, **keys)}).together(40)) == [503] * 40
    assert len(backend.requests) == 50
