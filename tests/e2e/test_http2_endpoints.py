"""Endpoints that speak HTTP/2: translation from HTTP/1.1, what was never sent, and the connections."""

import signal
import time

import pytest
from harness import CHUNKED, assert_made_by_ballast, chunk, eventually
from harness.http2 import WINDOW_UPDATE, Error, Http2, Setting, frame

MIB = 1 << 20


@pytest.fixture
def listener(rig):
    return rig.listener()


@pytest.fixture
def proxy(rig, listener):
    return lambda **keys: rig.proxy(listener, protocol="http2", **{"connect_timeout": "5s", "timeout": "1m", **keys})


def serve_one(server, client, **reply):
    server.answer(server.next_stream(), **reply)
    return client.read_reply()


def test_a_request_and_its_reply_are_translated(listener, proxy):
    fields = {"Connection": "X-Hop, TE", "X-Hop": "1", "TE": "gzip, trailers", "Keep-Alive": "5", "X-Kept": "A"}
    client = proxy(propagate=False).begin("POST", "/orders?n=1", fields, b"one")
    server = Http2.accept(listener)
    seen = server.whole(stream := server.next_stream())
    assert seen.body == b"one" and seen.fields == [
        (":method", "POST"), (":scheme", "http"), (":authority", "localhost"), (":path", "/orders?n=1"),
        ("te", "trailers"), ("x-kept", "A"), ("via", "1.1 ballast"), ("content-length", "3")]
    server.answer(stream, 103, {"link": "</a>"}, end=False)
    server.answer(stream, 201, [("set-cookie", "a=1"), ("set-cookie", "b=2")], b"made", end=False)
    server.end(stream, {"x-sum": "2"})
    assert client.read_reply().status == 103
    got = client.read_reply()
    assert (got.start, got.body, got.trailers) == ("HTTP/1.1 201 Created", b"made", [("x-sum", "2")])
    assert got.values("Set-Cookie") == ["a=1", "b=2"]


def test_replies_without_a_body_keep_the_callers_connection_in_step(listener, proxy):
    sidecar = proxy()
    client = sidecar.begin("HEAD")
    server = Http2.accept(listener)
    server.answer(server.next_stream(), fields={"content-length": 7})
    assert client.read_head()["Content-Length"] == "7"
    client.send(b"GET / HTTP/1.1\r\nHost: a\r\n\r\n")
    assert serve_one(server, client)["Content-Length"] == "0"
    client.send(b"GET / HTTP/1.0\r\n\r\n")
    assert server.whole(stream := server.next_stream())[":authority"] == str(listener.address)
    server.answer(stream, body=b"old")
    assert client.read_reply().body == b"old"


def test_an_upload_in_chunks_keeps_its_trailers_and_a_cut_one_is_reset(listener, proxy):
    sidecar = proxy()
    sidecar.begin("POST", fields=CHUNKED).send(chunk(b"up") + b"0\r\nX-Sum: 1\r\nHost:\r\n\r\n")
    server = Http2.accept(listener)
    seen = server.whole(server.next_stream())
    assert (seen.body, seen.trailers, seen["content-length"]) == (b"up", [("x-sum", "1")], None)
    client = sidecar.begin("POST", fields=CHUNKED).send(chunk(b"part"))
    cut = server.next_stream()
    client.close()
    assert server.wait_for_reset(cut) == Error.CANCEL and not server.streams[cut].ended


@pytest.mark.parametrize("cut", ["reset", "reset without error", "close", "short"])
def test_a_cut_reply_never_looks_whole(listener, proxy, cut):
    client = proxy().begin()
    server = Http2.accept(listener)
    stream = server.next_stream()
    server.answer(stream, fields={"content-length": 9} if cut == "short" else {}, body=b"part", end=False)
    got = client.read_head()
    if cut == "short":
        server.send(stream, b"", end=True)
    elif cut == "close":
        server.peer.close()
    else:
        server.cancel(stream, Error.INTERNAL_ERROR if cut == "reset" else Error.NO_ERROR)
    with pytest.raises(ConnectionError):
        client.read_body(got)


def test_an_early_reply_survives_the_reset_that_follows_it(listener, proxy):
    client = proxy().begin("POST", fields=CHUNKED).send(chunk(b"start"))
    server = Http2.accept(listener)
    server.answer(stream := server.next_stream(), body=b"enough")
    server.cancel(stream, Error.NO_ERROR)
    assert client.read_reply().body == b"enough"


def test_writes_above_a_goaway_move_and_each_runs_once(listener, proxy):
    sidecar = proxy(retry=False)
    clients = [sidecar.begin("POST", "/1", body=b"1")]
    old = Http2.accept(listener)
    kept = old.next_stream()
    for target in "/3", "/5":
        clients.append(sidecar.begin("POST", target, body=target.encode()))
        old.next_stream()
    old.go_away(kept)
    new = Http2.accept(listener)
    for stream in new.next_stream(), new.next_stream():
        new.answer(stream, body=new.whole(stream).body)
    old.answer(kept, body=b"/1")
    assert [client.read_reply().body for client in clients] == [b"/1", b"/3", b"/5"]
    old.wait_for_close()
    assert not listener.called_within(0)


def test_a_refused_stream_was_never_sent_and_any_other_reset_may_have_run(listener, proxy):
    sidecar = proxy(retry=False)
    client = sidecar.begin("POST", body=b"one")
    server = Http2.accept(listener)
    server.cancel(server.next_stream(), Error.INTERNAL_ERROR)
    assert_made_by_ballast(client.read_reply(), 502, "connection-lost", "maybe")

    client = sidecar.begin("POST", body=b"two")
    server.cancel(server.next_stream(), Error.REFUSED_STREAM)
    eventually(lambda: listener.called_within(0) or not server.peer.silent_for(0))
    again = Http2.accept(listener) if listener.called_within(0.1) else server
    assert again.whole(stream := again.next_stream()).body == b"two"
    again.cancel(stream, Error.REFUSED_STREAM)
    assert_made_by_ballast(client.read_reply(), 502, "unreachable", "no")


def test_a_write_is_not_sent_to_a_server_that_does_not_greet(rig, listener):
    silent = rig.proxy(listener, protocol="http2", retry=False, connect_timeout="100ms")
    assert_made_by_ballast(silent.call("POST", body=b"one"), 502, "unreachable", "no")
    old = rig.proxy(rig.nginx(), protocol="http2", retry=False)
    assert_made_by_ballast(old.call("POST", body=b"one"), 502, "unreachable", "no")


def test_more_connections_open_when_the_servers_limit_is_reached(listener, proxy):
    sidecar = proxy()
    clients = [sidecar.begin() for _ in range(5)]
    servers = [Http2.accept(listener, {Setting.MAX_CONCURRENT_STREAMS: 2}) for _ in range(3)]
    eventually(lambda: sorted(len(server.catch_up().streams) for server in servers) == [1, 2, 2])
    for server in servers:
        for stream in server.streams:
            server.answer(stream)
    assert [client.read_reply().status for client in clients] == [200] * 5


def test_a_connection_retires_with_age_once_its_streams_have_ended(listener, proxy):
    sidecar = proxy(max_connection_age="100ms")
    first = sidecar.begin()
    old = Http2.accept(listener)
    stream = old.next_stream()
    time.sleep(0.15)
    second = sidecar.begin()
    assert serve_one(Http2.accept(listener), second).status == 200
    old.answer(stream)
    assert first.read_reply().status == 200
    assert old.wait_for_close() == [(0, 0)]


def test_a_connection_that_ignores_a_ping_is_avoided_and_one_that_answers_is_not(rig):
    ends = []
    for _ in "dead", "slow":
        listener = rig.listener()
        sidecar = rig.proxy(listener, protocol="http2", timeout="1m", connect_timeout="5s")
        client = sidecar.begin()
        serve_one(server := Http2.accept(listener), client)  # so that its greeting is not taken for an answer
        sidecar.begin()
        server.next_stream()
        ends.append((listener, sidecar, server))
    (dead, to_dead, _), (slow, to_slow, server) = ends
    server.wait(lambda: server.pings)
    time.sleep(1.1)
    client = to_dead.begin()
    assert serve_one(Http2.accept(dead), client).status == 200
    assert serve_one(server, to_slow.begin()).status == 200 and not slow.called_within(0)


def test_a_caller_who_does_not_read_stalls_only_its_own_stream(listener, proxy):
    sidecar = proxy()
    sidecar.begin()
    server = Http2.accept(listener)
    server.answer(stalled := server.next_stream(), end=False)
    assert server.fill_window(stalled) < 16 * MIB
    assert len(serve_one(server, sidecar.begin(), body=bytes(MIB // 2)).body) == MIB // 2


def test_a_stream_without_window_stalls_only_its_own_caller(listener, proxy):
    sidecar = proxy()
    client = sidecar.begin("POST", fields={"Content-Length": 64 * MIB})
    server = Http2.accept(listener)
    server.stalled.add(stalled := server.next_stream())
    client.socket.settimeout(0.3)
    with pytest.raises(TimeoutError):
        client.send(bytes(64 * MIB))
    other = sidecar.begin("POST", body=bytes(100_000))
    assert len(server.whole(stream := server.next_stream()).body) == 100_000
    server.answer(stream)
    assert other.read_reply().status == 200 and len(server.streams[stalled].body) == 65535


def test_an_oversized_head_fails_its_call_alone(listener, proxy):
    sidecar = proxy(retry=False)
    client = sidecar.begin()
    server = Http2.accept(listener)
    got = serve_one(server, client, fields=[(f"x-{n}", "v" * 4000) for n in range(17)])
    assert_made_by_ballast(got, 502, "connection-lost", "maybe")
    assert serve_one(server, sidecar.begin()).status == 200


def test_a_write_that_leaves_as_its_connection_fails_is_not_sent_again(listener, proxy):
    sidecar = proxy()
    client = sidecar.begin()
    server = Http2.accept(listener)
    serve_one(server, client)
    server.catch_up()
    sidecar.process.send_signal(signal.SIGSTOP)  # so that it finds both in one turn
    time.sleep(0.05)
    client.send(b"POST /pay HTTP/1.1\r\nHost: a\r\nContent-Length: 1\r\n\r\n1")
    time.sleep(0.05)
    server.peer.send(frame(WINDOW_UPDATE, bytes(4)))
    sidecar.process.send_signal(signal.SIGCONT)
    server.wait_for_close()
    assert (3 in server.streams) + listener.called_within(0.5) == 1
