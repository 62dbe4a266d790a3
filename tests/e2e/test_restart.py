"""Stopping in the right order, and taking over from another process."""

import time

from harness import PATIENCE, eventually, free_address, reply, request, section
from harness.traffic import Traffic


def is_ready(sidecar):
    return sidecar.admin.call(target="/ready").status == 200


def test_sigterm_fails_ready_then_closes_inbound_and_outbound_last(rig):
    service = rig.listener()
    sidecar = rig.sidecar(drain={"delay": "1s"}, inbound=section(service), dependencies={"d": section(rig.backend())})
    sidecar.process.terminate()
    eventually(lambda: not is_ready(sidecar))
    caller, upstream = sidecar["inbound"].begin(), service.take_request()

    eventually(lambda: not sidecar["inbound"].address.accepts())
    assert sidecar["d"].call().status == 200
    upstream.send(reply())
    assert caller.read_reply().status == 200
    caller.close()
    for _ in range(8):  # a service that is still busy, for longer than the delay
        assert sidecar["d"].call().status == 200
        time.sleep(0.2)
    assert sidecar.process.wait(PATIENCE) == 0


def test_a_reply_that_began_before_the_drain_is_followed_by_time_for_one_more(rig):
    service = rig.listener()
    sidecar = rig.sidecar(drain={"delay": "0s"}, inbound=section(service))
    client = sidecar.begin()
    upstream = service.take_request().send(reply(body=b"half")[:-2])
    assert client.read_head()["Connection"] is None
    sidecar.process.terminate()
    eventually(lambda: not sidecar.address.accepts())
    upstream.send(b"lf")
    assert client.read(4) == b"half"
    client.send(request("POST", body=b"pay"))
    assert upstream.read_request().body == b"pay"
    upstream.send(reply())
    assert client.read_reply()["Connection"] == "close"


def test_the_limit_ends_a_drain(rig):
    service = rig.listener()
    sidecar = rig.sidecar(drain={"delay": "0s", "limit": "200ms"}, inbound=section(service, timeout="10m"))
    caller, _ = sidecar.begin(), service.take_request()
    sidecar.process.terminate()
    assert sidecar.process.wait(PATIENCE) == 0 and caller.read_to_close() == b""


def test_ten_restarts_under_load_lose_no_request(rig):
    keys = {"admin": str(free_address()), "threads": 2, "inbound": section(rig.backend()),
            "dependencies": {"d": section(rig.backend())}}
    old = rig.sidecar(**keys)
    with Traffic(old["inbound"].address) as kept, Traffic(old["d"].address, 2, keep_alive=False) as fresh:
        for _ in range(10):
            new = rig.sidecar(**keys)
            assert old.process.wait(PATIENCE) == 0 and is_ready(new)
            kept.wait_for_more()
            old = new
    assert not kept.failures and not fresh.failures


def test_the_old_process_finishes_its_calls(rig):
    service = rig.listener()
    inbound = section(service)
    old = rig.sidecar(inbound=inbound)
    caller, upstream = old.begin(), service.take_request()
    rig.sidecar(inbound=inbound)
    eventually(lambda: "has taken over" in old.stderr)
    upstream.send(reply())
    assert caller.read_reply().status == 200


def test_a_successor_that_fails_or_another_replica_takes_nothing(rig):
    sections = {"inbound": section(rig.backend()), "dependencies": {"d": section(rig.backend())}}
    old = rig.sidecar(**sections)
    for keys in ({"probe": str(rig.listener().address)}, {"inbound": section(rig.backend())}):
        done = rig.ballast("run", rig.write({"service": "orders", "admin": False, **sections, **keys}))
        assert done.returncode == 1 and "in use" in done.stderr, done
        assert old.call().status == 200 and is_ready(old)
