"""`ballast drill` against a live sidecar. Its rules are tested in virtual time, in tests/drill."""

import json
import signal
import subprocess
from xml.etree import ElementTree

import pytest
from harness import BALLAST, PATIENCE, eventually, free_address, section
from harness.faults import injected, order

FALLBACK = [{"static": {"body": "{}"}}]
RESET = {"inject": "reset", "dependency": "inventory"}


def start(rig, allow_faults=True, **keys):
    inventory = section(rig.backend(), retry=False, **keys)
    return rig.sidecar(allow_faults=allow_faults, dependencies={"inventory": inventory})


def plan(rig, sidecar, *stages, **keys):
    return rig.write({
        "sidecars": {"orders": str(sidecar.admin.address)}, "lease": "30s",
        "load": {"to": str(sidecar.address), "rate": "60/s", "timeout": "30s"},
        "steady": {"for": "700ms", "expect": {"success": "at least 99%"}}, "abort_unless": {"success": "at least 80%"},
        "expect": {"success": "at least 99%"}, "stages": stages, **keys})


def launch(rig, path):
    drill = rig.enter_context(subprocess.Popen([BALLAST, "drill", path, "--json"], stdout=subprocess.PIPE))
    rig.callback(drill.kill)
    return drill


def test_a_hypothesis_that_holds_is_reported_in_every_form(rig):
    sidecar = start(rig, fallback=FALLBACK, breaker={"min_calls": 5, "window": 5})
    stage = {"name": '<b>"&', "for": "1500ms", "faults": RESET, "expect": [
        {"of": "orders/inventory", "breaker_opens": "at most 2s", "degraded": "at least 10%"},
        {"of": "orders", "memory": "at most 3x steady"}]}
    done = rig.ballast("drill", plan(rig, sidecar, stage), "--html", "r.html", "--junit", "r.xml")
    assert done.returncode == 0 and "All 8 expectations hold" in done.stdout, done.stdout
    suite = ElementTree.parse(rig.folder / "r.xml").find("testsuite")
    assert (suite.get("tests"), suite.get("failures"), suite[1].get("classname")) == ("8", "0", '<b>"&')
    page = (rig.folder / "r.html").read_text()
    assert "reset in the reads to inventory" in page and '<b>"&' not in page
    assert "injecting a fault for the drill" in sidecar.stderr and not injected(sidecar)


def test_a_breach_aborts_and_no_wider_stage_follows(rig):
    sidecar = start(rig, breaker=False)
    stages = [{"for": "1h", "faults": RESET}, {"name": "writes", "for": "1h", "faults": {**RESET, "requests": "all"}}]
    done = rig.ballast("drill", plan(rig, sidecar, *stages), "--json", "--junit", "r.xml")
    report = json.loads(done.stdout)
    assert done.returncode == 1 and "success at least 80%" in report["aborted"] and report["skipped"] == ["writes"]
    assert [phase["holds"] for phase in report["phases"]] == [True, False, True]
    suite = ElementTree.parse(rig.folder / "r.xml").find("testsuite")
    assert len(suite.findall("*/failure")) == len(suite.findall("*/skipped")) == 1


def test_it_can_judge_by_real_traffic(rig):
    sidecar = start(rig, breaker=False)
    drill = launch(rig, plan(rig, sidecar, {"for": "1h", "faults": RESET}, load=[], watch="orders/inventory"))
    eventually(lambda: sidecar.call() and drill.poll() is not None)
    report = json.load(drill.stdout)
    assert report["aborted"].startswith("orders/inventory") and report["phases"][2]["holds"]
    assert report["phases"][0]["figures"]["orders/inventory"]["p99"] > 0


@pytest.mark.parametrize("end", ["killed", "interrupted", "lifted"])
def test_no_fault_outlasts_the_drill(rig, end):
    sidecar = start(rig, fallback=FALLBACK)
    drill = launch(rig, plan(rig, sidecar, {"for": "1h", "faults": RESET}, lease="2s" if end == "killed" else "1m"))
    eventually(lambda: injected(sidecar))
    if end == "lifted":
        order(sidecar, drill=None)
    else:
        drill.send_signal(signal.SIGKILL if end == "killed" else signal.SIGINT)
    if end == "killed":
        eventually(lambda: "since its lease ran out" in sidecar.stderr)
    else:
        assert drill.wait(PATIENCE) == 1 and end in json.load(drill.stdout)["aborted"]
    assert not injected(sidecar)


def test_what_cannot_work_is_refused_before_any_load(rig):
    sidecar, closed = start(rig), start(rig, allow_faults=False)
    stage = {"for": "1s", "faults": RESET}
    for path, status, words in [
            (plan(rig, closed, stage), 1, "`allow_faults: on`"),
            (plan(rig, sidecar, stage, sidecars={"orders": str(free_address())}), 1, "does not answer"),
            (plan(rig, sidecar, stage, sidecars={"billing": str(sidecar.admin.address)}), 1, "is for `orders`"),
            (plan(rig, sidecar, {**stage, "faults": {**RESET, "dependency": "inventroy"}}), 2, "mean `inventory`"),
            (sidecar.path, 2, "not a drill")]:
        done = rig.ballast("drill", path)
        assert done.returncode == status and words in done.stderr, done.stderr
    assert sidecar.metric("calls_total") == closed.metric("calls_total") == 0
