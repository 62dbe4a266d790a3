"""A Node service with OpenTelemetry, and no code of Ballast's, between the two sides of a sidecar."""

import pytest
from harness import answer, eventually, free_address, member, section, time_left


def around_node(rig, dependency, **inbound):
    address = free_address()
    front, back = rig.around(address, dependency, inbound, timeout="1h", retry={"backoff": "1ms"})
    rig.otel_service(address, back)
    return front


def test_the_deadline_and_the_priority_cross_it(rig):
    dependency = rig.backend()
    front = around_node(rig, dependency, trust=["127.0.0.1/32"])
    fields = {"Ballast-Timeout": 9000, "Ballast-Priority": "critical", "baggage": "user=7"}
    assert front.call(target="/?work_ms=200", fields=fields).status == 200
    [got] = dependency.requests
    assert got["traceparent"], "the instrumentation is not active"
    assert 0 < time_left(got) <= 8802
    assert got["Ballast-Priority"] == "critical"
    assert got["baggage"].endswith(",user=7")


def test_the_allowance_crosses_it(rig):
    dependency = rig.backend(answer(503))
    front = around_node(rig, dependency)
    for retries in 0, 1, 2:
        dependency.requests.clear()
        assert front.call(fields={"Ballast-Retries": retries}).status == 503
        assert len(dependency.requests) == 1 + retries


def test_its_call_after_the_deadline_is_never_started(rig):
    dependency, address = rig.listener(), free_address()
    sidecar = rig.sidecar(inbound=section(address), dependencies={"inventory": section(dependency)})
    rig.otel_service(address, sidecar["inventory"])
    assert sidecar["inbound"].call(target="/?work_ms=600", fields={"Ballast-Timeout": 500}).status == 504
    eventually(lambda: sidecar.metric("calls_total", dependency="inventory", reason="timeout") == 1)
    assert not dependency.called_within(0)


@pytest.mark.parametrize("key", ["ballast", "%62allast", "b%61%6C%6cast", "\xa0ballast"])
def test_its_decoding_of_baggage_lets_no_forged_member_through(rig, key):
    dependency = rig.backend()
    front = around_node(rig, dependency, timeout="5s")
    assert front.call(fields={"baggage": f"{key}=r9.t999999.p2"}).status == 200
    [got] = dependency.requests
    assert time_left(got) <= 5000 and "p" not in member(got)
