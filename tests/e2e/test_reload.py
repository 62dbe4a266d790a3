"""Reloading the file, and following host names."""

import json
import signal
import subprocess

import pytest
from harness import CHUNKED, LAST_CHUNK, Address, Client, answer, chunk, eventually, free_address, head, reply, section
from harness import statuses
from harness.traffic import Traffic


def rewrite(sidecar, change):
    config = json.loads(sidecar.path.read_text())
    change(config)
    sidecar.path.with_suffix(".new").write_text(json.dumps(config))
    sidecar.path.with_suffix(".new").replace(sidecar.path)


def reloads(sidecar):
    return json.loads(sidecar.admin.call(target="/api/status").body)["reloads"]


def reload(sidecar, change=None, result="applied", **keys):
    """Changes the file, or these keys of its dependency, and waits until that is applied or refused."""
    before = reloads(sidecar)[result]
    rewrite(sidecar, change or (lambda config: config["dependencies"]["inventory"].update(keys)))
    sidecar.process.send_signal(signal.SIGHUP)
    eventually(lambda: reloads(sidecar)[result] > before)


def test_open_connections_get_the_new_file_and_open_streams_go_on(rig):
    old, new = rig.listener(), rig.backend(answer(body=b"new"))
    sidecar = rig.proxy(old)
    kept = sidecar.begin()
    source = old.take_request().send(reply())
    kept.read_reply()
    stream = sidecar.begin()
    source.read_request()
    source.send(head("HTTP/1.1 200 OK", CHUNKED) + chunk(b"a"))
    started = stream.read_head()

    for timeout in ("1s", "2s"):
        reload(sidecar, endpoints=[str(new.address)], timeout=timeout)
    assert kept.send(b"GET / HTTP/1.1\r\nHost: a\r\n\r\n").read_reply().body == b"new"
    source.send(chunk(b"b") + LAST_CHUNK)
    assert stream.read_body(started).body == b"ab"


@pytest.mark.parametrize("change, cause", [
    (lambda config, _: config.update(timout="1s"), "unknown key `timout`"),
    (lambda config, _: config.update(threads=2), "`threads` is read only at the start"),
    (lambda config, busy: config["dependencies"].update(b={"listen": busy, "endpoints": "127.0.0.1:1"}), "in use"),
])
def test_nothing_of_a_refused_file_applies(rig, change, cause):
    sidecar, busy, unopened = rig.proxy(rig.backend()), str(rig.listener().address), section(free_address())

    def spoil(config):
        config["dependencies"]["inventory"]["endpoints"] = str(free_address())
        config["dependencies"]["a"] = unopened
        change(config, busy)

    reload(sidecar, spoil, "refused")
    assert cause in reloads(sidecar)["problem"] and sidecar.metric("file_in_force") == 0
    assert cause in rig.ballast("status", "--admin", str(sidecar.admin.address)).stdout
    assert sidecar.call().status == 200 and not Address.parse(unopened["listen"]).accepts()


def test_a_swapped_link_is_noticed_without_a_signal(rig):
    """As Kubernetes updates a ConfigMap."""
    config = {"service": "orders", "admin": str(free_address()), "dependencies": {"inventory": section()}}
    for name in ("old", "new"):
        config["dependencies"]["inventory"]["endpoints"] = str(rig.backend(answer(body=name.encode())).address)
        (rig.folder / name).mkdir()
        (rig.folder / name / "ballast.yaml").write_text(json.dumps(config))
        (rig.folder / f"..{name}").symlink_to(name)
    (rig.folder / "ballast.yaml").symlink_to("..old/ballast.yaml")
    sidecar = rig.start(rig.folder / "ballast.yaml", config)
    assert sidecar.call().body == b"old"
    (rig.folder / "..new").replace(rig.folder / "..old")
    eventually(lambda: sidecar.call().body == b"new")


def test_what_was_learned_and_used_up_is_kept(rig):
    backend = rig.backend(lambda request: reply(500 if request.target == "/bad" else 200))
    routes = [{"match": "/bad", "breaker": {"min_calls": 1, "window": 1, "open_for": "1h"}}, {"match": "/forced"}]
    sidecar = rig.proxy(backend, retry=False, rate_limit={"rate": "5/h", "burst": 5}, routes=routes)
    assert [sidecar.call(target="/bad").status, sidecar.call().status] == [500, 200]
    assert rig.ballast("switch", "inventory", "breaker", "open", "--route", "/forced", "--file", sidecar.path).stdout

    reload(sidecar, timeout="3s")
    assert [sidecar.call(target=target).reason for target in ("/bad", "/forced")] == ["breaker-open"] * 2
    assert statuses(sidecar.calls(2)) == [200, 429]
    assert sidecar.metric("endpoint_failures_total") == 1 and sidecar.metric("calls_total") == 6
    assert len(backend.connections) == 1


def test_listeners_come_and_go(rig):
    backend = rig.listener()
    sidecar, added = rig.proxy(backend), section(rig.backend())
    in_flight, upstream = sidecar.begin(), backend.take_request()
    reload(sidecar, lambda config: config.update(dependencies={"other": added}))
    assert Client(Address.parse(added["listen"])).call().status == 200
    eventually(lambda: not sidecar.address.accepts())
    upstream.send(reply())
    assert (in_flight.read_reply().body, in_flight.read_to_close()) == (b"ok", b"")


def test_a_keyed_request_runs_on_through_a_reload(rig):
    service = rig.listener()
    sidecar = rig.sidecar(store="sqlite:keys.db", inbound=section(service, idempotency=True))
    payment = ("POST", "/pay", {"Idempotency-Key": "k"}, b"1")
    caller, upstream = sidecar.begin(*payment), service.take_request()
    caller.close()
    reload(sidecar, lambda config: config["inbound"].update(timeout="3s"))
    assert sidecar.call(*payment).reason == "key-in-progress"
    upstream.send(reply(201))
    eventually(lambda: sidecar.call(*payment).status == 201)


def test_a_hundred_reloads_under_load_lose_no_request(rig):
    backends = [str(rig.backend().address) for _ in range(3)]
    sidecar = rig.sidecar(threads=2, dependencies={"inventory": section(backends[0], retry=False)})
    with Traffic(sidecar.address) as traffic:
        for number in range(100):
            traffic.wait_for_more()
            reload(sidecar, endpoints=backends[number % 3:], timeout=f"{10 + number}s")
    assert not traffic.failures and traffic.connections == traffic.callers


@pytest.fixture
def hosts(rig):
    """A file that stands for /etc/hosts, with no DNS behind it, and the launcher that makes it so."""
    path, switch = rig.folder / "hosts", rig.write("hosts: files\n")
    path.touch()
    mounts = f'mount --bind {path} /etc/hosts && mount --bind {switch} /etc/nsswitch.conf && exec "$@"'
    launcher = ["unshare", "--map-root-user", "--mount", "sh", "-c", mounts, "sh"]
    if subprocess.run([*launcher, "true"], capture_output=True).returncode != 0:
        pytest.skip("mount namespaces are not allowed here")
    return path, launcher


def test_every_address_of_a_name_is_an_endpoint_and_requests_follow_it(rig, hosts):
    path, launcher = hosts
    first = rig.backend(answer(body=b"1"))
    port = first.address.port
    rig.backend(answer(body=b"2"), "127.0.0.2", port)
    path.write_text("127.0.0.1 both.test moving.test lost.test\n127.0.0.2 both.test lost.test\n")
    sidecar = rig.sidecar(launcher, dependencies={name: section(f"{name}.test:{port}")
                                                  for name in ("both", "moving", "lost")})
    eventually(lambda: "both.test is now at 127.0.0.1, 127.0.0.2" in sidecar.stderr)
    eventually(lambda: {got.body for got in sidecar["both"].calls(10)} == {b"1", b"2"})
    assert sidecar.metric("endpoint_attempts_total", endpoint=f"127.0.0.2:{port}") > 0
    assert sidecar["moving"].call().body == b"1"

    path.write_text("127.0.0.2 both.test moving.test\n")
    eventually(lambda: {got.body for got in sidecar["moving"].calls(3) + sidecar["both"].calls(10)} == {b"2"})
    assert statuses(sidecar["lost"].calls(5)) == [200] * 5
