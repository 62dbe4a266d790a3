"""The retry allowance and the priority from hop to hop, and whose word counts."""

import pytest
from harness import answer, calling, free_address, member, reply, request, statuses

QUICK = {"backoff": "1ms"}
OURS = ["Ballast-Timeout", "Ballast-Retries", "Ballast-Priority", "Ballast-Tie"]


def lent(backend):
    assert all(got["Ballast-Retries"] == member(got)["r"] for got in backend.requests)
    return [int(got["Ballast-Retries"]) for got in backend.requests]


@pytest.mark.parametrize("method, retry, fields, expected", [
    ("GET", QUICK, {}, [0, 0, 0]),
    ("GET", {**QUICK, "attempts": 5}, {}, [0] * 5),
    ("GET", False, {}, [2]),
    ("POST", QUICK, {}, [2]),
    ("GET", QUICK, {"Ballast-Retries": 0}, [0]),
    ("GET", QUICK, {"baggage": "ballast=r1"}, [0, 0]),
    ("GET", QUICK, {"Ballast-Retries": 2, "baggage": "ballast=r0"}, [0]),
    ("GET", {**QUICK, "attempts": 2}, {"Ballast-Retries": 2}, [1, 0]),
])
def test_a_hop_keeps_what_it_can_use_and_lends_the_rest_once(rig, method, retry, fields, expected):
    backend = rig.backend(answer(503))
    rig.proxy(backend, retry=retry).call(method, fields=fields)
    assert lent(backend) == expected


@pytest.mark.parametrize("value", ["200", "9" * 30, "-1", "many", ""])
def test_no_forged_or_malformed_value_adds_retries(rig, value):
    backend = rig.backend(answer(503))
    sidecar = rig.proxy(backend, retry=QUICK)
    sidecar.call(fields={"Ballast-Retries": value, "baggage": f"ballast=r{value}"})
    sidecar.call("POST", fields={"Ballast-Retries": value})
    assert lent(backend) == [0, 0, 0, 2]


@pytest.mark.parametrize("method", ["GET", "POST"])
def test_three_hops_of_three_attempts_make_three_attempts(rig, method):
    bottom = rig.backend(answer(503))
    client = rig.proxy(bottom, retry=QUICK, idempotent="always")
    for _ in range(2):
        client = rig.proxy(rig.backend(calling(client)), retry=QUICK)
    assert (client.call(method).status, len(bottom.requests)) == (503, 3)


CLAIMS = [{"Ballast-Priority": "critical"}, {"baggage": "ballast=p2"}]


@pytest.mark.parametrize("start, trust, believed", [
    ("proxy", None, True), ("proxy", [], False), ("proxy", ["127.0.0.2/32"], False),
    ("inbound", None, False), ("inbound", ["127.0.0.0/8"], True),
])
def test_only_a_trusted_caller_raises_its_priority_and_anyone_lowers_it(rig, start, trust, believed):
    backend = rig.backend()
    sidecar = getattr(rig, start)(backend, **{} if trust is None else {"trust": trust})
    for fields in *CLAIMS, {"Ballast-Priority": "sheddable"}, {"Ballast-Priority": "urgent", "baggage": "ballast=p7"}:
        sidecar.call(fields=fields)
    raised = ("critical", "2") if believed else (None, None)
    seen = [(got["Ballast-Priority"], member(got).get("p")) for got in backend.requests]
    assert seen == [raised, raised, ("sheddable", "0"), (None, None)]


def test_a_service_chooses_the_priority_of_its_own_call(rig):
    backend = rig.backend()
    rig.proxy(backend).call(fields={"Ballast-Priority": "sheddable", "baggage": "ballast=p2"})
    assert backend.requests[0]["Ballast-Priority"] == "sheddable"


def test_nothing_of_ours_is_passed_on_as_the_caller_wrote_it(rig):
    backend = rig.backend()
    sidecar = rig.inbound(backend)
    for baggage in "ballast", "ballast=,,", "ballast=..t.r.p.s.k", " ballast = p2 ;x,ballast=s1.k1", "+ballast=p2":
        fields = {"baggage": f"a=1,{baggage}", "BAGGAGE": "b=2", "Ballast-Tie": f"1;0;{free_address()}"}
        assert sidecar.connect().send(request(fields=fields)).read_reply().status == 200
        got = backend.requests[-1]
        assert (got["baggage"], got["Ballast-Tie"]) == (f"ballast=r2.t{got['Ballast-Timeout']},a=1,b=2", None)


def test_a_third_party_is_told_nothing_though_the_context_still_binds(rig):
    backend = rig.backend(lambda request: reply(503) if request.target == "/" else b"")
    sidecar = rig.proxy(backend, propagate=False, timeout="1h")
    got = [sidecar.call(fields={"baggage": "ballast=r0.p2,user=7", "Ballast-Priority": "critical"}),
           sidecar.call(fields={"baggage": "ballast=r0"}), sidecar.call(target="/slow", fields={"Ballast-Timeout": 50})]
    assert statuses(got) == [503, 503, 504]
    assert [sent["baggage"] for sent in backend.requests[:2]] == ["user=7", None]
    assert not any(sent[name] for sent in backend.requests for name in OURS)
