"""WebSocket upgrades, with python3-websockets and byte by byte."""

import asyncio
import contextlib
import random
import socket
import ssl

import pytest
import websockets
from harness import PATIENCE, assert_made_by_ballast, free_address, head, in_turn, reply, request
from harness.tls import TlsListener, connect_securely

UPGRADE = {"Connection": "keep-alive, Upgrade", "Upgrade": "WebSocket"}
SWITCH = head("HTTP/1.1 101 Switching Protocols", {"Connection": "upgrade", "Upgrade": "websocket"})


def open_tunnel(sidecar, backend):
    client = sidecar.begin(fields=UPGRADE)
    server = backend.take_request().send(SWITCH)
    assert client.read_head().status == 101
    return client, server


@pytest.mark.parametrize("secure, protocol", [(False, "http1"), (True, "http1"), (False, "http2"), (True, "http2")])
def test_messages_and_the_closing_code_pass_two_sidecars(rig, pki, secure, protocol):
    async def echo(peer):
        async for message in peer:
            await (peer.close(4001, "as asked") if message == "close" else peer.send(message))

    async def converse():
        async with websockets.serve(echo, *address, ssl=serving, max_size=None, subprotocols=["chat"]):
            async with websockets.connect(url, max_size=None, subprotocols=["chat"], **calling) as peer:
                assert peer.subprotocol == "chat"
                for message in ("hello", random.Random(1).randbytes(1_000_000), ""):
                    await peer.send(message)
                    assert await peer.recv() == message
                await (await peer.ping())
                await peer.send("close")
                await peer.wait_closed()
                assert (peer.close_code, peer.close_reason) == (4001, "as asked")

    address = free_address()
    serving, calling = (pki.server.serving(), {"ssl": pki.ca.calling()}) if secure else (None, {})
    keys = {"tls": pki.server.keys(), "endpoint_tls": {"ca": pki.ca.file}} if secure else {}
    scheme = "https://" if secure else ""
    inner = rig.inbound(f"{scheme}{address}", **keys)
    outer = rig.proxy(f"{scheme}{inner.address}", protocol=protocol, **keys)
    url = f"{'wss' if secure else 'ws'}://{outer.address}/"
    asyncio.run(asyncio.wait_for(converse(), PATIENCE))


def test_bytes_that_come_with_a_head_or_with_the_end_are_kept(rig):
    backend = rig.listener()
    client = rig.proxy(backend).connect().send(request(fields=UPGRADE) + b"early")
    server = backend.accept()
    asked = server.read_head()
    assert (asked["Connection"], asked["Upgrade"]) == ("Upgrade", "websocket")
    assert server.silent_for(0.05)
    server.send(SWITCH + b"welcome")
    assert (client.read_head()["Upgrade"], client.read(7)) == ("websocket", b"welcome")
    client.send(b", last").socket.shutdown(socket.SHUT_WR)
    assert server.read_to_close() == b"early, last"
    server.send(b"farewell").close()
    assert client.read_to_close() == b"farewell"


def test_a_refused_upgrade_is_an_ordinary_reply(rig):
    backend = rig.backend(in_turn(reply(503), reply(403), reply()))
    client = rig.proxy(backend).begin(fields=UPGRADE)
    assert (client.read_reply().status, len(backend.requests)) == (403, 2)
    assert client.send(request()).read_reply().status == 200


def test_a_switch_that_nobody_asked_for_is_no_reply(rig):
    backend = rig.backend(lambda _: SWITCH)
    sidecar = rig.proxy(backend, retry=False, breaker=False)
    for asked in (request(), request(fields={"Upgrade": "websocket"}), request("POST", fields=UPGRADE),
                  request(fields={"Connection": "Upgrade", "Upgrade": "h2c"}), head("GET / HTTP/1.0", UPGRADE)):
        assert_made_by_ballast(sidecar.connect().send(asked).read_reply(), 502, "connection-lost", "maybe")
    assert [got["Upgrade"] for got in backend.requests] == [None] * 5


def test_a_handshake_is_limited_but_never_hedged_or_answered_from_a_copy(rig):
    backend = rig.listener()
    sidecar = rig.proxy(backend, hedge={"after": "1ms"}, retry=False, fallback=[{"stale": "1m"}],
                        rate_limit={"rate": "1/h", "burst": 1})
    client = sidecar.begin(fields=UPGRADE)
    server = backend.take_request()
    assert not backend.called_within(0.1)
    server.send(reply())
    assert client.read_reply().status == 200
    assert_made_by_ballast(sidecar.begin(fields=UPGRADE).read_reply(), 429, "rate-limited", "no")


def test_a_socket_outlives_the_timeout_holds_no_permit_and_ends_in_silence(rig):
    backend = rig.listener()
    sidecar = rig.proxy(backend, timeout="500ms", idle_timeout="700ms", bulkhead={"limit": 1})
    open_tunnel(sidecar, backend)
    client, server = open_tunnel(sidecar, backend)
    for _ in range(9):
        assert server.silent_for(0.1)
        client.send(b"x")
        assert server.read(1) == b"x"
    assert (client.read_to_close(), server.read_to_close()) == (b"", b"")


@pytest.mark.parametrize("sender", [0, 1], ids=["caller", "endpoint"])
def test_a_reader_that_stalls_holds_the_sender_back(rig, sender):
    backend = rig.listener()
    ends = open_tunnel(rig.proxy(backend), backend)
    ends[sender].socket.settimeout(0.2)
    sent = 0
    with pytest.raises(TimeoutError):
        while sent < 200_000_000:
            sent += ends[sender].socket.send(b"x" * 1_000_000)
    assert ends[1 - sender].read(sent) == b"x" * sent


def test_a_message_that_comes_with_the_end_of_tls_is_kept(rig, pki):
    backend = rig.enter_context(contextlib.closing(TlsListener(pki.server.serving())))
    sidecar = rig.proxy(f"https://{backend.address}", tls=pki.server.keys(), endpoint_tls={"ca": pki.ca.file})
    with connect_securely(sidecar.address, pki.ca.calling()) as client:
        client.send(request(fields=UPGRADE))
        server = backend.take_request().send(SWITCH)
        assert client.read_head().status == 101
        client.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_CORK, 1)
        client.send(b"last").socket.setblocking(False)
        with contextlib.suppress(ssl.SSLWantReadError):
            client.socket.unwrap()
        client.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_CORK, 0)
        assert server.read_to_close() == b"last"
