"""Leases under faults, on real stores. Each story waits for a lease to expire, so they all run side by side."""

import concurrent.futures
import contextlib
import http.client
import json
import os
import shutil
import signal
import sqlite3
import subprocess
import sys
import time
from pathlib import Path

import pytest

from harness import BALLAST, PATIENCE, eventually, free_address
from harness.backend import Listener
from harness.leases import STUBBORN, Leases
from harness.program import assert_no_sanitizer_report
from servers import Etcd, Postgres, reserve_port

STORIES = {}


def story(*variants):
    """Each is called with a `Leases`, and with its variant if it has any."""
    def register(tell):
        for variant in variants:
            STORIES[f"{tell.__name__}[{variant.__name__}]"] = lambda leases, variant=variant: tell(leases, variant)
        if not variants:
            STORIES[tell.__name__] = tell
    return register


@pytest.fixture(scope="module")
def endings(request, tmp_path_factory):
    def tell(name, folder):
        with Leases(folder) as leases:
            STORIES[name](leases)

    chosen = [item.callspec.params["name"] for item in request.session.items if item.module is request.module]
    with concurrent.futures.ThreadPoolExecutor(len(chosen)) as pool:
        yield {name: pool.submit(tell, name, tmp_path_factory.mktemp("lease")) for name in chosen}


class Sqlite(contextlib.ExitStack):
    """A file, with the controls of a server. It is out of service while another program writes to it."""

    def __init__(self, folder):
        super().__init__()
        self.data = folder / "data"
        self.data.mkdir()
        self.url = f"sqlite:{self.data / 'leases.db'}"

    def pause(self):
        writer = sqlite3.connect(self.data / "leases.db", timeout=PATIENCE)
        self.enter_context(contextlib.closing(writer)).execute("BEGIN IMMEDIATE")

    kill = stop = resume = start = contextlib.ExitStack.close


def serve(leases, kind):
    server = leases.enter_context(kind(leases.folder))
    leases.store = server.url
    return server


def assert_succeeded_cleanly(holder, successor):
    token, *survivors = map(int, successor.line().split())
    assert token > holder.token and not survivors
    assert successor.finish() == 0


@story(Sqlite, Postgres, Etcd)
def an_outage_ends_a_short_lease_and_a_restored_store_is_raised(leases, kind):
    server = serve(leases, kind)
    holder = leases.run(STUBBORN, ttl="3s").started()
    successor = leases.successor_of(holder, ttl="3s").waiting()
    server.pause()
    eventually(holder.has_no_process_left)
    server.resume()
    assert holder.finish() == 1 and "lost the lease `job`" in holder.complaints
    assert_succeeded_cleanly(holder, successor)

    def copy(source, target):
        server.stop()
        shutil.rmtree(target, ignore_errors=True)
        subprocess.run(["cp", "--archive", source, target], check=True)
        server.start()

    copy(server.data, leases.folder / "snapshot")
    seen = [leases.next_token(), leases.next_token()]
    copy(leases.folder / "snapshot", server.data)
    assert leases.next_token() == seen[0], "without the step, tokens repeat"
    assert leases.ask("raise", "job", "--above", "1000").stdout == "The next token of `job` is 1001.\n"
    assert leases.next_token() == 1001
    shutil.rmtree(leases.folder / "snapshot")


@story(Postgres, Etcd)
def a_lease_outlasts_a_crash_of_its_store(leases, kind):
    server = serve(leases, kind)
    holder = leases.run(ttl="8s").started()
    unless_renewed = time.monotonic() + 6.4
    waiter = leases.run().waiting()
    server.kill()
    server.start()
    time.sleep(max(0, unless_renewed + 0.2 - time.monotonic()))
    assert leases.show()["token"] == holder.token
    assert holder.finish() == 0, holder.complaints
    assert waiter.started().token == holder.token + 1 and waiter.finish() == 0


def sigkill(run):
    run.kill()


def sigkill_to_its_group(run):
    os.killpg(run.pid, signal.SIGKILL)


def sigstop(run):
    run.send_signal(signal.SIGSTOP)


def sigstop_to_its_group(run):
    os.killpg(run.pid, signal.SIGSTOP)


@story(sigkill, sigkill_to_its_group, sigstop, sigstop_to_its_group)
def the_command_is_gone_before_the_next_starts_after(leases, blow):
    holder = leases.run(STUBBORN, ttl="6s").started()
    eventually(lambda: os.getsid(holder.warden) == holder.warden)
    blow(holder)
    assert_succeeded_cleanly(holder, leases.successor_of(holder, ttl="6s"))
    assert blow is sigkill_to_its_group or holder.line() == "TERM"
    holder.send_signal(signal.SIGCONT)
    assert holder.finish() == (1 if blow in (sigstop, sigstop_to_its_group) else -signal.SIGKILL)


@story()
def raising_a_lease_stops_its_holder(leases):
    holder = leases.run(ttl="6s").started()
    assert json.loads(leases.ask("raise", "job", "--above", "9", "--json").stdout)["highest_token"] == 9
    assert holder.wait(PATIENCE) == 1 and "raised above its token" in holder.complaints
    assert leases.next_token() == 10


class GuardedEtcd(Etcd):
    """Also listens with TLS, at `secure_url`."""

    def __init__(self, folder):
        super().__init__(folder)
        self._address, self.certificate = f"127.0.0.1:{reserve_port(self)}", folder / "etcd.pem"
        self.secure_url = f"etcds://{self._address}"
        subprocess.run(["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes",
                        "-subj", "/O=tests", "-addext", "subjectAltName=IP:127.0.0.1", "-keyout", folder / "etcd.key",
                        "-out", self.certificate], check=True, capture_output=True)

    def command(self):
        return [*(word for word in super().command() if not word.startswith("--listen-client-urls")),
                f"--listen-client-urls={self.endpoint},https://{self._address}", "--bcrypt-cost=4",
                f"--cert-file={self.certificate}", f"--key-file={self.certificate.with_suffix('.key')}",
                f"--trusted-ca-file={self.certificate}", "--client-cert-auth"]

    def call(self, method, token="", **request):
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE)) as connection:
            connection.request("POST", f"/v3/{method}", json.dumps(request), {"Authorization": token} if token else {})
            reply = connection.getresponse()
            assert reply.status == 200, reply.read()
            return json.load(reply)


@story()
def etcd_is_reached_with_tls_and_a_password(leases):
    etcd = serve(leases, GuardedEtcd)
    etcd.call("auth/user/add", name="root", password="hunter2")
    etcd.call("auth/user/grant", user="root", role="root")
    etcd.call("auth/enable")
    leases.store = etcd.secure_url
    right = {"BALLAST_ETCD_USER": "root", "BALLAST_ETCD_PASSWORD": "hunter2",
             "BALLAST_ETCD_CACERT": str(etcd.certificate), "BALLAST_ETCD_CERT": str(etcd.certificate),
             "BALLAST_ETCD_KEY": str(etcd.certificate.with_suffix(".key"))}
    for name, wrong, hint in ("PASSWORD", "hunter3", "password"), ("USER", "", "user"), ("CACERT", "", "certificate"):
        leases.environment = right | {f"BALLAST_ETCD_{name}": wrong}
        done = leases.ask("run", "job", command=["true"])
        assert done.returncode == 1 and hint in done.stderr and "hunter" not in done.stderr, done.stderr

    leases.environment = right
    holder = leases.run().started()
    # This withdraws what the holder got for its password.
    token = etcd.call("auth/authenticate", name="root", password="hunter2")["token"]
    etcd.call("auth/user/changepw", token, name="root", password="hunter2")
    assert (holder.finish(), holder.complaints) == (0, "")
    assert not leases.show()["held"]


@story()
def etcd_is_found_past_dead_members_and_without_a_proxy(leases):
    etcd = serve(leases, Etcd)
    silent, proxy = (leases.enter_context(contextlib.closing(Listener())) for _ in range(2))
    leases.store = f"etcd://{free_address()},{silent.address},127.0.0.1:{etcd.port}"
    leases.environment = {"http_proxy": f"http://{proxy.address}", "no_proxy": "", "NO_PROXY": ""}
    assert leases.next_token() == 1
    assert silent.called_within(0) and not proxy.called_within(0)


@story()
def the_example_shows_a_late_write_refused(_):
    example = Path(__file__).parents[2] / "examples/leases/paused_leader.py"
    done = subprocess.run([sys.executable, example, BALLAST], capture_output=True, text=True, timeout=4 * PATIENCE)
    assert_no_sanitizer_report(done.stderr)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "writes 'late': 409 stale-token" in done.stdout and "The ledger has: first, second" in done.stdout


@pytest.mark.parametrize("name", STORIES)
def test_that(endings, name):
    endings[name].result()
