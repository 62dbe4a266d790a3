"""The deadline from hop to hop, and what ends when a caller leaves."""

import time

import pytest
from harness import (
    CHUNKED, LAST_CHUNK, answer, assert_made_by_ballast, baggage_of, calling, chunk, echo, eventually, head, in_turn,
    member, reply, section, statuses, time_left)

ONE_AT_A_TIME = {"limit": 1, "max_wait": "1h"}
TOUCHY_BREAKER = {"min_calls": 2, "window": 2, "open_for": "1h"}


def test_the_time_left_goes_in_a_field_and_first_in_the_baggage(rig):
    backend = rig.backend()
    rig.proxy(backend, timeout="1m").call(fields={"baggage": "user=a%20b;p=1, zone=eu"})
    [got] = backend.requests
    assert 45_000 < time_left(got) <= 60_000
    assert got["baggage"] == f"ballast=r0.t{time_left(got)},user=a%20b;p=1,zone=eu"


@pytest.mark.parametrize("fields", [
    {"Ballast-Timeout": 20_000}, {"baggage": "ballast=t20000"}, {"Ballast-Timeout": "50000, 20000"},
    {"Ballast-Timeout": 50_000, "baggage": "ballast=t20000"}, {"Ballast-Timeout": 20_000, "baggage": "ballast=t50000"},
])
def test_a_caller_shortens_the_timeout_and_its_strictest_word_counts(rig, fields):
    backend = rig.backend()
    rig.proxy(backend, timeout="1m").call(fields=fields)
    assert 5000 < time_left(backend.requests[0]) <= 20_000


def test_no_forged_or_malformed_value_changes_the_timeout(rig):
    backend = rig.backend()
    sidecar = rig.proxy(backend, timeout="1m")
    for value in "3600000", "9" * 19, "9" * 40, "-1", "+5", "1.5e3", "0x10", "5s", "", "NaN":
        for fields in {"Ballast-Timeout": value}, {"baggage": f"ballast=t{value.replace('.', '_')}"}:
            assert sidecar.call(fields=fields).status == 200
            assert 45_000 < time_left(backend.requests[-1]) <= 60_000


def test_each_attempt_is_told_its_own_time(rig):
    backend = rig.backend(in_turn(reply(503), reply()))
    rig.proxy(backend, retry={"backoff": "100ms", "jitter": "none"}).call()
    first, second = map(time_left, backend.requests)
    assert second <= first - 99
    rig.proxy(backend, retry={"attempt_timeout": "3s"}).call()
    assert time_left(backend.requests[-1]) <= 3000


@pytest.mark.parametrize("fields", [{"Ballast-Timeout": 0}, {"baggage": "ballast=t0"}])
def test_work_that_arrives_expired_is_never_started(rig, fields):
    backend = rig.listener()
    assert_made_by_ballast(rig.proxy(backend).call(fields=fields), 504, "timeout", "no")
    assert not backend.called_within(0)


def test_work_that_expires_in_a_queue_is_never_started(rig):
    backend = rig.listener()
    sidecar = rig.proxy(backend, bulkhead=ONE_AT_A_TIME)
    holder, upstream = sidecar.begin(), backend.take_request()
    assert_made_by_ballast(sidecar.call(fields={"Ballast-Timeout": 50}), 504, "timeout", "no")
    upstream.send(reply())
    assert holder.read_reply().status == 200
    assert upstream.silent_for(0.1) and not backend.called_within(0)


def test_the_time_that_a_service_spends_is_deducted(rig):
    service, dependency = rig.listener(), rig.backend()
    front, back = rig.around(service, dependency, timeout="1h")
    front.begin()
    handed = service.accept().read_request()
    time.sleep(0.2)
    assert back.call(fields=baggage_of(handed)).status == 200
    assert time_left(dependency.requests[0]) <= time_left(handed) - 199
    assert member(dependency.requests[0]).keys() == {"r", "t"}


@pytest.mark.parametrize("how", ["timed out", "caller left"])
def test_the_deadline_binds_after_the_request_was_abandoned(rig, how):
    service, dependency = rig.listener(), rig.listener()
    front, back = rig.around(service, dependency)
    client, upstream = front.begin(fields={"Ballast-Timeout": 600}), service.accept()
    handed = upstream.read_request()
    if how == "caller left":
        client.close()
        time.sleep(0.6)
    assert upstream.read_to_close() == b""
    assert_made_by_ballast(back.call(fields=baggage_of(handed)), 504, "timeout", "no")
    assert not dependency.called_within(0)


def test_the_deadline_does_not_bind_once_the_service_has_answered(rig):
    service, dependency = rig.backend(), rig.backend()
    front, back = rig.around(service, dependency, timeout="1h")
    assert front.call(fields={"Ballast-Timeout": 5000}).status == 200
    assert back.call(fields=baggage_of(service.requests[0])).status == 200
    assert time_left(dependency.requests[0]) > 3_000_000


def test_a_caller_who_leaves_cancels_the_attempt_two_sidecars_down(rig):
    service = rig.listener()
    client = rig.proxy(rig.inbound(service, timeout="1h"), timeout="1h").begin()
    upstream = service.take_request()
    client.close()
    assert upstream.read_to_close() == b""
    assert not service.called_within(0.1)


def test_a_caller_who_leaves_gives_up_its_place_in_the_queue(rig):
    backend = rig.listener()
    sidecar = rig.proxy(backend, bulkhead=ONE_AT_A_TIME, timeout="1h")
    sidecar.begin()
    upstream, leaver = backend.take_request(), sidecar.begin(target="/leaves")
    eventually(lambda: sidecar.metric("bulkhead_waiters") == 1)
    leaver.close()
    eventually(lambda: sidecar.metric("bulkhead_waiters") == 0)
    sidecar.begin(target="/stays")
    assert upstream.send(reply()).read_request().target == "/stays"


def test_a_caller_who_leaves_ends_the_backoff(rig):
    backend = rig.backend(answer(503))
    sidecar = rig.proxy(backend, timeout="1h", retry={"backoff": "1m", "max_backoff": "1m", "jitter": "none"})
    client = sidecar.begin()
    eventually(lambda: sidecar.metric("retry_budget_tokens") < 10)
    client.close()
    eventually(lambda: sidecar.metric("calls_total", reason="cancelled") == 1)
    assert (len(backend.requests), sidecar.metric("bulkhead_free_permits")) == (1, 1024)


def test_a_reserve_on_a_dependency_comes_off_the_callers_deadline_only(rig):
    backend = rig.backend()
    sidecar = rig.proxy(backend, timeout="1h", reserve="1m")
    for given, expected in (600_000, 540_000), (80_000, 40_000), ("", 3_600_000):
        sidecar.call(fields={"Ballast-Timeout": given})
        assert expected - 15_000 < time_left(backend.requests[-1]) <= expected


def test_a_reserve_on_inbound_leaves_the_service_time_to_answer(rig):
    service = rig.listener()
    front, back = rig.around(service, rig.listener(), {"timeout": "3s", "reserve": "1500ms"})
    client, upstream = front.begin(), service.accept()
    assert back.call(fields=baggage_of(upstream.read_request())).reason == "timeout"
    upstream.send(reply(body=b"made do"))
    assert client.read_reply().body == b"made do"


def test_a_hurried_caller_opens_no_breaker_in_either_of_two_sidecars(rig):
    service = rig.backend(lambda request: reply() if request.target == "/" else b"")
    far = rig.inbound(service, breaker=TOUCHY_BREAKER)
    near = rig.proxy(far, breaker=TOUCHY_BREAKER)
    for fields in {"Ballast-Timeout": 30}, {"baggage": "ballast=t30"}:
        assert statuses(near.calls(4, "GET", "/slow", fields)) == [504] * 4
    assert near.call().status == 200


def test_a_hurried_caller_opens_no_breaker_through_a_service(rig):
    dependency = rig.backend(lambda request: reply() if request.target == "/" else b"")
    service = rig.backend()
    front, back = rig.around(service, dependency, {"reserve": "50ms"}, breaker=TOUCHY_BREAKER)
    service.handler = calling(back)
    near = rig.proxy(front, breaker=TOUCHY_BREAKER, retry=False)
    assert statuses(near.calls(4, "GET", "/slow", {"Ballast-Timeout": 100})) == [504] * 4
    assert near.call().status == 200


def test_the_policys_own_timeout_opens_the_breaker_through_a_second_sidecar(rig):
    near = rig.proxy(rig.inbound(rig.listener()), breaker=TOUCHY_BREAKER, timeout="50ms", retry=False)
    assert [got.reason for got in near.calls(3)] == ["timeout", "timeout", "breaker-open"]


def drip(peer, pieces):
    for piece in pieces:
        time.sleep(0.2)
        peer.send(chunk(piece))
    return peer.send(LAST_CHUNK)


def test_a_slow_upload_outlives_the_timeouts_of_two_sidecars_and_leaves_the_service_time(rig):
    service, dependency = rig.backend(), rig.backend()
    front, back = rig.around(service, dependency, {"timeout": "700ms"})
    service.handler = lambda request: back.call(fields=baggage_of(request)).status == 200 and echo(request) or None
    client = rig.proxy(front, timeout="700ms").begin("POST", fields=CHUNKED)
    assert drip(client, [b"slow"] * 5).read_reply().body == b"slow" * 5
    assert time_left(dependency.requests[0]) <= 700


def test_a_callers_own_timeout_does_not_pause_for_its_upload(rig):
    client = rig.proxy(rig.listener()).begin("POST", fields={**CHUNKED, "Ballast-Timeout": 100})
    assert client.send(chunk(b"and no more")).read_reply().reason == "timeout"


def open_stream(rig, fields, **keys):
    service = rig.listener()
    far = rig.sidecar(inbound=section(service, **keys))
    client = rig.proxy(far, **keys).begin(fields=fields)
    return client, service.take_request().send(head("HTTP/1.1 200 OK", CHUNKED) + chunk(b"first"))


def test_a_stream_outlives_the_timeouts_of_two_sidecars(rig):
    client, upstream = open_stream(rig, {}, timeout="700ms")
    drip(upstream, [b"+"] * 5)
    assert client.read_reply().body == b"first+++++"


def test_a_callers_own_timeout_ends_a_stream(rig):
    client, upstream = open_stream(rig, {"Ballast-Timeout": 700})
    assert (client.read_head().status, client.read_chunk()) == (200, b"first")
    assert client.read_to_close() == upstream.read_to_close() == b""
