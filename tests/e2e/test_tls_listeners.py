"""TLS between callers and the sidecar."""

import json
import random
import shutil
import signal
import ssl

import pytest
from harness import (
    CHUNKED, LAST_CHUNK, answer, chunk, echo, eventually, free_address, head, in_turn, reply, request, section)
from harness.tls import LOCAL, Authority, connect_securely, openssl

VERSIONS = pytest.mark.parametrize("version", [ssl.TLSVersion.TLSv1_2, ssl.TLSVersion.TLSv1_3], ids=["1.2", "1.3"])


def call(sidecar, context, *arguments):
    with connect_securely(sidecar.address, context) as client:
        return client.send(request(*arguments)).read_reply()


def test_curl_sends_and_receives_megabytes(rig, pki):
    data = random.Random(1).randbytes(3_000_001)
    (rig.folder / "original").write_bytes(data)
    url = f"https://{rig.inbound(rig.nginx(), tls=pki.server.keys()).address}/copy"
    for version in (["--http1.1", "--tlsv1.3"], ["--http1.0", "--tls-max", "1.2"], ["--http2"]):
        assert rig.curl("--cacert", pki.ca.file, *version, "--fail", "--upload-file", "original", url).returncode == 0
        assert rig.curl("--cacert", pki.ca.file, *version, url).stdout == data
        (rig.folder / "copy").unlink()


def test_bodies_of_every_size_around_a_record_arrive_whole(rig, pki):
    sidecar = rig.inbound(rig.backend(echo), tls=pki.server.keys())
    with connect_securely(sidecar.address, pki.ca.calling()) as client:
        for size in (0, 1, 16_000, 16_383, 16_384, 16_385, 32_768, 131_072, 261_120, 9_000_000):
            data = random.Random(size).randbytes(size)
            assert client.send(request("POST", body=data)).read_reply().body == data


@VERSIONS
def test_a_session_is_resumed_with_its_certificate(rig, pki, version):
    backend = rig.backend()
    sidecar = rig.sidecar(threads=2, inbound=section(
        backend, tls=pki.server.keys(client_ca=pki.ca.file), trust=["alice.internal"]))
    context, session, resumed = pki.ca.calling(pki.alice, version), None, []
    for _ in range(3):
        with connect_securely(sidecar.address, context, session) as client:
            assert client.send(request(fields={"Ballast-Priority": "critical"})).read_reply().status == 200
            session = client.socket.session
            resumed.append(client.socket.session_reused)
    assert resumed == [False, True, True]
    assert [got["Ballast-Priority"] for got in backend.requests] == ["critical"] * 3


def test_only_a_whole_reply_ends_with_close_notify(rig, pki):
    backend = rig.listener()
    sidecar = rig.inbound(backend, tls=pki.server.keys())
    with connect_securely(sidecar.address, pki.ca.calling()) as client:
        client.send(head("GET / HTTP/1.0"))
        backend.take_request().send(head("HTTP/1.1 200 OK", {**CHUNKED, "Connection": "close"}) + chunk(b"all")
                                    + LAST_CHUNK)
        assert client.read_reply().body == b"all"
    with connect_securely(sidecar.address, pki.ca.calling()) as client:
        client.send(head("GET / HTTP/1.0"))
        backend.take_request().send(head("HTTP/1.1 200 OK", CHUNKED) + chunk(b"half")).close()
        with pytest.raises((ssl.SSLError, ConnectionResetError)):
            client.read_reply()


def test_callers_that_cannot_shake_hands_are_logged_once(rig, pki):
    backend = rig.backend()
    sidecar = rig.inbound(backend, tls=pki.server.keys())
    for _ in range(3):
        assert b"HTTP/1.1" not in sidecar.begin().read_to_close()
    old = rig.curl("--insecure", "--tls-max", "1.1", "--ciphers", "DEFAULT@SECLEVEL=0", f"https://{sidecar.address}")
    assert old.returncode != 0
    eventually(lambda: "older than 1.2" in sidecar.stderr)
    assert sidecar.stderr.count("the client does not speak TLS") == 1
    assert backend.requests == []


@VERSIONS
def test_a_client_needs_a_good_certificate(rig, pki, version):
    backend = rig.backend()
    sidecar = rig.inbound(backend, tls=pki.server.keys(client_ca=pki.ca.file))
    for identity, complaint in [(None, "the client sent no certificate"), (pki.expired, "certificate has expired"),
                                (pki.stranger, "certificate is not from a trusted CA")]:
        with pytest.raises(ssl.SSLError, match="ALERT"):
            call(sidecar, pki.ca.calling(identity, version))
        eventually(lambda: complaint in sidecar.stderr)
    assert backend.requests == []
    assert call(sidecar, pki.ca.calling(pki.alice, version)).status == 200


def test_trust_goes_by_the_name_in_the_certificate(rig, pki):
    backend = rig.backend()
    sidecar = rig.inbound(backend, tls=pki.server.keys(client_ca=pki.ca.file, client_certificates="optional"),
                          trust=["Alice.internal", "carol.internal"])
    by_common_name = pki.ca.issue(common_name="carol.internal")
    overruled = pki.ca.issue("DNS:mallory.internal", common_name="carol.internal")
    for identity in (pki.alice, by_common_name, overruled, pki.bob, None):
        call(sidecar, pki.ca.calling(identity), "GET", "/", {"Ballast-Priority": "critical"})
    assert [got["Ballast-Priority"] == "critical" for got in backend.requests] == [True, True, False, False, False]


def test_a_stale_copy_goes_only_to_the_same_certificate(rig, pki):
    sidecar = rig.proxy(rig.backend(in_turn(reply(body=b"hers"), reply(503))), retry=False,
                        tls=pki.server.keys(client_ca=pki.ca.file), fallback=[{"stale": "1m"}])
    got = [call(sidecar, pki.ca.calling(identity)) for identity in (pki.alice, pki.bob, pki.alice)]
    assert [(one.status, one["Ballast-Degraded"]) for one in got] == [(200, None), (503, None), (200, "stale")]


def test_a_keyed_write_is_replayed_only_to_the_same_certificate_and_stays_trusted(rig, pki):
    backend = rig.backend()
    sidecar = rig.sidecar(store="sqlite:store.db", inbound=section(
        backend, tls=pki.server.keys(client_ca=pki.ca.file), idempotency=True, trust=["alice.internal"]))
    fields = {"Idempotency-Key": "k", "Ballast-Priority": "critical"}
    got = [call(sidecar, pki.ca.calling(one), "POST", "/", fields, b"x") for one in (pki.alice, pki.bob, pki.alice)]
    assert [(one.status, one.reason) for one in got] == [(200, None), (422, "key-other-caller"), (200, None)]
    assert [one["Ballast-Priority"] for one in backend.requests] == ["critical"]


def test_a_queued_write_keeps_its_trust_and_its_certificate(rig, pki):
    def start(**keys):
        return rig.sidecar(store="sqlite:store.db", dependencies={"inventory": section(
            late, tls=pki.server.keys(client_ca=pki.ca.file), trust=["alice.internal"], retry=False,
            idempotency=True, **keys)})

    def send(sidecar, identity):
        return call(sidecar, pki.ca.calling(identity), "PUT", "/", {"Idempotency-Key": "k", "Ballast-Fence": "7"}, b"x")

    backend, late = rig.backend(answer(201)), free_address()
    assert send(start(fallback=["queue"]), pki.alice).status == 202
    without_queue = start()
    rig.inbound(backend, listen=str(late), trust=["127.0.0.1"])
    eventually(lambda: backend.requests and send(without_queue, pki.alice).status == 201)
    assert [got["Ballast-Fence"] for got in backend.requests] == ["7"]
    assert send(without_queue, pki.bob).reason == "key-other-caller"


def test_a_client_of_an_authority_that_was_removed_cannot_stay_or_resume(rig, pki):
    shutil.copy(pki.ca.file, rig.folder / "clients.crt")
    sidecar = rig.inbound(rig.backend(), tls=pki.server.keys(client_ca="clients.crt"))
    context = pki.ca.calling(pki.alice)
    with connect_securely(sidecar.address, context) as client:
        assert client.send(request()).read_reply().status == 200
        session = client.socket.session
        shutil.copy(pki.stranger.certificate, rig.folder / "clients.crt")
        assert client.read_to_close() == b""
    with pytest.raises(ssl.SSLError, match="ALERT"), connect_securely(sidecar.address, context, session) as client:
        client.send(request()).read_reply()


def test_a_certificate_is_replaced_without_a_restart(rig, pki):
    def install(identity):
        for source, name in zip(identity, ("live.crt", "live.key")):
            shutil.copy(source, rig.folder / name)

    def serves(identity):
        with connect_securely(sidecar.address, pki.ca.calling()) as client:
            return client.socket.getpeercert(True) == ssl.PEM_cert_to_DER_cert(identity.certificate.read_text())

    install(pki.server)
    sidecar = rig.inbound(rig.backend(), tls={"certificate": "live.crt", "key": "live.key"})
    with connect_securely(sidecar.address, pki.ca.calling()) as earlier:
        install(renewed := pki.ca.issue(*LOCAL))
        eventually(lambda: serves(renewed))
        (rig.folder / "live.crt").write_text("half written")
        sidecar.process.send_signal(signal.SIGHUP)
        eventually(lambda: "live.crt holds no certificate" in sidecar.stderr)
        assert serves(renewed)
        assert earlier.send(request()).read_reply().status == 200


def test_one_file_may_hold_the_key_and_the_chain_in_any_order_as_windows_saves_it(rig, pki):
    middle = Authority(rig.folder, parent=pki.ca)
    leaf = middle.issue(*LOCAL)
    with open(middle.file) as link:
        text = link.read() + "a remark\n" + leaf.key.read_text() + leaf.certificate.read_text()
    (rig.folder / "all.pem").write_text(text, encoding="utf-8-sig", newline="\r\n")
    sidecar = rig.inbound(rig.backend(), tls={"certificate": "all.pem", "key": "all.pem"})
    assert call(sidecar, pki.ca.calling()).status == 200


def test_a_bad_file_is_refused_by_name(rig, pki):
    (rig.folder / "binary.der").write_bytes(openssl("x509", "-in", pki.server.certificate, "-outform", "DER"))
    (rig.folder / "locked.key").write_bytes(openssl("pkey", "-in", pki.server.key, "-aes128", "-passout", "pass:word"))
    (rig.folder / "cut.crt").write_text(pki.server.certificate.read_text()[:300])
    for keys, complaint in [
        ({"tls": pki.server.keys(certificate="absent.crt")}, "absent.crt"),
        ({"tls": pki.server.keys(certificate="binary.der")}, "binary.der holds no certificate in PEM form"),
        ({"tls": pki.server.keys(certificate="cut.crt")}, "cut.crt holds a damaged certificate"),
        ({"tls": pki.server.keys(key="locked.key")}, "locked.key needs a passphrase"),
        ({"tls": pki.server.keys(key=pki.ca.file)}, f"{pki.ca.file} holds no private key"),
        ({"tls": pki.server.keys(key=str(pki.alice.key))}, f"{pki.alice.key} does not belong to the certificate"),
        ({"tls": pki.expired.keys()}, f"{pki.expired.certificate} has expired"),
        ({"tls": pki.ca.issue("DNS:localhost", tomorrow=True).keys()}, "is not valid yet"),
        ({"tls": pki.server.keys(client_ca=str(pki.alice.key))}, f"client CA file {pki.alice.key} holds no"),
        ({"endpoint_tls": {"ca": "binary.der"}}, "binary.der holds no certificate"),
    ]:
        path = rig.write(json.dumps({"service": "orders", "inbound": section("https://localhost:1", **keys)}))
        done = rig.ballast("run", path)
        assert (done.returncode, complaint in done.stderr) == (2, True), done.stderr
