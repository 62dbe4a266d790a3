"""The budgets, amplification, proposals and picture of `ballast check`, and its refusals."""

import itertools
import json
import random
import re
from pathlib import Path
from xml.etree import ElementTree

import pytest
from harness import answer, section
from harness.systems import check, found, service

ROOT = Path(__file__).parents[2]
ORDERS = [f"examples/orders/{name}.yaml" for name in ("coupons", "gateway", "inventory", "orders", "payment")]


def factors(path):
    return path["propagated"], path["unpropagated"]


def test_the_manual_shows_the_report_on_the_example(rig):
    done = rig.ballast("check", *(ROOT / path for path in ORDERS))
    assert done.stdout.startswith("BUDGET") and done.stdout in (ROOT / "docs/check.md").read_text()


@pytest.mark.parametrize("depth, unpropagated", [(3, 27), (5, 243)])
def test_a_chain_multiplies_unless_it_propagates(rig, depth, unpropagated):
    (path,) = check(rig, *(service(f"s{n}", "", **{f"s{n + 1}": ""}) for n in range(depth)))["paths"]
    assert path["path"] == [f"s{n}" for n in range(depth + 1)]
    assert factors(path) == (3, unpropagated) and path["budgeted"] == pytest.approx(1.1 ** depth)


def test_a_write_above_leaves_more_retries_than_a_read(rig):
    (path,) = check(rig, service("a", b="retry: {attempts: 2}"), service("b", c=""))["paths"]
    assert factors(path) == (3, 6)


def test_a_hedge_is_an_attempt_that_no_allowance_restrains(rig):
    (path,) = check(rig, service("a", b=""), service("b", c="hedge: true"))["paths"]
    assert factors(path) == (6, 12)


@pytest.mark.parametrize("outer, expected", [({}, 3), ({"propagate": False}, 9), ({"retry": False}, 3)])
def test_real_sidecars_make_as_many_attempts_as_it_says(rig, outer, expected):
    dead = rig.backend(answer(503))
    inner = rig.sidecar(service="b", dependencies={"c": section(dead, retry={"backoff": "1ms"})})
    first = rig.sidecar(service="a", dependencies={"b": section(inner.address, **outer)})
    assert first.call().status == 503
    (path,) = json.loads(rig.ballast("check", "--json", first.path, inner.path).stdout)["paths"]
    assert path["propagated"] == len(dead.requests) == expected


def layers(depth, width, keys):
    """Each service calls all of the next layer."""
    return [service(f"s{n}-{i}", **{f"s{n + 1}-{j}": keys() for j in range(width)})
            for n in range(depth) for i in range(width)]


def test_a_graph_with_countless_paths_gives_a_short_report(rig):
    files = [rig.write(file) for file in layers(40, 3, lambda: "")]
    report = json.loads(rig.ballast("check", "--json", *files).stdout)
    assert report["path_count"] == pytest.approx(3 ** 41) and len(report["paths"]) <= 20
    assert factors(report["paths"][0]) == (3, pytest.approx(3 ** 40))
    lines = rig.ballast("check", *files).stdout.splitlines()
    assert len(lines) < 500 and max(map(len, lines)) < 130


@pytest.mark.parametrize("seed", range(5))
def test_the_worst_of_many_paths_is_that_of_trying_them_all(rig, seed):
    dice = random.Random(seed)
    files = layers(5, 2, lambda: f"retry: {{attempts: {dice.randint(1, 4)}}}, propagate: {dice.random() < 0.7}")
    calls = {file["service"]: file["dependencies"] for file in files}

    def attempts(name, path, given):
        """The most at the end of `path`, for one request. Each call may be a read or a write."""
        def one(keys, wanted):
            whole = (wanted or 2) if given is None else min(given, max(wanted, 2))
            kept = min(wanted, whole)
            first, later = (whole - kept, 0) if keys["propagate"] else (None, None)
            return attempts(path[0], path[1:], first) + kept * attempts(path[0], path[1:], later)

        keys = path and calls[name][path[0]]
        return max(one(keys, 0), one(keys, keys["retry"]["attempts"] - 1)) if path else 1

    paths = itertools.product(*([f"s{n}-0", f"s{n}-1"] for n in range(6)))
    report = check(rig, *files)
    assert report["path_count"] == 64
    assert report["paths"][0]["propagated"] == max(attempts(path[0], path[1:], None) for path in paths)


@pytest.mark.parametrize("target", ["300ms", "3s", "2m"])
def test_a_proposed_budget_mends_every_finding_about_time(rig, target):
    files = [
        service("edge", orders="timeout: 1s, retry: false"),
        service("orders", "timeout: 5s, reserve: 20ms", pay="timeout: 'off', retry: {backoff: 1s}",
                stock="timeout: 8s, retry: {attempt_timeout: 5s}, breaker: {slow_call: 9s}, "
                      "routes: [{match: GET /all, timeout: 9s, retry: {attempts: 2, backoff: 900ms}}, {match: /one}]"),
        service("stock", "timeout: 30s", db=""),
    ]
    before = check(rig, *files, options=["--target", target])
    assert len(before["findings"]) > 4
    for proposal in before["proposals"]:
        (file,) = (one for one in files if one["service"] == proposal["service"])
        level = file["inbound"] if proposal["dependency"] == "inbound" else file["dependencies"][proposal["dependency"]]
        level = next((route for route in level.get("routes", []) if route["match"] == proposal["route"]), level)
        for key, seconds in proposal["seconds"].items():
            stage, _, leaf = key.rpartition(".")
            (level.setdefault(stage, {}) if stage else level)[leaf] = f"{round(seconds * 1e6)}us"
    after = check(rig, *files)
    assert found(after) == []
    longest = {hop["dependency"]: max(route["timeout_seconds"] for route in hop["routes"]) for hop in after["hops"]}
    whole = {"300ms": 0.3, "3s": 3, "2m": 120}[target]
    assert longest["pay"] + longest["stock"] < longest["orders"] < whole < longest["orders"] * 1.25


def test_a_proposal_is_printed_as_yaml_and_an_impossible_one_fails(rig):
    path = rig.write(service("a", b="retry: {attempt_timeout: 1s}, breaker: {slow_call: 2s}"))
    assert "timeout: 900ms, retry: {attempt_timeout: 250ms}, breaker: {slow_call: 600ms}\n" in rig.ballast(
        "check", "--target", "1s", path).stdout
    done = rig.ballast("check", "--target", "1ms", path)
    assert done.returncode == 1 and "too little time for a → b" in done.stderr


def test_names_stay_text_in_the_picture(rig):
    names = ['<b>"x" & y</b>', "back\\Nslash]", "café"]
    files = [service(names[0], "", **{names[1]: "criticality: weak", names[2]: ""}), service(names[2], "")]
    done = rig.ballast("check", "--picture", "-graph.svg", *map(rig.write, files))
    assert (done.returncode, done.stderr) == (1, "")
    texts = {text.text for text in ElementTree.parse(rig.folder / "-graph.svg").iterfind(".//{*}text")}
    assert texts >= {*names, "weak-without-fallback", "10s, 3 attempts"}


def test_only_a_drawn_picture_needs_graphviz(rig, monkeypatch):
    monkeypatch.setenv("PATH", str(rig.folder))
    path = rig.write(service("a", b=""))
    assert rig.ballast("check", "--dot", path).stdout.startswith("digraph")
    done = rig.ballast("check", "--picture", "graph.png", path)
    assert done.returncode == 1 and "install Graphviz" in done.stderr


def test_a_file_that_is_named_twice_counts_once(rig):
    path = rig.write(service("a", b=""))
    assert rig.ballast("check", path, path.name).stdout.endswith("No findings in 1 service.\n")


@pytest.mark.parametrize("files, options, messages", [
    ([service("a", b="timout: 1s"), service("b", c="timeout: 5")], [], [r"1\.yaml:\d+: ", r"yaml:\d+: `timeout`"]),
    ([service("a", b=""), service("a", c="")], [], [r"yaml:2: the service `a` is also described by"]),
    ([service("a", b="waive: no-jiter")], [], [r"yaml:\d+: there is no finding .* did you mean `no-jitter`"]),
    ([service("a", b="waive: {cycle: [1]}")], [], [r"yaml:\d+: `waive.cycle`"]),
    ([service("a", b="")], ["missing.yaml"], ["missing.yaml: cannot be read"]),
    ([service("a", b="")], ["--target", "3"], ["--target cannot be `3`"]),
    ([service("a", b="")], ["--picture", "a.yaml"], [r"ends in \.svg"]),
    ([], [], ["FILE"]),
])
def test_bad_input_is_refused(rig, files, options, messages):
    done = rig.ballast("check", *options, *map(rig.write, files))
    assert (done.returncode, done.stdout) == (2, "")
    assert all(re.search(message, done.stderr) for message in messages), done.stderr
