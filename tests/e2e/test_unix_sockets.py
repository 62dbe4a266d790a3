"""Unix sockets, as listeners and as endpoints."""

import json
import socket

import pytest
from harness import assert_made_by_ballast, free_address, section


@pytest.fixture
def tmp_path(tmp_path_factory):
    """A short one, because the path of a socket has at most 107 bytes."""
    return tmp_path_factory.mktemp("unix")


@pytest.fixture
def start(rig):
    """Runs a sidecar that reaches `backend` through its own Unix listener, which has these keys."""
    def run(backend, **keys):
        place = f"unix:{rig.folder}/in.sock"
        config = {"service": "orders", "admin": str(free_address()), "dependencies": {"outer": section(place)}}
        inner = section(backend, listen=place, **keys)
        return rig.start(rig.write({**config, "dependencies": {**config["dependencies"], "inner": inner}}), config)

    return run


def run_on(rig, name):
    keys = section(free_address(), listen=f"unix:{rig.folder}/{name}")
    return rig.ballast("run", rig.write({"service": "other", "admin": str(free_address()), "inbound": keys}))


def test_both_sides_work_and_a_peer_counts_as_loopback(rig, start):
    backend = rig.backend()
    assert start(backend).call("POST", body=b"x" * 1_000_000).status == 200
    done = rig.curl("--unix-socket", "in.sock", "--header", "Ballast-Priority: critical", "http://localhost/")
    assert (done.stdout, backend.requests[1]["Ballast-Priority"]) == (b"ok", "critical")


def test_tls_runs_over_a_unix_socket(rig, pki, start):
    start(rig.backend(), tls=pki.server.keys())
    assert rig.curl("--unix-socket", "in.sock", "--cacert", pki.ca.file, "https://localhost/").stdout == b"ok"


def test_the_socket_of_a_dead_process_is_replaced(rig, start):
    sidecar = start(rig.backend())
    sidecar.kill()
    assert (rig.folder / "in.sock").is_socket()
    sidecar.restart()
    assert sidecar.call().status == 200


def test_a_live_socket_and_any_other_file_are_left_alone(rig, monkeypatch):
    monkeypatch.chdir(rig.folder)
    with socket.socket(socket.AF_UNIX) as live, socket.socket(socket.AF_UNIX) as client:
        live.bind("live.sock")
        live.listen()
        done = run_on(rig, "live.sock")
        assert done.returncode == 1 and "live.sock" in done.stderr and "in use" in done.stderr, done.stderr
        client.connect("live.sock")
    (rig.folder / "notes").write_text("precious")
    assert run_on(rig, "notes").returncode == 1
    assert (rig.folder / "notes").read_text() == "precious"


def test_a_missing_socket_is_unreachable(rig):
    got = rig.proxy(f"unix:{rig.folder}/absent.sock", retry=False).call("POST")
    assert_made_by_ballast(got, 502, "unreachable", "no")
    assert "no such file" in json.loads(got.body)["detail"]
