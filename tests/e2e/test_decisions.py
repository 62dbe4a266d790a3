"""What the admin port serves for the dashboard: its files, and the recent decisions."""

import json

from harness import Client, answer, free_address, in_turn, reply, section


def decisions(sidecar):
    return json.loads(sidecar.admin.call(target="/api/decisions").body)["decisions"]


def counts(sidecar):
    found = {}
    for one in decisions(sidecar):
        key = one["kind"], one.get("cause")
        found[key] = found.get(key, 0) + one["count"]
    return found


def test_the_files_are_guarded_and_only_on_the_admin_port(rig):
    probe = Client(free_address())
    admin = rig.sidecar(probe=str(probe.address), dependencies={"inventory": section(rig.backend())}).admin
    for page, kind in ("/", "text/html"), ("/dashboard/main.js", "text/javascript"), ("/api/decisions", "application"):
        got = admin.call(target=page)
        assert got.status == 200 and got["Content-Type"].startswith(kind)
        policy = got["Content-Security-Policy"]
        assert "default-src 'none'" in policy and "frame-ancestors 'none'" in policy and "unsafe" not in policy
        assert admin.call(target=page, fields={"Host": "elsewhere.test"}).status == 403
        assert probe.call(target=page).status == 404
    for page in "/dashboard/", "/dashboard/nothing.js", "/dashboard/../demo/main.js", "/demo/main.js":
        assert admin.call(target=page).status == 404


def test_plain_successes_are_not_listed_and_a_retry_is_with_its_reason(rig):
    sidecar = rig.proxy(rig.backend(in_turn(reply(), reply(), reply(503), reply())), retry={"backoff": "1ms"})
    sidecar.calls(2)
    assert decisions(sidecar) == []
    assert sidecar.call().status == 200
    assert counts(sidecar) == {("retried", "failed"): 1}


def test_a_retry_that_was_not_made_is_listed_with_its_cause(rig):
    sidecar = rig.proxy(rig.backend(answer(503)))
    sidecar.call("POST")
    assert counts(sidecar) == {("failed", "failed"): 1, ("not-retried", "unsafe"): 1}


def test_the_status_has_the_settings_and_times_that_the_page_draws(rig):
    sidecar = rig.proxy(
        rig.backend(answer(delay=0.01)), timeout="8s", rate_limit={"rate": "120/m"}, retry={"attempts": 2},
        fallback=[{"stale": "1m"}, {"static": {"body": "none"}}])
    sidecar.call()
    route = json.loads(sidecar.admin.call(target="/api/status").body)["dependencies"][0]["routes"][0]
    assert route["settings"] == {
        "calls_per_second": 2, "rate_is_per_tenant": False, "timeout_seconds": 8, "attempts": 2,
        "fallback": ["stale", "static"]}
    assert route["timed_calls"] == 1 and 0.009 < route["timed_seconds"] < 8


def test_each_call_is_counted_once_however_often_one_looks(rig):
    sidecar = rig.proxy(
        rig.backend(answer(503)), retry=False, fallback=[{"static": {"body": "none"}}],
        breaker={"min_calls": 4, "window": 4, "open_for": "10m"})
    sidecar.calls(4)
    opened, = [one for one in decisions(sidecar) if one["kind"] == "breaker"]
    assert (opened["cause"], opened["window"]) == ("open", {"calls": 4, "failure_rate": 1, "slow_rate": 0})
    for _ in range(3):
        sidecar.calls(2)
        decisions(sidecar)
    assert counts(sidecar) == {
        ("breaker", "open"): 1, ("failed", "failed"): 4, ("fell-back", "failed"): 4,
        ("refused", "breaker-open"): 6, ("fell-back", "breaker-open"): 6}
    ages = [one["last_seconds_ago"] for one in decisions(sidecar)]
    assert ages == sorted(ages)


def test_the_list_is_bounded_and_refusals_do_not_push_out_changes(rig):
    routes = [{"match": f"GET /{number}"} for number in range(120)]
    sidecar = rig.proxy(rig.backend(), routes=routes)
    assert rig.ballast("switch", "--admin", str(sidecar.admin.address), "inventory", "breaker", "open").returncode == 0
    for number in range(120):
        sidecar.call(target=f"/{number}")
    assert counts(sidecar) == {("breaker", "forced-open"): 100, ("refused", "breaker-open"): 100}
