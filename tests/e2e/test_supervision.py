"""A tree of processes: its order, its restarts, its probes, and its place in the sidecar's life."""

import concurrent.futures
import json
import os
import signal
import threading
import time

import pytest
from harness import PATIENCE, answer, eventually, free_address, section
from harness.children import IDLE, children_of, diarist, is_ready, replica, running, shell, supervising, words_in
from servers.server import has_ended

QUICKLY = {"interval": "30ms", "timeout": "15s"}


def run_to_the_end(rig, *children, **rules):
    return rig.ballast("run", rig.write({"service": "s", "admin": False, "supervise": {"children": children, **rules}}))


def test_children_start_in_order_restart_by_strategy_and_stop_in_reverse(rig):
    inner = {"name": "inner", "strategy": "rest_for_one", "backoff": "10ms", "children": [*map(diarist, "bcd")]}
    sidecar = supervising(rig, diarist("a"), inner)
    os.kill(running(sidecar, "c"), signal.SIGKILL)
    running(sidecar, "d", restarts=1)

    assert [(child["name"], child["supervisor"], child["restarts"]) for child in children_of(sidecar).values()] == [
        ("a", None, 0), ("inner", None, 0), ("b", "inner", 0), ("c", "inner", 1), ("d", "inner", 1)]
    assert sidecar.metric("child_restarts_total", child="c") == 1
    assert sidecar.metric("child_state", child="c", state="running") == sidecar.metric("child_ready", child="c") == 1
    assert "was ended by SIGKILL" in rig.ballast("status", sidecar.path).stdout
    assert "c: was ended by SIGKILL" in sidecar.stderr and "c: restarting in 10ms" in sidecar.stderr
    sidecar.stop()
    assert words_in(rig.folder / "diary") == "+a +b +c +d -d +c +d -d -c -b -a".split()


def test_a_child_that_always_fails_is_escalated_to_the_root(rig):
    inner = {"name": "inner", "max_restarts": 2, "backoff": "10ms", "children": [shell("x", "echo x >>runs; exit 3")]}
    done = run_to_the_end(rig, diarist("a"), inner, max_restarts=1, backoff="10ms")
    assert done.returncode == 1 and "x: restarting in 20ms" in done.stderr and "inner: giving up" in done.stderr
    assert (len(words_in(rig.folder / "runs")), words_in(rig.folder / "diary")) == (6, ["+a", "-a"])


@pytest.mark.parametrize("keys, status, said", [
    ({"restart": "transient", "command": ["true"]}, 0, "exited with status 0"),
    ({"restart": "temporary", "command": ["false"]}, 1, "exited with status 1"),
    ({"restart": "temporary", "max_restarts": 0, "children": [shell("x", "exit 1")]}, 1, "job: giving up"),
    ({"command": ["./absent"]}, 1, "could not be run: No such file or directory; the program is `./absent`"),
    ({"command": ["true"], "directory": "/absent"}, 1, "job: could not enter its directory `/absent`: No such file"),
    ({"command": ["sleep", "60"], "startup": {"exec": ["./absent"], "failures": 1}}, 1, "the program is `./absent`"),
    (shell("job", "sleep 60 &", restart="transient"), 0, "left behind; a command must stay in the foreground"),
    ({"command": ["sleep", "60"], "startup": {"exec": ["sleep", "60"], "timeout": "50ms", "failures": 1}}, 1,
     "startup probe failed"),
    (shell("job", f"trap 'exit 0' TERM; touch up; {IDLE}", restart="temporary",
           liveness={"exec": ["test", "!", "-e", "up"], **QUICKLY}), 1, "job: exited with status 0"),
], ids=["finished", "failed", "gave-up", "absent", "no-directory", "no-probe", "daemon", "never-starts", "condemned"])
def test_a_lone_supervisor_ends_with_its_children(rig, keys, status, said):
    done = run_to_the_end(rig, {"name": "job", **keys}, max_restarts=0)
    assert done.returncode == status and said in done.stderr, done


@pytest.mark.parametrize("probe", ["startup", "liveness"])
def test_a_child_that_is_never_healthy_is_given_up_however_slowly_it_fails(rig, probe):
    child = shell("app", "exec sleep 60", **{probe: {"exec": ["false"], **QUICKLY}})
    child[probe]["failures"] = 3
    done = run_to_the_end(rig, child, max_restarts=2, within="10ms", backoff="10ms")
    assert done.returncode == 1 and "app: restarting in 20ms" in done.stderr
    assert "restarting app would exceed the limit of 2 restarts, and its last run was never healthy" in done.stderr
    assert "foreground" not in done.stderr


def test_restarts_are_forgotten_once_liveness_has_passed(rig):
    passes_once = {"exec": ["rm", "fresh"], "failures": 1, **QUICKLY}
    child = shell("app", "touch fresh; exec sleep 60", liveness=passes_once,
                  startup={"exec": ["test", "-e", "fresh"], **QUICKLY, "failures": 1000})
    sidecar = supervising(rig, child, rules={"max_restarts": 1, "within": "10ms"})
    eventually(lambda: children_of(sidecar)["app"]["restarts"] > 2)
    assert "was ended by SIGTERM, after the liveness probe failed" in rig.ballast("status", sidecar.path).stdout


@pytest.mark.parametrize("status, diary", [(0, ["migrated", "app"]), (1, ["migrated"] * 2)])
def test_later_children_wait_for_a_migration_to_succeed(rig, status, diary):
    migration = shell("migrate", f"sleep 0.2; echo migrated >>diary; exit {status}", restart="transient",
                      startup={"exec": ["false"], "failures": 600})
    done = run_to_the_end(rig, migration, shell("app", "echo app >>diary", restart="transient"), max_restarts=1)
    assert (done.returncode, words_in(rig.folder / "diary")) == (status, diary)


def test_a_child_that_ignores_its_signal_is_killed_and_a_second_signal_does_not_wait(rig):
    stubborn = "trap '' TERM; echo $$ >>deaf; exec sleep 60"
    sidecar = supervising(rig, shell("a", stubborn, stop_grace="1h"), shell("b", stubborn, stop_grace="50ms"))
    first, second = running(sidecar, "a"), running(sidecar, "b")
    eventually(lambda: len(words_in(rig.folder / "deaf")) == 2)
    sidecar.process.terminate()
    eventually(lambda: children_of(sidecar)["a"]["state"] == "stopping")
    assert has_ended(second) and not has_ended(first)
    sidecar.process.terminate()
    assert sidecar.process.wait(PATIENCE) == 0 and has_ended(first)


def test_failed_readiness_only_takes_traffic_away_and_failed_liveness_restarts(rig):
    addresses = {name: free_address() for name in "ab"}
    sidecar = supervising(rig, *(
        replica(name, address, startup={"tcp": str(address), **QUICKLY, "failures": 1000},
                readiness={"http": f"http://{address}/ready", **QUICKLY},
                liveness={"http": f"http://{address}/alive", **QUICKLY}) for name, address in addresses.items()),
        inbound=section(*addresses.values()))
    first = running(sidecar, "a")

    def answerers():
        return {got.body for got in sidecar.calls(20)}

    eventually(lambda: answerers() == {b"a", b"b"})
    (rig.folder / "a.ready").touch()
    eventually(lambda: not children_of(sidecar)["a"]["ready"])
    assert answerers() == {b"b"} and is_ready(sidecar)

    # What a child's readiness says outlasts a reload that makes the dependency anew.
    config = json.loads(sidecar.path.read_text())
    config["inbound"]["timeout"] = "11s"
    sidecar.path.write_text(json.dumps(config))
    sidecar.process.send_signal(signal.SIGHUP)
    eventually(lambda: "reloaded" in sidecar.stderr)
    assert answerers() == {b"b"}

    (rig.folder / "b.ready").touch()
    eventually(lambda: not is_ready(sidecar))
    assert rig.ballast("status", sidecar.path).stdout.startswith("orders: not ready")
    (rig.folder / "a.ready").unlink()
    eventually(lambda: is_ready(sidecar))
    assert answerers() == {b"a"} and running(sidecar, "a") == first

    (rig.folder / "a.alive").touch()
    assert running(sidecar, "a", restarts=1) != first
    assert "a: the liveness probe failed: it answered 503" in sidecar.stderr


def test_a_pause_of_ballast_fails_no_probe_that_runs_a_command(rig):
    hangs_once = ["sh", "-c", "echo . >>probes; if mkdir once; then sleep 60; fi"]
    sidecar = supervising(rig, shell("app", liveness={"exec": hangs_once, "interval": "1s", "timeout": "2s",
                                                      "failures": 1}))
    eventually(lambda: words_in(rig.folder / "probes"))
    first = running(sidecar, "app")
    sidecar.pause()
    time.sleep(2.4)
    sidecar.resume()
    eventually(lambda: len(words_in(rig.folder / "probes")) > 1)
    assert children_of(sidecar)["app"]["pid"] == first
    eventually(lambda: "a probe is not counted" in sidecar.stderr)


def test_ready_waits_for_the_service_and_never_for_a_dependency(rig):
    (rig.folder / "fit").touch()
    helper = free_address()
    optional = {"name": "optional", "restart": "temporary", "max_restarts": 0, "children": [shell("x", "exit 1")]}
    sidecar = supervising(rig, shell("cache", readiness={"tcp": str(helper)}), optional,
                          shell("app", readiness={"exec": ["test", "-e", "fit"], **QUICKLY}),
                          dependencies={"cache": section(helper)})
    eventually(lambda: children_of(sidecar)["optional"]["state"] == "finished" and is_ready(sidecar))
    assert not children_of(sidecar)["cache"]["ready"]
    (rig.folder / "fit").unlink()
    eventually(lambda: not is_ready(sidecar))
    assert sidecar.metric("ready") == 0


def test_no_idempotent_request_fails_when_one_of_three_replicas_is_killed(rig):
    addresses = {name: free_address() for name in "abc"}
    sidecar = supervising(rig, *(replica(name, address, readiness={"tcp": str(address)})
                                 for name, address in addresses.items()),
                          inbound=section(*addresses.values(), retry=True))
    eventually(lambda: all(child["ready"] for child in children_of(sidecar).values()))
    replies, over = [], threading.Event()

    def load():
        while not over.wait(0.002):
            replies.append(sidecar.call())

    def b_answers():
        before = len(replies)
        eventually(lambda: any(got.body == b"b" for got in replies[before:]))

    with concurrent.futures.ThreadPoolExecutor() as pool:
        callers = [pool.submit(load) for _ in range(4)]
        try:
            b_answers()
            os.kill(running(sidecar, "b"), signal.SIGKILL)
            running(sidecar, "b", restarts=1)
            b_answers()
        finally:
            over.set()
    assert [caller.result() for caller in callers] == [None] * 4
    assert {got.status for got in replies} == {200}


def test_the_sidecar_is_up_before_its_service_and_outlives_it(rig):
    address, dependency = free_address(), section(rig.backend(answer(body=b"heard")))
    url = f"http://{dependency['listen']}/"
    sidecar = supervising(rig, shell("first", f"curl -s --noproxy '*' -o greeting {url}; {IDLE}"),
                          replica("app", address, url, readiness={"tcp": str(address)}),
                          inbound=section(address), dependencies={"d": dependency})
    eventually(lambda: words_in(rig.folder / "greeting") == ["heard"])
    (rig.folder / "app.hold").touch()
    caller = sidecar["inbound"].begin(target="/hold")
    eventually((rig.folder / "holding").exists)

    sidecar.process.terminate()
    eventually(lambda: not sidecar["inbound"].address.accepts())
    assert children_of(sidecar)["app"]["state"] == "running"
    (rig.folder / "app.hold").unlink()
    assert caller.read_reply().body == b"app"
    caller.close()
    assert sidecar.process.wait(PATIENCE) == 0 and words_in(rig.folder / "farewell") == ["heard"]


def test_the_limit_of_a_drain_leaves_children_their_grace(rig):
    service = rig.listener()
    sidecar = supervising(rig, shell("app", f"trap 'sleep 0.3; touch tidy; exit' TERM; touch up; {IDLE}"),
                          drain={"delay": "0s", "limit": "50ms"}, inbound=section(service, timeout="10m"))
    eventually((rig.folder / "up").exists)
    sidecar.begin(), service.take_request()
    sidecar.process.terminate()
    assert sidecar.process.wait(PATIENCE) == 0 and (rig.folder / "tidy").exists()


def test_neither_a_reload_nor_a_new_process_disturbs_the_children(rig):
    inbound = section(rig.backend())
    sidecar = supervising(rig, shell("app"), inbound=inbound)
    pid, config = running(sidecar, "app"), json.loads(sidecar.path.read_text())
    config["supervise"]["children"].append(shell("second", "touch second"))
    sidecar.path.write_text(json.dumps(config))
    sidecar.process.send_signal(signal.SIGHUP)
    eventually(lambda: "`supervise` is read only at the start" in sidecar.stderr)

    for successor in (config, {"service": "orders", "inbound": inbound}):
        done = rig.ballast("run", rig.write({**successor, "admin": False}))
        assert done.returncode == 1 and "in use" in done.stderr, done
    assert running(sidecar, "app") == pid and not (rig.folder / "second").exists()
