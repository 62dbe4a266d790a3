"""Keyed requests and their replies in every shape that HTTP/1 allows, and at the limits of their size."""

import pytest
from harness import CHUNKED, LAST_CHUNK, assert_made_by_ballast, chunk, echo, head, reply, request
from harness.payments import assert_ran, assert_replayed, begin_paying, guard, keys_json, listed, pay, shop

KEY = {"Idempotency-Key": "k"}
MEBIBYTE = 1 << 20


def test_the_framing_of_a_body_is_no_part_of_its_fingerprint(rig):
    till, sidecar = shop(rig)
    assert_ran(pay(sidecar, body=[b"1", b"00"]), 1)
    for body in b"100", [b"10", b"0"]:
        assert_replayed(pay(sidecar, body=body), 1)
    assert pay(sidecar, body=[b"1", b"01"]).reason == "key-mismatch"
    assert [seen.body for seen in till.requests] == [b"100"]


def test_a_request_whose_body_breaks_off_is_never_sent_and_takes_no_key(rig):
    till, sidecar = shop(rig)
    caller = sidecar.begin("POST", "/pay", {**KEY, "Content-Length": 3}).send(b"1")
    assert caller.silent_for(0.05) and not till.connections
    caller.close()
    assert sidecar.begin("POST", "/pay", {**KEY, **CHUNKED}).send(b"no chunk\r\n").read_reply().status == 400
    assert_ran(pay(sidecar), 1)


def test_a_caller_who_falls_silent_in_its_body_is_cut_off(rig):
    till, sidecar = shop(rig, idle_timeout="100ms")
    got = sidecar.begin("POST", "/pay", {**KEY, "Content-Length": 3}).send(b"1").read_reply()
    assert_made_by_ballast(got, 408, "caller-too-slow", "no")
    assert not till.connections


def test_a_caller_who_expects_100_gets_one_for_the_first_and_for_a_repeat(rig):
    service = rig.backend(lambda _: head("HTTP/1.1 100 Continue") + reply(201, b"charge 1"))
    sidecar = guard(rig, service)
    for check in assert_ran, assert_replayed:
        caller = sidecar.begin("POST", "/pay", {**KEY, "Expect": "100-continue", "Content-Length": 3})
        assert caller.read_reply().status == 100
        check(caller.send(b"100").read_reply(), 1)
    assert [seen.body for seen in service.requests] == [b"100"]


def test_trailers_pass_both_ways_and_are_replayed(rig):
    answer = head("HTTP/1.1 201 Created", CHUNKED) + chunk(b"char") + chunk(b"ge 1") + head("0", {"X-Sum": "7"})
    service = rig.backend(lambda _: answer)
    sidecar = guard(rig, service)
    for check in assert_ran, assert_replayed:
        caller = sidecar.begin("POST", "/pay", {**KEY, **CHUNKED, "TE": "trailers"})
        got = caller.send(chunk(b"100") + head("0", {"X-Check": "1"})).read_reply()
        check(got, 1)
        assert got.trailers == [("X-Sum", "7")]
    assert [(seen.body, seen.trailers) for seen in service.requests] == [(b"100", [("X-Check", "1")])]
    old = sidecar.connect().send(head("POST /pay HTTP/1.0", {**KEY, "Content-Length": 3}) + b"100").read_reply()
    assert_replayed(old, 1)
    assert old["Transfer-Encoding"] is None


def test_a_caller_on_http10_can_be_the_first(rig):
    till, sidecar = shop(rig)
    assert_ran(sidecar.connect().send(head("POST /pay HTTP/1.0", KEY)).read_reply(), 1)
    assert (till.requests[0]["Host"], till.requests[0]["Via"]) == (str(till.address), "1.0 ballast")


def test_replies_without_a_body_are_replayed_on_one_connection_in_order(rig):
    service = rig.backend(lambda _: head("HTTP/1.1 204 No Content", {"X-Gone": "yes"}))
    caller = guard(rig, service).connect().send(request("DELETE", "/card", KEY) * 3)
    answers = [caller.read_reply() for _ in range(3)]
    assert [(got.status, got["X-Gone"], got["Idempotent-Replayed"]) for got in answers] == [
        (204, "yes", None), (204, "yes", "true"), (204, "yes", "true")]
    assert caller.silent_for(0) and len(service.requests) == 1


def test_a_reply_that_ends_with_its_connection_is_kept(rig):
    service = rig.listener()
    sidecar = guard(rig, service)
    caller = sidecar.begin("POST", "/pay", KEY, b"100")
    service.take_request().send(head("HTTP/1.0 201 Created") + b"charge 1").close()
    assert_ran(caller.read_reply(), 1)
    assert_replayed(pay(sidecar), 1)


def test_bodies_of_a_mebibyte_are_run_and_replayed(rig, store):
    service = rig.backend(echo)
    sidecar = guard(rig, service, store)
    body = bytes(range(256)) * (MEBIBYTE // 256)
    assert [pay(sidecar, body=body).body == body for _ in range(2)] == [True, True]
    assert pay(sidecar, body=body[:-1] + b"x").reason == "key-mismatch"
    assert len(service.requests) == 1
    assert keys_json(rig, sidecar, "show", "k")["reply"]["body_hex"] == body.hex()


def test_a_request_past_the_limit_is_refused_before_its_body_is_sent(rig):
    till, sidecar = shop(rig)
    for fields in {}, {"Expect": "100-continue"}:
        got = sidecar.begin("POST", "/pay", {**KEY, "Content-Length": MEBIBYTE + 1, **fields}).read_reply()
        assert_made_by_ballast(got, 413, "body-too-large", "no")
    assert (till.charges, listed(rig, sidecar, "--all")) == (0, [])
    assert pay(sidecar, None, body=bytes(MEBIBYTE + 1)).status == 201


def test_a_chunked_request_is_held_to_the_same_limit(rig):
    till, sidecar = shop(rig, idempotency={"max_body": "2MiB"})
    endless = sidecar.begin("POST", "/pay", {**KEY, **CHUNKED}).send(chunk(bytes(2 * MEBIBYTE)) + chunk(b"x"))
    assert_made_by_ballast(endless.read_reply(), 413, "body-too-large", "no")
    assert_ran(pay(sidecar, body=[bytes(MEBIBYTE)] * 2), 1)
    assert len(till.requests[0].body) == 2 * MEBIBYTE


def test_the_bodies_that_are_held_at_once_are_bounded(rig):
    service = rig.listener()
    sidecar = guard(rig, service, timeout="1m", idempotency={"max_body": "64MiB"})
    body = bytes(64 * MEBIBYTE)
    held = [(sidecar.begin("POST", "/pay", {"Idempotency-Key": key}, body), service.accept()) for key in "abcd"]
    assert_made_by_ballast(pay(sidecar), 503, "out-of-resources", "no")
    caller, upstream = held[0]
    upstream.reset()
    assert caller.read_reply().status == 502
    begin_paying(sidecar)
    assert service.accept().read_request().body == b"100"


@pytest.mark.parametrize("size", [MEBIBYTE + 1, 5 * MEBIBYTE])
@pytest.mark.parametrize("chunked", [False, True])
def test_a_reply_past_the_limit_reaches_its_caller_and_is_never_run_again(rig, size, chunked):
    body = (b"0123456789" * size)[:size]
    service = rig.backend(
        lambda _: head("HTTP/1.1 201 Created", CHUNKED) + chunk(body) + LAST_CHUNK if chunked else reply(201, body))
    sidecar = guard(rig, service)
    first, again = pay(sidecar), pay(sidecar)
    assert (first.status, first.body == body) == (201, True)
    assert_made_by_ballast(again, 410, "reply-not-kept", "maybe")
    assert (again["Ballast-Status"], len(service.requests)) == ("201", 1)
