"""Bodies that are long, slow or cut short."""

import select
import time

import pytest
from harness import CHUNKED, LAST_CHUNK, PATIENCE, assert_made_by_ballast, chunk, echo, eventually, head, reply

MIB = 1 << 20
STREAM = head("HTTP/1.1 200 OK", CHUNKED)
EVENTS = head("HTTP/1.1 200 OK", {**CHUNKED, "Content-Type": "text/event-stream; charset=utf-8"})


def open_stream(rig, **keys):
    """Returns both ends of a reply whose head has arrived."""
    backend = rig.listener()
    client = rig.proxy(backend, **keys).begin()
    upstream = backend.take_request().send(STREAM)
    assert client.read_head().status == 200
    return client, upstream


def send_until_stalled(peer):
    sent = 0
    while sent < 200 * MIB and select.select([], [peer.socket], [], 0.3)[1]:
        sent += peer.socket.send(b"x" * 65_536)
    return sent


def test_both_directions_flow_at_once(rig):
    backend = rig.listener()
    client, upstream = rig.proxy(backend).begin("POST", fields=CHUNKED), backend.accept()
    upstream.read_head()
    upstream.send(STREAM)
    assert client.read_head().status == 200
    for data in (b"a", b"b", b"c", b""):
        client.send(chunk(data))
        assert upstream.read_chunk() == data
        upstream.send(chunk(data.upper()))
        assert client.read_chunk() == data.upper()


@pytest.mark.parametrize("upload", [True, False], ids=["upload", "download"])
def test_a_stalled_reader_stalls_the_writer_and_loses_nothing(rig, upload):
    backend, endless = rig.listener(), {"Content-Length": 1 << 33}
    sidecar = rig.proxy(backend, timeout="1m")
    client, upstream = sidecar.begin("PUT", fields=endless if upload else {}), backend.accept()
    upstream.read_head()
    if not upload:
        upstream.send(head("HTTP/1.1 200 OK", endless))
    writer, reader = (client, upstream) if upload else (upstream, client)
    before = sidecar.resident_bytes()
    sent = send_until_stalled(writer)
    assert sent < 100 * MIB, "more than the kernel's socket buffers can hold"
    assert sidecar.resident_bytes() - before < 16 * MIB
    if not upload:
        client.read_head()
    assert reader.read(sent) == b"x" * sent


@pytest.mark.parametrize("how", ["close", "reset"])
@pytest.mark.parametrize("start", [STREAM + chunk(b"half"), head("HTTP/1.1 200 OK", {"Content-Length": 8}) + b"half"],
                         ids=["chunked", "sized"])
def test_a_cut_reply_is_a_transport_error_and_is_not_retried(rig, start, how):
    backend = rig.listener()
    client = rig.proxy(backend, retry={"backoff": "1ms"}).begin()
    upstream = backend.take_request().send(start)
    got = client.read_head()
    getattr(upstream, how)()
    with pytest.raises(ConnectionError):
        client.read_body(got)
    assert not backend.called_within(0.05)


def test_a_cut_reply_resets_an_http10_caller_to_whom_a_close_would_mean_the_end(rig):
    backend = rig.listener()
    client = rig.proxy(backend).connect().send(head("GET / HTTP/1.0"))
    upstream = backend.take_request().send(STREAM + chunk(b"half"))
    got = client.read_head()
    upstream.close()
    with pytest.raises(ConnectionResetError):
        client.read_body(got)


def test_a_reply_cut_by_a_forced_stop_resets_an_http10_caller(rig):
    backend = rig.listener()
    sidecar = rig.proxy(backend)
    client = sidecar.connect().send(head("GET / HTTP/1.0"))
    backend.take_request().send(STREAM + chunk(b"half"))
    got = client.read_head()
    sidecar.process.terminate()
    eventually(lambda: "stopping" in sidecar.stderr)
    sidecar.process.terminate()
    with pytest.raises(ConnectionResetError):
        client.read_body(got)
    sidecar.process.wait(PATIENCE)


def test_a_whole_reply_ends_in_order_for_an_http10_caller_who_reads_late(rig):
    body = b"x" * MIB
    client = rig.proxy(rig.backend(lambda _: STREAM + chunk(body) + LAST_CHUNK)).connect().send(head("GET / HTTP/1.0"))
    time.sleep(0.1)
    assert client.read_reply().body == body


def test_a_cut_upload_never_looks_whole(rig):
    backend = rig.listener()
    client, upstream = rig.proxy(backend).begin("POST", fields=CHUNKED).send(chunk(b"half")), backend.accept()
    got = upstream.read_head()
    client.close()
    with pytest.raises(ConnectionError):
        upstream.read_body(got)


def test_a_live_stream_outlasts_both_timeouts(rig):
    client, upstream = open_stream(rig, timeout="600ms", idle_timeout="600ms")
    for _ in range(9):
        time.sleep(0.1)
        upstream.send(chunk(b"."))
        assert client.read_chunk() == b"."
    upstream.send(LAST_CHUNK)
    assert client.read_chunk() == b""


def test_a_silent_stream_is_cut_at_both_ends(rig):
    client, upstream = open_stream(rig, idle_timeout="300ms")
    assert (client.read_to_close(), upstream.read_to_close()) == (b"", b"")


def test_a_caller_who_leaves_a_stream_ends_it(rig):
    client, upstream = open_stream(rig)
    client.close()
    assert upstream.read_to_close() == b""


def test_a_slow_upload_spends_no_timeout_and_is_no_slow_call(rig):
    sidecar = rig.proxy(rig.backend(echo), timeout="600ms", breaker={"min_calls": 1, "window": 1})
    client = sidecar.begin("POST", fields={"Content-Length": 3})
    for _ in range(3):
        assert client.silent_for(0.3)
        client.send(b"x")
    assert client.read_reply().body == b"xxx"
    assert sidecar.call().status == 200


def test_an_upload_that_falls_silent_gets_408_and_the_breaker_is_unmoved(rig):
    sidecar = rig.proxy(rig.backend(), idle_timeout="300ms", breaker={"min_calls": 1, "window": 1})
    client = sidecar.begin("POST", fields={"Content-Length": 1_000_000}).send(b"x" * 500_000)
    got = client.read_reply()
    assert (got.status, got["Ballast-Executed"], client.read_to_close()) == (408, "maybe", b"")
    assert sidecar.call().status == 200


@pytest.mark.parametrize("keys, status", [({}, 408), ({"min_body_rate": "2B/s"}, 200)], ids=["default", "lowered"])
def test_an_upload_must_keep_up_the_minimum_rate(rig, keys, status):
    client = rig.proxy(rig.backend(), idle_timeout="500ms", **keys).begin("POST", fields={"Content-Length": 20})
    for _ in range(20):
        if client.silent_for(0.05):
            client.send(b"x")
    assert client.read_reply().status == status


def streams_by_target(got):
    return {"/events": EVENTS, "/download": STREAM}.get(got.target, reply())


def test_an_event_stream_gives_up_its_permit_at_once(rig):
    sidecar = rig.proxy(rig.backend(streams_by_target), bulkhead={"limit": 1})
    assert [sidecar.begin("GET", "/events").read_head().status for _ in range(3)] == [200] * 3
    assert sidecar.call().status == 200


def test_another_long_reply_gives_up_its_permit_after_a_second(rig):
    sidecar = rig.proxy(rig.backend(streams_by_target), bulkhead={"limit": 1})
    began = time.monotonic()
    assert sidecar.begin("GET", "/download").read_head().status == 200
    eventually(lambda: sidecar.call().status == 200)
    assert time.monotonic() - began >= 0.99


def test_a_stream_beyond_max_streams_keeps_its_permit(rig):
    sidecar = rig.proxy(rig.backend(streams_by_target), bulkhead={"limit": 1}, max_streams=1)
    for _ in range(2):
        last = sidecar.begin("GET", "/events")
        assert last.read_head().status == 200
    assert_made_by_ballast(sidecar.call(), 503, "bulkhead-full", "no")
    last.close()
    eventually(lambda: sidecar.call().status == 200)
