"""`ballast demo` and the example files. The scenes are brief, and nothing here depends on their speed."""

import collections
import contextlib
import json
import os
import re
import signal
import subprocess
from pathlib import Path

import pytest
from harness import BALLAST, PATIENCE, baggage_of, eventually, free_address, in_turn, reply

EXAMPLES = Path(__file__).parents[2] / "examples/sidecar"
SCENES = ["flaky", "dead", "slow", "hang", "overload", "storm", "tail", "pay"]


def demo(rig, *arguments, seconds=0.3):
    return rig.ballast("demo", "--seconds", str(seconds), *arguments, timeout=4 * PATIENCE)


def test_both_sides_of_every_scene_account_for_the_same_calls(rig):
    done = demo(rig, "--json")
    assert done.returncode == 0, done.stderr
    scenes = {scene["name"]: scene for scene in json.loads(done.stdout)["scenes"]}
    assert list(scenes) == SCENES
    for scene in scenes.values():
        assert scene["without"]["calls"] == scene["with"]["calls"] > 20
        assert scene["without"]["degraded"] == 0
        assert scene["without"]["load"] <= {"storm": 27, "pay": 5}.get(scene["name"], 1)
        for side in scene["without"], scene["with"]:
            assert side["succeeded"] + side["degraded"] + side["failed"] == side["calls"]
            assert side["success_rate"] == pytest.approx(side["succeeded"] / side["calls"])
            assert side["succeeded"] <= side["dependency_requests"]
            assert 0 <= side["p50_ms"] <= side["p99_ms"]
    assert scenes["dead"]["without"]["failed"] >= scenes["dead"]["without"]["calls"] // 3
    assert scenes["dead"]["with"]["succeeded"] > scenes["dead"]["without"]["succeeded"]
    storm = scenes["storm"]
    assert storm["with"]["dependency_requests"] <= 1.1 * storm["with"]["calls"] + 10
    assert storm["without"]["load"] > 3
    paid = scenes["pay"]
    assert paid["without"]["charged_again"] > 0 == paid["with"]["charged_again"]
    assert 0 < paid["with"]["succeeded"] <= paid["with"]["dependency_requests"] <= paid["with"]["calls"]


def test_the_story_in_a_pipe_is_plain_narrow_lines_with_a_table(rig):
    done = demo(rig)
    assert (done.returncode, done.stderr) == (0, "")
    assert "\x1b" not in done.stdout
    assert max(map(len, done.stdout.splitlines())) <= 100
    assert "bulkhead: {limit: 8}" in done.stdout
    assert re.search(r"charged more than once: [1-9]\d* without, 0 with", done.stdout)
    assert len(re.findall(r"%.* ms .* ms +\d+\.\d\d×$", done.stdout, re.MULTILINE)) == 2 * len(SCENES)


def test_an_unknown_scene_is_refused_with_the_choices(rig):
    done = demo(rig, "flakey")
    assert (done.returncode, done.stdout) == (2, "")
    assert "flakey" in done.stderr and ", ".join(SCENES) in done.stderr


@pytest.mark.parametrize("seconds", [0, 61, "nan"])
def test_an_unusable_length_is_refused(rig, seconds):
    done = demo(rig, seconds=seconds)
    assert (done.returncode, done.stdout) == (2, "")


def command_of(pid):
    """Empty once the process has ended."""
    with contextlib.suppress(FileNotFoundError, ProcessLookupError):
        return Path(f"/proc/{pid}/cmdline").read_text().split("\0")[:-1]
    return []


@pytest.fixture
def playing(rig):
    """A long demo, and the process id of its sidecar."""
    process = rig.enter_context(subprocess.Popen(
        [BALLAST, "demo", "--json", "--seconds", "60", "flaky"], cwd=rig.folder, stderr=subprocess.PIPE, text=True,
        env={**os.environ, "TMPDIR": str(rig.folder)},
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)))  # a background job inherits it ignored
    rig.callback(process.kill)
    child = int(eventually(Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text))
    eventually(lambda: command_of(child)[:2] == ["ballast", "run"])
    return process, child


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_demo_leaves_no_child_and_no_file(rig, playing, number):
    process, child = playing
    process.send_signal(number)
    assert process.wait(PATIENCE) == -number
    eventually(lambda: not command_of(child))
    assert not list(rig.folder.iterdir())


def test_the_store_of_a_scene_that_plays_has_no_name_left(rig):
    process = rig.enter_context(subprocess.Popen(
        [BALLAST, "demo", "--json", "--seconds", "60", "pay"], env={**os.environ, "TMPDIR": str(rig.folder)}))
    rig.callback(process.kill)
    eventually(Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text)
    eventually(lambda: not list(rig.folder.iterdir()))
    assert process.poll() is None


def test_the_demo_fails_if_its_sidecar_dies(playing):
    process, child = playing
    os.kill(child, signal.SIGKILL)
    assert process.wait(PATIENCE) == 1
    assert "sidecar ended early" in process.stderr.read()


def start_example(rig, name, listeners, backends):
    """Runs an example with each of its ports moved: to one of `backends`, or else to a free one."""
    moved = collections.defaultdict(free_address, {port: backend.address for port, backend in backends.items()})
    text = (EXAMPLES / name).read_text()
    if not re.search("^admin:", text, re.MULTILINE):
        text += "admin: 127.0.0.1:9900\n"
    text = re.sub(r"127\.0\.0\.1:(\d+)", lambda address: str(moved[int(address[1])]), text)
    sections = {name: {"listen": str(moved[port])} for name, port in listeners.items()}
    return rig.start(rig.write(text), {"dependencies": sections})


def test_the_minimal_example_serves_with_one_replica_down(rig):
    sidecar = start_example(rig, "minimal.yaml", {"inventory": 7001}, {8082: rig.backend()})
    assert {got.status for got in sidecar.calls(5)} == {200}


def test_the_service_example_forwards_and_falls_back(rig):
    sidecar = start_example(rig, "service.yaml", {"inbound": 8080, "recommendations": 7003}, {3000: rig.backend()})
    assert sidecar["inbound"].call().status == 200
    got = sidecar["recommendations"].call()
    assert (got.status, got["Ballast-Degraded"], json.loads(got.body)) == (200, "static", {"items": []})


def test_the_payments_example_charges_once_and_gives_its_call_to_the_bank_a_key(rig):
    def charge(request):
        return reply(sidecar["bank"].call("POST", "/", {**baggage_of(request), "Ballast-Step": "charge"}).status)

    bank = rig.backend(in_turn(None, reply(201)))
    backends = {3000: rig.backend(charge), 8081: bank}
    sidecar = start_example(rig, "payments.yaml", {"inbound": 8080, "bank": 7001}, backends)
    fields = {"Idempotency-Key": "order-1", "X-Account": "7"}
    answers = sidecar["inbound"].calls(2, "POST", "/payments", fields, b"100")
    assert [(got.status, got["Idempotent-Replayed"]) for got in answers] == [(201, None), (201, "true")]
    first, retry = (seen["Idempotency-Key"] for seen in bank.requests)
    assert first and first == retry
    assert sidecar["inbound"].call("POST", "/payments").reason == "key-required"
