"""Which rules apply to a request: defaults, inbound, routes, and the static fallback."""

import pytest
from harness import answer, assert_made_by_ballast, eventually, free_address, head, reply, section, statuses

STATIC = [{"static": {"status": 200, "headers": {"Content-Type": "application/json"}, "body": '{"név": null}'}}]


def attempts(client, backend, *arguments):
    before = len(backend.requests)
    client.call(*arguments)
    return len(backend.requests) - before


def retrying(count):
    return {"retry": {"attempts": count, "backoff": "1ms", "budget": "100%"}}


def test_dependencies_inherit_defaults_and_may_override_them(rig):
    backend = rig.backend(answer(503))
    sidecar = rig.sidecar(defaults=retrying(2), dependencies={
        "heir": section(backend), "own": section(backend, **retrying(4)), "off": section(backend, retry="off")})
    assert [attempts(sidecar[name], backend) for name in ("heir", "own", "off")] == [2, 4, 1]


def test_inbound_neither_retries_nor_breaks_by_default(rig):
    backend = rig.backend(answer(500))
    assert statuses(rig.sidecar(inbound=section(backend)).calls(40)) == [500] * 40
    assert len(backend.requests) == 40


def test_inbound_takes_the_keys_of_a_dependency(rig):
    backend = rig.backend()
    sidecar = rig.sidecar(inbound=section(backend, rate_limit={"rate": "1/h"}), dependencies={"d": section(backend)})
    assert statuses(sidecar["inbound"].calls(2) + sidecar["d"].calls(2)) == [200, 429, 200, 200]


@pytest.mark.parametrize("method, target, expected", [
    ("GET", "/stock/new", 2), ("GET", "/stock/new?page=2", 2), ("GET", "http://localhost/stock/new", 2),
    ("PUT", "/stock/new", 4), ("GET", "/stock/new/1", 4), ("GET", "/stocks", 1), ("GET", "/?/stock/1", 1),
])
def test_the_first_matching_route_applies(rig, method, target, expected):
    backend = rig.backend(answer(503))
    routes = [{"match": "GET /stock/new", **retrying(2)}, {"match": "/stock/*", **retrying(4)}]
    assert attempts(rig.proxy(backend, **retrying(1), routes=routes), backend, method, target) == expected


def test_a_read_only_post_is_retried_and_falls_back(rig):
    backend = rig.backend(answer(503))
    sidecar = rig.proxy(backend, **retrying(3), fallback=STATIC, routes=[{"match": "POST /search", "read_only": True}])
    assert sidecar.call("POST", "/search", body=b"q")["Ballast-Degraded"] == "static"
    assert len(backend.requests) == 3


@pytest.mark.parametrize("target", ["/charge/..%2fsearch", "/charge/../search"])
def test_a_path_that_only_some_servers_take_for_a_read_is_not_retried(rig, target):
    backend = rig.backend(answer(503))
    sidecar = rig.proxy(backend, **retrying(3), routes=[{"match": "POST /search", "read_only": True}])
    assert [attempts(sidecar, backend, "POST", one) for one in (target, "/search")] == [1, 3]


def test_each_route_has_its_own_breaker(rig):
    backend = rig.backend(lambda got: reply(500 if got.target == "/reports" else 200))
    sidecar = rig.proxy(backend, retry=False, breaker={"min_calls": 2, "window": 2}, routes=[{"match": "/reports"}])
    assert statuses([*sidecar.calls(3, "GET", "/reports"), sidecar.call()]) == [500, 500, 503, 200]


def test_a_route_shares_the_rate_limit_unless_it_sets_its_own(rig):
    routes = [{"match": "/shared", "timeout": "20s"}, {"match": "/own", "rate_limit": {"rate": "1/h"}}]
    sidecar = rig.proxy(rig.backend(), rate_limit={"rate": "1/h"}, routes=routes)
    assert statuses(sidecar.call(target=target) for target in ("/", "/shared", "/own", "/own")) == [200, 429, 200, 429]


def test_a_route_shares_the_bulkhead_unless_it_sets_its_own(rig):
    backend = rig.backend(lambda got: b"" if got.target == "/" else reply())
    routes = [{"match": "/shared", "timeout": "20s"}, {"match": "/own", "bulkhead": {"limit": 1}}]
    sidecar = rig.proxy(backend, bulkhead={"limit": 1}, routes=routes)
    sidecar.begin()
    eventually(lambda: backend.requests)
    assert statuses(sidecar.call(target=target) for target in ("/shared", "/own")) == [503, 200]


@pytest.mark.parametrize("handler, keys", [
    (answer(501), {}), (lambda _: None, {}), (lambda _: b"", {"timeout": "100ms"}),
    (answer(), {"rate_limit": {"rate": "1/h"}}), (answer(500), {"breaker": {"min_calls": 1, "window": 1}}),
], ids=["5xx", "lost", "timeout", "rate-limited", "breaker-open"])
def test_the_fallback_answers_a_read_after_any_failure_or_refusal(rig, handler, keys):
    got = rig.proxy(rig.backend(handler), fallback=STATIC, retry=False, **keys).calls(2)[-1]
    assert (got.status, got["Ballast-Degraded"], got["Content-Type"]) == (200, "static", "application/json")
    assert got.body.decode() == '{"név": null}'


def test_the_fallback_does_not_hide_the_callers_fault(rig):
    got = rig.proxy(rig.backend(answer(404)), fallback=STATIC).call()
    assert (got.status, got["Ballast-Degraded"]) == (404, None)


@pytest.mark.parametrize("method", ["POST", "PUT", "DELETE"])
def test_the_fallback_answers_a_write_only_if_its_route_sets_it(rig, method):
    routes = [{"match": f"{method} /likes", "fallback": [{"static": {"status": 202}}]},
              {"match": "/orders", "timeout": "5s"}]
    sidecar = rig.proxy(free_address(), retry=False, fallback=STATIC, routes=routes)
    for target in ("/", "/orders"):
        assert_made_by_ballast(sidecar.call(method, target), 502, "unreachable", "no")
    got = sidecar.call(method, "/likes")
    assert (got.status, got["Ballast-Degraded"]) == (202, "static")


def test_a_fallback_for_head_has_no_body(rig):
    client = rig.proxy(free_address(), retry=False, fallback=STATIC).begin("HEAD", fields={"Connection": "close"})
    assert (client.read_head()["Ballast-Degraded"], client.read_to_close()) == ("static", b"")


def test_a_reply_too_large_to_keep_does_not_bring_back_the_one_before_it(rig):
    backend = rig.listener()
    client = rig.proxy(backend, **retrying(3)).begin()
    backend.take_request().send(reply(503, fields={"Connection": "close"}))
    upstream = backend.take_request()
    backend.socket.close()
    upstream.send(head("HTTP/1.1 500 Scripted", {"Content-Length": 1_000_000}) + b"x" * 1000)
    assert_made_by_ballast(client.read_reply(), 502, "unreachable", "maybe")
