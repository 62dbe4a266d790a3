"""gRPC through the pipeline, between grpcio's clients and servers."""

import json
import queue
import signal
import threading
import time

import pytest
from grpc import StatusCode as Code
from harness import PATIENCE, eventually, free_address, section
from harness.http2 import Http2
from harness.queues import outcome
from harness.rpc import Server, Stub, failing, failure, in_order

GRPC = {"content-type": "application/grpc", "te": "trailers"}
READS = [{"match": "POST /test.Shop/UnaryGet", "read_only": True}]
QUICK = {"backoff": "1ms"}
KEY = [("idempotency-key", "k")]


def echo(request, _):
    return request


def framed(message):
    return b"\0" + len(message).to_bytes(4, "big") + message


def after_headers(handler):
    def late(request, context):
        context.send_initial_metadata([("x-early", "1")])
        return handler(request, context)

    return late


def until_cancelled(cancelled):
    def hang(_, context):
        context.add_callback(cancelled.set)
        cancelled.wait(PATIENCE)
        return b"late"

    return hang


def grpc_section(*servers, **keys):
    return section(*servers, **{"protocol": "http2", "connect_timeout": "5s", **keys})


def through(rig, *servers, top=None, **keys):
    sidecar = rig.sidecar(**top or {}, dependencies={"shop": grpc_section(*servers, **keys)})
    return sidecar, Stub(rig, sidecar)


def trailers_only(sidecar, method="Unary", fields=None, message=b""):
    client = Http2.to(sidecar)
    stream = client.ask("POST", f"/test.Shop/{method}", {**GRPC, **(fields or {})}, framed(message))
    got = client.whole(stream)
    assert client.streams[stream].ended_with_head
    assert (got.status, got["content-type"], got["content-length"]) == (200, "application/grpc", None)
    return got


def test_all_four_kinds_of_call(rig):
    def unary(request, context):
        context.set_trailing_metadata([("x-sum-bin", b"\0\xff")])
        return request

    server = Server(rig, Unary=unary, Watch=lambda request, _: iter([request] * 3),
                    Upload=lambda requests, _: b"".join(requests), Chat=echo)
    _, stub = through(rig, server)
    large = bytes(range(256)) * 8000
    got, call = stub.Unary.with_call(large, metadata=[("x-who", "me")])
    assert got == large and tuple(call.trailing_metadata()) == (("x-sum-bin", b"\0\xff"),)
    assert server.calls[0]["x-who"] == "me"
    assert list(stub.Watch(large)) == [large] * 3
    assert stub.Upload(iter([b"a", large, b"b"])) == b"a" + large + b"b"
    said = queue.Queue()
    chat = stub.Chat(iter(said.get, None))
    for word in b"one", b"two":
        said.put(word)
        assert next(chat) == word
    said.put(None)
    assert list(chat) == []


def test_a_stream_over_tls_outlives_a_reload_and_ends_in_a_drain(rig, pki):
    sidecar, _ = through(rig, Server(rig, Chat=echo, Unary=echo), tls=pki.server.keys())
    stub, said = Stub(rig, sidecar, pki.ca.file), queue.Queue()
    chat = stub.Chat(iter(said.get, None))

    def goes_on():
        said.put(b"word")
        return next(chat) == b"word"

    assert goes_on()
    config = json.loads(sidecar.path.read_text())
    config["dependencies"]["shop"]["endpoints"] = [str(Server(rig, Unary=lambda *_: b"new").address)]
    sidecar.path.write_text(json.dumps(config))
    sidecar.process.send_signal(signal.SIGHUP)
    eventually(lambda: stub.Unary(b"old") == b"new")
    assert goes_on()
    sidecar.process.terminate()
    eventually(lambda: not sidecar.address.accepts())
    assert goes_on()
    said.put(None)
    assert list(chat) == []


@pytest.mark.parametrize("deadline", [None, 60])
def test_healthy_streams_outlive_the_timeout_through_two_sidecars(rig, deadline):
    def slowly(*_):
        for _ in range(10):
            time.sleep(0.3)
            yield b"x"

    def quiet_at_first(*_):
        time.sleep(1.3)
        yield from slowly()

    def slow_reader(requests, _):
        return b"%d" % sum(time.sleep(0.2) or len(request) for request in requests)

    server = Server(rig, Watch=slowly, WatchQuiet=quiet_at_first, Chat=echo, UploadLarge=slow_reader,
                    Upload=lambda requests, _: b"".join(requests))
    keys = {"timeout": "1500ms", "idle_timeout": "2800ms", "min_body_rate": "1MB/s",
            "routes": [{"match": "POST /test.Shop/WatchQuiet", "streaming": True}]}
    _, stub = through(rig, rig.sidecar(inbound=grpc_section(server, **keys)), **keys)
    streams = [stub.Watch(b"", timeout=deadline), stub.WatchQuiet(b"", timeout=deadline),
               stub.Chat(quiet_at_first(), timeout=deadline)]
    uploads = [stub.Upload.future(slowly(), timeout=deadline),
               stub.UploadLarge.future(iter([bytes(2_000_000)] * 12), timeout=deadline)]
    assert [b"".join(stream) for stream in streams] == [b"x" * 10] * 3
    assert [upload.result() for upload in uploads] == [b"x" * 10, b"24000000"]


def test_silence_ends_a_call_and_the_server_is_told(rig):
    hangs = {name: threading.Event() for name in ("Unary", "WatchQuiet", "Watch")}

    def one_then_silence(request, context):
        yield b"one"
        until_cancelled(hangs["Watch"])(request, context)

    server = Server(rig, Unary=until_cancelled(hangs["Unary"]), Watch=one_then_silence,
                    WatchQuiet=lambda *call: iter([until_cancelled(hangs["WatchQuiet"])(*call)]))
    _, stub = through(rig, server, timeout="400ms", idle_timeout="400ms",
                      routes=[{"match": "POST /test.Shop/WatchQuiet", "streaming": True}])
    for name, cancelled in hangs.items():
        code, _, trailers = failure(getattr(stub, name))
        assert (code, trailers["ballast-reason"]) == (Code.DEADLINE_EXCEEDED, "timeout")
        assert trailers["ballast-executed"] == "maybe" and cancelled.wait(PATIENCE)


def test_a_stream_without_a_reply_trades_its_permit(rig):
    server = Server(rig, Upload=lambda requests, _: b"".join(requests), Unary=echo)
    sidecar, stub = through(rig, server, bulkhead={"limit": 1, "max_wait": "10s"}, timeout="1m")
    said = queue.Queue()
    upload = stub.Upload.future(iter(said.get, None))
    eventually(lambda: server.calls)
    assert stub.Unary(b"room") == b"room"
    said.put(None)
    assert upload.result() == b""


def test_cancellation_passes_both_ways(rig):
    cancelled = threading.Event()
    server = Server(rig, Unary=until_cancelled(cancelled), Chat=lambda requests, _: iter([next(requests)]),
                    ChatOn=echo)
    _, stub = through(rig, server)
    call = stub.Unary.future(b"")
    eventually(lambda: server.calls)
    call.cancel()
    assert cancelled.wait(PATIENCE)

    def open_chat(method):
        said = queue.Queue()
        said.put(b"one")
        rig.callback(said.put, None)
        return method(iter(said.get, None))

    assert list(open_chat(stub.Chat)) == [b"one"]
    chat = open_chat(stub.ChatOn)
    assert next(chat) == b"one"
    server.stop()
    assert failure(lambda _: chat)[0] in (Code.UNAVAILABLE, Code.CANCELLED)


def test_grpc_timeout_is_read_and_rewritten(rig):
    listener = rig.listener()
    sidecar, _ = through(rig, listener, timeout="20s", routes=[{"match": "POST /unary", "streaming": False}])
    client = Http2.to(sidecar)
    client.ask("POST", "/", GRPC, framed(b""))
    server = Http2.accept(listener)
    assert server.whole(server.next_stream())["grpc-timeout"] is None

    def seconds_sent(timeout, path="/"):
        client.ask("POST", path, {**GRPC, "grpc-timeout": timeout}, framed(b""))
        seen = server.whole(server.next_stream())
        assert int(seen["ballast-timeout"]) <= 20_000
        if not (text := seen["grpc-timeout"]):
            return None
        assert len(text) <= 9
        return int(text[:-1]) * {"n": 1e-9, "u": 1e-6, "m": 1e-3, "S": 1, "M": 60, "H": 3600}[text[-1]]

    for timeout, seconds in ("9000m", 9), ("2M", 120), ("99999999u", 100), ("1000H", 3_600_000):
        assert seconds - 5 < seconds_sent(timeout) <= seconds + 1
    assert 15 < seconds_sent("1H", "/unary") <= 20.001
    assert [seconds_sent(odd) for odd in ("99999999H", "123456789S", "5", "-1S")] == [None] * 4
    for timeout in "0n", "50m":
        assert trailers_only(sidecar, fields={"grpc-timeout": timeout})["grpc-status"] == "4"


@pytest.mark.parametrize("wrap", [lambda handler: handler, after_headers], ids=["trailers-only", "trailers"])
def test_failures_open_the_breaker_and_the_callers_faults_do_not(rig, wrap):
    server = Server(rig, Unary=wrap(failing(Code.INTERNAL, "100% bad")), UnaryLost=wrap(failing(Code.NOT_FOUND)),
                    UnaryBusy=wrap(failing(Code.RESOURCE_EXHAUSTED)))
    sidecar, stub = through(rig, server, breaker={"min_calls": 4, "window": 4}, top={"access_log": "log"})
    for method, code in (stub.UnaryLost, Code.NOT_FOUND), (stub.UnaryBusy, Code.RESOURCE_EXHAUSTED), (
            stub.UnaryUnknown, Code.UNIMPLEMENTED):
        assert [failure(method)[0] for _ in range(5)] == [code] * 5
    assert [failure(stub.Unary)[:2] for _ in range(2)] == [(Code.INTERNAL, "100% bad")] * 2
    got = trailers_only(sidecar)
    assert (got["grpc-status"], got.reason, got["Ballast-Executed"]) == ("14", "breaker-open", "no")
    assert got["grpc-message"].startswith("The breaker is open") and int(got["grpc-retry-pushback-ms"]) > 0
    eventually(lambda: (rig.folder / "log").read_text().count("\n") == 18)
    lines = [json.loads(line) for line in (rig.folder / "log").read_text().splitlines()]
    assert [(line["status"], line["reason"]) for line in lines[::5]] == [
        (404, "caller-fault"), (429, "overloaded"), (404, "caller-fault"), (500, "failed")]


def test_refusals_are_trailers_only(rig):
    sidecar, stub = through(rig, free_address(), rate_limit={"rate": "1/h", "burst": 1})
    code, _, trailers = failure(stub.Unary)
    assert (code, trailers["ballast-reason"], trailers["ballast-executed"]) == (Code.UNAVAILABLE, "unreachable", "no")
    got = trailers_only(sidecar)
    assert (got["grpc-status"], got.reason) == ("8", "rate-limited")


def test_only_marked_methods_are_retried(rig):
    def flaky():
        return in_order(failing(Code.UNAVAILABLE), echo)

    server = Server(rig, Unary=flaky(), UnaryGet=flaky(), UnaryPut=flaky(), UnaryGetDown=failing(Code.UNAVAILABLE))
    routes = [{"match": "POST /test.Shop/UnaryGet*", "read_only": True},
              {"match": "POST /test.Shop/UnaryPut", "idempotent": "always"}]
    sidecar, stub = through(rig, server, routes=routes, retry=QUICK)
    assert failure(stub.Unary)[0] == Code.UNAVAILABLE and len(server.calls) == 1
    assert (stub.UnaryGet(b"read"), stub.UnaryPut(b"put"), len(server.calls)) == (b"read", b"put", 5)
    got = trailers_only(sidecar, "UnaryGetDown")
    assert (got["grpc-status"], got["grpc-message"], got.reason, len(server.calls)) == ("14", "no", None, 8)


def test_pushback_delays_or_stops_a_retry(rig):
    waits = [failing(Code.UNAVAILABLE, grpc_retry_pushback_ms=wait) for wait in ("300", "-1")]
    server = Server(rig, UnaryGet=in_order(waits[0], echo, waits[1], echo))
    _, stub = through(rig, server, routes=READS, retry=QUICK)
    began = time.monotonic()
    assert stub.UnaryGet(b"later") == b"later" and time.monotonic() - began >= 0.3
    assert failure(stub.UnaryGet)[0] == Code.UNAVAILABLE and len(server.calls) == 3


def test_a_read_is_hedged_and_the_loser_cancelled(rig):
    cancelled = threading.Event()
    handler = in_order(until_cancelled(cancelled), echo)
    _, stub = through(rig, *(Server(rig, UnaryGet=handler) for _ in "ab"), routes=READS, hedge={"after": "50ms"})
    assert stub.UnaryGet(b"won") == b"won" and cancelled.wait(PATIENCE)


def test_tied_reads_run_once_and_survive_a_request_too_large_to_keep(rig):
    free = threading.Event()
    servers = [Server(rig, UnaryGet=echo, Unary=lambda *_: free.wait(PATIENCE) and b"") for _ in "ab"]
    sections = [grpc_section(server, bulkhead={"limit": 1, "max_wait": "1m"}) for server in servers]
    inbounds = [rig.sidecar(inbound={**one, "peers": [other["listen"] for other in sections]}) for one in sections]
    _, stub = through(rig, *inbounds, routes=READS, hedge={"tied": True, "budget": "100%"}, retry=False)
    busy = Stub(rig, inbounds[0]).Unary.future(b"")
    eventually(lambda: servers[0].calls)
    assert stub.UnaryGet(b"once") == b"once"
    eventually(lambda: inbounds[0].metric("bulkhead_waiters") == 0)
    free.set()
    busy.result()
    assert [len(server.calls) for server in servers] == [1, 1] and "ballast-tie" not in servers[1].calls[0]
    assert stub.UnaryGet(bytes(1_000_000)) == bytes(1_000_000)


def test_a_stale_copy_has_its_trailers_and_no_failure_replaces_it(rig):
    def fresh(request, context):
        context.set_trailing_metadata([("x-version", "7")])
        return request

    down = failing(Code.UNAVAILABLE)
    server = Server(rig, UnaryGet=in_order(fresh, after_headers(down), down, down, failing(Code.NOT_FOUND), down))
    _, stub = through(rig, server, routes=READS, retry=False, fallback=[{"stale": "1m"}])
    assert stub.UnaryGet(b"a", timeout=30) == b"a"
    assert failure(stub.UnaryGet, b"a")[0] == Code.UNAVAILABLE
    got, call = stub.UnaryGet.with_call(b"a", timeout=20)
    assert (got, dict(call.trailing_metadata())) == (b"a", {"x-version": "7"})
    assert dict(call.initial_metadata())["ballast-degraded"] == "stale"
    codes = [failure(stub.UnaryGet, request)[0] for request in (b"b", b"a", b"a")]
    assert codes == [Code.UNAVAILABLE, Code.NOT_FOUND, Code.UNAVAILABLE]


def test_static_and_dependency_fallbacks(rig):
    fallbacks = {
        "UnaryBusy": {"static": {"status": 503, "body": "Später, 100%\n"}},
        "UnaryOwn": {"static": {"headers": {"grpc-status": "5", "grpc-message": "gone"}}},
        "UnaryEmpty": {"static": {"body": "none"}},
        "UnaryJson": {"static": {"headers": {"Content-Type": "application/json"}, "body": "{}"}},
        "UnaryOther": {"dependency": "spare"},
    }
    routes = [{"match": f"POST /test.Shop/{name}", "fallback": [one]} for name, one in fallbacks.items()]
    sidecar = rig.sidecar(dependencies={"shop": grpc_section(free_address(), routes=routes, retry=False),
                                        "spare": grpc_section(Server(rig, UnaryOther=echo))})
    stub = Stub(rig, sidecar)
    assert failure(stub.UnaryBusy)[:2] == (Code.UNAVAILABLE, "Später, 100%\n")
    got = trailers_only(sidecar, "UnaryOwn")
    assert (got["grpc-status"], got["grpc-message"], got["ballast-degraded"]) == ("5", "gone", "static")
    assert (stub.UnaryEmpty(b""), stub.UnaryOther(b"spare")) == (b"none", b"spare")
    assert "ballast-degraded" not in failure(stub.UnaryJson)[2]


def test_a_key_replays_messages_and_statuses_as_they_came(rig):
    def charge(request, context):
        context.set_trailing_metadata([("x-charge", "1")])
        return request

    server = Server(rig, Unary=charge, UnaryBad=failing(Code.INVALID_ARGUMENT))
    sidecar, stub = through(rig, server, idempotency={"required": True}, top={"store": "sqlite:store.db"})
    for replayed in None, "true":
        got, call = stub.Unary.with_call(b"ten", metadata=KEY, timeout=30)
        assert (got, dict(call.trailing_metadata())) == (b"ten", {"x-charge": "1"})
        assert dict(call.initial_metadata()).get("idempotent-replayed") == replayed
        got = trailers_only(sidecar, "UnaryBad", {"idempotency-key": "bad"})
        assert (got["grpc-status"], got["idempotent-replayed"]) == ("3", replayed)
    assert len(server.calls) == 2
    code, _, trailers = failure(stub.Unary, b"twenty", metadata=KEY)
    assert (code, trailers["ballast-reason"]) == (Code.INVALID_ARGUMENT, "key-mismatch")
    assert trailers_only(sidecar).reason == "key-required"


def test_a_key_is_freed_by_a_refusal_and_held_while_its_call_runs(rig):
    refusals = [failing(code) for code in (Code.UNAUTHENTICATED, Code.PERMISSION_DENIED, Code.RESOURCE_EXHAUSTED)]
    done = threading.Event()
    server = Server(rig, Unary=in_order(*refusals, *map(after_headers, refusals), echo),
                    UnaryHang=until_cancelled(done))
    _, stub = through(rig, server, idempotency={}, top={"store": "sqlite:store.db"})
    for _ in range(6):
        assert "idempotent-replayed" not in failure(stub.Unary, metadata=KEY)[2]
    assert [stub.Unary(b"", metadata=KEY) for _ in "ab"] == [b""] * 2 and len(server.calls) == 7

    other = [("idempotency-key", "other")]
    first = stub.UnaryHang.future(b"", metadata=other)
    eventually(lambda: len(server.calls) == 8)
    code, _, trailers = failure(stub.UnaryHang, metadata=other)
    assert (code, trailers["ballast-reason"]) == (Code.ABORTED, "key-in-progress")
    done.set()
    assert first.result() == b"late"


def test_a_key_whose_reply_was_cut_by_a_sidecar_below_has_an_unknown_outcome(rig):
    listener = rig.listener()
    below = rig.sidecar(inbound=grpc_section(listener))
    _, stub = through(rig, below, idempotency={}, top={"store": "sqlite:store.db"})
    call = stub.Unary.future(b"", metadata=KEY)
    server = Http2.accept(listener)
    server.answer(server.next_stream(), fields={"content-type": "application/grpc"}, body=b"\0\0", end=False)
    server.peer.close()
    assert call.code() == Code.UNAVAILABLE
    code, _, trailers = failure(stub.Unary, metadata=KEY)
    assert (code, trailers["ballast-reason"]) == (Code.FAILED_PRECONDITION, "outcome-unknown")


def test_a_queued_call_is_delivered_and_its_status_is_heeded(rig):
    address = free_address()
    sidecar, stub = through(rig, address, fallback=[{"queue": {}}], retry=False, top={"store": "sqlite:store.db"})
    locations = []
    for method in stub.Unary, stub.UnaryBad:
        got, call = method.with_call(b"later")
        assert (got, dict(call.initial_metadata())["ballast-degraded"]) == (b"", "queued")
        locations.append(dict(call.initial_metadata())["location"])
    Server(rig, address, Unary=echo, UnaryBad=failing(Code.INTERNAL))
    done, failed = (outcome(sidecar, location) for location in locations)
    assert done.body == framed(b"later")
    assert ("grpc-status", "0") in Http2.to(sidecar).call(path=locations[0]).trailers
    assert (failed.reason, failed["Ballast-Status"]) == ("undeliverable", "500")
