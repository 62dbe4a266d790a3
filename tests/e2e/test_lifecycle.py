"""Starting, being ready, and stopping."""

import time

import pytest
from harness import CHUNKED, LAST_CHUNK, PATIENCE, Client, chunk, eventually, free_address, head, reply
from harness import section


@pytest.mark.parametrize("key", ["listen", "admin", "probe"])
def test_a_busy_port_that_the_file_names_is_fatal(rig, key):
    busy, dependency = str(rig.listener().address), section(free_address())
    config = {"service": "orders", "admin": str(free_address()), "dependencies": {"d": dependency}}
    (dependency if key == "listen" else config)[key] = busy
    done = rig.ballast("run", rig.write(config))
    assert done.returncode == 1 and busy in done.stderr, done


def test_another_services_sidecar_cannot_share_the_port_of_the_first(rig):
    dependencies = {"d": section(rig.backend())}
    first = rig.sidecar(threads=2, dependencies=dependencies)
    second = {"service": "billing", "admin": str(free_address()), "threads": 2, "dependencies": dependencies}
    assert rig.ballast("run", rig.write(second)).returncode == 1
    assert first.call().status == 200


def test_a_restart_gets_its_port_back_at_once(rig):
    dependencies = {"d": section(rig.backend())}
    for _ in range(2):
        sidecar = rig.sidecar(dependencies=dependencies)
        assert sidecar.begin(fields={"Connection": "close"}).read_to_close().endswith(b"ok")
        sidecar.stop()


def test_ready_does_not_depend_on_the_dependencies(rig):
    sidecar = rig.proxy(free_address(), retry=False, breaker={"min_calls": 1, "window": 1})
    assert sidecar.calls(2)[-1].reason == "breaker-open"
    assert sidecar.admin.call(target="/ready").status == 200


def test_the_probe_port_serves_only_ready_and_metrics(rig):
    probe = Client(free_address())
    rig.sidecar(probe=str(probe.address), dependencies={"d": section(rig.backend())})
    targets = ["/ready", "/metrics", "/api/status", "/"]
    assert [probe.call(target=target).status for target in targets] == [200, 200, 404, 404]


def test_the_admin_port_can_be_off(rig):
    assert rig.sidecar(admin=False, dependencies={"d": section(rig.backend())}).call().status == 200


@pytest.mark.parametrize("threads", [1, 3])
def test_sigterm_finishes_the_calls_in_flight_and_exits_0(rig, threads):
    def ready():
        try:
            return sidecar.admin.call(target="/ready").status == 200
        except ConnectionError:
            return False

    backend = rig.listener()
    sidecar = rig.sidecar(threads=threads, dependencies={"d": section(backend)})
    calls = [(sidecar.begin(), backend.take_request()) for _ in range(5)]
    download, source = sidecar.begin(), backend.take_request().send(head("HTTP/1.1 200 OK", CHUNKED) + chunk(b"a"))
    started = download.read_head()

    sidecar.process.terminate()
    eventually(lambda: not ready() and not sidecar.address.accepts())
    source.send(chunk(b"b") + LAST_CHUNK)
    assert download.read_body(started).body == b"ab"
    for client, upstream in calls:
        upstream.send(reply())
        assert (client.read_reply().body, client.read_to_close()) == (b"ok", b"")
    assert sidecar.process.wait(PATIENCE) == 0


def test_sigterm_does_not_wait_for_idle_connections(rig):
    sidecar = rig.sidecar(head_timeout="10m", dependencies={"d": section(rig.backend())})
    sidecar.connect()
    sidecar.admin.connect()
    sidecar.begin().read_reply()
    sidecar.process.terminate()
    assert sidecar.process.wait(PATIENCE) == 0


@pytest.mark.parametrize("threads", [1, 3])
def test_repeated_sigterms_still_exit_0(rig, threads):
    process = rig.sidecar(threads=threads, access_log="stdout", dependencies={"d": section(rig.backend())}).process
    deadline = time.monotonic() + PATIENCE
    while process.poll() is None and time.monotonic() < deadline:
        process.terminate()
    assert process.returncode == 0
