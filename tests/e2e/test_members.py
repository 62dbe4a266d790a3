"""Dependencies that name a service: members by gossip, and through a coordinator."""

import contextlib
import json
import re
import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from harness import PATIENCE, Address, answer, assert_made_by_ballast, eventually, free_address, section
from harness.clock import HOUR, WallClock
from harness.traffic import Traffic
from servers import Etcd, Postgres

KEY, NEW_KEY = "the-key-of-this-test-group", "the-key-that-replaces-it"


def udp_socket():
    sock = socket.socket(type=socket.SOCK_DGRAM)
    sock.bind(("127.0.0.1", 0))
    sock.settimeout(PATIENCE)
    return sock


def gossip_address():
    """Its number is reserved for TCP, which keeps other tests' gossip off it."""
    while True:
        with socket.socket(type=socket.SOCK_DGRAM) as sock, contextlib.suppress(OSError):
            sock.bind(address := free_address())
            return str(address)


class Fleet:
    """Starts sidecars that find each other. The first to gossip is the seed."""

    def __init__(self, rig, coordinator=None):
        self.rig, self.coordinator, self.seeds = rig, coordinator, []
        self.service = f"stock of {rig.folder}"  # a coordinator may be shared

    def start(self, members=None, **keys):
        if self.coordinator:
            usual = {"coordinator": self.coordinator, "ttl": "2s"}
        else:
            usual = {"gossip": gossip_address(), "seeds": self.seeds, "interval": "100ms"}
            self.seeds = self.seeds or [usual["gossip"].replace("127.0.0.1", "localhost")]
        keys = {"admin": str(free_address()), "members": usual | (members or {}), **keys}
        sidecar = self.rig.sidecar(**keys)
        sidecar.keys = keys
        return sidecar

    def replica(self, backend=None, members=None, inbound=None, **keys):
        inbound = section(backend or self.rig.backend(), **inbound or {})
        return self.start(members, service=self.service, inbound=inbound, **keys)

    def caller(self, members=None, dependency=None, **keys):
        stock = {"listen": str(free_address()), "service": self.service, **(dependency or {})}
        return self.start(members, dependencies={"stock": stock}, **keys)


@pytest.fixture(autouse=True)
def key(monkeypatch):
    monkeypatch.setenv("BALLAST_GOSSIP_KEY", KEY)


@pytest.fixture(params=["gossip", "etcd", "postgres"])
def fleet(request, rig):
    return Fleet(rig, None if request.param == "gossip" else request.getfixturevalue(request.param).url)


def status(sidecar):
    return json.loads(sidecar.admin.call(target="/api/status").body)


def states(caller):
    return {endpoint["address"]: endpoint["state"] for endpoint in status(caller)["dependencies"][0]["endpoints"]}


def endpoints(caller):
    return set(states(caller))


def comes_to_call(caller, *replicas):
    eventually(lambda: endpoints(caller) == {str(replica.address) for replica in replicas})


def known(sidecar):
    return {member["name"]: member for member in status(sidecar)["members"]["known"]}


def test_endpoints_follow_members_that_join_leave_and_die(rig, fleet):
    caller = fleet.caller()
    assert_made_by_ballast(caller.call("POST", body=b"x"), 503, "no-members", "no")
    stays, dies, leaves = (
        fleet.replica(rig.backend(answer(body=name)), {"zone": name.decode()}, drain={"delay": "1m"})
        for name in (b"a", b"b", b"c"))
    comes_to_call(caller, stays, dies, leaves)
    assert {reply.body for reply in caller.calls(40)} == {b"a", b"b", b"c"}
    assert {member["zone"] for member in known(caller).values() if member["ready"]} == {"a", "b", "c"}
    assert caller.metric("dependency_members", dependency="stock") == 3
    assert str(dies.address) in rig.ballast("status", str(caller.admin.address)).stdout

    leaves.process.terminate()
    dies.kill()
    comes_to_call(caller, stays)
    assert leaves.call().status == 200, "it left at the start of its drain"
    assert {reply.body for reply in caller.calls(10)} == {b"a"}
    fates = ["is no longer registered"] * 2 if fleet.coordinator else ["is taken for dead", "has left"]
    for lost, fate in zip((dies, leaves), fates):
        eventually(lambda: f"lost {lost.address}, which {fate}" in caller.stderr)
    assert f"stock: no member of the service `{fleet.service}` is ready" in caller.stderr
    dies.restart()
    comes_to_call(caller, stays, dies)


def test_takeovers_lose_no_member_and_no_request(rig, fleet):
    replicas, callers = [fleet.replica()], [fleet.caller()]
    comes_to_call(callers[0], replicas[0])
    with Traffic(callers[0].address) as traffic:
        for line in (replicas, callers, replicas):
            line.append(rig.sidecar(**line[0].keys))
            assert line[-2].process.wait(PATIENCE) == 0
            traffic.wait_for_more()
        time.sleep(2.5)  # for what the old processes left behind to run out
    assert not traffic.failures and not any(" lost " in one.stderr for one in callers)


def test_a_takeover_that_turns_endpoints_into_a_service_loses_no_request(rig, fleet):
    replica = fleet.replica()
    eventually(lambda: replica.metric("member_advertised"))
    comes_to_call(fleet.caller(), replica)
    old = rig.sidecar(dependencies={"stock": section(replica)})
    with Traffic(old.address) as traffic:
        traffic.wait_for_more()
        fleet.caller(dependency={"listen": str(old.address)})
        assert old.process.wait(PATIENCE) == 0
        traffic.wait_for_more()
    assert not traffic.failures


def test_the_gossip_port_is_free_as_soon_as_the_listeners_are(rig):
    fleet, service = Fleet(rig), rig.listener()
    old = fleet.replica(service, {"interval": "10s"}, drain={"delay": "0s", "limit": "1m"})
    with socket.create_connection(old.address) as slow:
        slow.sendall(b"GET / HTTP/1.1\r\nHost: stock\r\n\r\n")
        eventually(lambda: status(old)["dependencies"][0]["endpoints"][0]["in_flight"])
        old.process.terminate()
        eventually(lambda: not old.address.accepts())
        rig.sidecar(**old.keys | {"admin": str(free_address())})
        old.kill()


def test_calls_in_flight_still_count_when_a_member_flaps(rig):
    fleet, held, release = Fleet(rig), [], threading.Event()

    def hold(request):
        if request.target == "/held":
            held.append(request)
            release.wait(PATIENCE)
        return answer()(request)

    def set_ready(ready, state):
        probed.handler = answer(200 if ready else 503)
        eventually(lambda: states(caller).get(str(flapper.address)) == state)

    probed = rig.backend()
    caller = fleet.caller(dependency={"timeout": "1m"})
    comes_to_call(caller, fleet.replica(rig.backend(hold), inbound={"timeout": "1m"}))
    flapper = fleet.replica(probed, inbound={"health_check": {"http": "/", "interval": "50ms"}})
    for step in ((True, "in-use"), (False, None), (True, "in-use"), (False, "unready")):
        set_ready(*step)
    assert caller.metric("dependency_members") == 1 and {reply.status for reply in caller.calls(10)} == {200}

    with ThreadPoolExecutor() as pool:
        call = pool.submit(caller.call, target="/held")
        eventually(lambda: held)
        set_ready(True, "in-use")
        release.set()
        assert call.result().status == 200
    eventually(lambda: caller.metric("calls_total") == 11)


def test_members_are_checked_as_other_endpoints_are(rig):
    def sick(request):
        return answer(503 if request.target == "/health" else 200, b"sick")(request)

    fleet, backends = Fleet(rig), [rig.backend(), rig.backend(sick), rig.backend(sick)]
    passes_all = {"breaker": False, "retry": False}
    caller = fleet.caller(dependency={"health_check": {"http": "/health", "interval": "50ms"}})
    well, first = (fleet.replica(backend, inbound=passes_all) for backend in backends[:2])
    eventually(lambda: states(caller) == {str(well.address): "in-use", str(first.address): "down"})
    second = fleet.replica(backends[2], inbound=passes_all, drain={"delay": "1m"})
    eventually(lambda: states(caller).get(str(second.address)) == "down")
    assert {reply.body for reply in caller.calls(10)} == {b"ok"}
    assert caller.stderr.count(f"{first.address} fails its health checks") == 1, "its verdict outlasts a change"

    def is_checked_no_more():
        before = [len(backend.requests) for backend in backends]
        eventually(lambda: len(backends[0].requests) > before[0] + 3)
        return len(backends[2].requests) == before[2]

    second.process.terminate()
    eventually(is_checked_no_more)
    assert second.call().body == b"sick"


def test_a_service_is_offered_only_while_it_accepts_connections(rig):
    fleet, address = Fleet(rig), free_address()
    static = {"fallback": [{"static": {"body": "none"}}], "hedge": {"tied": True}}
    caller, replica = fleet.caller(dependency=static), fleet.replica(address)
    assert not eventually(lambda: known(caller).get(replica.keys["members"]["gossip"]))["ready"]
    assert [(reply.body, reply["Ballast-Degraded"]) for reply in caller.calls(30)] == [(b"none", "static")] * 30

    why = "not offered, because no endpoint of `inbound` accepts connections"
    eventually(lambda: why in replica.stderr)
    assert why in rig.ballast("status", str(replica.admin.address)).stdout

    backend = rig.backend(port=address.port)
    comes_to_call(caller, replica)
    assert caller.call().body == b"ok", "refusals are no evidence for the breaker"
    assert replica.metric("member_advertised") == 1
    backend.close()
    comes_to_call(caller)
    assert replica.metric("member_advertised") == 0


def test_a_sidecar_that_reaches_no_seed_says_so(rig):
    fleet, seed = Fleet(rig), gossip_address()
    caller = fleet.caller({"seeds": [seed], "interval": "20ms"})
    eventually(lambda: f"no seed has answered, so this sidecar is alone; check that {seed} " in caller.stderr)
    fleet.replica(members={"gossip": seed, "seeds": [], "interval": "20ms"})
    eventually(lambda: "no longer alone" in caller.stderr)


def test_a_service_that_was_never_registered_is_not_called_offered(rig):
    replica = Fleet(rig, f"etcd://{free_address()}").replica()
    eventually(lambda: "registration" in (status(replica)["members"]["not_advertised_because"] or ""))
    assert replica.metric("member_advertised") == 0 and "is offered" not in replica.stderr


def test_health_checks_decide_where_there_are_some(rig):
    fleet, backend = Fleet(rig), rig.backend(answer(503))
    caller = fleet.caller()
    replica = fleet.replica(backend, inbound={"health_check": {"http": "/ready", "interval": "100ms"}})
    eventually(lambda: len(backend.requests) > 3)
    assert "is offered" not in replica.stderr
    backend.handler = answer()
    comes_to_call(caller, replica)
    backend.handler = answer(503)
    comes_to_call(caller)


def test_a_service_is_offered_only_while_its_children_are_ready(rig):
    fleet, probed = Fleet(rig), rig.backend()
    child = {"name": "app", "command": ["sleep", "60"],
             "readiness": {"http": f"http://{probed.address}/", "interval": "100ms"}}
    caller, replica = fleet.caller(), fleet.replica(supervise={"children": [child]})
    comes_to_call(caller, replica)
    probed.handler = answer(503)
    comes_to_call(caller)


def test_a_queue_waits_for_the_first_member(rig):
    fleet, backend = Fleet(rig), rig.backend()
    caller = fleet.caller(dependency={"fallback": [{"queue": {}}]}, store="sqlite:queue.db")
    assert caller.call("POST", body=b"order").status == 202
    eventually(lambda: caller.metric("queue_waiting") == 1)
    fleet.replica(backend)
    assert eventually(lambda: backend.requests)[0].body == b"order"


def test_endpoint_tls_leaves_out_members_in_clear(rig, pki):
    fleet = Fleet(rig)
    caller = fleet.caller(dependency={"endpoint_tls": {"ca": pki.ca.file}})
    secure = fleet.replica(inbound={"tls": pki.server.keys()})
    fleet.replica()
    eventually(lambda: "without TLS is left out" in caller.stderr and endpoints(caller))
    assert endpoints(caller) == {f"https://{secure.address}"} and caller.call().status == 200


def test_status_shows_phi_and_a_paused_observer_convicts_nobody(rig):
    fleet = Fleet(rig)
    observer, *replicas = fleet.caller(), fleet.replica(), fleet.replica()
    comes_to_call(observer, *replicas)
    name, own = replicas[0].keys["members"]["gossip"], observer.keys["members"]["gossip"]
    eventually(lambda: known(observer)[name]["phi"] is not None)
    lines = rig.ballast("status", str(observer.admin.address)).stdout.splitlines()
    assert float(next(line for line in lines if line.startswith(name)).split()[-1]) >= 0

    observer.pause()
    eventually(lambda: replicas[0].metric("member_phi", member=own) > 3)
    eventually(lambda: known(replicas[0])[own]["state"] == "dead")
    observer.resume()
    eventually(lambda: known(replicas[0])[own]["state"] == "alive")
    assert observer.metric("gossip_convictions_total") == 0 and " lost " not in observer.stderr


def test_the_manual_lists_the_metrics_of_members(rig):
    def served(*sidecars):
        pages = "".join(sidecar.admin.call(target="/metrics").body.decode() for sidecar in sidecars)
        return set(re.findall(r"# TYPE (\w*(?:member|gossip|coordinator)\w*) (\w+)", pages))

    fleet = Fleet(rig)
    sidecars = fleet.caller(), fleet.replica(), Fleet(rig, "sqlite:members.db").replica()
    manual = (Path(__file__).parents[2] / "docs/monitoring.md").read_text().split("### Members")[1].split("###")[0]
    eventually(lambda: served(*sidecars) == set(re.findall(r"^\| `(ballast_\w+)` \| (\w+)", manual, re.MULTILINE)))


def test_bad_forged_and_replayed_datagrams_are_counted_and_dropped(rig):
    fleet = Fleet(rig)
    caller = fleet.caller()
    target = Address.parse(caller.keys["members"]["gossip"])
    with udp_socket() as own:
        fleet.replica(members={"seeds": [str(Address(*own.getsockname()))]})
        hello = own.recv(2048)
        for datagram in (b"", b"nonsense", b"x" * 9000, hello[:-1] + bytes([hello[-1] ^ 1]), hello, hello):
            own.sendto(datagram, target)
        eventually(lambda: f"unknown key was dropped, from {Address(*own.getsockname())};" in caller.stderr)
    expected = {"malformed": 3, "forged": 1, "replayed": 1, "stale": 0, "overflow": 0}
    eventually(lambda: status(caller)["members"]["gossip"]["dropped"] == expected)
    assert caller.metric("gossip_dropped_total", cause="malformed") == 3
    assert "malformed 3, forged 1, replayed 1" in rig.ballast("status", str(caller.admin.address)).stdout


def test_keys_rotate_without_a_restart_and_are_never_shown(rig):
    fleet, files = Fleet(rig), [rig.folder / "caller.keys", rig.folder / "replica.keys"]
    for file in files:
        file.write_bytes(f"\ufeff# gossip\r\n\r\n {KEY}\r\n".encode())
    pair = fleet.caller({"key_file": files[0].name}), fleet.replica(members={"key_file": files[1].name})
    comes_to_call(*pair)
    for keys in (f"{KEY}\n{NEW_KEY}", f"{NEW_KEY}\n{KEY}", NEW_KEY):
        before = [sidecar.metric("reloads_total", result="applied") for sidecar in pair]
        for file in files:
            file.write_text(keys)
        eventually(lambda: all(one.metric("reloads_total", result="applied") > n for one, n in zip(pair, before)))
    assert [sidecar.metric("gossip_dropped_total") for sidecar in pair] == [0, 0]

    fleet.replica()  # with the old key
    files[0].write_text("too-short")
    eventually(lambda: pair[0].metric("gossip_dropped_total", cause="forged") and not pair[0].metric("file_in_force"))
    comes_to_call(*pair)
    shown = pair[0].stderr + json.dumps(status(pair[0]))
    assert "caller.keys:1: a gossip key is at least 16" in shown
    assert not any(secret in shown for secret in (KEY, NEW_KEY, "too-short"))


def test_a_sidecar_that_cannot_gossip_says_why(rig, monkeypatch):
    def run(**members):
        file = {"service": "s", "admin": False, "inbound": section(free_address()), "members": members}
        done = rig.ballast("run", rig.write(file))
        return done.returncode, done.stderr

    with udp_socket() as taken:
        code, said = run(gossip=str(Address(*taken.getsockname())))
    assert code == 1 and "for gossip: Address already in use" in said
    code, said = run(gossip=gossip_address(), key_file="absent")
    assert code == 2 and "absent: the gossip keys cannot be read" in said
    monkeypatch.delenv("BALLAST_GOSSIP_KEY")
    code, said = run(gossip=gossip_address())
    assert code == 2 and "set BALLAST_GOSSIP_KEY" in said


def test_steps_of_the_wall_clock_change_nothing(rig):
    clock, fleet = WallClock(rig.folder), Fleet(rig)
    caller, replica = fleet.caller(), fleet.replica(launcher=clock.launcher)
    comes_to_call(caller, replica)
    for step in (HOUR, -HOUR):
        clock.step(step)
        sent = replica.metric("gossip_sent_total")
        eventually(lambda: replica.metric("gossip_sent_total") > sent + 30)
    assert caller.metric("gossip_dropped_total") == caller.metric("gossip_suspicions_total") == 0
    replica.kill()
    comes_to_call(caller)
    replica.restart()  # by its clock, before it first started
    comes_to_call(caller, replica)
    assert clock.is_shown_by(replica.stderr.splitlines()[-1].split()[0])


@pytest.mark.parametrize("kind", [Etcd, Postgres])
def test_the_last_good_members_stay_through_an_outage_of_the_coordinator(rig, kind):
    with kind(rig.folder / "coordinator") as server:
        fleet = Fleet(rig, server.url)
        caller, slow, dead = fleet.caller(), fleet.replica(), fleet.replica()
        comes_to_call(caller, slow, dead)
        server.pause()
        slow.pause()
        dead.kill()
        eventually(lambda: caller.metric("coordinator_up") == 0)
        assert "down: " in rig.ballast("status", str(caller.admin.address)).stdout
        time.sleep(1.5)  # until every lease has run out
        server.resume()
        eventually(lambda: caller.metric("coordinator_up") == 1)
        slow.resume()
        assert len(endpoints(caller)) == 2 and caller.call().status == 200
        comes_to_call(caller, slow)
        assert f"lost {slow.address}" not in caller.stderr


def test_members_stay_while_the_coordinator_can_be_read_but_not_written(rig, postgres):
    with postgres.temporary_database() as url:
        fleet = Fleet(rig, url)
        caller, alive, dead = fleet.caller(), fleet.replica(), fleet.replica()
        comes_to_call(caller, alive, dead)
        postgres.sql("ALTER TABLE ballast_members ADD CONSTRAINT full_disk CHECK (false) NOT VALID", url)
        dead.kill()
        eventually(lambda: caller.metric("coordinator_up") == 0 or not endpoints(caller))
        assert len(endpoints(caller)) == 2
        postgres.sql("ALTER TABLE ballast_members DROP CONSTRAINT full_disk", url)
        comes_to_call(caller, alive)
        assert f"lost {alive.address}" not in caller.stderr
        assert postgres.sql("SELECT count(*) FROM ballast_members", url) == "2"
