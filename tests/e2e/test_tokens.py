"""One-time tokens, which keep a form from being submitted twice."""

import json
import time

from harness import assert_made_by_ballast, free_address, statuses
from harness.payments import DROP, SQLITE, assert_ran, assert_replayed, guard, open_till, pay

FORM = {"Content-Type": "application/x-www-form-urlencoded"}


def with_tokens(rig, service, store=SQLITE, **keys):
    return guard(rig, service, store, **{"idempotency": False, "one_time_token": True, **keys})


def new_token(sidecar):
    got = sidecar.call("POST", "/.ballast/token")
    assert (got.status, got["Content-Type"], got["Cache-Control"]) == (200, "application/json", "no-store")
    return json.loads(got.body)["token"]


def submit(sidecar, token, key=None, fields=None):
    return pay(sidecar, key, {"Ballast-Token": token, **(fields or {})})


def test_a_token_is_spent_once_by_a_crowd_across_sidecars_and_restarts(rig, store):
    till = open_till(rig)
    sidecars = [with_tokens(rig, till, store) for _ in range(2)]
    token = new_token(sidecars[0])
    callers = [sidecar.begin("POST", "/pay", {"Ballast-Token": token}, b"100") for sidecar in sidecars * 10]
    assert sorted(statuses(caller.read_reply() for caller in callers)) == [201] + [409] * 19
    sidecars[0].kill()
    sidecars[0].restart()
    got = submit(sidecars[0], token)
    assert (got.status, got.reason, till.charges) == (409, "token-used", 1)
    assert_ran(submit(sidecars[0], new_token(sidecars[1])), 2)


def test_a_form_carries_its_token_in_a_field_and_arrives_unchanged(rig):
    till = open_till(rig)
    sidecar = with_tokens(rig, till)
    parts = '--b\r\nContent-Disposition: form-data; name="ballast_token"\r\n\r\n{}\r\n--b--\r\n'
    for fields, form in ((FORM, "ballast_token={}"), (FORM, "not_ballast_token=1&ballast_token={}&a=%20"),
                         ({"Content-Type": FORM["Content-Type"] + "; charset=UTF-8"}, "a=1&ballast_token={}"),
                         ({"Content-Type": "multipart/form-data; boundary=b"}, parts)):
        body = form.format(new_token(sidecar)).encode()
        assert (form, statuses(pay(sidecar, None, fields, body) for _ in range(2))) == (form, [201, 409])
        assert till.requests[-1].body == body
    assert till.charges == 4


def test_a_form_too_large_to_search_needs_its_token_in_the_header(rig):
    sidecar = with_tokens(rig, open_till(rig))
    token = new_token(sidecar)
    form = f"ballast_token={token}&a=".encode().ljust((1 << 20) + 1, b"a")
    got = sidecar.begin("POST", "/pay", {**FORM, "Content-Length": len(form)}).read_reply()
    assert_made_by_ballast(got, 413, "body-too-large", "no")
    assert_ran(pay(sidecar, None, {**FORM, "Ballast-Token": token}, form), 1)


def test_a_write_needs_a_token_and_a_read_does_not(rig):
    till = open_till(rig)
    sidecar = with_tokens(rig, till)
    for fields, body in ({}, b"100"), (FORM, b"amount=100"), (FORM, b""):
        assert_made_by_ballast(pay(sidecar, None, fields, body), 428, "token-required", "no")
    assert (sidecar.call().status, till.charges) == (201, 1)


def test_only_a_token_that_this_service_issued_is_taken(rig):
    till = open_till(rig)
    sidecar = with_tokens(rig, till)
    token = new_token(sidecar)
    altered = [token[:at] + ("1" if token[at] == "0" else "0") + token[at + 1:] for at in (0, 40, len(token) - 1)]
    foreign = new_token(with_tokens(rig, till, "sqlite:another.db"))
    for bad in "x", token[:-1], token + "0", "\xff" * len(token), foreign, *altered:
        assert_made_by_ballast(submit(sidecar, bad), 400, "token-invalid", "no")
    assert_ran(submit(sidecar, token), 1)


def test_a_token_expires(rig):
    sidecar = with_tokens(rig, open_till(rig), one_time_token={"ttl": "20ms"})
    token = new_token(sidecar)
    time.sleep(0.03)
    assert_made_by_ballast(submit(sidecar, token), 400, "token-invalid", "no")


def test_a_token_comes_back_only_if_its_request_was_never_sent(rig, store):
    lonely, sidecar = with_tokens(rig, free_address(), store), with_tokens(rig, open_till(rig), store)
    token = new_token(lonely)
    assert_made_by_ballast(submit(lonely, token), 502, "unreachable", "no")
    assert_made_by_ballast(submit(sidecar, token, fields=DROP), 502, "connection-lost", "maybe")
    assert submit(sidecar, token).reason == "token-used"


def test_tokens_are_issued_for_a_route_and_only_where_they_are_used(rig):
    till = open_till(rig)
    routed = with_tokens(rig, till, one_time_token=False, routes=[{"match": "POST /pay", "one_time_token": True}])
    assert_ran(submit(routed, new_token(routed)), 1)
    assert_ran(pay(routed, None, target="/other"), 2)
    assert_ran(guard(rig, till).call("POST", "/.ballast/token"), 3)


def test_with_a_key_a_repeat_is_replayed_and_a_spent_token_takes_no_key(rig):
    sidecar = with_tokens(rig, open_till(rig), idempotency=True)
    token = new_token(sidecar)
    assert_ran(submit(sidecar, token, "a"), 1)
    assert_replayed(submit(sidecar, token, "a"), 1)
    assert submit(sidecar, token, "b").reason == "token-used"
    assert_ran(submit(sidecar, new_token(sidecar), "b"), 2)
