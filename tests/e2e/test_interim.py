"""1xx replies, Expect, and final replies that come before the request has ended."""

import time

import pytest
from harness import head, reply

HINTS = head("HTTP/1.1 103 Early Hints", {"Link": "</a.css>; rel=preload"})
EXPECTING = {"Expect": "100-continue", "Content-Length": 4}
OWN_CONTINUE_AFTER = 0.25


def test_early_hints_are_relayed_as_they_come(rig):
    backend = rig.listener()
    client = rig.proxy(backend).begin()
    upstream = backend.take_request()
    for _ in range(2):
        upstream.send(HINTS)
        got = client.read_reply()
        assert (got.status, got["Link"]) == (103, "</a.css>; rel=preload")
    upstream.send(reply())
    got = client.read_reply()
    assert (got.status, got["Link"]) == (200, None)


def test_an_http10_caller_gets_no_interim_reply(rig):
    client = rig.proxy(rig.backend(lambda _: HINTS + reply())).connect()
    assert client.send(head("GET / HTTP/1.0")).read_reply().status == 200


def test_an_interim_reply_does_not_stop_the_timeout(rig):
    client = rig.proxy(rig.backend(lambda _: HINTS), timeout="500ms").begin()
    assert [client.read_reply().status for _ in range(2)] == [103, 504]


def test_the_backend_decides_whether_to_continue(rig):
    backend = rig.listener()
    sidecar = rig.proxy(backend)
    began, client, upstream = time.monotonic(), sidecar.begin("POST", fields=EXPECTING), backend.accept()
    assert upstream.read_head()["Expect"] == "100-continue"
    upstream.send(head("HTTP/1.1 100 Continue", {"X-From": "backend"}))
    got = client.read_reply()
    assert got.status == 100
    assert got["X-From"] == "backend" or got.arrived - began >= OWN_CONTINUE_AFTER
    client.send(b"data")
    assert upstream.read(4) == b"data"
    upstream.send(reply(201))
    assert client.read_reply().status == 201


def test_a_backend_that_ignores_expect_does_not_stall_the_caller(rig):
    backend = rig.backend()
    sidecar = rig.proxy(backend)
    began, client = time.monotonic(), sidecar.begin("POST", fields=EXPECTING)
    got = client.read_reply()
    assert got.status == 100 and got.arrived - began >= OWN_CONTINUE_AFTER - 0.01
    assert client.send(b"data").read_reply().status == 200
    assert backend.requests[0].body == b"data"


def test_no_continue_is_sent_once_the_reply_has_begun(rig):
    backend = rig.listener()
    client, upstream = rig.proxy(backend).begin("POST", fields=EXPECTING), backend.accept()
    upstream.read_head()
    upstream.send(head("HTTP/1.1 403 Forbidden", {"Content-Length": 4}) + b"no")
    while (got := client.read_head()).status == 100:
        pass
    time.sleep(OWN_CONTINUE_AFTER + 0.05)
    upstream.send(b"pe")
    assert client.read_body(got).body == b"nope"


@pytest.mark.parametrize("fields, sent", [(EXPECTING, b""), ({"Content-Length": 10_000_000}, b"x" * 50_000)],
                         ids=["before-the-body", "within-the-body"])
def test_an_early_final_reply_reaches_the_caller_and_spoils_the_connection(rig, fields, sent):
    backend = rig.listener()
    sidecar = rig.proxy(backend)
    client, upstream = sidecar.begin("POST", fields=fields).send(sent), backend.accept()
    upstream.read_head()
    upstream.send(reply(413, b"too large"))
    while (got := client.read_reply()).status == 100:
        pass
    assert (got.status, got.body) == (413, b"too large")

    client = sidecar.begin()
    backend.take_request().send(reply())
    assert client.read_reply().status == 200


def test_an_early_success_frees_its_permit_though_the_body_never_comes(rig):
    backend = rig.listener()
    sidecar = rig.proxy(backend, bulkhead={"limit": 1})
    client, upstream = sidecar.begin("POST", fields=EXPECTING), backend.accept()
    upstream.read_head()
    upstream.send(reply(200, fields={"Connection": "close"}))
    if (got := client.read_reply()).status == 100:  # on a slow machine, ours came first
        got = client.send(b"data").read_reply()
    assert got.status == 200
    assert upstream.read_to_close() in (b"", b"data")

    client = sidecar.begin()
    backend.take_request().send(reply())
    assert client.read_reply().status == 200
