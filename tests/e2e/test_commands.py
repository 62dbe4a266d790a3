"""The command line, and `ballast status`."""

import json
import re
import socket

import pytest
from harness import answer, free_address, reply, section


@pytest.fixture
def default_admin():
    """Holds the default admin address, and never answers."""
    try:
        held = socket.create_server(("127.0.0.1", 9900))
    except OSError:
        pytest.skip("another program has the default admin port")
    with held:
        yield "127.0.0.1:9900"


def test_help_and_version(rig):
    usage, version = rig.ballast("--help"), rig.ballast("--version")
    assert usage.returncode == 0 and {"run", "status", "switch", "demo"} <= set(usage.stdout.split())
    assert version.returncode == 0 and re.fullmatch(r"ballast \d+\.\d+\.\d+\n", version.stdout)


@pytest.mark.parametrize("command", [[], ["switch"]])
def test_help_is_also_a_command(rig, command):
    done = rig.ballast("help", *command)
    assert (done.returncode, done.stdout) == (0, rig.ballast(*command, "--help").stdout)


def test_the_help_of_demo_lists_its_scenes(rig):
    listed = rig.ballast("demo", "--help").stdout.split("Scenes: ")[1].strip()
    assert ", " in listed and f"choose from {listed}\n" in rig.ballast("demo", "none").stderr


@pytest.mark.parametrize("arguments, word", [
    ([], "Usage"),
    (["fly", "x"], "unknown command `fly`. The commands are run, status, switch"),
    (["help", "fly"], "unknown command `fly`"),
    (["stauts", "x"], "Did you mean `status`?"),
    (["a.yaml"], "`ballast run FILE`"),
    (["run"], "FILE"),
    (["run", "a", "second"], "second"),
    (["run", "missing.yaml"], "missing.yaml:"),
    (["status", "missing.yaml"], "missing.yaml:"),
    (["status", "--admin", "no port"], "--admin"),
    (["status", "--admin", "", "file"], "--admin"),
    (["demo", "--seconds", "soon"], "--seconds"),
])
def test_bad_usage_exits_2(rig, arguments, word):
    done = rig.ballast(*arguments)
    assert (done.returncode, done.stdout) == (2, "") and word in done.stderr, done


def test_a_busy_default_admin_port_is_skipped(rig, default_admin):
    config = {"service": "orders", "dependencies": {"d": section(rig.backend())}}
    sidecar = rig.start(rig.write(config), config)
    assert sidecar.call().status == 200
    sidecar.stop()
    assert f"warning: cannot listen on {default_admin}" in sidecar.stderr


def test_status_gives_up_on_a_silent_default_port(rig, default_admin):
    done = rig.ballast("status")
    assert done.returncode == 1 and f"{default_admin}: no reply came in time" in done.stderr, done


def test_status_shows_aligned_tables(rig):
    sick = section(rig.backend(answer(500)), retry=False, breaker={"min_calls": 2, "window": 2, "open_for": "10m"})
    sidecar = rig.sidecar(dependencies={"在庫": sick, "prices": section(rig.backend(), routes=[{"match": "GET /a"}])})
    sidecar.calls(5)
    done = rig.ballast("status", sidecar.path)
    title, routes, endpoints = (part.splitlines() for part in done.stdout.split("\n\n"))
    assert done.returncode == 0 and title[0].startswith("orders: ready")
    assert routes[1].split() == ["在庫", "(all)", "open", "5", "2", "3", "0", "0", "0/1024", "-", "-"]
    assert endpoints[1].split()[:5] == ["在庫", *sick["endpoints"], "failing", "2", "2"]
    for table, rows in ((routes, 4), (endpoints, 3)):
        assert [len(line.replace("在庫", "wide")) for line in table] == [len(table[0])] * rows


def test_status_as_json(rig):
    sidecar = rig.proxy(rig.backend())
    sidecar.call()
    done = rig.ballast("status", "--admin", str(sidecar.admin.address), "--json")
    assert json.loads(done.stdout)["dependencies"][0]["routes"][0]["calls"]["ok"] == 1


def test_status_takes_an_address_in_place_of_a_file(rig):
    done = rig.ballast("status", str(rig.proxy(rig.backend()).admin.address))
    assert done.returncode == 0 and done.stdout.startswith("orders: ready")


def test_status_does_not_pass_off_another_sidecar(rig):
    sidecar = rig.proxy(rig.backend())
    done = rig.ballast("status", rig.write({**json.loads(sidecar.path.read_text()), "service": "billing"}))
    assert (done.returncode, done.stdout) == (1, "") and "for orders, not for billing" in done.stderr


def test_status_names_the_address_where_nothing_listens(rig):
    address = str(free_address())
    done = rig.ballast("status", "--admin", address)
    assert done.returncode == 1 and f"no sidecar answers at {address}" in done.stderr, done


@pytest.mark.parametrize("data, words", [
    (reply(404), "not a sidecar's admin address"),
    (reply(body=b'{"service": 1}'), "not a sidecar's admin address"),
    (b"SSH-2.0-other\r\n\r\n", "not HTTP"),
    (None, "closed"),
])
def test_status_tells_when_something_else_answers(rig, data, words):
    done = rig.ballast("status", "--json", "--admin", str(rig.backend(lambda _: data).address))
    assert (done.returncode, done.stdout) == (1, "") and words in done.stderr, done
