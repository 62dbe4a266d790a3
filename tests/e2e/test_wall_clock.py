"""Stepping the wall clock an hour either way ends nothing early, and delays nothing."""

import email.utils
import json
import time

import pytest
from harness import answer, eventually, free_address, in_turn, reply, section
from harness.clock import HOUR, WallClock
from harness.leases import Leases
from harness.payments import assert_ran, assert_replayed, open_till, pay

LONG, SHORT = "30m", "1s"

pytestmark = pytest.mark.parametrize("step", [HOUR, -HOUR], ids=["forward", "back"])


def start(rig, **keys):
    clock = WallClock(rig.folder)
    return clock, rig.sidecar(clock.launcher, access_log="stdout", **keys)


def step_under(sidecar, clock, step):
    """The access log proves that the sidecar sees the step."""
    def shows_the_clock():
        sidecar["witness"].call()
        lines = sidecar.stdout.split("\n")[:-1]
        return lines and clock.is_shown_by(json.loads(lines[-1])["time"])

    eventually(shows_the_clock)
    clock.step(step)
    eventually(shows_the_clock)


def test_the_timers_of_a_sidecar(rig, step):
    silent, sections = {span: rig.listener() for span in (LONG, SHORT)}, {"witness": section(rig.backend())}
    for span in (LONG, SHORT):
        sections |= {
            f"timeout {span}": section(silent[span], timeout=span),
            f"breaker {span}": section(rig.backend(answer(500)), retry=False,
                                       breaker={"min_calls": 1, "open_for": span}),
            f"limit {span}": section(rig.backend(), rate_limit={"rate": f"1/{span}", "burst": 1}),
            f"stale {span}": section(rig.backend(in_turn(reply(), reply(500))), retry=False, breaker=False,
                                     fallback=[{"stale": span}]),
            f"switch {span}": section(rig.backend())}
    clock, sidecar = start(rig, dependencies=sections)
    for span in (LONG, SHORT):
        assert rig.ballast("switch", f"switch {span}", "breaker", "open", "--for", span,
                           "--file", sidecar.path).returncode == 0
        for stage in ("breaker", "limit", "stale"):
            sidecar[f"{stage} {span}"].call()
    patient, upstream = sidecar[f"timeout {LONG}"].begin(), silent[LONG].take_request()
    hasty = sidecar[f"timeout {SHORT}"].begin()

    step_under(sidecar, clock, step)
    assert hasty.read_reply().reason == "timeout"
    for stage, reason in [("breaker", "breaker-open"), ("limit", "rate-limited"), ("stale", "failed"),
                          ("switch", "breaker-open")]:
        eventually(lambda: sidecar[f"{stage} {SHORT}"].call().reason is None)
        assert sidecar[f"{stage} {LONG}"].call().reason == reason
    assert int(sidecar[f"stale {LONG}"].call()["Age"]) < HOUR / 10
    upstream.send(reply())
    assert patient.read_reply().status == 200
    assert json.loads(sidecar.admin.call(target="/api/status").body)["uptime_seconds"] < HOUR / 10

    sidecar.path.write_text(sidecar.path.read_text() + "\n")
    eventually(lambda: sidecar.metric("reloads_total", result="applied") == 1)


def test_what_expires_in_a_store(rig, store, step):
    tills, sections = {span: open_till(rig) for span in (LONG, SHORT)}, {"witness": section(rig.backend())}
    for span in (LONG, SHORT):
        sections |= {f"keys {span}": section(tills[span], idempotency={"ttl": span}),
                     f"queue {span}": section(free_address(), retry=False, fallback=[{"queue": {"max_age": span}}])}
    sections["tokens"] = section(open_till(rig), one_time_token={"ttl": LONG})
    clock, sidecar = start(rig, store=store, dependencies=sections)
    token, locations = json.loads(sidecar["tokens"].call("POST", "/.ballast/token").body)["token"], {}
    for span in (LONG, SHORT):
        assert_ran(pay(sidecar[f"keys {span}"]), 1)
        locations[span] = pay(sidecar[f"queue {span}"])["Location"]

    step_under(sidecar, clock, step)
    eventually(lambda: pay(sidecar[f"keys {SHORT}"]).body == b"charge 2")
    eventually(lambda: sidecar[f"queue {SHORT}"].call(target=locations[SHORT]).reason == "undeliverable")
    sidecar.kill()
    sidecar.restart()  # which reads the stepped clock afresh
    assert_replayed(pay(sidecar[f"keys {LONG}"]), 1)
    assert sidecar[f"queue {LONG}"].call(target=locations[LONG])["Ballast-Queue"] == "waiting"
    assert_ran(pay(sidecar["tokens"], None, {"Ballast-Token": token}), 1)


def test_the_limit_on_connecting_to_postgresql(rig, step):
    clock, server = WallClock(rig.folder), rig.listener()
    store = f"postgres://{server.address}/d?sslmode=prefer&gssencmode=disable&connect_timeout=2"
    rig.enter_context(Leases(rig.folder, store, **clock.environment)).run()
    peer = server.accept()
    peer.read(8)  # the request for TLS
    clock.step(step)
    peer.send(b"N")  # declines it, and so has the client wait anew
    assert b"database" in peer.socket.recv(1000)
    assert peer.silent_for(0.3)
    peer.read_to_close()


def test_a_date_in_retry_after_counts_from_the_date_of_its_reply(rig, step):
    dates = {name: email.utils.formatdate(int(time.time()) + ahead, usegmt=True)
             for name, ahead in [("Date", 0), ("Retry-After", 1)]}
    backend = rig.backend(in_turn(reply(503, fields=dates), reply()))
    clock, sidecar = start(rig, dependencies={"busy": section(backend), "witness": section(rig.backend())})
    step_under(sidecar, clock, step)
    assert sidecar["busy"].call().status == 200
    assert backend.requests[1].arrived - backend.requests[0].arrived >= 0.99


def test_a_lease(rig, step):
    clock = WallClock(rig.folder)
    leases = rig.enter_context(Leases(rig.folder, **clock.environment))
    holder = leases.run("echo $BALLAST_FENCING_TOKEN $PPID $$; read _; date -u +%FT%TZ; read _", ttl="2s").started()
    clock.step(step)
    holder.stdin.write(b"\n")
    assert clock.is_shown_by(holder.line())
    successor = leases.run().waiting()
    time.sleep(2.2)  # which the lease outlasts only if it is renewed in time
    assert leases.show()["token"] == holder.token
    assert holder.poll() is None
    holder.kill()
    assert successor.started().token > holder.token


def test_the_gaps_and_the_memory_of_a_supervisor(rig, step):
    # It ends each time that the test lets it, and the second time is one too many.
    child = {"name": "app", "command": ["sh", "-c", "until rm end 2>/dev/null; do sleep 0.05; done"],
             "env": {"LD_PRELOAD": ""}}
    clock, sidecar = start(rig, dependencies={"witness": section(rig.backend())},
                           supervise={"max_restarts": 1, "within": LONG, "backoff": SHORT, "children": [child]})
    sidecar.expected_status = 1
    (rig.folder / "end").touch()
    eventually(lambda: "restarting in" in sidecar.stderr)
    step_under(sidecar, clock, step)
    eventually(lambda: sidecar.metric("child_restarts_total") == 1)
    (rig.folder / "end").touch()
    eventually(lambda: sidecar.process.poll() == 1)
