"""`ballast switch`, the API behind it, and who may use that."""

import json
import math
import socket

import pytest
from harness import CHUNKED, Address, Client, answer, chunk, eventually, free_address, head, section
from test_admin import metric, status

FALLBACK = [{"static": {"body": "substitute"}}]
ORDER = {"dependency": "inventory", "stage": "breaker", "position": "open"}
JSON = {"Content-Type": "application/json"}
TOKEN = "t0ken-for-these-tests-only"
VARIABLE = "BALLAST_ADMIN_TOKEN"


@pytest.fixture(autouse=True)
def no_inherited_token(monkeypatch):
    monkeypatch.delenv(VARIABLE, raising=False)


def switch(rig, sidecar, *words):
    done = rig.ballast("switch", *words, "--file", sidecar.path)
    assert done.returncode == 0, done
    return done.stdout


def post(admin, fields=JSON, body=json.dumps(ORDER)):
    return admin.call("POST", "/api/switches", fields, body)


def overrides(sidecar):
    return [(one["route"], one["stage"], one["position"], one["source"]) for one in status(sidecar)["switches"]]


def logs(sidecar, line):
    return eventually(lambda: line in sidecar.stderr)


def listening_on(rig, host):
    """A sidecar whose admin port is bound to `host`, and a client that reaches that over loopback."""
    port = free_address(host).port
    config = {"service": "orders", "threads": 1, "dependencies": {"inventory": section(rig.backend())}}
    path = rig.write({**config, "admin": str(Address(host, port))})
    return rig.start(path, {**config, "admin": f"127.0.0.1:{port}"})


def test_a_breaker_is_forced_open_and_lifted(rig):
    backend = rig.backend()
    sidecar = rig.proxy(backend)
    assert switch(rig, sidecar) == "orders: no overrides\n"

    table = switch(rig, sidecar, "inventory", "breaker", "open")
    assert table.splitlines()[-1].split() == ["inventory", "(all)", "breaker", "open", "switch", "15m"]
    assert (sidecar.call().reason, backend.requests) == ("breaker-open", [])
    assert logs(sidecar, "warning: inventory: the breaker is forced open for 15m, on an order from 127.0.0.1")
    assert 800 < metric(sidecar, "forced_remaining_seconds", stage="breaker", position="open") < 900
    assert "forced-open" in rig.ballast("status", sidecar.path).stdout

    assert switch(rig, sidecar, "inventory", "breaker", "lift") == "orders: no overrides\n"
    assert (sidecar.call().status, metric(sidecar, "forced", by="stage")) == (200, {})
    assert logs(sidecar, "inventory: the override of the breaker is lifted")
    assert "none is lifted" in switch(rig, sidecar, "inventory", "breaker", "lift")


def test_a_breaker_forced_closed_lets_calls_through_failures(rig):
    breaker = {"min_calls": 2, "window": 2, "open_for": "10m"}
    sidecar = rig.proxy(rig.backend(answer(500)), retry=False, breaker=breaker)
    assert [got.status for got in sidecar.calls(3)] == [500, 500, 503]
    switch(rig, sidecar, "inventory", "breaker", "closed")
    assert [got.status for got in sidecar.calls(5)] == [500] * 5


def test_a_fallback_is_forced_on_for_reads_and_then_off(rig):
    backend = rig.backend(answer(500))
    sidecar = rig.proxy(backend, retry=False, fallback=FALLBACK)
    switch(rig, sidecar, "inventory", "fallback", "on")
    assert (sidecar.call().body, backend.requests) == (b"substitute", [])
    assert sidecar.call("POST").status == 500
    assert metric(sidecar, "fallback_active_seconds") > 0
    assert "FALLING BACK FOR" in rig.ballast("status", sidecar.path).stdout
    switch(rig, sidecar, "inventory", "fallback", "off")
    assert sidecar.call().status == 500


@pytest.mark.parametrize("stage, position", [("breaker", "open"), ("fallback", "on")])
def test_an_override_expires_with_no_traffic(rig, stage, position):
    sidecar = rig.proxy(rig.backend(), fallback=FALLBACK)
    switch(rig, sidecar, "inventory", stage, position, "--for", "200ms")
    assert logs(sidecar, f"inventory: the override of the {stage} has expired")
    assert (sidecar.call().body, overrides(sidecar)) == (b"ok", [])


def test_a_new_order_replaces_the_expiry(rig):
    sidecar = rig.proxy(rig.backend(), fallback=FALLBACK)
    for change in ({"for": "300ms"}, {"for": "forever"}, {"stage": "fallback", "position": "off", "for": "400ms"}):
        assert post(sidecar.admin, body=json.dumps({**ORDER, **change})).status == 200
    assert logs(sidecar, "the override of the fallback has expired")
    assert sidecar.call().reason == "breaker-open"
    assert metric(sidecar, "forced_remaining_seconds") == math.inf
    assert json.loads(switch(rig, sidecar, "--json"))["switches"] == [
        {**ORDER, "route": "(all)", "source": "switch", "seconds_left": None}]


def test_an_order_covers_all_routes_or_one(rig):
    sidecar = rig.proxy(rig.backend(), routes=[{"match": "GET /a", "fallback": FALLBACK}, {"match": "GET /b"}])

    def refused():
        return [path for path in ("/a", "/b", "/c") if sidecar.call(target=path).reason]

    switch(rig, sidecar, "inventory", "breaker", "open", "--route", "GET /b")
    assert refused() == ["/b"]
    assert json.loads(switch(rig, sidecar, "inventory", "breaker", "open", "--json"))["changed"] == 3
    assert refused() == ["/a", "/b", "/c"]
    switch(rig, sidecar, "inventory", "breaker", "lift", "--route", "(other)")
    assert refused() == ["/a", "/b"]
    switch(rig, sidecar, "inventory", "breaker", "lift")
    switch(rig, sidecar, "inventory", "fallback", "on")
    assert (refused(), overrides(sidecar)) == (["/a"], [("GET /a", "fallback", "on", "switch")])


def test_the_files_force_holds_again_after_a_switch(rig):
    sidecar = rig.proxy(rig.backend(), force={"breaker": "open"})
    standing = [("(all)", "breaker", "open", "file")]
    assert overrides(sidecar) == standing and logs(sidecar, "the breaker is forced open by the file")
    switch(rig, sidecar, "inventory", "breaker", "closed")
    assert sidecar.call().status == 200
    switch(rig, sidecar, "inventory", "breaker", "lift")
    assert (sidecar.call().reason, overrides(sidecar)) == ("breaker-open", standing)
    assert logs(sidecar, "the file forces it open")


def test_mistakes_are_explained_and_change_nothing(rig):
    sidecar = rig.proxy(rig.backend(), routes=[{"match": "GET /a"}])
    for words, message in [
        ("inventry breaker open", "did you mean `inventory`?"),
        ("inventory braker open", "did you mean `breaker`?"),
        ("inventory breaker disabled", "use one of lift, open, closed"),
        ("inventory fallback on", "`inventory` has no fallback to force"),
        ("inventory breaker open --route /elsewhere", "use one of (other), GET /a"),
        ("inventory breaker open --route \x1b[2J", r"`\x1B[2J`"),
        ("inventory breaker open --for 15", "needs its unit"),
        ("inventory breaker open --for 0s", "for no expiry, write forever"),
        ("inventory breaker lift --for 1m", "leave out `for`"),
        ("inventory open", "DEPENDENCY breaker open|closed|lift"),
        ("--for 1m", "DEPENDENCY breaker open|closed|lift"),
    ]:
        done = rig.ballast("switch", *words.split(), "--admin", str(sidecar.admin.address))
        assert (done.returncode, done.stdout) == (2, "") and message in done.stderr, done
    assert overrides(sidecar) == []


def test_an_order_for_another_service_is_not_carried_out(rig):
    sidecar = rig.proxy(rig.backend())
    other = rig.write({**json.loads(sidecar.path.read_text()), "service": "billing"})
    done = rig.ballast("switch", "inventory", "breaker", "open", "--file", other)
    assert done.returncode == 1 and "for `orders`, not for `billing`" in done.stderr
    assert overrides(sidecar) == []


def test_bad_bodies_are_refused(rig):
    sidecar = rig.sidecar(head_timeout="2s", dependencies={"inventory": section(rig.backend())})
    unfinished = sidecar.admin.connect().send(
        head("POST /api/switches HTTP/1.1", {"Host": "localhost", **JSON, **CHUNKED}) + chunk(b"{"))
    near_misses = [{**ORDER, "for": 60}, {**ORDER, "rout": "GET /a"}, {"dependency": "inventory"}]
    for body in ["", "[]", "{", "[" * 4000, b'{"\xff": ""}', *map(json.dumps, near_misses)]:
        got = post(sidecar.admin, body=body)
        assert got.status == 400 and json.loads(got.body)["error"], body
    padded = json.dumps(ORDER).ljust(8193).encode()
    assert [post(sidecar.admin, body=body).status for body in (padded, [padded])] == [413, 413]
    assert (unfinished.read_reply().status, overrides(sidecar)) == (408, [])
    assert post(sidecar.admin, body=[padded[:9], padded[9:-1]]).status == 200


def test_a_client_that_waits_is_told_to_continue(rig):
    body = json.dumps(ORDER).encode()
    fields = {**JSON, "Expect": "100-continue", "Content-Length": len(body)}
    peer = rig.proxy(rig.backend()).admin.begin("POST", "/api/switches", fields)
    assert (peer.read_reply().status, peer.send(body).read_reply().status) == (100, 200)


def test_a_page_from_another_origin_changes_nothing(rig):
    sidecar = rig.proxy(rig.backend())
    admin = sidecar.admin
    rebound = f"pages.example:{admin.address.port}"
    for fields, expected in [
        ({}, 415),
        ({"Content-Type": "text/plain; application/json"}, 415),
        ({"Content-Type": "application/x-www-form-urlencoded"}, 415),
        ({**JSON, "Origin": "http://pages.example"}, 403),
        ({**JSON, "Origin": "http://127.0.0.1:1"}, 403),
        ({**JSON, "Origin": "null"}, 403),
        ({**JSON, "Sec-Fetch-Site": "cross-site"}, 403),
        ({**JSON, "Sec-Fetch-Site": "same-site"}, 403),
        ({**JSON, "Host": rebound, "Origin": f"http://{rebound}", "Sec-Fetch-Site": "same-origin"}, 403),
        ({**JSON, "Host": "127.0.0.1.pages.example"}, 403),
    ]:
        assert post(admin, fields).status == expected, fields
    preflight = admin.call("OPTIONS", "/api/switches", {"Origin": "http://pages.example"})
    assert preflight.status == 405 and not [name for name, _ in preflight.fields if "access-control" in name.lower()]
    assert admin.call(target="/api/status", fields={"Host": rebound}).status == 403
    assert admin.call(target="/metrics", fields={"Host": rebound}).status == 200
    assert overrides(sidecar) == []


def test_a_page_from_the_same_origin_may_give_orders(rig):
    admin = rig.proxy(rig.backend()).admin
    for host in (str(admin.address), "localhost:8000", "[::1]:8000"):
        fields = {"Host": host, "Origin": f"http://{host}", "Sec-Fetch-Site": "same-origin"}
        assert post(admin, {**fields, "Content-Type": "application/json; charset=utf-8"}).status == 200


@pytest.mark.parametrize("empty_token", [False, True])
def test_an_exposed_port_without_a_token_changes_nothing(rig, monkeypatch, empty_token):
    if empty_token:
        monkeypatch.setenv(VARIABLE, "")
    sidecar = listening_on(rig, "0.0.0.0")
    for offer in ("Bearer", "Bearer x"):
        assert post(sidecar.admin, {**JSON, "Authorization": offer}).status == 403
    done = rig.ballast("switch", "inventory", "breaker", "open", "--admin", str(sidecar.admin.address))
    assert done.returncode == 1 and VARIABLE in done.stderr
    assert overrides(sidecar) == [] and logs(sidecar, "takes no orders")


def test_the_ipv6_wildcard_counts_as_exposed(rig):
    if not socket.has_dualstack_ipv6():
        pytest.skip("this machine has no IPv6")
    assert post(listening_on(rig, "::").admin).status == 403


@pytest.mark.parametrize("host", ["127.0.0.1", "0.0.0.0"])
def test_a_token_is_required_once_it_is_set(rig, monkeypatch, host):
    monkeypatch.setenv(VARIABLE, TOKEN + "\r\n")
    sidecar = listening_on(rig, host)
    wrong = [TOKEN, f"Basic {TOKEN}", *(f"Bearer {near}" for near in ("", TOKEN[:-1], TOKEN * 2, TOKEN.upper()))]
    for fields in [{}, *({"Authorization": offer} for offer in wrong)]:
        got = post(sidecar.admin, {**JSON, **fields})
        assert (got.status, got["WWW-Authenticate"]) == (401, "Bearer"), fields
    right = {**JSON, "Authorization": f"Bearer {TOKEN}", "Host": "sidecar.example"}
    assert post(sidecar.admin, {**right, "Origin": "http://pages.example"}).status == 403
    assert overrides(sidecar) == []

    assert post(sidecar.admin, right).status == 200
    done = rig.ballast("switch", "inventory", "breaker", "lift", "--admin", str(sidecar.admin.address))
    assert (done.returncode, overrides(sidecar)) == (0, [])
    assert logs(sidecar, "is lifted") and TOKEN not in sidecar.stderr + done.stdout + done.stderr


def test_a_token_that_no_header_can_carry_is_refused_unseen(rig, monkeypatch):
    monkeypatch.setenv(VARIABLE, f"{TOKEN}\r\nOther: field")
    path = rig.write({"service": "a", "admin": str(free_address()), "dependencies": {"d": section(rig.backend())}})
    for done in (rig.ballast("run", path), rig.ballast("switch", "d", "breaker", "open", "--file", path)):
        assert done.returncode == 1 and f"{VARIABLE} may hold only" in done.stderr and TOKEN not in done.stderr


def test_the_probe_port_takes_no_orders(rig, monkeypatch):
    monkeypatch.setenv(VARIABLE, TOKEN)
    probe = Client(free_address())
    sidecar = rig.sidecar(probe=str(probe.address), dependencies={"inventory": section(rig.backend())})
    assert (post(probe, {**JSON, "Authorization": f"Bearer {TOKEN}"}).status, overrides(sidecar)) == (404, [])
