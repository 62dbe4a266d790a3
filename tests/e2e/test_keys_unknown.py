"""Keyed requests whose caller, connection or sidecar does not last, and what may stand in for their replies."""

import pytest
from harness import CHUNKED, PATIENCE, assert_made_by_ballast, baggage_of, chunk, eventually, free_address, head
from harness import section, time_left
from harness.payments import CUT, DROP, HOLD, SQLITE, assert_ran, assert_replayed, begin_paying, guard, listed
from harness.payments import open_till, pay, pay_until_decided, pay_until_sent, shop

KEYS = {"idempotency": True}


@pytest.mark.parametrize("leave", ["close", "reset"])
def test_a_request_runs_on_when_its_caller_leaves(rig, leave):
    till, sidecar = shop(rig, bulkhead={"limit": 1})
    caller = begin_paying(sidecar, fields=HOLD)
    till.wait_for(1)
    getattr(caller, leave)()
    assert pay(sidecar).reason == "key-in-progress"
    assert pay(sidecar, None).reason == "bulkhead-full", "it must keep its permit while it runs"
    till.release()
    assert_replayed(pay_until_decided(sidecar), 1)
    assert till.charges == 1


@pytest.mark.parametrize("keys, fields", [({"timeout": "200ms"}, {}), ({}, {"Ballast-Timeout": "200"})])
def test_a_request_runs_on_past_a_timeout_and_is_told_of_its_run_limit(rig, keys, fields):
    till, sidecar = shop(rig, **keys)
    assert_made_by_ballast(pay_until_sent(sidecar, fields={**HOLD, **fields}), 504, "timeout", "maybe")
    till.wait_for(1)
    assert 50_000 < time_left(till.requests[0]) <= 60_000
    till.release()
    assert_replayed(pay_until_sent(sidecar), 1)


def test_a_request_that_outlasts_its_run_limit_has_an_unknown_outcome(rig):
    till, sidecar = shop(rig, timeout="500ms", idempotency={"run_limit": "600ms"})
    assert pay_until_sent(sidecar, fields=HOLD).status == 504
    till.wait_for(1)
    assert time_left(till.requests[0]) <= 600
    assert (pay_until_sent(sidecar).reason, till.charges) == ("outcome-unknown", 1)


def test_the_run_limit_also_bounds_the_body_of_the_reply(rig):
    service = rig.backend(lambda _: head("HTTP/1.1 201 Created", CHUNKED) + chunk(b"char"))
    sidecar = guard(rig, service, timeout="300ms", idempotency={"run_limit": "400ms"})
    assert pay_until_sent(sidecar).status == 504
    assert (pay_until_sent(sidecar).reason, len(service.requests)) == ("outcome-unknown", 1)


def test_the_calls_of_a_request_that_runs_on_are_not_bound_by_its_callers_deadline(rig):
    service, bank = rig.listener(), rig.backend()
    sidecar = rig.sidecar(store=SQLITE, inbound=section(service, **KEYS), dependencies={"bank": section(bank)})
    assert pay_until_sent(sidecar["inbound"], fields={"Ballast-Timeout": 200}).status == 504
    baggage = baggage_of(service.accept().read_request())
    assert sidecar["bank"].call("POST", "/", baggage).status == 200
    assert time_left(bank.requests[0]) > 5000


def test_a_request_whose_time_is_up_is_not_started_and_takes_no_key(rig):
    _, sidecar = shop(rig)
    assert_made_by_ballast(pay(sidecar, fields={"Ballast-Timeout": "0"}), 504, "timeout", "no")
    assert_ran(pay(sidecar), 1)


def test_a_connection_that_breaks_leaves_the_outcome_unknown(rig, store):
    till, sidecar = shop(rig, store, retry={"attempts": 3, "backoff": "1ms"})
    for key, method, fields in ("a", "POST", DROP), ("b", "POST", CUT), ("c", "PUT", DROP):
        assert_made_by_ballast(pay(sidecar, key, fields, method=method), 502, "connection-lost", "maybe")
        assert_made_by_ballast(pay(sidecar, key, method=method), 409, "outcome-unknown", "maybe")
    assert pay(sidecar, "a", body=b"999").reason == "key-mismatch"
    assert [seen["Idempotency-Key"] for seen in till.requests] == ["a", "b", "c"]


def test_rerun_runs_an_unknown_key_again_but_only_one_repeat_at_a_time(rig, store):
    till, sidecar = shop(rig, store, idempotency={"on_unknown": "rerun"})
    assert pay(sidecar, fields=DROP).status == 502
    assert pay(sidecar, body=b"999").reason == "key-mismatch"
    rerun = begin_paying(sidecar, fields=HOLD)
    till.wait_for(2)
    assert pay(sidecar).reason == "key-in-progress"
    till.release()
    assert_ran(rerun.read_reply(), 2)
    assert_replayed(pay(sidecar), 2)


def test_a_rerun_that_did_nothing_does_not_forget_the_run_before_it(rig):
    _, sidecar = shop(rig, idempotency={"on_unknown": "rerun"})
    pay(sidecar, fields=DROP)
    assert pay(sidecar, fields={"X-Status": 401}).status == 401
    assert listed(rig, sidecar) == ["k"]


def test_sigterm_waits_for_a_request_whose_caller_has_left(rig, store):
    till, sidecar = shop(rig, store)
    caller = begin_paying(sidecar, fields=HOLD)
    till.wait_for(1)
    caller.close()
    sidecar.process.terminate()
    eventually(lambda: not sidecar.address.accepts())
    assert listed(rig, sidecar, "--running") == ["k"]
    till.release()
    assert sidecar.process.wait(PATIENCE) == 0
    sidecar.restart()
    assert_replayed(pay(sidecar), 1)


def test_a_second_signal_leaves_the_outcome_unknown_at_once(rig):
    till, sidecar = shop(rig)
    begin_paying(sidecar, fields=HOLD)
    till.wait_for(1)
    sidecar.process.terminate()
    eventually(lambda: not sidecar.address.accepts())
    sidecar.stop()
    assert listed(rig, sidecar) == ["k"]


def test_no_fallback_answers_for_a_refused_key(rig):
    route = {"match": "POST /pay", "fallback": [{"static": {"status": 200, "body": "fine"}}]}
    _, sidecar = shop(rig, idempotency={"required": True}, routes=[route])
    pay(sidecar, fields=DROP)
    answers = [pay(sidecar), pay(sidecar, body=b"999"), pay(sidecar, None)]
    assert [(got.reason, got["Ballast-Degraded"]) for got in answers] == [
        ("outcome-unknown", None), ("key-mismatch", None), ("key-required", None)]


def test_a_static_fallback_is_not_kept_as_a_result(rig):
    route = {"match": "POST /pay", "fallback": [{"static": {"status": 200, "body": "fine"}}]}
    assert pay(guard(rig, free_address(), routes=[route]))["Ballast-Degraded"] == "static"
    assert_ran(pay(shop(rig)[1]), 1)


def test_a_key_holds_when_another_dependency_takes_the_request(rig):
    spare = open_till(rig)
    main = section(free_address(), idempotency=True, retry=False, fallback=[{"dependency": "spare"}])
    sidecar = rig.sidecar(store=SQLITE, dependencies={"main": main, "spare": section(spare)})
    first, again = pay(sidecar), pay(sidecar)
    assert (first.body, first["Ballast-Degraded"], again.body, spare.charges) == (
        b"charge 1", "dependency", b"charge 1", 1)


@pytest.mark.parametrize("own, theirs, key, falls_back", [
    ({}, KEYS, "k", False), ({}, KEYS, None, True), (KEYS, KEYS, "k", True),
    (KEYS, {"idempotency": {"required": True}}, None, False), (KEYS, {"one_time_token": True}, "k", False),
    ({"fence": {"lease": "a"}}, {"fence": {"lease": "b"}}, None, False),
    ({"fence": {"lease": "a"}}, {"fence": {"lease": "a"}}, None, True),
    ({**KEYS, "routes": [{"match": "POST /pay", "read_only": True}]}, KEYS, "k", False),
])
def test_falling_back_to_a_dependency_is_no_way_around_its_guards(rig, own, theirs, key, falls_back):
    spare = open_till(rig)
    main = section(free_address(), retry=False, fallback=[{"dependency": "spare"}], **own)
    sidecar = rig.sidecar(store=SQLITE, dependencies={"main": main, "spare": section(spare, **theirs)})
    got = pay(sidecar, key, {"Ballast-Fence": 1})
    assert (got.status, spare.charges) == ((201, 1) if falls_back else (502, 0))
