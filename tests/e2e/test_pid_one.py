"""What children inherit and leave behind, also when Ballast is a container's first process."""

import contextlib
import os
import signal
import subprocess
from pathlib import Path

import pytest
from harness import BALLAST, PATIENCE, eventually, free_address, section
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


@pytest.mark.parametrize("coordinator, secrets", [
    ("postgres://u:${FIRST}@HOST/d?sslpassword=${SECOND}", {"FIRST": "hunter2", "SECOND": "k3y", "PGPASSWORD": "x"}),
    ("${URL}", {"URL": "Postgres://u:hunter2@HOST/d "}),
    ("etcd://HOST", {"BALLAST_ETCD_USER": "u", "BALLAST_ETCD_PASSWORD": "hunter2"}),
    (None, {"BALLAST_GOSSIP_KEY": "hunter2-" * 6}),
], ids=["passwords", "url", "etcd", "gossip"])
def test_a_child_inherits_no_secret_of_membership(rig, coordinator, secrets):
    host = str(free_address())
    members = {"coordinator": coordinator.replace("HOST", host)} if coordinator else {"gossip": host}
    launcher = ["env", "KEPT=yes", *(f"{name}={value.replace('HOST', host)}" for name, value in secrets.items())]
    sidecar = supervising(rig, shell("app", f"env >draft; mv draft inherited; {IDLE}"), launcher=launcher,
                          members=members, inbound=section(rig.backend()))
    names = {word.partition("=")[0] for word in eventually(lambda: words_in(rig.folder / "inherited"))}
    assert "KEPT" in names and not names & secrets.keys() and "hunter2" not in sidecar.stderr


@contextlib.contextmanager
def as_pid_1(rig, **keys):
    """Gives a sidecar that is the first process of a namespace of its own, and its id outside that."""
    skip_unless_it_runs(*NAMESPACE)
    sidecar = rig.sidecar(NAMESPACE, **keys)
    [pid] = children_in_proc(sidecar.process.pid)
    assert status_of(pid)["NSpid"].split()[-1] == "1"
    try:
        yield sidecar, pid
    finally:
        os.kill(pid, signal.SIGTERM)  # `unshare` would not pass it on
        sidecar.process.wait(PATIENCE)


def test_as_pid_1_it_forwards_signals_and_stops_in_good_order(rig):
    traps = "".join(f"trap 'echo {name} >>signals' {name};" for name in ("HUP", "USR1", "USR2"))
    child = shell("app", f"{traps} trap 'echo INT >>signals; exit' INT; {DAEMON}; {IDLE}",
                  stop_signal="INT", stop_grace="1s", forward_signals=["USR2", "HUP"])
    with as_pid_1(rig, supervise={"children": [child]}) as (sidecar, pid):
        eventually(lambda: words_in(rig.folder / "daemons"))
        for number in (signal.SIGUSR1, signal.SIGUSR2, signal.SIGHUP):
            os.kill(pid, number)
        eventually(lambda: sorted(words_in(rig.folder / "signals")) == ["HUP", "USR2"])
        assert children_of(sidecar)["app"]["restarts"] == 0
    assert sidecar.process.returncode == 0 and words_in(rig.folder / "signals")[2:] == ["INT"]


@pytest.mark.parametrize("supervises", [True, False])
def test_as_pid_1_it_reaps_the_orphans_of_a_visitor(rig, supervises):
    keys = {"supervise": {"children": [shell("app")]}} if supervises else {"inbound": section(rig.backend())}
    with as_pid_1(rig, **keys) as (_, pid):
        visit = ["nsenter", f"--target={pid}", "--user", "--pid", "--preserve-credentials"]
        skip_unless_it_runs(*visit)
        wardens = children_in_proc(pid)
        subprocess.run([*visit, "sh", "-c", "for _ in 1 2 3; do sleep 60 & done"], check=True)
        orphans = set(children_in_proc(pid)) - set(wardens)
        assert len(orphans) == 3
        for orphan in orphans:
            os.kill(orphan, signal.SIGKILL)
        eventually(lambda: children_in_proc(pid) == wardens)  # a zombie would be listed


def test_it_refuses_to_supervise_with_the_proc_of_another_namespace(rig):
    skip_unless_it_runs(*NAMESPACE)
    path = rig.write({"service": "s", "admin": False, "supervise": {"children": [shell("app", "touch ran")]}})
    # LeakSanitizer needs that /proc too.
    done = subprocess.run([*NAMESPACE[:-1], "env", "ASAN_OPTIONS=detect_leaks=0", BALLAST, "run", path],
                          cwd=rig.folder, capture_output=True, text=True, timeout=PATIENCE)
    assert done.returncode == 1 and "/proc does not show" in done.stderr and not (rig.folder / "ran").exists()
