"""Who is refused first: priorities, tenants, and the mode that refuses nobody."""

import socket

import pytest
from harness import PATIENCE, answer, eventually, reply, request, statuses
from harness.wire import Peer

PER_TENANT = {"per": "header:X-Tenant"}
SHEDDABLE = {"Ballast-Priority": "sheddable"}


def tenant(name):
    return {"X-Tenant": name}


def test_sheddable_calls_leave_the_last_permits_to_others(rig):
    backend = rig.listener()
    sidecar = rig.proxy(backend, bulkhead={"limit": 4})
    for _ in range(3):
        sidecar.begin(fields=SHEDDABLE)
        backend.take_request()
    assert sidecar.call(fields=SHEDDABLE).reason == "bulkhead-full"
    sidecar.begin(target="/normal")
    assert backend.accept().read_request().target == "/normal"


def test_a_queue_serves_high_priority_first_and_drops_low_priority_first(rig):
    backend = rig.listener()
    sidecar = rig.proxy(backend, bulkhead={"limit": 1, "max_wait": "1m", "max_queue": 2})
    sidecar.begin()
    upstream, waiters = backend.take_request(), []
    for priority in "sheddable", "normal", "critical":
        eventually(lambda: sidecar.metric("bulkhead_waiters") == len(waiters))
        waiters.append(sidecar.begin(target=f"/{priority}", fields={"Ballast-Priority": priority}))
    assert waiters[0].read_reply().reason == "bulkhead-full"
    assert [upstream.send(reply()).read_request().target for _ in range(2)] == ["/critical", "/normal"]


def test_the_retries_of_sheddable_calls_are_refused_first(rig):
    backend = rig.backend(answer(503))
    sidecar = rig.proxy(backend, breaker=False, retry={"attempts": 2, "backoff": "1ms", "budget": "1%"})
    sidecar.calls(8, "GET", "/", SHEDDABLE)
    assert len(backend.requests) == 8 + 5
    sidecar.call()
    assert len(backend.requests) == 8 + 5 + 2


def test_each_tenant_has_its_own_rate_and_a_named_one_its_own_limit(rig):
    sidecar = rig.proxy(
        rig.backend(), rate_limit={"rate": "1/h", "burst": 2, **PER_TENANT}, tenants={"gold": {"burst": 3}})
    for fields, admitted in (tenant("a"), 2), (tenant("b"), 2), (tenant("gold"), 3), ({}, 2):
        assert statuses(sidecar.calls(4, "GET", "/", fields)) == [200] * admitted + [429] * (4 - admitted)


def test_tenants_may_be_told_apart_by_address(rig):
    sidecar = rig.proxy(rig.backend(), rate_limit={"rate": "1/h", "burst": 1, "per": "address"})

    def call_from(host):
        with socket.create_connection(sidecar.address, PATIENCE, (host, 0)) as connection:
            return Peer(connection).send(request()).read_reply()

    assert statuses(map(call_from, ["127.0.0.2", "127.0.0.3", "127.0.0.2"])) == [200, 200, 429]


def test_a_flood_of_new_tenants_frees_no_limited_one(rig):
    sidecar = rig.proxy(rig.backend(), rate_limit={"rate": "1/h", "burst": 1, **PER_TENANT}, max_tenants=16)
    assert sidecar.call(fields=tenant("a")).status == 200
    for number in range(100):
        sidecar.call(fields=tenant(number))
    assert sidecar.call(fields=tenant("a")).status == 429


def test_a_tenant_fills_only_its_own_bulkhead_within_the_total(rig):
    backend = rig.listener()
    sidecar = rig.proxy(backend, bulkhead={"limit": 1, "total": 2, **PER_TENANT})
    for name in "ab":
        sidecar.begin(fields=tenant(name))
        assert backend.accept().read_request()["X-Tenant"] == name
        assert sidecar.call(fields=tenant(name)).reason == "bulkhead-full"
    assert sidecar.call(fields=tenant("c")).reason == "bulkhead-full"


def test_a_failing_tenant_spends_only_its_own_retries(rig):
    backend = rig.backend(lambda request: reply(200 if request.target == "/fine" else 503))
    sidecar = rig.proxy(backend, breaker=False, retry={"attempts": 2, "backoff": "1ms", "budget": "20%", **PER_TENANT})
    sidecar.calls(120, "GET", "/fine", tenant("quiet"))
    sidecar.calls(30, "GET", "/", tenant("noisy"))
    sidecar.calls(3, "GET", "/", tenant("quiet"))
    failed = [got["X-Tenant"] for got in backend.requests[120:]]
    assert failed.count("noisy") <= 30 + 10 + 6
    assert failed.count("quiet") == 6


@pytest.mark.parametrize("stage, keys, reason, refusals", [
    ("rate_limit", {"rate": "1/h", "burst": 2}, "rate-limited", 3),
    ("breaker", {"min_calls": 2, "window": 2, "open_for": "1h"}, "breaker-open", 3),
])
def test_an_observing_stage_counts_and_refuses_nothing(rig, stage, keys, reason, refusals):
    sidecar = rig.proxy(rig.backend(answer(500)), retry=False, **{stage: {**keys, "mode": "observe"}})
    assert statuses(sidecar.calls(5)) == [500] * 5
    assert sidecar.metric("would_refuse_total", reason=reason) == refusals


def test_an_observing_policy_lets_calls_past_a_full_bulkhead(rig):
    backend = rig.listener()
    sidecar = rig.proxy(backend, bulkhead={"limit": 1, "max_wait": "1m"}, mode="observe")
    for _ in range(3):
        sidecar.begin()
        backend.take_request()
    assert sidecar.metric("would_refuse_total", reason="bulkhead-full") == 2


def test_a_request_that_names_two_tenants_is_refused(rig):
    backend = rig.backend()
    sidecar = rig.proxy(backend, rate_limit={"rate": "1/min", **PER_TENANT})
    refused = sidecar.begin(fields={"X-Tenant": "disguise", "x-tenant": "real"}).read_reply()
    assert (refused.status, refused.reason, backend.requests) == (400, "bad-request", [])
