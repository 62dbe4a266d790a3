"""What one sidecar makes of the refusals and fallbacks of the next."""

from harness import answer, free_address, reply, section, statuses

BREAKER = {"min_calls": 5, "window": 10}
SHEDDABLE = {"Ballast-Priority": "sheddable"}


def refusal(status, reason, **fields):
    return answer(status, fields={"Ballast-Reason": reason, "Ballast-Executed": "no", **fields})


def test_a_noisy_tenant_below_opens_no_breaker_above(rig):
    service = rig.listener()
    below = rig.sidecar(inbound=section(service, bulkhead={"limit": 1, "per": "header:X-Tenant"}))
    above = rig.proxy(below.address, breaker=BREAKER, retry=False)
    above.begin(fields={"X-Tenant": "noisy"})
    service.take_request()
    assert {refused.reason for refused in above.calls(20, "GET", "/", {"X-Tenant": "noisy"})} == {"bulkhead-full"}
    quiet = above.begin(fields={"X-Tenant": "quiet"})
    service.take_request().send(reply())
    assert quiet.read_reply().status == 200


def test_errors_of_sheddable_calls_open_no_breaker_while_others_succeed(rig):
    backend = rig.backend(lambda request: reply(500 if request["Ballast-Priority"] else 200))
    sidecar = rig.proxy(backend, breaker=BREAKER, retry=False)
    for _ in range(10):
        assert sidecar.call().status == 200
        assert statuses(sidecar.calls(2, "GET", "/", SHEDDABLE)) == [500, 500]


def test_sheddable_calls_alone_still_open_the_breaker_of_a_dead_dependency(rig):
    sidecar = rig.proxy(rig.backend(answer(500)), breaker=BREAKER, retry=False)
    assert sidecar.calls(6, "GET", "/", SHEDDABLE)[-1].reason == "breaker-open"


def test_a_call_dropped_below_for_lack_of_time_is_no_evidence(rig):
    sidecar = rig.proxy(rig.backend(refusal(504, "timeout")), breaker=BREAKER, retry=False)
    assert set(statuses(sidecar.calls(20, "GET", "/", {"Ballast-Timeout": "5000"}))) == {504}


def test_one_replicas_retry_after_does_not_hold_for_another(rig):
    draining = rig.backend(refusal(503, "breaker-open", **{"Retry-After": "900"}))
    sidecar = rig.proxy(draining, rig.backend(), retry={"backoff": "1ms"})
    assert set(statuses(sidecar.calls(30))) == {200}
    assert draining.requests


def test_a_replica_that_answers_from_its_fallback_loses_its_traffic(rig):
    degraded = rig.backend(answer(fields={"Ballast-Degraded": "static"}))
    sidecar = rig.proxy(degraded, rig.backend(answer(delay=0.005)))
    assert set(statuses(sidecar.calls(60))) == {200}
    assert len(degraded.requests) <= 20


def test_a_degraded_reply_does_not_beat_a_copy_that_is_still_running(rig):
    degraded = rig.backend(answer(fields={"Ballast-Degraded": "static"}))
    sidecar = rig.proxy(degraded, rig.backend(answer(body=b"real", delay=0.1)), hedge={"tied": True})
    assert sidecar.call().body == b"real"


def test_a_write_that_the_fallback_may_have_run_is_not_reported_as_refused(rig):
    main = section(free_address(), fallback=[{"dependency": "spare"}], force={"breaker": "open"})
    sidecar = rig.sidecar(dependencies={"main": main, "spare": section(rig.backend(answer(delay=1)), timeout="200ms")})
    failed = sidecar.call("POST", "/pay", None, b"100")
    assert (failed.status, failed.reason, failed["Ballast-Executed"]) == (504, "timeout", "maybe")
