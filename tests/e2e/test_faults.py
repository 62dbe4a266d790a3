"""Injected faults look real to the policies, need permission, and end by themselves."""

import json
import time
from pathlib import Path

import pytest
from harness import answer, assert_made_by_ballast, eventually, section, statuses
from harness.children import running, shell, supervising
from harness.clock import WallClock
from harness.faults import inject, injected, lift, order

RESET = {"inject": "reset", "dependency": "inventory"}


def allowing(rig, *endpoints, launcher=(), **keys):
    return rig.sidecar(launcher, allow_faults=True, dependencies={"inventory": section(*endpoints, **keys)})


def hit(sidecar, kind, **keys):
    inject(sidecar, kind, **{"dependency": "inventory", "requests": "all", **keys})


@pytest.mark.parametrize("protocol", ["http1", "http2"])
def test_each_fault_ends_a_write_as_the_real_one_would(rig, protocol):
    backend = rig.backend()
    endpoint = {"address": str(rig.inbound(backend).address), "zone": "a"}
    keys = {**section(protocol=protocol, breaker=False), "endpoints": [endpoint]}
    sidecar = rig.sidecar(allow_faults=True, dependencies={"inventory": keys})
    for kind, status, reason, executed, cause in [
            ("refused", 502, "unreachable", "no", "connection refused"),
            ("unknown_host", 502, "unreachable", "no", "dns_error"),
            ("expired_certificate", 502, "unreachable", "no", "tls_certificate_error"),
            ("reset", 502, "connection-lost", "maybe", "connection_terminated"),
            ("black_hole", 504, "timeout", "maybe", "http_response_timeout"),
            ("lost_reply", 502, "connection-lost", "maybe", "connection_terminated")]:
        hit(sidecar, kind)
        got = sidecar.call("POST", "/", {"Ballast-Timeout": "300"} if kind == "black_hole" else {}, b"pay")
        assert_made_by_ballast(got, status, reason, executed)
        assert cause in got["Proxy-Status"] and len(backend.requests) == (kind == "lost_reply"), kind
        assert executed == "no" or injected(sidecar)[0]["hits"] == 1, "a write that may have run was sent again"

    hit(sidecar, "lost_zone", zone="a")
    assert sidecar.call("POST", "/", {"Ballast-Timeout": "300"}, b"pay")["Ballast-Executed"] == "no"
    hit(sidecar, "error", status=500)
    assert sidecar.call("POST", "/", body=b"pay").status == 500 and len(backend.requests) == 1
    for kind, slowness in [("delay", {"by": "200ms"}), ("slow_body", {"rate": "10B/s"})]:
        hit(sidecar, kind, **slowness)
        began = time.monotonic()
        assert sidecar.call().body == b"ok" and time.monotonic() - began > 0.19, kind
    lift(sidecar)
    assert sidecar.call("POST", "/", body=b"pay").status == 200


def test_a_fault_hits_only_its_requests_endpoints_and_share(rig):
    first, second = rig.backend(), rig.backend()
    sidecar = allowing(rig, first, second, breaker=False, retry={"backoff": "1ms"})
    hit(sidecar, "refused", endpoints="50%")
    assert statuses(sidecar.calls(10, "POST")) == [200] * 10 and not first.requests
    inject(sidecar, "error", dependency="inventory")
    assert (sidecar.call().status, sidecar.call("POST").status) == (503, 200)
    hit(sidecar, "error", share="50%")
    assert set(statuses(sidecar.calls(40, "POST"))) == {200, 503}


def test_health_checks_see_a_fault_that_hits_everything(rig):
    sidecar = allowing(rig, rig.backend(), health_check={"http": "/", "interval": "30ms", "timeout": "15s"})
    hit(sidecar, "refused")
    eventually(lambda: "is down: a drill injects `refused`" in sidecar.stderr)
    lift(sidecar)
    eventually(lambda: "passes its health checks" in sidecar.stderr)


def test_lifting_frees_the_calls_that_a_fault_holds(rig):
    sidecar = allowing(rig, rig.backend(answer(body=b"late")), timeout="1h")
    hit(sidecar, "delay", by="30m")
    caller = sidecar.begin()
    eventually(lambda: sidecar.metric("fault_hits", kind="delay", target="inventory") == 1)
    assert "delay by 30m" in rig.ballast("status", sidecar.path).stdout
    assert order(sidecar, drill=None).status == 200
    assert caller.read_reply().body == b"late"


def test_a_failure_of_dns_spoils_lookups_until_it_ends(rig):
    backend = rig.backend()
    sidecar = allowing(rig, f"localhost:{backend.address.port}", retry=False, breaker=False)
    inject(sidecar, "dns_failure", dependency="inventory")
    assert "dns_error" in sidecar.call()["Proxy-Status"], "its first lookup has nothing to fall back on"
    lift(sidecar)
    eventually(lambda: sidecar.call().status == 200)


def test_a_store_outage_refuses_keyed_writes_until_it_ends(rig):
    sidecar = rig.sidecar(allow_faults=True, store="sqlite:keys.db", inbound=section(rig.backend(), idempotency=True))
    inject(sidecar, "store_outage")
    assert_made_by_ballast(sidecar.call("POST", "/", {"Idempotency-Key": "k"}), 503, "store-unavailable", "no")
    assert sidecar.metric("store_up") == 0
    lift(sidecar)
    eventually(lambda: sidecar.call("POST", "/", {"Idempotency-Key": "k"}).status == 200)


def test_a_child_is_killed_once_and_paused_only_for_the_lease(rig):
    sidecar = supervising(rig, shell("app"), allow_faults=True)
    running(sidecar, "app")
    for _ in range(2):
        assert order(sidecar, {"inject": "kill", "child": "app"}, drill="killer", serial=1).status == 200
        stat = Path(f"/proc/{running(sidecar, 'app', restarts=1)}/stat")
    order(sidecar, drill=None)
    for lease, state in [("1m", "T"), ("500ms", "S")]:
        assert order(sidecar, {"inject": "pause", "child": "app"}, serial=1, lease=lease).status == 200
        eventually(lambda: stat.read_text().split()[2] == state)


def test_the_clock_steps_for_real_and_comes_back(rig):
    clock = WallClock(rig.folder)
    sidecar = allowing(rig, rig.backend(), launcher=clock.launcher)
    inject(sidecar, "clock_step", by="-1h")
    assert injected(sidecar)[0]["hits"] == 1 and (rig.folder / "wall-clock").read_text() == "-3600\n"
    lift(sidecar)
    assert (rig.folder / "wall-clock").read_text() == "+0\n"


def test_faults_need_the_file_s_leave_and_end_when_it_is_withdrawn(rig):
    sidecar = allowing(rig, rig.backend())
    assert order(sidecar, RESET, fields={"Origin": "http://elsewhere.test"}).status == 403
    assert order(sidecar, RESET).status == 200
    sidecar.path.write_text(sidecar.path.read_text().replace('"allow_faults": true', '"allow_faults": false'))
    eventually(lambda: not injected(sidecar))
    assert b"allow_faults" in order(sidecar, RESET).body and sidecar.call().status == 200


def test_late_foreign_and_wrong_orders_change_nothing(rig):
    sidecar = allowing(rig, rig.backend())
    assert order(sidecar, RESET, serial=5).status == 200
    assert order(sidecar, RESET, drill="other").status == 409
    assert order(sidecar, serial=6).status == 200
    for fault, keys, status, words in [
            (RESET, {"serial": 5}, 409, "later order"), (RESET, {"lease": "1h"}, 400, "500ms to 1m"),
            ({**RESET, "sidecar": "billing"}, {}, 409, "not for `billing`"),
            ({**RESET, "dependency": "${HOME}"}, {}, 422, "no dependency `${HOME}`"),
            ({**RESET, "zone": "b"}, {}, 422, "no zone"), ({"inject": "store_outage"}, {}, 422, "no `store`"),
            ({"inject": "kill", "child": "app"}, {}, 422, "no supervised"),
            ({"inject": "clock_step", "by": "-1h"}, {}, 422, "libfaketime")]:
        got = order(sidecar, fault, **{"serial": 7, **keys})
        assert got.status == status and words in json.loads(got.body)["error"]
    assert not injected(sidecar)
