"""`ballast demo --serve`. Its page is tested with the dashboard."""

import contextlib
import json
import os
import signal
import socket
from pathlib import Path

import pytest
from harness import eventually
from harness.shop import Shop


def place_order(shop, key):
    return shop.gateway.call("POST", "/orders", {"Idempotency-Key": key}, b'{"sku": 7}')


def placed_key(shop):
    """The key of an order that went through. On a slow machine the first ones may time out."""
    keys = (f"order-{number}" for number in range(10_000))
    return eventually(lambda: place_order(shop, key := next(keys)).status == 200 and key)


def read_gives(shop, degraded):
    def check():
        got = shop.gateway.call(target="/orders/1")
        return (got.status, got["Ballast-Degraded"]) == (200, degraded)

    eventually(check)


def test_the_order_service_can_be_broken_and_mended_and_stops_cleanly(rig):
    shop = Shop(rig, "--no-load")
    read_gives(shop, None)
    assert place_order(shop, placed_key(shop))["Idempotent-Replayed"] == "true"

    for service, condition, degraded in ("inventory", "down", "stale"), ("coupons", "slow", "static"):
        assert json.loads(shop.order(f"{service}/{condition}").body)["conditions"][service] == condition
        read_gives(shop, degraded)
        shop.order(f"{service}/healthy")
        read_gives(shop, None)
    shop.order("payment/failing")
    assert place_order(shop, "unpaid").status >= 500

    assert not any(shop.state()["requests"].values())
    shop.order("load/on")
    eventually(lambda: shop.state()["requests"]["succeeded"])

    sidecars = shop.sidecar_pids()
    assert len(sidecars) == len(shop.admin) == 5
    shop.press_ctrl_c()
    assert shop.ending() == (0, "")
    assert not list(rig.folder.iterdir())
    assert not [pid for pid in sidecars if Path(f"/proc/{pid}").exists()]


def test_the_page_takes_only_its_own_orders_and_the_demo_ends_with_a_sidecar(rig):
    shop = Shop(rig, "--no-load")
    assert shop.order("inventory/down", {"Origin": "http://elsewhere.test"}).status == 403
    assert shop.order("inventory/down", {"Content-Type": "text/plain"}).status == 415
    assert [shop.order(words).status for words in ("inventory/sad", "bank/down", "load", "")] == [404] * 4
    assert shop.page.call(target="/api/demo/inventory/down").status == 404
    assert shop.page.call(target="/sidecars/orders/api/status", fields={"Host": "elsewhere.test"}).status == 403
    assert set(shop.state()["conditions"].values()) == {"healthy"}

    os.kill(shop.sidecar_pids()[0], signal.SIGKILL)
    status, errors = shop.ending()
    assert status == 1 and "sidecar ended early" in errors
    assert not list(rig.folder.iterdir())


def test_a_port_that_is_taken_is_named(rig):
    with contextlib.suppress(OSError):  # then it is taken already
        rig.enter_context(socket.create_server(("127.0.0.1", 9909)))
    done = rig.ballast("demo", "--serve")
    assert (done.returncode, done.stdout) == (1, "")
    assert "127.0.0.1:9909 is taken" in done.stderr and "--free-ports" in done.stderr


@pytest.mark.parametrize("arguments", [["--serve", "flaky"], ["--serve", "--seconds", "1"], ["--no-load"]])
def test_options_that_do_not_go_together_are_refused(rig, arguments):
    assert rig.ballast("demo", *arguments).returncode == 2
