"""Hedges, tied requests and the adaptive attempt timeout."""

import concurrent.futures
import itertools

import pytest
from harness import (
    CHUNKED, LAST_CHUNK, answer, assert_made_by_ballast, chunk, eventually, free_address, in_turn, reply, section,
    statuses)

SOON = {"after": "20ms"}
ONE_AT_A_TIME = {"limit": 1, "max_wait": "1m"}
HANG = b""


def first_of(listeners):
    """The listeners, with the first to be called first."""
    first = eventually(lambda: next((one for one in listeners if one.called_within(0)), None))
    return [first, *(one for one in listeners if one is not first)]


@pytest.mark.parametrize("winner", [0, 1])
def test_the_first_reply_wins_and_the_loser_is_cancelled(rig, winner):
    replicas = [rig.listener(), rig.listener()]
    client = rig.proxy(*replicas, hedge=SOON).begin()
    copies = [replica.take_request() for replica in first_of(replicas)]
    copies[winner].send(reply(body=b"won"))
    assert client.read_reply().body == b"won"
    assert copies[1 - winner].read_to_close() == b""


def test_an_error_does_not_win_while_the_other_copy_runs(rig):
    replicas = [rig.listener(), rig.listener()]
    client = rig.proxy(*replicas, hedge=SOON, retry=False).begin()
    one, other = (replica.take_request() for replica in replicas)
    one.send(reply(500))
    assert client.silent_for(0.1)
    other.send(reply())
    assert client.read_reply().status == 200


@pytest.mark.parametrize("hedge", [SOON, {"tied": True}])
def test_only_reads_are_hedged(rig, hedge):
    replicas = [rig.backend(answer(delay=0.1)) for _ in range(2)]
    sidecar = rig.proxy(*replicas, hedge=hedge, idempotent="always")
    assert [sidecar.call(method).status for method in ("POST", "PUT", "DELETE")] == [200] * 3
    assert sum(len(replica.requests) for replica in replicas) == 3


def test_a_hedge_goes_to_another_zone(rig):
    script = itertools.cycle([HANG, reply()])
    replicas = {zone: rig.backend(lambda _: next(script)) for zone in ("a1", "a2", "a3", "b1")}
    endpoints = [{"address": str(replica.address), "zone": zone[0]} for zone, replica in replicas.items()]
    sidecar = rig.sidecar(dependencies={"inventory": {**section(hedge=SOON), "endpoints": endpoints}})
    assert statuses(sidecar.calls(8)) == [200] * 8
    assert len(replicas["b1"].requests) == 8


@pytest.mark.parametrize("hedge", [SOON, {"tied": True}])
def test_both_copies_get_the_whole_body_even_if_it_comes_late(rig, hedge):
    replicas, body = [rig.listener(), rig.listener()], bytes(range(256)) * 100
    sidecar = rig.proxy(*replicas, hedge=hedge, routes=[{"match": "POST /", "read_only": True}])
    client = sidecar.begin("POST", fields={"Content-Length": len(body)}).send(body[:100])
    first_of(replicas)
    client.send(body[100:])
    assert [replica.accept().read_request().body for replica in replicas] == [body, body]


def test_a_body_that_may_be_too_large_to_keep_is_not_hedged(rig):
    replicas = [rig.backend(answer(delay=0.1)) for _ in range(2)]
    sidecar = rig.proxy(*replicas, hedge=SOON, routes=[{"match": "POST /", "read_only": True}])
    assert sidecar.call("POST", body=bytes(100_000)).status == 200
    assert sidecar.begin("POST", fields=CHUNKED).send(chunk(bytes(100_000)) + LAST_CHUNK).read_reply().status == 200
    assert sum(len(replica.requests) for replica in replicas) == 2


def test_hedges_keep_to_their_budget(rig):
    replicas = [rig.backend(answer(delay=0.2)) for _ in range(2)]
    assert statuses(rig.proxy(*replicas, hedge=SOON).together(50)) == [200] * 50
    assert 50 < sum(len(replica.requests) for replica in replicas) <= 50 + 10 + 5


def test_a_live_percentile_rescues_a_straggler(rig):
    script = in_turn(HANG, reply())
    replicas = [rig.backend(lambda request: script(request) if request.target == "/stall" else reply()) for _ in "ab"]
    sidecar = rig.proxy(*replicas, hedge={"after": "p95", "budget": "100%"}, timeout="1h")
    sidecar.calls(150)
    assert sidecar.call(target="/stall").status == 200


def tied_pair(rig, *services):
    """An inbound sidecar for each service, which name each other, and a caller's sidecar."""
    sections = [section(service, bulkhead=ONE_AT_A_TIME) for service in services]
    peers = [one["listen"] for one in sections]
    inbounds = [rig.sidecar(inbound={**one, "peers": peers}, threads=2) for one in sections]
    return inbounds, rig.proxy(*inbounds, hedge={"tied": True, "budget": "100%"}, retry=False)


@pytest.mark.parametrize("freed", [0, 1])
def test_the_copy_that_leaves_its_queue_first_cancels_its_twin(rig, freed):
    services = [rig.listener(), rig.listener()]
    inbounds, caller = tied_pair(rig, *services)
    for inbound in inbounds:
        inbound.begin()
    busy = [service.take_request() for service in services]
    client = caller.begin(target="/tied")
    eventually(lambda: [inbound.metric("bulkhead_waiters") for inbound in inbounds] == [1, 1])
    busy[freed].send(reply(fields={"Connection": "close"}))
    winner = services[freed].accept()
    got = winner.read_request()
    assert (got.target, got["Ballast-Tie"]) == ("/tied", None)
    eventually(lambda: inbounds[1 - freed].metric("bulkhead_waiters") == 0)
    assert busy[1 - freed].send(reply()).silent_for(0.1) and not services[1 - freed].called_within(0)
    winner.send(reply(body=b"once"))
    assert client.read_reply().body == b"once"


def test_tied_copies_never_cancel_each_other(rig):
    services = [rig.backend(answer(delay=0.001)) for _ in range(2)]
    _, caller = tied_pair(rig, *services)
    with concurrent.futures.ThreadPoolExecutor(4) as callers:
        assert statuses(callers.map(lambda _: caller.call(), range(200))) == [200] * 200


def test_a_replica_whose_service_is_down_cancels_no_twin(rig):
    peer = rig.listener()
    sidecar = rig.inbound(free_address(), peers=[str(peer.address)])
    assert sidecar.call(fields={"Ballast-Tie": f"a1;0;{peer.address}"}).reason == "unreachable"
    assert not peer.called_within(0.1)


def test_only_an_address_in_peers_is_contacted(rig):
    peer, stranger = rig.listener(), rig.listener()
    sidecar = rig.inbound(rig.backend(), peers=[str(peer.address)])
    for tie in f"a1;0;{stranger.address}", f"a2;7;{peer.address}", f";0;{peer.address}", f"a3;0;{peer.address}":
        assert sidecar.call(fields={"Ballast-Tie": tie}).status == 200
    assert peer.accept().read_request().start == "DELETE /.well-known/ballast/ties/a3;1; HTTP/1.1"
    assert not stranger.called_within(0.1) and not peer.called_within(0)


def test_a_cancellation_may_overtake_its_copy_and_spares_the_other(rig):
    service, peer = rig.backend(), free_address()
    sidecar = rig.inbound(service, peers=[str(peer)])
    assert sidecar.call("DELETE", "/.well-known/ballast/ties/a1;1;").status == 204
    assert sidecar.call("DELETE", "/.well-known/ballast/ties/nonsense").status == 400
    assert_made_by_ballast(sidecar.call(fields={"Ballast-Tie": f"a1;1;{peer}"}), 409, "tie-lost", "no")
    assert not service.requests
    assert sidecar.call(fields={"Ballast-Tie": f"a1;0;{peer}"}).status == 200


def learned(rig):
    backend = rig.backend()
    sidecar = rig.proxy(backend, timeout="1h", retry={"attempt_timeout": "adaptive", "backoff": "1ms", "budget": "50%"})
    sidecar.calls(150)
    return backend, sidecar


def test_an_adaptive_timeout_cuts_a_hung_read_but_never_a_write(rig):
    backend, sidecar = learned(rig)
    backend.handler = in_turn(HANG, reply())
    assert sidecar.call().status == 200
    backend.handler = answer(delay=0.3)
    assert sidecar.call("POST").status == 200


def test_an_adaptive_timeout_follows_a_dependency_that_becomes_slower_for_good(rig):
    backend, sidecar = learned(rig)
    backend.handler = answer(delay=0.08)

    def needs_one_attempt_each():
        before = len(backend.requests)
        assert statuses(sidecar.together(3)) == [200] * 3
        return len(backend.requests) == before + 3 and sidecar.metric("retry_budget_tokens") >= 1

    eventually(needs_one_attempt_each)
