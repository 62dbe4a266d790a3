"""Stripe's own client, which makes a key and retries by itself, against a sidecar on loopback."""

import contextlib
import json
import socket
import threading

import stripe
from harness import reply
from harness.payments import guard


def lossy_link(rig, address, losses):
    """Passes each request on to `address`, and loses so many replies by closing the caller's connection."""
    link = rig.listener()

    def carry():
        for number in range(losses + 1):
            caller = link.accept()
            with contextlib.closing(caller), socket.create_connection(address) as onward:
                request = caller.read_request()
                fields = "".join(f"{name}: {value}\r\n" for name, value in request.fields if name != "Connection")
                onward.sendall(f"{request.start}\r\n{fields}Connection: close\r\n\r\n".encode() + request.body)
                answer = onward.makefile("rb").read()
                if number == losses:
                    caller.send(answer)

    threading.Thread(target=carry, daemon=True).start()
    return link.address


def test_it_retries_through_lost_replies_and_is_charged_once(rig, monkeypatch):
    service = rig.backend(lambda _: reply(body=json.dumps({"object": "charge", "id": "ch_1"}).encode()))
    sidecar = guard(rig, service)
    monkeypatch.setenv("no_proxy", "*")
    monkeypatch.setattr(stripe, "api_base", f"http://{lossy_link(rig, sidecar.address, 2)}")
    monkeypatch.setattr(stripe, "max_network_retries", 2)

    charge = stripe.Charge.create(api_key="sk_test_local", amount=100, currency="eur")
    assert (charge.id, charge.last_response.headers["Idempotent-Replayed"]) == ("ch_1", "true")
    assert len(service.requests) == 1 and sidecar.metric("writes_total", result="replayed") == 2
