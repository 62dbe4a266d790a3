"""What children inherit and leave behind, also when Ballast is a container's first process."""

import contextlib
import os
import signal
import subprocess
from pathlib import Path

import pytest
from harness import PATIENCE, eventually, free_address, section
from harness.children import IDLE, children_of, running, shell, supervising, words_in
from servers.server import has_ended

NAMESPACE = ["unshare", "--map-root-user", "--pid", "--fork", "--kill-child", "--mount-proc"]

# A daemon in a session of its own, whose parent has gone, and which only SIGKILL ends.
DAEMON = "(trap '' TERM; setsid sleep 60 & echo $! >>daemons)"


def status_of(pid):
    return dict(line.split(":\t", 1) for line in Path(f"/proc/{pid}/status").read_text().splitlines())


def children_in_proc(parent):
    found = []
    for path in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            if int((path / "stat").read_text().rpartition(")")[2].split()[1]) == parent:
                found.append(int(path.name))
    return found


def skip_unless_it_runs(*command):
    tried = subprocess.run([*command, "true"], capture_output=True, text=True)
    if tried.returncode != 0:
        pytest.skip(f"{command[0]} is forbidden here: {tried.stderr.strip()}")


@pytest.mark.parametrize("victim", ["child", "warden", "ballast", "nobody"])
def test_no_descendant_is_left_behind(rig, victim):
    sidecar = supervising(rig, shell("app", f"{DAEMON}; {IDLE}", stop_grace="50ms"))
    child = running(sidecar, "app")
    family = [child, int(eventually(lambda: words_in(rig.folder / "daemons"))[0])]
    if victim == "ballast":
        sidecar.kill()
        eventually(lambda: all(map(has_ended, family)))
    elif victim == "nobody":
        sidecar.stop()
    else:
        os.kill(child if victim == "child" else int(status_of(child)["PPid"]), signal.SIGKILL)
        running(sidecar, "app", restarts=1)
    assert all(map(has_ended, family))


def test_a_child_inherits_only_what_it_should(rig):
    (rig.folder / "home").mkdir()
    secrets = {"BALLAST_ADMIN_TOKEN": "t0ken-for-these-tests-only", "PGPASSWORD": "sesame", "DB_SECRET": "hunter2"}
    variables = [f"{name}={value}" for name, value in {**secrets, "KEPT": "yes", "DB_USER": "orders"}.items()]
    # The descriptor and the ignored signal are Ballast's own inheritance.
    launcher = ["env", *variables, "sh", "-c", 'ulimit -Sn 512; trap "" INT; exec "$@" 9</dev/null', "sh"]
    sidecar = supervising(
        rig, {"name": "app", "command": ["sleep", "60"], "directory": "home", "env": {"GIVEN": "a b=$c"}},
        launcher=launcher, inbound=section(rig.backend()),
        store=f"postgres://${{DB_USER}}:${{DB_SECRET}}@{free_address()}/none")
    proc = Path(f"/proc/{running(sidecar, 'app')}")

    eventually(lambda: sorted(os.listdir(proc / "fd")) == ["0", "1", "2"])
    assert (os.readlink(proc / "fd/0"), (proc / "cwd").resolve()) == ("/dev/null", rig.folder / "home")
    status = status_of(proc.name)
    assert int(status["SigBlk"], 16) == int(status["SigIgn"], 16) & 0x7FFF_FFFF == 0  # glibc keeps the next two
    assert "Max open files 512 " in " ".join((proc / "limits").read_text().split())
    environment = dict(entry.split("=", 1) for entry in (proc / "environ").read_text().split("\0") if entry)
    assert {"KEPT": "yes", "DB_USER": "orders", "GIVEN": "a b=$c"}.items() <= environment.items()
    assert not secrets.keys() & environment.keys()
    assert eventually(lambda: "DB_SECRET" in sidecar.stderr) and "hunter2" not in sidecar.stderr


@pytest.fixture
def first_process(rig):
    """A sidecar that is PID 1 of a namespace of its own, with its id outside that as `pid`."""
    skip_unless_it_runs(*NAMESPACE)
    traps = "".join(f"trap 'echo {name} >>signals' {name};" for name in ("HUP", "USR1", "USR2"))
    script = f"{traps} trap 'echo INT >>signals; exit' INT; {DAEMON}; {IDLE}"
    child = shell("app", script, stop_signal="INT", stop_grace="1s", forward_signals=["USR2", "HUP"])
    sidecar = supervising(rig, child, launcher=NAMESPACE)
    [sidecar.pid] = children_in_proc(sidecar.process.pid)
    assert status_of(sidecar.pid)["NSpid"].split()[-1] == "1"
    eventually(lambda: words_in(rig.folder / "daemons"))
    yield sidecar
    if sidecar.process.poll() is None:
        sidecar.kill()


def test_as_pid_1_it_forwards_signals_and_stops_in_good_order(rig, first_process):
    for number in (signal.SIGUSR1, signal.SIGUSR2, signal.SIGHUP):
        os.kill(first_process.pid, number)
    eventually(lambda: sorted(words_in(rig.folder / "signals")) == ["HUP", "USR2"])
    assert children_of(first_process)["app"]["restarts"] == 0
    os.kill(first_process.pid, signal.SIGTERM)
    assert first_process.process.wait(PATIENCE) == 0 and words_in(rig.folder / "signals")[2:] == ["INT"]


def test_as_pid_1_it_reaps_the_orphans_of_a_visitor(rig, first_process):
    visit = ["nsenter", f"--target={first_process.pid}", "--user", "--pid", "--preserve-credentials"]
    skip_unless_it_runs(*visit)
    [warden] = children_in_proc(first_process.pid)
    subprocess.run([*visit, "sh", "-c", "for _ in 1 2 3; do sleep 60 & done"], check=True)
    orphans = set(children_in_proc(first_process.pid)) - {warden}
    assert len(orphans) == 3
    for orphan in orphans:
        os.kill(orphan, signal.SIGKILL)
    eventually(lambda: children_in_proc(first_process.pid) == [warden])  # a zombie would be listed
