"""What a message looks like after it has crossed the sidecar."""

import random

import pytest
from harness import CHUNKED, LAST_CHUNK, chunk, echo, free_address, head, reply, request


@pytest.mark.parametrize("method", ["POST", "PROPFIND"])
def test_a_request_arrives_unchanged(rig, method):
    backend, target = rig.backend(), "/a/../b%2f//c;v=1?x=%41+b&x="
    fields = [("Host", "shop.example:8"), ("X-Tag", "one"), ("x-TAG", "two"), ("X-Empty", ""), ("X-Name", "caf\xe9")]
    client = rig.proxy(backend).connect()
    client.send(head(f"{method} {target} HTTP/1.1", [*fields, ("Content-Length", 4)]) + b"\0\r\n\xff").read_reply()
    [got] = backend.requests
    assert (got.start, got.body) == (f"{method} {target} HTTP/1.1", b"\0\r\n\xff")
    assert [field for field in got.fields if field in fields] == fields


def test_a_reply_arrives_unchanged(rig):
    fields = [("Set-Cookie", "a=1"), ("ETag", '"x"'), ("Set-Cookie", "b=2")]
    backend = rig.backend(lambda _: head("HTTP/1.1 418 Short And Stout", [*fields, ("Content-Length", 3)]) + b"tea")
    got = rig.proxy(backend).call()
    assert (got.start, got.body, got.reason) == ("HTTP/1.1 418 Short And Stout", b"tea", None)
    assert [field for field in got.fields if field in fields] == fields


def test_hop_by_hop_fields_stop_here(rig):
    local = {"X-Private": "1", "X-Other": "2", "Keep-Alive": "timeout=77", "Proxy-Connection": "keep-alive"}
    fields = {**local, "Connection": "x-private , X-OTHER", "X-Public": "3"}
    backend = rig.backend(lambda _: reply(fields=fields))
    got = rig.proxy(backend).call(fields={**fields, "TE": "gzip", "Upgrade": "h2c"})
    for message in (backend.requests[0], got):
        assert [name for name in [*local, "TE", "Upgrade"] if message[name]] == []
        assert "private" not in (message["Connection"] or "")
        assert message["X-Public"] == "3"


def test_via_is_extended_and_cannot_be_named_away(rig):
    backend = rig.backend()
    sidecar = rig.proxy(backend)
    sidecar.call(fields={"Via": "1.1 edge"})
    sidecar.call(fields={"Via": "1.1 edge", "Connection": "Via"})
    extended, named = (got["Via"].split(", ") for got in backend.requests)
    assert extended == ["1.1 edge", *named]
    assert len(named) == 1 and named[0].startswith("1.1 ")


def test_an_absolute_target_names_the_host_but_not_the_endpoint(rig):
    backend, elsewhere = rig.backend(), rig.listener()
    assert rig.proxy(backend).begin("GET", f"http://{elsewhere.address}/stock?sku=1").read_reply().status == 200
    assert (backend.requests[0].target, backend.requests[0]["Host"]) == ("/stock?sku=1", str(elsewhere.address))
    assert not elsewhere.called_within(0)


def test_options_may_ask_about_the_whole_server(rig):
    backend = rig.backend()
    assert rig.proxy(backend).call("OPTIONS", "*").status == 200
    assert backend.requests[0].target == "*"


@pytest.mark.parametrize("method, status, fields", [
    ("HEAD", 200, {"Content-Length": 50}),
    ("HEAD", 200, CHUNKED),
    ("GET", 204, {}),
    ("GET", 304, {"Content-Length": 50}),
])
def test_some_replies_have_no_body_whatever_their_fields_say(rig, method, status, fields):
    backend = rig.backend(lambda got: head(f"HTTP/1.1 {status} X", fields) if got.target == "/bare" else reply())
    client = rig.proxy(backend).begin(method, "/bare")
    got = client.read_head()
    assert got.status == status
    if method == "HEAD" and "Content-Length" in fields:
        assert got["Content-Length"] == "50"
    assert client.send(request()).read_reply().body == b"ok"
    assert len(backend.connections) == 1


def test_a_refusal_of_head_has_no_body(rig):
    client = rig.proxy(free_address(), retry=False).begin("HEAD", fields={"Connection": "close"})
    assert client.read_head().status == 502
    assert client.read_to_close() == b""


@pytest.mark.parametrize("chunked", [False, True])
def test_large_bodies_arrive_whole(rig, chunked):
    pieces = [random.Random(size).randbytes(size) for size in (3, 65_536, 1, 6_000_000)]
    whole = b"".join(pieces)
    assert rig.proxy(rig.backend(echo)).call("POST", body=pieces if chunked else whole).body == whole


def test_trailers_cross_in_both_directions(rig):
    body = chunk(b"data") + b"0\r\nX-Checksum: 8d77\r\n\r\n"
    backend = rig.backend(lambda _: head("HTTP/1.1 200 OK", CHUNKED) + body)
    got = rig.proxy(backend).begin("POST", fields={**CHUNKED, "TE": "trailers"}).send(body).read_reply()
    for message in (backend.requests[0], got):
        assert (message.body, message.trailers, message["X-Checksum"]) == (b"data", [("X-Checksum", "8d77")], None)


def test_trailers_cannot_bring_in_fields_that_a_service_would_believe(rig):
    trailers = b"0\r\nBallast-Fence: 9\r\nX-Forwarded-For: 192.0.2.1\r\nX-Checksum: 8d77\r\n\r\n"
    backend = rig.backend()
    rig.proxy(backend).begin("POST", fields=CHUNKED).send(chunk(b"data") + trailers).read_reply()
    assert backend.requests[0].trailers == [("X-Checksum", "8d77")]


@pytest.mark.parametrize("chunks, body", [(b"3;note=x\r\nabc\r\n" + chunk(b"de"), b"abcde"), (b"", b"")],
                         ids=["two-chunks", "empty"])
def test_a_request_may_arrive_a_byte_at_a_time(rig, chunks, body):
    client = rig.proxy(rig.backend(echo)).connect()
    for byte in request("POST", fields=CHUNKED) + chunks + LAST_CHUNK:
        assert client.silent_for(0.002)
        client.send(bytes([byte]))
    assert client.read_reply().body == body


@pytest.mark.parametrize("data", [
    b"SSH-2.0-OpenSSH_9.2\r\n\r\n",
    head("HTTP/1.1 200 OK", [("Content-Length", 2), ("Content-Length", 3)]) + b"abc",
    head("HTTP/1.1 200 OK", {"Content-Length": "two"}) + b"ab",
    head("HTTP/1.1 200 OK", {"X-Long": "x" * 70_000, "Content-Length": 0}),
], ids=["not-http", "two-lengths", "bad-length", "huge-head"])
def test_a_malformed_reply_is_not_passed_on(rig, data):
    got = rig.proxy(rig.backend(lambda _: data), retry=False).call()
    assert (got.status, got["Ballast-Executed"]) == (502, "maybe")
    assert "error=http_protocol_error" in got["Proxy-Status"]
    assert ("`protocol: http2`" in got["Proxy-Status"]) != data.startswith(b"HTTP/")
