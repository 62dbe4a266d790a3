"""What `ballast check` finds, what it leaves alone, and waivers."""

import re
from pathlib import Path

import pytest
from harness.systems import check, found, service

ROOT = Path(__file__).parents[2]
KEYED, KEEPS_KEYS = "idempotent: keyed", "idempotency: true"
SECURE = "endpoints: ['https://b.internal']"
TO_SPARE = "fallback: [dependency: spare]"

# The finding on a's dependency b, the key whose line it names, and files with and without it.
CASES = [
    ("retries-overrun", "attempt_timeout", [service("a", b="timeout: 1s, retry: {attempt_timeout: 284ms}")],
     [service("a", b="timeout: 1050ms, retry: {attempt_timeout: 300ms}")]),
    ("retries-overrun", "backoff", [service("a", b="timeout: 900ms, retry: {backoff: 300ms}")],
     [service("a", b="timeout: 901ms, retry: {backoff: 300ms}", c="timeout: 100ms")]),
    ("retries-overrun", "attempt_timeout", [service("a", b="timeout: 1s, retry: {attempt_timeout: 1s}")],
     [service("a", b="timeout: 1s, retry: {attempt_timeout: 1s}, idempotent: never")]),
    ("inner-timeout", "timeout", [service("z", a="timeout: 2s"), service("a", "", b="timeout: 2s")],
     [service("z", a="timeout: 2s"), service("a", "", b="timeout: 1999ms")]),
    ("inner-timeout", "b", [service("a", "timeout: 2s", b="")], [service("a", "timeout: 20s", b="")]),
    ("inner-timeout", "timeout", [service("a", "", b="timeout: 'off'")], [service("a", b="timeout: 'off'")]),
    ("inner-timeout", "timeout", [service("z", a="retry: {attempt_timeout: 1s}"), service("a", b="timeout: 2s")],
     [service("z", a="timeout: 1s, routes: [{match: /slow, timeout: 3s}]"), service("a", b="timeout: 2s")]),
    ("inner-timeout", "timeout", [service("a", "timeout: 2s, reserve: 500ms", b="timeout: 1600ms")],
     [service("a", "timeout: 2s", b="timeout: 1h, streaming: true")]),
    ("unbudgeted-retries", "budget", [service("a", b="retry: {budget: 'off'}")],
     [service("a", b="retry: {budget: 'off', attempts: 1}")]),
    ("stacked-retries", "propagate", [service("a", b="propagate: false"), service("b", "", c="")],
     [service("a", b="propagate: false"), service("b", "", c="retry: false")]),
    ("stacked-retries", "propagate",
     [service("z", a=""), service("a", b="propagate: false, retry: false"), service("b", c="")],
     [service("a", b="propagate: false, retry: false"), service("b", c="")]),
    ("stacked-retries", "endpoints", [service("a", b=SECURE + ", retry: {attempts: 2}"), service("b", c="")],
     [service("a", b=SECURE + ", propagate: true, retry: {attempts: 2}"), service("b", c="")]),
    ("attempts-overridden", "attempts", [service("z", a=""), service("a", b="retry: {attempts: 2}")],
     [service("z", a="retry: false"), service("a", b="retry: {attempts: 3}")]),
    ("attempts-overridden", "attempts", [service("a", "", b="retry: {attempts: 4}")],
     [service("a", b="retry: {attempts: 4}")]),
    ("duplicate-writes", "idempotent", [service("a", b="idempotent: always")],
     [service("a", b="routes: [{match: PUT /x, idempotent: always}, {match: POST /find, read_only: true}]")]),
    ("duplicate-writes", "idempotent", [service("a", b="idempotent: always"), service("b", KEEPS_KEYS)],
     [service("a", b="idempotent: always"), service("b", "idempotency: {required: true}")]),
    ("duplicate-writes", "idempotent", [service("a", b=KEYED), service("b", "")],
     [service("a", b=KEYED, bank=KEYED), service("b", KEEPS_KEYS)]),
    ("duplicate-writes", "idempotent",
     [service("a", b=f"routes: [{{match: POST /refund, {KEYED}}}]"),
      service("b", f"routes: [{{match: POST /pay/*, {KEEPS_KEYS}}}]")],
     [service("a", b=f"routes: [{{match: POST /pay/now, {KEYED}}}]"),
      service("b", f"routes: [{{match: POST /pay/*, {KEEPS_KEYS}}}]")]),
    ("short-key-retention", "ttl", [service("z", a="timeout: 1m"), service("a", b="idempotency: {ttl: 30s}")],
     [service("z", a="timeout: 1m, retry: false"), service("a", b="idempotency: {ttl: 30s}")]),
    ("short-key-retention", "idempotency",
     [service("y", z="fallback: [queue: {max_age: 2d}]"), service("z", "", a=""), service("a", b=KEEPS_KEYS)],
     [service("y", z="fallback: [queue: {}]"), service("z", "", a=""), service("a", b=KEEPS_KEYS)]),
    ("no-jitter", "jitter", [service("a", b="retry: {jitter: none}")], [service("a", b="retry: {jitter: equal}")]),
    ("no-jitter", "backoff", [service("a", b="retry: {backoff: 0s}")], [service("a", b="retry: {backoff: 1ms}")]),
    ("few-samples", "min_calls", [service("a", b="breaker: {min_calls: 19}")],
     [service("a", b="breaker: {min_calls: 20, window: 20}")]),
    ("slow-call-never-fires", "slow_call", [service("a", b="timeout: 800ms, breaker: {slow_call: 800ms}")],
     [service("a", b="timeout: 800ms, breaker: {slow_call: 799ms}")]),
    ("slow-call-never-fires", "slow_call", [service("a", b="retry: {attempt_timeout: 1s}, breaker: {slow_call: 3s}")],
     [service("a", b="retry: {attempt_timeout: 1s}, breaker: {slow_call: 2s}")]),
    ("weak-without-fallback", "criticality", [service("a", b="criticality: weak")],
     [service("a", b="criticality: weak, routes: [{match: GET /x, fallback: [stale: 1m]}]")]),
    ("dependent-fallback", "dependency",
     [service("a", b=TO_SPARE, spare=""), service("spare", c=""), service("c", b="")],
     [service("a", b=TO_SPARE, spare=""), service("spare", b="criticality: weak, fallback: [stale: 1m]")]),
    ("dependent-fallback", "dependency", [service("a", b=TO_SPARE + ", endpoints: db:1", spare="endpoints: db:1")],
     [service("a", b=TO_SPARE + ", endpoints: db:1", spare="endpoints: db:2")]),
    ("cycle", "b", [service("b", c=""), service("c", a=""), service("a", b="")],
     [service("b", c="", a=""), service("c", a=""), service("a", d="")]),
]


@pytest.mark.parametrize("name, key, faulty, sound", CASES, ids=[case[0] for case in CASES])
def test_a_finding_names_its_line_and_can_be_waived(rig, name, key, faulty, sound):
    report = check(rig, *faulty)
    assert found(report) == [f"{name} a/b"]
    (finding,) = report["findings"]
    assert f'"{key}":' in Path(finding["file"]).read_text().splitlines()[finding["line"] - 1]
    assert finding["reason"] and finding["mend"]
    assert found(check(rig, *sound)) == []

    def waiving(file):
        keys = {**file["dependencies"]["b"], "waive": {name: "we know"}}
        return {**file, "dependencies": {**file["dependencies"], "b": keys}}

    report = check(rig, *(waiving(file) if file["service"] == "a" else file for file in faulty))
    assert found(report) == []
    assert [(one["name"], one["waiver"]["reason"]) for one in report["waived"]] == [(name, "we know")]


def test_the_manual_lists_exactly_these_findings():
    table = (ROOT / "docs/check.md").read_text().split("## Findings")[1].split("##")[0]
    listed = re.findall(r"^\| `([a-z-]+)` \|", table, re.M)
    assert set(listed) == {case[0] for case in CASES}


@pytest.mark.parametrize("inbound", [None, ""])
@pytest.mark.parametrize("keys", ["", SECURE])
def test_a_chain_of_defaults_has_no_finding(rig, inbound, keys):
    assert found(check(rig, *(service(f"s{n}", inbound, **{f"s{n + 1}": keys}) for n in range(5)))) == []


@pytest.mark.parametrize("pattern", ["orders/*.yaml", "sidecar/minimal.yaml", "sidecar/[ps]*.yaml"])
def test_the_examples_have_no_finding(rig, pattern):
    files = [path for path in (ROOT / "examples").glob(pattern) if re.search("^service:", path.read_text(), re.M)]
    done = rig.ballast("check", *files)
    assert done.returncode == 0 and "No findings" in done.stdout, done


def test_routes_repeat_nothing_that_they_only_inherit(rig):
    routes = "[{match: /same}, {match: /short, timeout: 1s}, {match: /known, timeout: 1s, waive: retries-overrun}]"
    report = check(rig, service("a", b=f"retry: {{jitter: none, attempt_timeout: 1s}}, routes: {routes}"))
    assert {(one["name"], one["route"]) for one in report["findings"]} == {
        ("no-jitter", None), ("retries-overrun", "/short")}
    assert [one["route"] for one in report["waived"]] == ["/known"]


def test_waivers_add_to_those_of_defaults(rig):
    faults = "retry: {jitter: none}, breaker: {min_calls: 1}"
    file = {**service("a", b=faults + ", waive: [few-samples]", c=faults), "defaults": {"waive": "no-jitter"}}
    assert found(check(rig, file)) == ["few-samples a/c"]


def test_a_waiver_on_any_call_of_a_cycle_covers_that_cycle_alone(rig):
    files = [service("a", b="waive: cycle"), service("b", a="")]
    assert found(check(rig, *files)) == found(check(rig, *reversed(files))) == []
    assert found(check(rig, service("a", b="waive: cycle", c=""), service("b", a=""), service("c", b=""))) == [
        "cycle b/a"]


def test_a_service_may_call_itself_only_through_its_gateway(rig):
    assert found(check(rig, service("a", a=""))) == ["cycle a/a"]
    gateway = {"listen": "127.0.0.1:8080", "routes": [{"dependency": "a"}]}
    assert found(check(rig, {"service": "a", "gateway": gateway, "dependencies": {"a": {"endpoints": "a:1"}}})) == []


def test_a_dependency_that_names_a_service_leads_to_that_one(rig):
    def member(name, **dependencies):
        return {"service": name, "members": {"coordinator": "etcd://127.0.0.1:1"}, "dependencies": {
            alias: {"listen": f"127.0.0.1:{port}", **keys}
            for port, (alias, keys) in enumerate(dependencies.items(), start=7001)}}

    first = member("a", main={"service": "b", "fallback": [{"dependency": "spare"}]}, spare={"service": "b"})
    assert found(check(rig, first, member("b", back={"service": "a"}))) == ["cycle b/back", "dependent-fallback a/main"]


def test_a_file_that_only_supervises_is_valid_and_has_no_calls(rig):
    file = {"service": "a", "supervise": {"children": [{"name": "app", "command": ["true"]}]}}
    report = check(rig, file, options=["--target", "1s"])
    assert report["hops"] == report["paths"] == []
