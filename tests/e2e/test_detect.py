"""`ballast detect`."""

import json
import subprocess

import pytest
from harness import BALLAST

# A heartbeat each second for four hours. Every 600th is lost, and so is a run of three.
LOST = {*range(300, 14_400, 600), 5000, 5001, 5002}
TRACE = "".join(f"{1_800_000_000 + second}.250\n" for second in range(14_401) if second not in LOST)


def findings(rig, content, *options, status=0):
    done = rig.ballast("detect", rig.write(content), "--json", *options)
    assert done.returncode == status, done.stderr
    return json.loads(done.stdout)


def test_each_setting_is_measured_and_one_is_recommended(rig):
    found = findings(rig, TRACE)
    assert (found["heartbeats"], found["interval_seconds"], found["longest_gap_seconds"]) == (14_374, 1, 4)
    fixed = {row["threshold"]: row for row in found["results"] if row["detector"] == "fixed"}
    assert [fixed[missed]["mistakes"] for missed in (1, 2, 3, 4)] == [25, 1, 1, 0]
    assert (fixed[2]["between_mistakes_seconds"], fixed[2]["mistake_duration_seconds"]) == (14_400, 1.5)
    assert fixed[4]["detection_seconds"] == pytest.approx(4, abs=0.01)
    rare = [row for row in found["results"] if row["mistakes"] <= 4]
    assert found["recommended"] == min(rare, key=lambda row: row["detection_seconds"])

    piped = subprocess.run([BALLAST, "detect", "-"], input=TRACE, capture_output=True, text=True, check=True).stdout
    assert "fixed missed 2 2.00s 2.50s 1 4h 1.50s" in [" ".join(line.split()) for line in piped.splitlines()]
    assert "Goal: the fastest detection, with at most one mistake in 1h.\nRecommended: " in piped
    assert "too short" not in piped


def test_a_goal_may_be_out_of_reach_until_an_outage_is_excused(rig):
    goal = ["--detect-in", "2.5s", "--mistake-every", "1d"]
    assert findings(rig, TRACE, *goal, status=1)["recommended"] is None
    found = findings(rig, TRACE, *goal, "--outage", "4s")
    assert (found["outages"], found["recommended"]["mistakes"], found["goal"]["trace_is_long_enough"]) == (1, 0, False)


def test_the_report_hints_only_at_what_can_help(rig):
    path = rig.write("".join(f"{second}\n" for second in range(2000) if not 500 < second < 800))

    def report(*options):
        return rig.ballast("detect", path, *options).stdout

    assert "add --outage 300s." in report() and "add --outage 300s." in report("--mistake-every", "1m")
    excused = report("--outage", "300s")
    assert "--outage" not in excused and "--interval" not in excused and "Record at least 3h." in excused
    hopeless = report("--detect-in", "10ms")
    assert "No setting meets it" in hopeless and "--outage" not in hopeless
    assert "one every 1.00s" in report("--interval", "5s") and "--interval 5.00s is far" in report("--interval", "5s")


def test_utf16_columns_and_units(rig):
    found = findings(rig, "n\tup\r\n1\t0\r\n2\t250\r\n3\t500\r\n".encode("utf-16"), "--column", "up", "--unit", "ms")
    assert found["interval_seconds"] == 0.25


def test_bad_input_is_named(rig):
    path = rig.write("1\n2\n\x1b[2Jthree\n4\n")
    for arguments, start in [([path], f"{path}:3: `\\x1B[2Jthree` is not a time"),
                             (["absent"], "absent: cannot be read: No such file"),
                             (["."], ".: cannot be read: Is a directory"),
                             ([path, "--detect-in", "5"], "ballast: --detect-in cannot be `5`")]:
        done = rig.ballast("detect", *arguments)
        assert (done.returncode, done.stdout, done.stderr[:len(start)].lower()) == (2, "", start.lower())
