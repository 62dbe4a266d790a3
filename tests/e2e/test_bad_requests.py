"""Callers that are malformed, silent or too many."""

import time

import pytest
from harness import CHUNKED, LAST_CHUNK, assert_made_by_ballast, eventually, head, request, section, statuses


def post(*lines, body=LAST_CHUNK):
    return b"\r\n".join([b"POST / HTTP/1.1", b"Host: localhost", *lines, b"", body])


MALFORMED = {
    "length-then-chunked": post(b"Content-Length: 5", b"Transfer-Encoding: chunked"),
    "chunked-then-length": post(b"Transfer-Encoding: chunked", b"Content-Length: 5"),
    "two-lengths": post(b"Content-Length: 5", b"Content-Length: 0"),
    "list-of-lengths": post(b"Content-Length: 5, 0"),
    "signed-length": post(b"Content-Length: +5"),
    "negative-length": post(b"Content-Length: -5"),
    "hexadecimal-length": post(b"Content-Length: 0x5"),
    "empty-length": post(b"Content-Length:"),
    "overflowing-length": post(b"Content-Length: 18446744073709551621"),
    "chunked-not-last": post(b"Transfer-Encoding: chunked, gzip"),
    "chunked-twice": post(b"Transfer-Encoding: chunked", b"Transfer-Encoding: chunked"),
    "nearly-chunked": post(b"Transfer-Encoding: xchunked"),
    "chunked-with-parameter": post(b"Transfer-Encoding: chunked;x=1"),
    "chunked-and-more": post(b"Transfer-Encoding: chunked gzip"),
    "coding-and-length": post(b"Transfer-Encoding: identity", b"Content-Length: 5"),
    "chunked-in-http10": head("POST / HTTP/1.0", CHUNKED) + LAST_CHUNK,
    "space-before-colon": post(b"Transfer-Encoding : chunked"),
    "folded-field": post(b"Transfer-Encoding:", b" chunked"),
    "bare-line-feed": post(b"X-Note: a\nTransfer-Encoding: chunked"),
    "bare-carriage-return": post(b"X-Note: a\rTransfer-Encoding: chunked"),
    "nul-in-value": post(b"X-Note: a\0b"),
    "no-colon": post(b"X-Note"),
    "two-hosts": post(b"Host: other"),
    "no-host": head("GET / HTTP/1.1"),
    "space-in-target": request("GET", "/a b"),
    "fragment-in-target": request("POST", "/charge#/../search"),
    "target-without-slash": request("GET", "stock"),
    "not-http": b"\x16\x03\x01\x02\x00\x01\r\n\r\n",
}

MALFORMED_BODIES = {
    "size-not-hexadecimal": b"zz\r\nab\r\n0\r\n\r\n",
    "size-overflows": b"10000000000000002\r\nab\r\n0\r\n\r\n",
    "longer-than-its-size": b"2\r\nabcd\r\n0\r\n\r\n",
    "line-feed-in-extension": b"2;a\nb\r\nab\r\n0\r\n\r\n",
    "line-feed-in-quoted-extension": b'2;a="\nb"\r\nab\r\n0\r\n\r\n',
}


def refusal(rig, data):
    """Checks that neither `data` nor what follows it reaches the backend, and returns the reply."""
    backend = rig.backend()
    sidecar = rig.proxy(backend)
    client = sidecar.connect().send(data + request("GET", "/smuggled"))
    got = client.read_reply()
    assert client.read_to_close() == b""
    assert sidecar.call(target="/honest").status == 200
    assert [arrived.target for arrived in backend.requests] == ["/honest"]
    return got


@pytest.mark.parametrize("shape", MALFORMED)
def test_a_malformed_or_ambiguous_head_gets_400(rig, shape):
    assert_made_by_ballast(refusal(rig, MALFORMED[shape]), 400, "bad-request", "no")


@pytest.mark.parametrize("shape", MALFORMED_BODIES)
def test_a_malformed_chunk_gets_400(rig, shape):
    got = refusal(rig, request("POST", fields=CHUNKED) + MALFORMED_BODIES[shape])
    assert (got.status, got.reason) == (400, "bad-request")


@pytest.mark.parametrize("data", [post(b"Transfer-Encoding: gzip, chunked"), request("CONNECT", "localhost:1")],
                         ids=["unknown-coding", "connect"])
def test_what_is_not_implemented_gets_501(rig, data):
    got = refusal(rig, data)
    assert (got.status, got["Ballast-Executed"]) == (501, "no") and got.reason


def test_connection_cannot_name_away_the_length_of_a_body(rig):
    backend, body = rig.backend(), request("GET", "/smuggled")
    got = rig.proxy(backend).begin("POST", fields={"Connection": "Content-Length"}, body=body).read_reply()
    assert (got.status, [arrived.body for arrived in backend.requests]) in [(400, []), (200, [body])]


def padded_to(size):
    return request(fields={"X-Pad": "x" * (size - len(request(fields={"X-Pad": ""})))})


def test_a_head_of_64_kib_passes(rig):
    assert rig.proxy(rig.backend()).connect().send(padded_to(65_536)).read_reply().status == 200


@pytest.mark.parametrize("data", [padded_to(65_537), request(fields={f"X-{n}": "x" * 90 for n in range(1000)})],
                         ids=["one-field", "many-fields"])
def test_a_longer_head_gets_431(rig, data):
    got = refusal(rig, data)
    assert (got.status, got["Ballast-Executed"]) == (431, "no") and got.reason


def test_a_client_that_never_speaks_is_dropped(rig):
    sidecar = rig.sidecar(head_timeout="300ms", dependencies={"d": section(rig.backend())})
    clients = [sidecar.connect(), sidecar.admin.connect()]
    assert [client.read_to_close() for client in clients] == [b"", b""]


@pytest.mark.parametrize("earlier", [0, 1], ids=["first-request", "later-request"])
def test_a_head_that_drips_gets_408(rig, earlier):
    client = rig.sidecar(head_timeout="400ms", dependencies={"d": section(rig.backend())}).connect()
    for _ in range(earlier):
        client.send(request()).read_reply()
    client.send(b"GET / HTTP/1.1\r\nX-Slow: ")
    eventually(lambda: not client.send(b"x").silent_for(0.05))
    assert client.read_reply().status == 408


def test_an_idle_connection_lasts_for_keep_alive_not_head_timeout(rig):
    sidecar = rig.sidecar(head_timeout="300ms", keep_alive="700ms", dependencies={"d": section(rig.backend())})
    began, client = time.monotonic(), sidecar.begin()
    assert (client.read_reply().status, client.read_to_close()) == (200, b"")
    assert time.monotonic() - began >= 0.69


def test_running_out_of_descriptors_sheds_connections_and_recovers(rig):
    def served():
        try:
            return sidecar.call().status == 200
        except ConnectionError:
            return False

    sidecar = rig.sidecar(["prlimit", "--nofile=64:64"], threads=2, dependencies={"d": section(rig.backend())})
    assert statuses(sidecar.together(8)) == [200] * 8
    established = sidecar.begin()
    established.read_reply()
    crowd = [sidecar.connect() for _ in range(100)]
    eventually(lambda: not all(client.silent_for(0) for client in crowd))

    before = sidecar.cpu_seconds()
    time.sleep(0.5)
    assert sidecar.cpu_seconds() - before < 0.15, "a busy loop"
    assert established.send(request()).read_reply().status == 200
    sidecar.close()
    eventually(served)


def test_trailers_over_the_limit_get_400_even_if_they_arrive_at_once(rig):
    sidecar = rig.proxy(rig.listener())
    start = b"POST / HTTP/1.1\r\nHost: a\r\nTransfer-Encoding: chunked\r\n\r\n"
    refused = sidecar.connect().send(start + b"0\r\nX-Sum: " + b"f" * 66_000 + b"\r\n\r\n").read_reply()
    assert (refused.status, refused.reason) == (400, "bad-request")
