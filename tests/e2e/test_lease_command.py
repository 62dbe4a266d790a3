"""`ballast lease`, where nothing has to expire."""

import json
import os
import signal
import sys

import pytest

from harness import PATIENCE, eventually, free_address
from harness.leases import IDLER, STUBBORN, Leases
from servers.server import has_ended


@pytest.fixture
def leases(tmp_path):
    with Leases(tmp_path) as leases:
        yield leases


def test_holders_take_turns_with_rising_tokens(leases):
    script = "echo in $BALLAST_FENCING_TOKEN >>turns; sleep 0.02; echo out >>turns"
    assert [run.finish() for run in [leases.run(script, ttl="4s") for _ in range(4)]] == [0] * 4
    turns = (leases.folder / "turns").read_text().splitlines()
    tokens = [int(turn.split()[1]) for turn in turns[::2]]
    assert turns[1::2] == ["out"] * 4 and tokens == sorted(set(tokens))


@pytest.mark.parametrize("command, status, output", [
    (["sh", "-c", "exit 42"], 42, ""),
    (["sh", "-c", "kill -KILL $$"], 137, ""),
    (["printf", "%s|", "--ttl", "$HOME *", "", "[a,b]", "--", "list"], 0, "--ttl|$HOME *||[a,b]|--|list|"),
    (["./absent"], 127, ""),
    (["/dev/null"], 126, ""),
])
def test_the_command_runs_as_typed_and_its_status_is_passed_on(leases, command, status, output):
    done = leases.ask("run", "job", command=command)
    assert (done.returncode, done.stdout) == (status, output)
    assert ("cannot run" in done.stderr) == (status in (126, 127))
    assert not leases.show()["held"]


def test_the_command_inherits_no_descriptor_and_no_blocked_signal(leases):
    assert leases.ask("run", "job", command=["ls", "/proc/self/fd"]).stdout.split() == ["0", "1", "2", "3"]
    assert int(leases.ask("run", "job", command=["grep", "SigBlk", "/proc/self/status"]).stdout.split()[1], 16) == 0


def test_signals_are_passed_on_and_the_lease_is_held_until_the_command_ends(leases):
    names = ["HUP", "USR1", "USR2", "TERM"]
    traps = "".join(f"trap 'echo {name}' {name};" for name in names)
    run = leases.run(traps + "echo 0 0; until [ -e done ]; do sleep 0.01; done; exit 7").started()
    for name in names:
        run.send_signal(signal.Signals["SIG" + name])
        assert run.line() == name
    assert leases.show()["held"]
    (leases.folder / "done").touch()
    assert run.finish() == 7


def test_a_signal_that_was_ignored_stays_ignored(leases):
    holder = leases.run().started()
    waiter = leases.run(launcher=["nohup"], ttl="4s").waiting()
    waiter.send_signal(signal.SIGHUP)
    holder.finish()
    assert waiter.started().finish() == 0


def test_a_waiter_that_gives_up_never_runs_its_command(leases):
    leases.run().started()
    impatient, signalled = leases.run("touch ran", "--wait", "0s"), leases.run("touch ran").waiting()
    signalled.terminate()
    assert (impatient.finish(), signalled.finish()) == (1, 128 + signal.SIGTERM)
    assert impatient.complaints == "ballast: did not get the lease `job`: another holds it\n"
    assert not (leases.folder / "ran").exists()


def test_what_the_command_leaves_behind_is_stopped_before_the_release(leases):
    run = leases.run("setsid sleep 60 & echo 0 0 $!").started()
    assert run.finish() == 0 and run.has_no_process_left()


def test_if_the_warden_is_killed_so_is_the_command_and_nothing_else(leases):
    with_a_child = ["sh", "-c", 'sleep 60 >/dev/null & echo $! >bystander; exec "$@"', "-"]
    run = leases.run(STUBBORN, launcher=with_a_child).started()
    os.kill(run.warden, signal.SIGKILL)
    assert run.wait(PATIENCE) == 1 and run.has_no_process_left()
    assert not leases.show()["held"]
    bystander = int((leases.folder / "bystander").read_text())
    assert not has_ended(bystander)
    os.kill(bystander, signal.SIGKILL)


def test_the_command_dies_with_both_of_ballasts_processes(leases):
    run = leases.run().started()
    os.kill(run.warden, signal.SIGSTOP)
    run.kill()
    os.kill(run.warden, signal.SIGKILL)
    eventually(run.has_no_process_left)


def test_list_and_show(leases):
    leases.run(IDLER, "--holder", "web-1", name="jobs/夜").started()
    leases.next_token()
    held = leases.show("jobs/夜")
    assert 0 < held.pop("seconds_left") <= 20
    assert held == {"name": "jobs/夜", "held": True, "token": 1, "highest_token": 1, "holder": "web-1"}
    free = {"name": "job", "held": False, "token": None, "highest_token": 1, "holder": None, "seconds_left": None}
    assert json.loads(leases.ask("list", "--json").stdout)["leases"][0] == free
    rows = [line.split()[:3] for line in leases.ask("list").stdout.splitlines()]
    assert rows == [["LEASE", "HOLDER", "TOKEN"], ["job", "-", "-"], ["jobs/夜", "web-1", "1"]]
    assert len(leases.ask("list", "jobs/").stdout.splitlines()) == 2
    unknown = leases.ask("show", "jobs")
    assert (unknown.returncode, unknown.stderr) == (1, "ballast: the store knows no lease `jobs`\n")


def test_raising_a_mistyped_name_is_remarked_on(leases):
    leases.next_token()
    assert leases.ask("raise", "job", "--above", "5").stderr == ""
    assert "had no lease `jbo`" in leases.ask("raise", "jbo", "--above", "5").stderr


def test_the_command_reads_the_terminal_and_gets_one_signal_for_ctrl_c(leases):
    counter = """
import signal
signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT, signal.SIGUSR1})
print(input().upper(), flush=True)
for _ in range(2):
    print(signal.Signals(signal.sigwait({signal.SIGINT, signal.SIGUSR1})).name, flush=True)
"""
    (leases.folder / "counter.py").write_text(counter)
    keyboard, terminal = (leases.enter_context(open(end, "r+b", buffering=0)) for end in os.openpty())
    # A session's leader takes the first terminal that it opens.
    on_terminal = ["sh", "-c", 'exec "$@" <"$0"', os.ttyname(terminal.fileno())]
    run = leases.run(f"exec {sys.executable} counter.py", launcher=on_terminal)
    keyboard.write(b"typed\n")
    assert run.line() == "TYPED"
    run.send_signal(signal.SIGSTOP)  # so that a second signal could not merge with the first
    keyboard.write(b"\x03")
    assert run.line() == "SIGINT"
    run.send_signal(signal.SIGCONT)
    run.send_signal(signal.SIGUSR1)
    assert run.line() == "SIGUSR1" and run.finish() == 0


@pytest.mark.parametrize("store, arguments, hint", [
    ("postgres://me:hunter2@127.0.0.1:1/db", ["run", "job"], "PGPASSWORD"),
    ("postgres://127.0.0.1:1/db?password=hunter2", ["list"], "PGPASSWORD"),
    ("etcd://root:hunter2@127.0.0.1:1", ["run", "job"], "password"),
    ("etcd://127.0.0.1", ["run", "job"], "HOST:PORT"),
    ("sqlite:typo.db", ["raise", "job", "--above", "5"], "does not exist"),
    ("sqlite:x.db", ["raise", "job", "--above", "1e3"], "whole number"),
    ("sqlite:x.db", ["run", "job", "--ttl", "10"], "--ttl"),
    ("sqlite:x.db", ["run", "job", "--ttl", "500ms"], "from 1s to 24h"),
    ("sqlite:x.db", ["run", "x" * 256], "255 bytes"),
])
def test_bad_usage_is_refused_before_anything_is_touched(leases, store, arguments, hint):
    leases.store = store
    done = leases.ask(*arguments, command=["touch", "ran"] if arguments[0] == "run" else [])
    assert done.returncode == 2 and hint in done.stderr and "hunter2" not in done.stderr + done.stdout
    assert not list(leases.folder.iterdir())


@pytest.mark.parametrize("url", ["etcd://{}", "postgres://{}/db"])
def test_a_store_that_is_down_is_named(leases, url):
    address = free_address()
    leases.store = url.format(address)
    for done in leases.ask("list"), leases.ask("run", "job", "--wait", "0s", command=["true"]):
        assert done.returncode == 1 and str(address) in done.stderr
