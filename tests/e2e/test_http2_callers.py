"""Callers who speak HTTP/2: translation to HTTP/1.1, flow control, limits and draining."""

import contextlib
import struct
import time

import pytest
from harness import (
    CHUNKED, LAST_CHUNK, answer, assert_made_by_ballast, chunk, echo, eventually, free_address, head, reply, section)
from harness.http2 import (
    CONTINUATION, DATA, HEADERS, PING, PREFACE, PRIORITY, SETTINGS, WINDOW_UPDATE, Error, Http2, Setting, frame)

MIB = 1 << 20


def test_a_request_and_its_reply_are_translated(rig):
    backend = rig.backend(answer(201, b"made", {"Connection": "X-Hop", "X-Hop": "1", "Keep-Alive": "5", "X-Kept": "A"}))
    client = Http2.to(rig.proxy(backend))
    fields = [("cookie", "a=1"), ("x-one", "1"), ("cookie", "b=2"), ("te", "trailers"), ("host", "localhost")]
    got = client.call("POST", "/orders?n=1", [*fields, ("content-length", 3)], b"one")
    assert (got.status, got.body) == (201, b"made")
    assert got.fields == [(":status", "201"), ("x-kept", "A"), ("content-length", "4")]
    seen = backend.requests[0]
    assert (seen.start, seen.body, seen["Content-Length"]) == ("POST /orders?n=1 HTTP/1.1", b"one", "3")
    assert (seen.values("Host"), seen.values("Cookie")) == (["localhost"], ["a=1; b=2"])
    assert (seen["TE"], seen["Via"]) == ("trailers", "2 ballast")

    client.call("POST")
    client.call("GET")
    assert [request["Content-Length"] for request in backend.requests[1:]] == ["0", None]


def test_bodies_of_unknown_length_flow_both_ways_with_their_trailers(rig):
    listener = rig.listener()
    client = Http2.to(rig.proxy(listener))
    stream = client.ask("POST", body=b"up", end=False)
    server = listener.accept()
    request = server.read_head()
    assert server.read_chunk() == b"up"
    server.send(head("HTTP/1.1 200 OK", CHUNKED) + chunk(b"down"))
    client.wait(lambda: client.streams[stream].body == b"down")
    client.end(stream, {"x-sum": "1"})
    assert server.read_body(request).trailers == [("x-sum", "1")]
    server.send(b"0\r\nX-Sum: 2\r\n\r\n")
    assert client.whole(stream).trailers == [("x-sum", "2")]


def test_interim_replies_and_replies_without_a_body(rig):
    listener = rig.listener()
    client = Http2.to(rig.proxy(listener))
    stream = client.ask("PUT", fields={"expect": "100-continue", "content-length": 2}, end=False)
    server = listener.accept()
    request = server.read_head()
    server.send(head("HTTP/1.1 103 Early Hints", {"Link": "</a>"}) + head("HTTP/1.1 100 Continue"))
    client.wait(lambda: len(client.streams[stream].heads) == 2)
    client.send(stream, b"up", end=True)
    assert server.read_body(request).body == b"up"
    server.send(head("HTTP/1.1 204 No Content"))
    client.whole(stream)
    assert sorted(one.status for one in client.streams[stream].heads) == [100, 103, 204]

    stream = client.ask("HEAD")
    server.read_head()
    server.send(head("HTTP/1.1 200 OK", {"Content-Length": 7}))
    assert client.whole(stream)["content-length"] == "7" and client.streams[stream].ended_with_head


@pytest.mark.parametrize("start", [reply(body=b"0123456789")[:-5], head("HTTP/1.1 200 OK", CHUNKED) + chunk(b"01234")])
def test_a_cut_reply_resets_only_its_stream(rig, start):
    listener = rig.listener()
    client = Http2.to(rig.proxy(listener))
    cut = client.ask()
    server = listener.take_request().send(start)
    client.wait(lambda: client.streams[cut].body)
    other = client.ask()
    server.close()
    assert client.wait_for_reset(cut) == Error.INTERNAL_ERROR and not client.streams[cut].ended
    listener.take_request().send(reply())
    assert client.whole(other).status == 200


@pytest.mark.parametrize("cut", ["reset", "close", "short"])
def test_a_cut_request_never_looks_whole(rig, cut):
    listener = rig.listener()
    client = Http2.to(rig.proxy(listener))
    stream = client.ask("POST", fields={"content-length": 9} if cut == "short" else {}, body=b"part", end=False)
    server = listener.accept()
    server.read_head()
    if cut == "short":
        client.send(stream, b"", end=True)
    else:
        client.cancel(stream) if cut == "reset" else client.peer.close()
    assert server.read_to_close() in (b"part", chunk(b"part"))


def test_malformed_requests_are_not_forwarded(rig):
    sidecar = rig.proxy(backend := rig.backend())
    for path, fields in [("/", {"x": "a\r\nSmuggled: 1"}), ("/", {"transfer-encoding": "chunked"}), ("/", {"X": "1"}),
                         ("/", {"connection": "close"}), ("/", {"te": "gzip"}), ("/a HTTP/1.1", {}),
                         ("/", [("content-length", 0), ("content-length", 1)])]:
        client = Http2.to(sidecar)
        stream = client.streams[client.ask(path=path, fields=fields)]
        # Some versions of nghttp2 close the connection, and not only the stream.
        client.wait(lambda: stream.reset or client.goaways)
        assert (stream.reset or client.goaways[0][1]) == Error.PROTOCOL_ERROR
    assert not backend.requests


def test_bad_requests_cost_only_their_stream(rig):
    client = Http2.to(rig.proxy(backend := rig.backend()))
    assert_made_by_ballast(client.call(fields={"host": "another"}), 400, "bad-request", "no")
    assert_made_by_ballast(client.call(path="/a#b"), 400, "bad-request", "no")
    for large in ([(f"x-{n}", "v" * 4000) for n in range(17)], [("x", "v")] * 1001):
        assert_made_by_ballast(client.call(fields=large), 431, "bad-request", "no")
    assert not backend.requests
    assert client.call(fields=[("cookie", f"{n}=" + "v" * 4000) for n in range(15)]).status == 200
    assert len(backend.requests[0]["Cookie"]) > 60_000


def test_a_reply_that_is_not_read_holds_back_its_endpoint_and_no_other_stream(rig):
    listener = rig.listener()
    client = Http2.to(rig.proxy(listener))
    stalled = client.ask()
    client.stalled.add(stalled)
    server = listener.take_request().send(head("HTTP/1.1 200 OK", {"Content-Length": 64 * MIB}))
    server.socket.settimeout(0.3)
    with pytest.raises(TimeoutError):
        server.send(bytes(64 * MIB))
    other = client.ask()
    listener.take_request().send(reply(body=bytes(200_000)))
    assert len(client.whole(other).body) == 200_000
    assert len(client.streams[stalled].body) == 65535


def test_an_upload_that_is_not_read_holds_back_its_caller_and_no_other_stream(rig):
    deaf, backend = rig.listener(), rig.backend(echo)
    client = Http2.to(rig.proxy(deaf, bulkhead={"limit": 1, "max_wait": "1m"}, timeout="1m"))
    assert client.fill_window(client.ask("POST", end=False)) < 16 * MIB
    assert client.fill_window(client.ask("POST", end=False)) <= 65536, "a request that waits for a permit is not read"
    client = Http2.to(rig.proxy(backend))
    client.stalled.add(client.ask("POST", body=bytes(MIB)))
    body = bytes(range(256)) * 4096
    assert client.call("POST", body=body).body == body


def test_a_reply_may_come_before_the_request_has_ended(rig):
    client = Http2.to(rig.proxy(free_address(), retry=False))
    stream = client.ask("POST", body=b"start", end=False)
    assert client.whole(stream).reason == "unreachable"
    client.send(stream, bytes(300_000), end=True)
    assert client.call().reason == "unreachable" and client.streams[stream].reset is None


def test_streams_over_the_limit_are_refused_unrun(rig):
    client = Http2.to(rig.proxy(rig.listener(), bulkhead={"limit": 1, "max_wait": "1m"}))
    streams = [client.ask(flush=False) for _ in range(257)]
    client.flush()
    assert client.wait_for_reset(streams[-1]) == Error.REFUSED_STREAM
    assert not any(client.streams[stream].reset for stream in streams[:-1])


def test_rapid_resets_end_new_streams_but_not_those_that_run(rig):
    listener = rig.listener()
    client = Http2.to(rig.proxy(listener))
    running = client.ask()
    server = listener.take_request()
    for _ in range(900):
        client.h2.reset_stream(client.ask(flush=False))
    client.flush()
    client.wait(lambda: client.goaways)
    last, error = client.goaways[0]
    assert error == Error.ENHANCE_YOUR_CALM and last < 2 * 900
    server.send(reply())
    assert client.whole(running).status == 200
    client.wait_for_close()


FLOODS = {
    "ping": frame(PING, bytes(8)),
    "settings": frame(SETTINGS),
    "priority": frame(PRIORITY, bytes(5), 1),
    "window": frame(WINDOW_UPDATE, struct.pack("!I", 1)),
    "empty data": frame(DATA, stream=1),
}


def test_floods_close_the_connection(rig):
    sidecar = rig.proxy(rig.backend())
    post = frame(HEADERS, b"\x83\x86\x84\x01\x01a", 1, flags=4)
    floods = [post + one * 20_000 for one in FLOODS.values()]
    floods.append(frame(HEADERS, b"\x82", 1) + frame(CONTINUATION, stream=1) * 100)
    # One field of 4000 bytes enters the table, and each further byte repeats it.
    floods.append(frame(HEADERS, b"\x82\x86\x84\x40\x01x\x7f\xa1\x1e" + b"v" * 4000 + b"\xbe" * 12_000, 1, flags=5))
    for flood in floods:
        peer = sidecar.connect()
        with contextlib.suppress(ConnectionError):
            peer.send(PREFACE + frame(SETTINGS) + flood)
        assert struct.pack("!I", Error.ENHANCE_YOUR_CALM) == peer.read_to_close()[-4:]
    assert Http2.to(sidecar).call().status == 200


def test_idle_and_stalled_callers_are_closed(rig):
    sidecar = rig.sidecar(head_timeout="300ms", keep_alive="500ms", dependencies={"d": section(rig.backend())})
    no_settings = sidecar.connect().send(PREFACE)
    half_a_head = sidecar.connect().send(PREFACE + frame(SETTINGS) + frame(HEADERS, b"\x82", 1))
    idle = Http2.to(sidecar)
    idle.call()
    assert idle.wait_for_close() == [(2**31 - 1, 0), (1, 0)]
    assert no_settings.read_to_close()[-4:] == struct.pack("!I", Error.SETTINGS_TIMEOUT)
    assert half_a_head.read_to_close()[-4:] == struct.pack("!I", Error.ENHANCE_YOUR_CALM)


def test_a_caller_who_gives_no_window_is_cut_off(rig):
    sidecar = rig.proxy(rig.backend(answer(body=bytes(8 * MIB))), idle_timeout="200ms")
    client = Http2.to(sidecar)
    client.stalled.add(stream := client.ask())
    assert client.wait_for_reset(stream) == Error.INTERNAL_ERROR


def test_a_caller_who_reads_slowly_is_not_cut_off(rig):
    sidecar = rig.proxy(rig.backend(answer(body=bytes(600_000))), idle_timeout="1s")
    client = Http2.to(sidecar, {Setting.INITIAL_WINDOW_SIZE: 1024})
    client.stalled.add(stream := client.ask())
    for _ in range(20):
        time.sleep(0.1)
        assert client.catch_up().streams[stream].reset is None
        client.h2.increment_flow_control_window(1024, stream)
        client.flush()
    client.h2.increment_flow_control_window(MIB, stream)
    client.flush()
    assert len(client.whole(stream).body) == 600_000


def test_the_preface_may_come_in_pieces_but_only_first(rig):
    sidecar = rig.proxy(rig.backend())
    peer = sidecar.connect()
    for piece in (PREFACE[:3], PREFACE[3:13], PREFACE[13:17]):
        assert peer.silent_for(0.02)
        peer.send(piece)
    assert peer.send(PREFACE[17:]).read(9)[3] == SETTINGS
    used = sidecar.begin()
    used.read_reply()
    assert used.send(PREFACE).read_reply().status == 400


def test_draining_takes_the_requests_that_were_on_their_way(rig):
    listener = rig.listener()
    sidecar = rig.proxy(listener)
    client = Http2.to(sidecar)
    first = client.ask()
    servers = [listener.take_request()]
    sidecar.process.terminate()
    client.wait(lambda: client.goaways)
    second = client.ask()
    client.wait(lambda: len(client.goaways) == 2)
    assert client.goaways == [(2**31 - 1, 0), (second, 0)]
    client.ask(path="/late")
    servers.append(listener.take_request())
    for server in servers:
        server.send(head("HTTP/1.1 200 OK", CHUNKED) + chunk(b"done") + LAST_CHUNK)
    assert client.whole(first).body == client.whole(second).body == b"done"
    client.wait_for_close()
    client.peer.close()
    eventually(lambda: sidecar.process.poll() is not None)
    assert not listener.called_within(0)
