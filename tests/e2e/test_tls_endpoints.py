"""TLS between the sidecar and its endpoints."""

import contextlib
import json
import random
import shutil
import signal
import ssl

import pytest
from harness import CHUNKED, answer, assert_made_by_ballast, chunk, echo, eventually, head, statuses
from harness.tls import TlsBackend, TlsListener, connect_securely
from harness.wire import request

CLOSING = answer(fields={"Connection": "close"})


@pytest.fixture
def https(rig, pki):
    def start(handler=answer(), identity=pki.server, clients=None, version=ssl.TLSVersion.MAXIMUM_SUPPORTED):
        context = identity.serving(clients)
        context.maximum_version = version
        return rig.enter_context(contextlib.closing(TlsBackend(context, handler)))

    return start


@pytest.fixture
def scripted(rig, pki):
    return rig.enter_context(contextlib.closing(TlsListener(pki.server.serving())))


def assert_never_sent(got, error, cause):
    assert_made_by_ballast(got, 502, "unreachable", "no")
    assert got["Proxy-Status"].startswith(f"ballast; error={error}; details=")
    assert cause in got["Proxy-Status"] and cause in json.loads(got.body)["detail"]


def test_a_third_party_gets_its_own_name_and_none_of_our_fields(rig, pki, https):
    backend = https(echo)
    sidecar = rig.proxy(backend.url, endpoint_tls={"ca": pki.ca.file})
    data = random.Random(1).randbytes(5_000_001)
    assert [sidecar.call("POST", body=body).body for body in (b"small", data)] == [b"small", data]
    assert backend.requests[0].values("Host") == [backend.url.removeprefix("https://")]
    assert backend.requests[0]["Ballast-Timeout"] is None
    assert (backend.server_names, backend.handshakes[0].protocol) == (["localhost"], "http/1.1")


def test_the_host_and_the_server_name_can_be_chosen(rig, pki, https):
    backend = https(identity=pki.alice)
    tls = {"ca": pki.ca.file, "server_name": "alice.internal"}
    for host in ("keep", "api.example", "endpoint"):
        assert rig.proxy(backend.url, endpoint_tls=tls, host=host).call(fields={"Host": "mine"}).status == 200
    assert [got["Host"] for got in backend.requests] == ["mine", "api.example", f"localhost:{backend.address.port}"]
    assert backend.server_names == ["alice.internal"] * 3


def test_an_address_is_verified_and_is_not_sent_as_a_name(rig, pki, https):
    good, bad = https(), https(identity=pki.alice)
    assert rig.proxy(f"https://{good.address}", endpoint_tls={"ca": pki.ca.file}).call().status == 200
    assert good.server_names == [None]
    got = rig.proxy(f"https://{bad.address}", endpoint_tls={"ca": pki.ca.file}).call()
    assert_never_sent(got, "tls_certificate_error", "is not for the name 127.0.0.1")


def test_the_systems_authorities_are_the_default(rig, pki, https, monkeypatch):
    backend = https()
    assert_never_sent(rig.proxy(backend.url).call(), "tls_certificate_error", "is not from a trusted CA")
    monkeypatch.setenv("SSL_CERT_FILE", pki.ca.file)
    assert rig.proxy(backend.url).call().status == 200


@pytest.mark.parametrize("holder, cause", [
    ("alice", "is not for the name localhost"), ("expired", "has expired"), ("stranger", "is not from a trusted CA")])
def test_a_bad_certificate_is_named_and_gets_no_request(rig, pki, https, holder, cause):
    backend = https(identity=getattr(pki, holder))
    sidecar = rig.proxy(backend.url, endpoint_tls={"ca": pki.ca.file}, retry=False)
    for got in sidecar.calls(3, "POST"):
        assert_never_sent(got, "tls_certificate_error", cause)
    assert backend.requests == []
    assert eventually(lambda: sidecar.stderr.count(cause)) <= 2  # localhost may have two addresses


def test_verification_can_be_turned_off(rig, pki, https):
    assert rig.proxy(https(identity=pki.stranger).url, endpoint_tls={"verify": False}).call().status == 200


def test_an_endpoint_in_clear_or_silent_was_never_sent_to(rig):
    assert_never_sent(rig.proxy(f"https://{rig.nginx()}", retry=False).call("POST"), "tls_protocol_error",
                      "the server does not speak TLS")
    silent = rig.proxy(f"https://{rig.listener().address}", connect_timeout="50ms", retry=False)
    assert_made_by_ballast(silent.call("POST"), 502, "unreachable", "no")


@pytest.mark.parametrize("version", [ssl.TLSVersion.TLSv1_2, ssl.TLSVersion.TLSv1_3], ids=["1.2", "1.3"])
def test_mutual_tls_resumes_its_sessions(rig, pki, https, version):
    backend = https(CLOSING, clients=pki.ca, version=version)
    sidecar = rig.proxy(f"https://{backend.address}", endpoint_tls=pki.alice.keys(ca=pki.ca.file))
    assert statuses(sidecar.calls(3)) == [200] * 3
    assert [one.resumed for one in backend.handshakes] == [False, True, True]
    assert {one.client["subjectAltName"] for one in backend.handshakes} == {(("DNS", "alice.internal"),)}


def test_a_write_whose_certificate_is_refused_after_it_left_was_never_sent(rig, pki, https):
    backend = https(clients=pki.ca)
    for keys, cause in [({}, "requires a client certificate"), (pki.stranger.keys(), "refused our certificate")]:
        sidecar = rig.proxy(f"https://{backend.address}", endpoint_tls={"ca": pki.ca.file, **keys}, retry=False)
        assert_never_sent(sidecar.call("POST", body=b"x"), "tls_alert_received", cause)
    assert backend.requests == []


def test_http2_is_spoken_over_mutual_tls_and_its_failures_are_named(rig, pki):
    backend = rig.backend()
    url = f"https://{rig.inbound(backend, tls=pki.server.keys(client_ca=pki.ca.file)).address}"

    def call(**tls):
        return rig.proxy(url, protocol="http2", endpoint_tls=tls, retry=False).call("POST")

    assert call(ca=pki.ca.file, **pki.alice.keys()).status == 200
    assert_never_sent(call(ca=pki.ca.file), "tls_alert_received", "requires a client certificate")
    assert_never_sent(call(**pki.alice.keys()), "tls_certificate_error", "is not from a trusted CA")
    assert [(got["Host"], got["Via"]) for got in backend.requests] == [
        (url.removeprefix("https://"), "1.1 ballast, 2 ballast")]


def test_a_body_up_to_the_close_is_whole_only_with_close_notify(rig, pki, scripted):
    sidecar = rig.proxy(f"https://{scripted.address}", endpoint_tls={"ca": pki.ca.file})
    client = sidecar.begin()
    with contextlib.suppress(OSError):
        scripted.take_request().send(head("HTTP/1.0 200 OK") + b"all").socket.unwrap()
    assert client.read_reply().body == b"all"

    client = sidecar.begin()
    scripted.take_request().send(head("HTTP/1.0 200 OK") + b"half").close()
    with pytest.raises(ConnectionError):
        client.read_reply()


def test_events_flow_one_by_one_through_tls_on_both_sides(rig, pki, scripted):
    sidecar = rig.proxy(f"https://{scripted.address}", endpoint_tls={"ca": pki.ca.file}, tls=pki.server.keys())
    with connect_securely(sidecar.address, pki.ca.calling()) as client:
        client.send(request())
        server = scripted.take_request().send(head("HTTP/1.1 200 OK", {**CHUNKED, "Content-Type": "text/event-stream"}))
        assert client.read_head().status == 200
        for size in (1, 16_384, 20_000, 1):
            event = b"data: " + b"x" * size + b"\n\n"
            server.send(chunk(event))
            arrived = b""
            while len(arrived) < len(event):
                arrived += client.read_chunk()
            assert arrived == event


def test_connections_outlast_a_reload_but_not_a_new_certificate(rig, pki, https):
    def install(identity):
        (rig.folder / "next.pem").write_text(identity.certificate.read_text() + identity.key.read_text())
        shutil.move(rig.folder / "next.pem", rig.folder / "own.pem")

    def names():
        assert sidecar.call().status == 200
        return [one.client["subjectAltName"][0][1] for one in backend.handshakes]

    install(pki.alice)
    backend = https(clients=pki.ca)
    sidecar = rig.proxy(f"https://{backend.address}",
                        endpoint_tls={"ca": pki.ca.file, "certificate": "own.pem", "key": "own.pem"})
    assert names() == ["alice.internal"]
    sidecar.process.send_signal(signal.SIGHUP)
    eventually(lambda: "reloaded" in sidecar.stderr)
    assert names() == ["alice.internal"]
    install(pki.bob)
    eventually(lambda: names() == ["alice.internal", "bob.internal"])
