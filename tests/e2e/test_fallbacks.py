"""Fallbacks on another dependency, and lists of fallbacks."""

import json
import re

import pytest
from harness import answer, assert_made_by_ballast, echo, eventually, free_address, head, in_turn, reply, section

SPARE = {"dependency": "spare"}
STALE = {"stale": "5m"}
RETRYING = {"attempts": 3, "backoff": "1ms", "budget": "100%"}


def static(body):
    return {"static": {"status": 200, "body": body}}


def pair(rig, main, spare, spare_keys=None, **keys):
    """A sidecar whose first dependency falls back on its second."""
    dependencies = {"main": section(main, **{"fallback": [SPARE], **keys}),
                    "spare": section(spare, **(spare_keys or {}))}
    return rig.sidecar(access_log="stdout", defaults={"retry": False}, dependencies=dependencies)


def fallbacks(sidecar, name):
    text = sidecar.admin.call(target="/metrics").body.decode()
    return sum(map(float, re.findall(rf'^ballast_fallbacks_total{{.*"{name}".*}} (\S+)', text, re.MULTILINE)))


def logged(sidecar, count=1):
    eventually(lambda: sidecar.stdout.count("\n") >= count)
    return json.loads(sidecar.stdout.splitlines()[count - 1])


@pytest.mark.parametrize("handler, keys, reason", [
    (answer(500), {}, "failed"), (answer(429), {}, "overloaded"), (lambda _: None, {}, "connection-lost"),
    (lambda _: b"", {"timeout": "100ms"}, "timeout"), (answer(), {"force": {"fallback": "on"}}, "fallback-forced"),
])
def test_another_dependency_answers_a_read(rig, handler, keys, reason):
    spare = rig.backend(answer(body=b"spare", delay=0.15))
    sidecar = pair(rig, rig.backend(handler), spare, **keys)
    got = sidecar.call(target="/a?b", fields={"X-User": "1"})
    assert (got.status, got.body, got["Ballast-Degraded"], got.reason) == (200, b"spare", "dependency", reason)
    assert [(seen.target, seen["X-User"]) for seen in spare.requests] == [("/a?b", "1")]
    assert (fallbacks(sidecar, "main"), fallbacks(sidecar, "spare")) == (1, 0)
    entry = logged(sidecar)
    assert [entry[key] for key in ("dependency", "degraded", "reason", "endpoint", "reply_bytes")] == [
        "main", "dependency", reason, str(spare.address), 5]


def test_the_other_dependencys_own_route_applies(rig):
    routes = [{"match": "/scarce", "rate_limit": {"rate": "1/h"}}]
    sidecar = pair(rig, free_address(), rig.backend(), {"routes": routes})
    assert [sidecar.call(target=target).status for target in ("/scarce", "/scarce", "/")] == [200, 502, 200]


def test_a_write_goes_elsewhere_only_if_it_was_never_sent(rig):
    spare = rig.backend(echo)
    for method in ("POST", "PUT"):
        got = pair(rig, rig.backend(lambda _: None), spare).call(method, body=b"pay")
        assert_made_by_ballast(got, 502, "connection-lost", "maybe")
    assert not spare.requests
    body = b"x" * 300_000
    got = pair(rig, free_address(), spare).call("POST", body=body)
    assert (got.body, got["Ballast-Degraded"], got["Ballast-Executed"]) == (body, "dependency", "maybe")


@pytest.mark.parametrize("size, status", [(1000, 200), (100_000, 500)])
@pytest.mark.parametrize("shape", [bytes, lambda body: [body]], ids=["length", "chunks"])
def test_a_body_goes_elsewhere_only_if_it_can_be_replayed(rig, size, status, shape):
    spare = rig.backend()
    sidecar = pair(rig, rig.backend(answer(500)), spare, routes=[{"match": "/", "read_only": True}])
    assert sidecar.call("POST", body=shape(b"q" * size)).status == status
    assert [seen.body for seen in spare.requests] == [b"q" * size] * (status == 200)


def test_a_write_that_may_have_run_elsewhere_goes_no_further(rig):
    last = rig.backend()
    sidecar = rig.sidecar(defaults={"retry": False}, dependencies={
        "main": section(free_address(), fallback=[SPARE, {"dependency": "last"}]),
        "spare": section(rig.backend(lambda _: None)), "last": section(last)})
    assert_made_by_ballast(sidecar.call("POST", body=b"pay"), 502, "connection-lost", "maybe")
    assert not last.requests


def test_a_write_stays_one_where_the_other_dependency_does_not_know(rig):
    spare = rig.backend(answer(503))
    sidecar = pair(rig, free_address(), spare, {"retry": RETRYING, "fallback": [static("lie")]},
                   routes=[{"match": "GET /charge", "read_only": False}])
    assert sidecar.call(target="/charge").status == 503
    assert len(spare.requests) == 1


def test_when_nothing_answers_the_first_reply_stands(rig):
    main = rig.backend(answer(503, b"main" * 50_000, {"Ballast-Executed": "no"}))
    sidecar = pair(rig, main, rig.backend(answer(500)))
    got = sidecar.call()
    assert (got.status, got.body, got["Ballast-Degraded"]) == (503, b"main" * 50_000, None)
    assert got["Ballast-Executed"] == "maybe"
    assert (fallbacks(sidecar, "main"), logged(sidecar)["degraded"], logged(sidecar)["attempts"]) == (0, None, 2)


def test_the_other_dependencys_list_comes_before_the_rest_of_the_first(rig):
    routes = [{"match": "/covered", "fallback": [static("inner")]}]
    sidecar = pair(rig, free_address(), free_address(), {"routes": routes}, fallback=[STALE, SPARE, static("outer")])
    replies = [sidecar.call(target=target) for target in ("/covered", "/bare")]
    assert [(got.body, got["Ballast-Degraded"]) for got in replies] == [(b"inner", "static"), (b"outer", "static")]
    assert (fallbacks(sidecar, "main"), fallbacks(sidecar, "spare")) == (2, 1)


def test_a_dependency_on_two_lists_is_called_once(rig):
    last = rig.backend(answer(500))
    sidecar = rig.sidecar(defaults={"retry": False}, dependencies={
        "main": section(free_address(), fallback=[SPARE, {"dependency": "last"}]),
        "spare": section(free_address(), fallback=[{"dependency": "last"}]), "last": section(last)})
    assert (sidecar.call().status, len(last.requests)) == (500, 1)


@pytest.mark.parametrize("spare_keys, status", [({}, 502), ({"fallback": [STALE]}, 200)])
def test_only_the_dependency_that_gave_a_reply_keeps_a_copy(rig, spare_keys, status):
    sidecar = pair(rig, free_address(), rig.backend(in_turn(reply(), None)), spare_keys, fallback=[SPARE, STALE])
    assert [got.status for got in sidecar.calls(2)] == [200, status]


@pytest.mark.parametrize("reached, expected", [(True, 1), (False, 3)])
def test_a_fallback_gets_only_the_retries_that_are_left(rig, reached, expected):
    spare = rig.backend(answer(503))
    main = rig.backend(answer(503)) if reached else free_address()
    pair(rig, main, spare, {"retry": RETRYING}, retry=RETRYING).call()
    assert [seen["Ballast-Retries"] for seen in spare.requests] == ["0"] * expected


def test_the_callers_deadline_covers_both_calls(rig):
    spare = rig.backend(lambda _: b"")
    sidecar = pair(rig, rig.backend(answer(500, delay=0.2)), spare, {"timeout": "1h"})
    assert sidecar.call(fields={"Ballast-Timeout": "1500"}).status == 500
    assert int(spare.requests[0]["Ballast-Timeout"]) <= 1300


def test_the_first_permit_is_free_and_a_caller_who_leaves_cancels_the_fallback(rig):
    spare = rig.listener()
    sidecar = pair(rig, rig.backend(in_turn(reply(500), reply())), spare, {"timeout": "1h"}, bulkhead={"limit": 1})
    client, upstream = sidecar.begin(), spare.take_request()
    got = sidecar.call()
    assert (got.status, got["Ballast-Degraded"]) == (200, None)
    client.close()
    assert upstream.read_to_close() == b""


def test_marks_from_below_are_replaced(rig):
    spare = rig.backend(answer(fields={"Ballast-Degraded": "static", "Ballast-Executed": "no"}))
    got = pair(rig, free_address(), spare).call()
    assert (got["Ballast-Degraded"], got["Ballast-Executed"]) == ("dependency", "maybe")


def test_a_fallback_that_is_switched_off_is_not_tried(rig):
    assert pair(rig, free_address(), rig.backend(), force={"fallback": "off"}).call().status == 502


def test_the_log_counts_the_bytes_of_every_kind_of_reply(rig):
    backend = rig.backend(in_turn(reply(body=b"copied"), None))
    routes = [{"match": "/stale", "fallback": [STALE]}, {"match": "/static", "fallback": [static("four")]}]
    sidecar = pair(rig, backend, free_address(), routes=routes)
    replies = [sidecar.call(target=target) for target in ("/stale", "/stale", "/static", "/")]
    replies += [sidecar.call("HEAD", "/static"), sidecar.call("HEAD"), sidecar.connect().send(head("?")).read_reply()]
    entries = [logged(sidecar, count + 1) for count in range(len(replies))]
    assert [entry["reply_bytes"] for entry in entries] == [len(got.body) for got in replies]
    assert [entry["degraded"] for entry in entries] == [None, "stale", "static", None, "static", None, None]


def test_a_route_that_names_no_method_answers_no_write_from_its_fallback(rig):
    sidecar = rig.proxy(free_address(), retry=False, routes=[{"match": "/cart/*", "fallback": [static("[]")]}])
    assert [sidecar.call(method, "/cart/1").status for method in ("GET", "POST", "DELETE")] == [200, 502, 502]


def test_baggage_can_be_left_out_of_a_stale_copys_key(rig):
    backend = rig.backend(in_turn(reply(body=b"fresh"), reply(500)))
    sidecar = rig.proxy(backend, retry=False, fallback=[STALE], stale_ignores=["baggage"])
    assert [sidecar.call(fields={"baggage": f"trace={number}"}).body for number in (1, 2)] == [b"fresh"] * 2
