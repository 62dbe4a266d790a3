"""The fence, which refuses the writes of a lease's former holders."""

import time

from harness import assert_made_by_ballast, eventually, free_address, statuses
from harness.payments import DROP, HOLD, LOOPBACK, SQLITE, assert_ran, assert_replayed, guard, open_till, pay


def fenced(rig, service, store=SQLITE, **keys):
    usual = {"idempotency": False, "fence": {"lease": "primary"}, "trust": LOOPBACK}
    return guard(rig, service, store, **usual | keys)


def write(sidecar, token, key=None, fields=None, **options):
    return pay(sidecar, key, {"Ballast-Fence": token, **(fields or {})}, **options)


def begin_writing(sidecar, token, fields=None):
    return sidecar.begin("POST", "/pay", {"Ballast-Fence": token, **(fields or {})}, b"100")


def test_a_lower_token_is_refused_by_every_sidecar_even_after_a_crash(rig, store):
    till = open_till(rig)
    here, there = fenced(rig, till, store), fenced(rig, till, store)
    assert statuses([write(here, 9), write(here, 10), write(there, 9), write(there, 10)]) == [201, 201, 409, 201]
    here.kill()
    here.restart()
    for method in "POST", "PUT", "DELETE":
        assert_made_by_ballast(write(here, 9, method=method), 409, "stale-token", "no")
    assert [seen["Ballast-Fence"] for seen in till.requests] == ["9", "10", "10"]


def test_a_write_needs_one_sound_token_and_a_read_needs_none(rig):
    till = open_till(rig)
    sidecar = fenced(rig, till)
    assert_made_by_ballast(pay(sidecar, None), 428, "fence-required", "no")
    for token in "", "x", "-1", "1.5", "7, 8", str(2 ** 63):
        assert (token, write(sidecar, token).reason) == (token, "fence-required")
    assert write(sidecar, 7, fields={"ballast-fence": 8}).reason == "fence-required"
    assert statuses([write(sidecar, 1), write(sidecar, 2 ** 63 - 2), write(sidecar, 1, method="GET")]) == [201] * 3
    assert till.charges == 3


def test_a_stranger_cannot_raise_the_fence(rig):
    till = open_till(rig)
    assert_made_by_ballast(write(fenced(rig, till, trust=["10.0.0.0/8"]), 1000), 428, "fence-required", "no")
    assert_ran(write(fenced(rig, till), 1), 1)


def test_each_lease_has_its_own_fence(rig):
    sidecar = fenced(rig, open_till(rig), routes=[{"match": "/other", "fence": {"lease": "other"}}])
    assert statuses([write(sidecar, 9), write(sidecar, 1, target="/other"), write(sidecar, 1)]) == [201, 201, 409]


def test_a_higher_token_waits_until_the_lower_writes_have_ended(rig, store):
    till = open_till(rig)
    here, there = fenced(rig, till, store), fenced(rig, till, store)
    lower = [begin_writing(here, 1, HOLD) for _ in range(2)]
    till.wait_for(2)
    higher = begin_writing(there, 2)
    eventually(lambda: write(here, 1).reason == "stale-token")
    assert higher.silent_for(0.1) and all(seen["Ballast-Fence"] == "1" for seen in till.requests)
    till.release()
    assert statuses(caller.read_reply() for caller in [*lower, higher]) == [201] * 3


def test_a_keyed_write_whose_caller_has_left_is_in_flight_until_it_is_answered(rig):
    till = open_till(rig)
    sidecar = fenced(rig, till, idempotency=True)
    caller = begin_writing(sidecar, 1, {**HOLD, "Idempotency-Key": "k"})
    till.wait_for(1)
    caller.close()
    assert_made_by_ballast(write(sidecar, 2, fields={"Ballast-Timeout": 200}), 504, "timeout", "no")
    till.release()
    assert_ran(write(sidecar, 2), 2)


def test_a_write_that_its_caller_has_cancelled_stays_in_flight(rig):
    service = rig.listener()
    sidecar = fenced(rig, service)
    caller, upstream = begin_writing(sidecar, 1), service.take_request()
    caller.close()
    assert upstream.read_to_close() == b""
    assert_made_by_ballast(write(sidecar, 2, fields={"Ballast-Timeout": 200}), 504, "timeout", "no")


def test_an_abandoned_write_is_in_flight_until_its_run_limit(rig, store):
    till = open_till(rig)
    dying, sidecar = fenced(rig, till, store, fence={"lease": "primary", "run_limit": "1s"}), fenced(rig, till, store)
    began = time.monotonic()
    begin_writing(dying, 1, HOLD)
    till.wait_for(1)
    dying.kill()
    assert_ran(write(sidecar, 2), 2)
    assert till.requests[1].arrived - began > 0.99


def test_a_write_whose_connection_broke_stays_in_flight_and_one_never_sent_does_not(rig):
    sidecar = fenced(rig, open_till(rig))
    assert write(fenced(rig, free_address()), 1).reason == "unreachable"
    assert write(sidecar, 2, fields=DROP).reason == "connection-lost"
    assert_made_by_ballast(write(sidecar, 3, fields={"Ballast-Timeout": 200}), 504, "timeout", "no")


def test_a_write_streams_whatever_its_size_but_not_past_its_run_limit(rig):
    till = open_till(rig)
    assert_ran(write(fenced(rig, till), 1, body=bytes(2 << 20)), 1)
    sidecar = fenced(rig, till, fence={"lease": "primary", "run_limit": "700ms"})
    dawdler = sidecar.begin("POST", "/pay", {"Ballast-Fence": 1, "Content-Length": 3}).send(b"1")
    assert (dawdler.read_reply().reason, till.charges) == ("timeout", 1)


def test_a_stale_write_takes_no_key_and_no_fallback_answers_it(rig):
    route = {"match": "POST /pay", "fallback": [{"static": {"status": 200, "body": "fine"}}]}
    sidecar = fenced(rig, open_till(rig), idempotency=True, routes=[route])
    assert_ran(write(sidecar, 2, "a"), 1)
    assert_made_by_ballast(write(sidecar, 1, "b"), 409, "stale-token", "no")
    assert_ran(write(sidecar, 3, "b"), 2)
    assert_replayed(write(sidecar, 3, "a"), 1)
