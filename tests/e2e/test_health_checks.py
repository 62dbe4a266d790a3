"""Active checks of endpoints."""

import concurrent.futures
import contextlib
import json
import time

import grpc
import pytest
from harness import CHUNKED, answer, chunk, eventually, free_address, head, reply, section, statuses
from harness.http2 import Http2
from harness.tls import TlsBackend
from test_reload import hosts, reload  # noqa: F401

OFTEN = {"interval": "30ms", "timeout": "5s"}
READY = {"http": "/ready?deep=1", **OFTEN}


class Replica:
    """Answers checks with `readiness`, and calls with `status`."""

    def __init__(self, rig, readiness=200, status=200, **place):
        self.readiness, self.status, self.calls = readiness, status, 0
        self.backend = rig.backend(self._answer, **place)
        self.address = self.backend.address

    def _answer(self, request):
        if request["User-Agent"] == "ballast-probe":
            return reply(self.readiness)
        self.calls += 1
        return reply(self.status)


def endpoints(sidecar, dependency=0):
    return json.loads(sidecar.admin.call(target="/api/status").body)["dependencies"][dependency]["endpoints"]


def states(sidecar):
    return [endpoint["state"] for endpoint in endpoints(sidecar)]


def verdicts(sidecar, dependency=0):
    """Once each endpoint has been checked: why it is down, or else None."""
    eventually(lambda: all(one["checks"]["passed"] + one["checks"]["failed"] for one in endpoints(sidecar, dependency)))
    return [one["checks"]["last_failure"] if one["checks"]["down"] else None for one in endpoints(sidecar, dependency)]


def test_an_endpoint_that_is_not_ready_gets_no_calls_until_it_is(rig):
    good, moody = Replica(rig), Replica(rig)
    sidecar = rig.proxy(good, moody, health_check={**READY, "headers": {"X-Token": "sesame"}}, host="stock.test")
    assert verdicts(sidecar) == [None, None]
    asked = good.backend.requests[0]
    assert (asked.start, asked["X-Token"], asked["Host"]) == ("GET /ready?deep=1 HTTP/1.1", "sesame", "stock.test")

    moody.readiness = 503
    eventually(lambda: states(sidecar) == ["in-use", "down"])
    assert statuses(sidecar.calls(30)) == [200] * 30 and moody.calls == 0
    assert sidecar.metric("endpoint_down", endpoint=str(moody.address)) == sidecar.metric("endpoint_down") == 1
    assert sidecar.metric("endpoint_checks_total", result="failed") >= 3
    assert sidecar.metric("attempts_total") == 30
    row = ["inventory", str(moody.address), "down", "it", "answered", "503"]
    assert row in [line.split()[:6] for line in rig.ballast("status", sidecar.path).stdout.splitlines()]

    moody.readiness = 200
    eventually(lambda: sidecar.call() and moody.calls)
    eventually(lambda: f"inventory: {moody.address} passes its health checks and is up" in sidecar.stderr)
    assert sidecar.stderr.count(f"{moody.address} fails its health checks and is down: it answered 503") == 1
    assert "sesame" not in sidecar.stderr + json.dumps(endpoints(sidecar))


def test_answering_checks_does_not_keep_the_traffic(rig):
    good, broken = Replica(rig), Replica(rig, status=500)
    sidecar = rig.proxy(good, broken, health_check=READY, breaker=False)
    assert verdicts(sidecar) == [None, None]
    assert statuses(sidecar.calls(100)) == [200] * 100
    assert broken.calls < 10 and verdicts(sidecar) == [None, None]


def test_calls_are_tried_when_every_endpoint_looks_down(rig):
    sidecar = rig.inbound(Replica(rig, readiness=404), health_check=READY)
    assert verdicts(sidecar) == ["it answered 404"] and sidecar.call().status == 200
    sidecar = rig.proxy(Replica(rig, readiness=404), free_address(), health_check=READY)
    assert verdicts(sidecar) == ["it answered 404", "no connection could be made: connection refused"]
    assert statuses(sidecar.calls(10)) == [200] * 10


def test_a_failure_says_why(rig):
    endless = head("HTTP/1.1 200 OK", CHUNKED) + chunk(b"x" * 100_000)
    backends = [rig.backend(lambda _, data=data: data) for data in (None, b"220 mail\r\n\r\n", endless, reply(302))]
    sidecar = rig.sidecar(dependencies={
        "odd": section(*backends, health_check=READY),
        "silent": section(rig.listener(), health_check={**READY, "timeout": "50ms"}),
        "picky": section(rig.backend(), rig.backend(answer(401)), health_check={**READY, "statuses": 401}),
        "tcp": section(rig.listener(), free_address(), health_check={"tcp": True, **OFTEN}),
        "port": section(free_address(), health_check={**READY, "port": rig.backend().address.port})})
    assert [verdicts(sidecar, number) for number in range(5)] == [
        ["the connection closed before the reply was whole",
         "the reply is not HTTP/1; the endpoint may need `protocol: http2` or https://", None, None],
        ["no answer came within 0.05s"],
        ["it answered 200", None],
        [None, "no connection could be made: connection refused"],
        [None]]


def test_each_check_closes_its_connection_and_a_pause_of_the_sidecar_fails_none(rig):
    service = rig.listener()
    sidecar = rig.proxy(service, health_check={**READY, "timeout": "1s", "failures": 1})
    assert service.take_request().send(reply()).read_to_close() == b""
    service.take_request()
    sidecar.pause()
    time.sleep(1.4)
    sidecar.resume()
    service.take_request()
    assert endpoints(sidecar)[0]["checks"] == {"down": False, "passed": 1, "failed": 0, "last_failure": None}


@pytest.mark.parametrize("way", [READY, {"tcp": True, **OFTEN}])
def test_checks_use_the_endpoints_tls(rig, pki, way):
    servers = [rig.enter_context(contextlib.closing(TlsBackend(identity.serving(pki.ca))))
               for identity in (pki.server, pki.expired)]
    tls = {"ca": pki.ca.file, **pki.alice.keys()}
    good, expired = verdicts(rig.proxy(*(server.url for server in servers), endpoint_tls=tls, health_check=way))
    assert good is None and expired.startswith("TLS failed: ") and "expired" in expired


def test_a_plain_port_is_checked_beside_an_endpoint_that_speaks_http2_over_tls(rig):
    check = {**READY, "port": Replica(rig, readiness=418).address.port}
    sidecar = rig.proxy(f"https://{free_address()}", protocol="http2", health_check={**check, "plain": True})
    assert verdicts(sidecar) == ["it answered 418"]
    guessed = {"service": "orders", "inbound": section(free_address(), health_check={**check, "tls": False})}
    assert "`plain: true`" in rig.ballast("run", rig.write(guessed)).stderr


def test_checks_use_the_endpoints_protocol_and_socket(rig, tmp_path_factory):
    server = rig.listener()
    sidecar = rig.proxy(server, protocol="http2", health_check={**READY, "interval": "1h"})
    peer = Http2.accept(server)
    peer.answer(peer.next_stream(), 418)
    assert verdicts(sidecar) == ["it answered 418"]

    place = f"unix:{tmp_path_factory.mktemp('unix')}/in.sock"
    config = {"service": "orders", "admin": str(free_address()),
              "dependencies": {"outer": section(place, health_check=READY)}}
    inner = section(Replica(rig, readiness=410), listen=place)
    sidecar = rig.start(rig.write({**config, "dependencies": {**config["dependencies"], "inner": inner}}), config)
    assert verdicts(sidecar) == ["it answered 410"]


def grpc_server(rig, health):
    """`health` has the reply to each request, in the bytes of Protocol Buffers."""
    def check(request, context):
        return health[request] if request in health else context.abort(grpc.StatusCode.NOT_FOUND, "unknown")

    server = grpc.server(concurrent.futures.ThreadPoolExecutor(4), options=[("grpc.so_reuseport", 0)])
    methods = {"Check": grpc.unary_unary_rpc_method_handler(check)} if health else {}
    server.add_generic_rpc_handlers([grpc.method_handlers_generic_handler("grpc.health.v1.Health", methods)])
    port = server.add_insecure_port("127.0.0.1:0")
    server.start()
    rig.callback(lambda: server.stop(0).wait())
    return f"127.0.0.1:{port}"


def test_grpc_health(rig):
    stock, serving, not_serving = b"\x0a\x0ashop.Stock", b"\x08\x01", b"\x08\x02"
    servers = [grpc_server(rig, health) for health in
               ({b"": serving, stock: not_serving}, {b"": b""}, {b"": not_serving, stock: serving}, {})]
    sidecar = rig.sidecar(dependencies={
        "whole": section(*servers, protocol="http2", health_check={"grpc": True, **OFTEN}),
        "stock": section(*servers[:3], health_check={"grpc": "shop.Stock", **OFTEN})})
    assert verdicts(sidecar) == [
        None, "it answered UNKNOWN", "it answered NOT_SERVING", "it does not implement grpc.health.v1"]
    assert verdicts(sidecar, 1) == ["it answered NOT_SERVING", "it does not know that service", None]


def test_a_reload_keeps_the_verdicts_until_it_removes_the_check(rig):
    good, unready, new = Replica(rig), Replica(rig, readiness=503), Replica(rig, readiness=500)
    sidecar = rig.proxy(good, unready, health_check={**READY, "interval": "1h"})
    assert verdicts(sidecar) == [None, "it answered 503"]

    reload(sidecar, endpoints=[str(one.address) for one in (unready, new, good)], timeout="3s")
    assert verdicts(sidecar) == ["it answered 503", "it answered 500", None]
    assert statuses(sidecar.calls(10)) == [200] * 10 and good.calls == 10
    assert len(unready.backend.requests) == 1

    reload(sidecar, health_check=False)
    assert [(one["state"], one["checks"]) for one in endpoints(sidecar)] == [("in-use", None)] * 3
    eventually(lambda: sidecar.call() and unready.calls)


def test_each_address_of_a_name_is_checked(rig, hosts):  # noqa: F811
    path, launcher = hosts
    port = Replica(rig).address.port
    Replica(rig, readiness=503, host="127.0.0.2", port=port)
    path.write_text("127.0.0.1 stock.test\n127.0.0.2 stock.test\n")
    sidecar = rig.sidecar(launcher, dependencies={"inventory": section(f"stock.test:{port}", health_check=READY)})
    eventually(lambda: states(sidecar) == ["in-use", "down"])
