"""The admin port: its pages, its metrics and its status."""

import contextlib
import json
import re
from pathlib import Path

import pytest
from harness import PATIENCE, Client, answer, eventually, free_address, in_turn, reply, request, section
from harness.faults import inject
from prometheus_client.parser import text_string_to_metric_families

PAGES = ["/", "/ready", "/metrics", "/api/status"]


def families(sidecar):
    return list(text_string_to_metric_families(sidecar.admin.call(target="/metrics").body.decode()))


def metric(sidecar, name, by=None, **labels):
    """The one sample with these labels; or, `by` a label, all those that are not zero."""
    found = [
        sample for family in families(sidecar) for sample in family.samples
        if sample.name == f"ballast_{name}" and labels.items() <= sample.labels.items()]
    if by:
        return {sample.labels[by]: sample.value for sample in found if sample.value}
    [sample] = found
    return sample.value


def status(sidecar):
    return json.loads(sidecar.admin.call(target="/api/status").body)


def first_route(sidecar):
    return status(sidecar)["dependencies"][0]["routes"][0]


def table(rig, sidecar, heading):
    """The words of each row in the table of `ballast status` that has this heading."""
    tables = [part.splitlines() for part in rig.ballast("status", sidecar.path).stdout.split("\n\n")]
    [rows] = [rows for headings, *rows in tables if heading in headings]
    return [row.split() for row in rows]


def test_pages_can_only_be_read(rig):
    admin = rig.proxy(rig.backend()).admin
    assert all(page.encode() in admin.call().body for page in PAGES)
    assert admin.call(target="/ready?verbose").status == 200
    assert admin.call(target="/nothing").status == 404
    for page in PAGES:
        refused = admin.call("POST", page, body=b"x")
        assert (refused.status, refused["Allow"]) == (405, "GET, HEAD")


@pytest.mark.parametrize("page", PAGES)
def test_head_gives_a_length_and_no_body(rig, page):
    peer = rig.proxy(rig.backend()).admin.begin("HEAD", page)
    got = peer.read_head()
    assert got.status == 200 and int(got["Content-Length"]) > 0
    assert peer.send(request(target="/ready")).read_reply().body == b"ready\n"


def test_ready_gives_503_while_calls_finish(rig):
    backend = rig.listener()
    sidecar = rig.proxy(backend)
    client, upstream = sidecar.begin(), backend.take_request()
    sidecar.process.terminate()
    eventually(lambda: sidecar.admin.call(target="/ready").status == 503)
    assert (metric(sidecar, "ready"), status(sidecar)["ready"]) == (0, False)
    upstream.send(reply())
    assert client.read_reply().status == 200
    client.close()
    assert sidecar.process.wait(PATIENCE) == 0


def test_calls_and_retries_are_counted_by_route(rig):
    backend = rig.backend(in_turn(reply(503), reply(), reply(404), reply(503)))
    sidecar = rig.proxy(backend, retry={"backoff": "1ms"}, routes=[{"match": "POST /pay"}])
    assert [got.status for got in [*sidecar.calls(2), sidecar.call("POST", "/pay")]] == [200, 404, 503]

    assert metric(sidecar, "calls_total", by="reason", route="") == {"ok": 1, "caller-fault": 1}
    assert metric(sidecar, "calls_total", by="reason", route="POST /pay") == {"failed": 1}
    assert metric(sidecar, "attempts_total", by="route") == {"": 3, "POST /pay": 1}
    assert metric(sidecar, "retries_total", by="route") == {"": 1}
    assert metric(sidecar, "retry_ratio", route="") == pytest.approx(1 / 3)
    assert metric(sidecar, "retries_refused_total", by="cause") == {"unsafe": 1}
    assert 9 <= metric(sidecar, "retry_budget_tokens", route="") < 10
    assert metric(sidecar, "endpoint_attempts_total", by="endpoint") == {str(backend.address): 4}
    assert metric(sidecar, "endpoint_failures_total") == 2

    [dependency] = status(sidecar)["dependencies"]
    counted = [(route["match"], route["calls"]["ok"], route["retries"]) for route in dependency["routes"]]
    assert counted == [("", 1, 1), ("POST /pay", 0, 0)]
    assert [(one["address"], one["failures"]) for one in dependency["endpoints"]] == [(str(backend.address), 2)]


def test_latency_buckets_are_cumulative_seconds(rig):
    sidecar = rig.proxy(rig.backend(answer(delay=0.06)))
    sidecar.calls(2)
    buckets = {float(le): n for le, n in metric(sidecar, "call_duration_seconds_bucket", by="le").items()}
    assert min(buckets) >= 0.1 and buckets[30] == buckets[float("inf")] == 2
    assert metric(sidecar, "call_duration_seconds_count") == 2
    assert 0.12 <= metric(sidecar, "call_duration_seconds_sum") < 2 * PATIENCE


def test_an_open_breaker_and_its_fallbacks_show(rig):
    breaker = {"min_calls": 2, "window": 2, "open_for": "10m"}
    sidecar = rig.proxy(rig.backend(answer(500)), retry=False, breaker=breaker, fallback=[{"static": {"body": "x"}}])
    assert metric(sidecar, "breaker_state", by="state") == {"closed": 1}
    sidecar.calls(5)
    assert metric(sidecar, "breaker_state", by="state") == {"open": 1}
    assert metric(sidecar, "refusals_total", by="reason") == {"breaker-open": 3}
    names = ["breaker_failure_ratio", "breaker_slow_ratio", "breaker_opened_total", "fallbacks_total"]
    assert [metric(sidecar, name) for name in names] == [1, 0, 1, 5]
    assert status(sidecar)["dependencies"][0]["routes"][0]["breaker"] == {
        "state": "open", "window_calls": 2, "failure_rate": 1, "slow_rate": 0, "times_opened": 1}
    eventually(lambda: "open; of the 2 calls that tripped it, 100% failed and 0% were slow" in sidecar.stderr)


def test_the_time_on_a_fallback_ends_with_the_recovery(rig):
    sidecar = rig.proxy(rig.backend(in_turn(reply(500), reply())), retry=False, fallback=[{"static": {"body": "x"}}])
    assert metric(sidecar, "fallback_active_seconds") == 0
    assert sidecar.call().body == b"x"
    eventually(lambda: first_route(sidecar)["fallback_active_seconds"] > 0.1)
    eventually(lambda: sidecar.call().body == b"ok" and metric(sidecar, "fallback_active_seconds") == 0)


def test_a_hedge_that_wins_shows(rig):
    backend = rig.listener()
    sidecar = rig.proxy(backend, timeout="10m", hedge={"after": "20ms"})
    assert first_route(sidecar)["hedge"]["win_rate"] is None
    client = sidecar.begin()
    backend.take_request()
    backend.take_request().send(reply())
    assert client.read_reply().status == 200

    names = ["hedges_total", "hedges_won_total", "hedge_delay_seconds", "ties_broken_total"]
    assert [metric(sidecar, name) for name in names] == [1, 1, 0.02, 0]
    assert 9 <= metric(sidecar, "hedge_budget_tokens") < 10 and metric(sidecar, "hedge_win_ratio") > 0
    hedge = first_route(sidecar)["hedge"]
    assert (hedge["sent"], hedge["won"], sum(hedge["refused"].values())) == (1, 1, 0)
    assert table(rig, sidecar, "HEDGES")[0][:4] == ["inventory", "(all)", "1", "1"]


def test_a_hedge_that_is_not_sent_shows_its_cause(rig):
    sidecar = rig.proxy(rig.backend(answer(delay=0.1)), hedge={"after": "1ms", "budget": "1%"})
    eventually(lambda: sidecar.call() and metric(sidecar, "hedges_refused_total", by="cause"))
    [(cause, count)] = metric(sidecar, "hedges_refused_total", by="cause").items()
    assert first_route(sidecar)["hedge"]["refused"][cause] == count
    assert table(rig, sidecar, "HEDGES")[0][-2:] == [cause, f"{count:.0f}"]


def test_observed_refusals_show(rig):
    sidecar = rig.proxy(rig.backend(), mode="observe", rate_limit={"rate": "1/h", "burst": 1})
    assert [got.status for got in sidecar.calls(4)] == [200] * 4
    assert metric(sidecar, "would_refuse_total", by="reason") == {"rate-limited": 3}
    assert table(rig, sidecar, "WOULD HAVE REFUSED") == [["inventory", "(all)", "rate-limited", "3"]]


def test_tenants_are_counted_and_never_named(rig):
    limit = {"rate": "100/h", "burst": 100, "per": "header:X-Tenant"}
    sidecar = rig.proxy(rig.backend(), rate_limit=limit, max_tenants=64)
    for n in range(100):
        sidecar.call(fields={"X-Tenant": f"customer-{n}"})
    tracked, overflowed = metric(sidecar, "tenants_tracked"), metric(sidecar, "tenant_overflows_total")
    assert 0 < tracked <= 64 and tracked + overflowed == 100
    assert table(rig, sidecar, "TENANTS") == [["inventory", "(all)", f"{tracked:.0f}", f"{overflowed:.0f}"]]
    assert not [page for page in PAGES if b"customer" in sidecar.admin.call(target=page).body]


def test_an_adaptive_limit_shows_its_value(rig):
    sidecar = rig.proxy(rig.backend(), bulkhead={"limit": "adaptive"})
    assert 0 < metric(sidecar, "bulkhead_permits") == first_route(sidecar)["bulkhead"]["limit"] <= 1024


@pytest.mark.parametrize("replies, state", [
    ([reply(500)], "failing"), ([reply(), reply(500)], "failing"), ([reply(429)], "in-use"),
    ([reply(500), reply()], "in-use"),
])
def test_a_penalty_is_not_shown_as_a_latency(rig, replies, state):
    sidecar = rig.proxy(rig.backend(in_turn(*replies)), retry=False)
    sidecar.calls(7)
    [row] = table(rig, sidecar, "ENDPOINT")
    assert row[2] == state
    assert metric(sidecar, "endpoint_cost_seconds") > 0.1
    latencies = metric(sidecar, "endpoint_latency_seconds", by="endpoint")
    if reply() in replies:
        assert 0 < min(latencies.values()) < metric(sidecar, "endpoint_cost_seconds")
    else:
        assert (latencies, row[-1]) == ({}, "-")


def test_an_ejected_endpoint_has_no_failure_rate(rig):
    # A dead endpoint is passed over for one that is idle, so the healthy one is slow too.
    sidecar = rig.proxy(free_address(), rig.backend(answer(delay=1)))
    eventually(lambda: sidecar.together(50) and metric(sidecar, "endpoint_ejected", by="endpoint"))
    dead, healthy = table(rig, sidecar, "ENDPOINT")
    assert (dead[2], dead[5], dead[-1]) == ("ejected", "-", "-")
    assert (healthy[2], healthy[5]) == ("in-use", "0%") and float(healthy[-1].removesuffix("s")) >= 1


@pytest.mark.parametrize("opening", [b"", b"GET /rea", request(target="/ready")])
def test_idle_clients_neither_starve_the_proxy_nor_lock_out_ready(rig, opening):
    probe = Client(free_address())
    sidecar = rig.sidecar(
        ["prlimit", "--nofile=256:256"], probe=str(probe.address), head_timeout="10m",
        dependencies={"d": section(rig.backend())})
    rig.callback(probe.close)
    descriptors = Path(f"/proc/{sidecar.process.pid}/fd")
    before = len(list(descriptors.iterdir()))
    for port in (probe, sidecar.admin):
        for _ in range(300):
            with contextlib.suppress(ConnectionError):
                port.connect().send(opening)
        assert port.call(target="/ready").status == 200
    assert len(list(descriptors.iterdir())) - before <= 256 / 8 / 4
    assert sidecar.call().status == 200


def test_permits_and_waiters_show(rig):
    backend = rig.listener()
    sidecar = rig.proxy(backend, timeout="10m", bulkhead={"limit": 1, "max_wait": "5m"})
    assert metric(sidecar, "bulkhead_free_permits") == 1
    sidecar.begin()
    backend.take_request()
    sidecar.begin()
    eventually(lambda: metric(sidecar, "bulkhead_waiters") == 1)
    names = ["bulkhead_permits", "bulkhead_free_permits", "endpoint_attempts_in_flight"]
    assert [metric(sidecar, name) for name in names] == [1, 0, 1]


def test_a_stage_that_is_off_has_no_figures(rig):
    sidecar = rig.proxy(rig.backend(), breaker=False, bulkhead=False, retry=False)
    assert not [one.name for one in families(sidecar) if re.search("breaker|bulkhead|budget|hedge|tenant", one.name)]
    [route] = status(sidecar)["dependencies"][0]["routes"]
    absent = ["breaker", "bulkhead", "retry_tokens", "hedge", "tenants", "p50_seconds"]
    assert [route[key] for key in absent] == [None] * 6


def test_names_stay_text(rig):
    name = 'a"} 1\\ <b>{}在庫'
    sidecar = rig.sidecar(service=name, dependencies={name: section(rig.backend())})
    sidecar.call()
    assert metric(sidecar, "calls_total", by="dependency") == {name: 1}
    assert (status(sidecar)["service"], status(sidecar)["dependencies"][0]["name"]) == (name, name)
    assert "在庫".encode() not in sidecar.admin.call().body  # the dashboard's markup holds no name


def test_many_dependencies_give_distinct_series_on_the_probe_port(rig):
    probe, backend = Client(free_address()), rig.backend()
    dependencies = {f"d{n}": section(backend, routes=[{"match": "GET /a"}]) for n in range(50)}
    fewer_descriptors_than_listeners = ["prlimit", "--nofile=40:1024"]
    rig.sidecar(fewer_descriptors_than_listeners, probe=str(probe.address), dependencies=dependencies)
    lines = probe.call(target="/metrics").body.decode().splitlines()
    series = [line.rpartition(" ")[0] for line in lines if not line.startswith("#")]
    assert len(series) == len(set(series))
    assert sum(name.startswith("ballast_attempts_total") for name in series) == 100


def test_the_manual_lists_every_metric_with_its_type(rig):
    everything = section(
        rig.backend(answer(delay=0.05)), hedge={"after": "1ms"}, force={"breaker": "closed"},
        rate_limit={"rate": "100/s", "per": "address"}, idempotency=True, health_check="tcp")
    sidecar = rig.sidecar(access_log="stdout", store="sqlite:store.db", dependencies={"d": everything},
                          supervise={"children": [{"name": "app", "command": ["sleep", "60"]}]}, allow_faults=True)
    eventually(lambda: sidecar.call() and metric(sidecar, "hedges_total"))
    eventually(lambda: b"\nballast_keys_unknown " in sidecar.admin.call(target="/metrics").body)
    inject(sidecar, "reset", dependency="d")
    served = re.findall(r"# TYPE (\w+) (\w+)", sidecar.admin.call(target="/metrics").body.decode())
    manual = (Path(__file__).parents[2] / "docs/monitoring.md").read_text()
    manual = re.sub(r"### Members\n.*?\n###", "", manual, flags=re.DOTALL)  # see test_members.py
    assert sorted(served) == sorted(re.findall(r"^\| `(ballast_\w+)` \| (\w+)", manual, re.MULTILINE))
    assert all(name.endswith("_total") == (kind == "counter") for name, kind in served)
    assert metric(sidecar, "build_info", by="version") == {rig.ballast("--version").stdout.split()[1]: 1}
