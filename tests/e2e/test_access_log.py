"""The access log."""

import contextlib
import datetime
import json
import os
import re
import select

import pytest
from harness import PATIENCE, answer, eventually, free_address, in_turn, reply, request, section

LONG_PATH = "/" + "x" * 30_000


def logging_to(rig, destination, backend=None, launcher=(), threads=1, **keys):
    dependencies = {'in"ventory': section(backend or rig.backend(), **keys)}
    return rig.sidecar(launcher, access_log=str(destination), threads=threads, dependencies=dependencies)


def entries(rig, count):
    """Waits for that many lines in the file called log."""
    path = rig.folder / "log"
    eventually(lambda: path.read_bytes().count(b"\n") >= count)
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def dropped(sidecar):
    text = sidecar.admin.call(target="/metrics").body.decode()
    return float(re.search(r"^ballast_access_log_dropped_lines_total (\S+)", text, re.MULTILINE)[1])


@pytest.fixture
def pipe(rig):
    """The reading end of a named pipe called pipe."""
    os.mkfifo(rig.folder / "pipe")
    with contextlib.closing(os.fdopen(os.open(rig.folder / "pipe", os.O_RDONLY | os.O_NONBLOCK), "rb", 0)) as end:
        yield end


def test_a_line_has_the_trace_and_each_attempt(rig):
    trace, backend = f"00-{'0a' * 16}-{'b7' * 8}-01", rig.backend(in_turn(b"", None, reply(503), reply()))
    sidecar = logging_to(rig, "log", backend, retry={"attempts": 4, "attempt_timeout": "300ms", "backoff": "1ms"})
    sidecar.call(fields={"traceparent": trace})
    sidecar.call(fields={"traceparent": "secret"})
    traced, untraced = entries(rig, 2)
    assert (traced["traceparent"], backend.requests[0]["traceparent"], untraced["traceparent"]) == (trace, trace, None)
    assert traced["trail"] == [{"endpoint": str(backend.address), "status": status, "reason": reason} for status, reason
                               in [(0, "timeout"), (0, "connection-lost"), (503, "failed"), (200, "ok")]]


def test_a_line_tells_what_became_of_a_request_and_no_secret(rig):
    backend = rig.backend(in_turn(reply(503), reply(201, b"done", {"Set-Cookie": "secret"})))
    sidecar = logging_to(rig, "log", backend, routes=[{"match": "PUT /stock/*"}])
    sidecar.call("PUT", "/stock/7?token=secret", {"Authorization": "secret"}, b"secret")
    [entry] = entries(rig, 1)
    age = datetime.datetime.now(datetime.UTC) - datetime.datetime.fromisoformat(entry.pop("time"))
    assert abs(age.total_seconds()) < 600 and entry.pop("duration_ms") > 0 and len(entry.pop("trail")) == 2
    assert entry == {
        "dependency": 'in"ventory', "route": "PUT /stock/*", "method": "PUT", "path": "/stock/7", "status": 201,
        "reason": "ok", "executed": "maybe", "attempts": 2, "endpoint": str(backend.address), "degraded": None,
        "request_bytes": 6, "reply_bytes": 4, "traceparent": None}


def test_a_fallback_is_marked(rig):
    logging_to(rig, "log", free_address(), fallback=[{"static": {"body": "x"}}]).call()
    [entry] = entries(rig, 1)
    assert [entry[key] for key in ("status", "reason", "executed", "degraded")] == [200, "unreachable", "no", "static"]


def test_any_bytes_give_valid_json(rig):
    sidecar = logging_to(rig, "log", rig.backend(answer()))
    for line in (b'GET /"\\{}\xff\xc3\xa9 HTTP/1.1', b"\x00\xff\x1b nonsense"):
        sidecar.connect().send(line + b"\r\nHost: a\r\n\r\n").read_reply()
    odd, unreadable = entries(rig, 2)
    assert odd["path"].upper() == '/"\\{}%FF%C3%A9'
    assert (unreadable["status"], unreadable["method"], unreadable["path"]) == (400, None, None)


@pytest.mark.parametrize("stream", ["stdout", "stderr"])
def test_a_standard_stream_gets_every_line_by_the_exit(rig, stream):
    sidecar = logging_to(rig, stream, threads=3)
    sidecar.together(60)
    sidecar.stop()
    lines = [line for line in getattr(sidecar, stream).splitlines() if stream == "stdout" or "{" in line]
    assert [json.loads(line)["status"] for line in lines] == [200] * 60


def test_a_file_is_appended_to(rig):
    (rig.folder / "log").write_text('{"path": "/earlier"}\n')
    logging_to(rig, "log").call(target="/later")
    assert [entry["path"] for entry in entries(rig, 2)] == ["/earlier", "/later"]


@pytest.mark.parametrize("path", ["missing/log", "folder", "unread"])
def test_a_path_that_cannot_be_written_stops_the_start(rig, path):
    (rig.folder / "folder").mkdir()
    os.mkfifo(rig.folder / "unread")
    config = {"service": "s", "admin": False, "access_log": path, "dependencies": {"d": section(free_address())}}
    done = rig.ballast("run", rig.write(config))
    assert done.returncode == 1 and f"access log to {path}" in done.stderr, done


def test_a_stuck_pipe_delays_no_call_and_every_line_is_written_or_counted(rig, pipe):
    sidecar, sent = logging_to(rig, "pipe"), 160
    peer = sidecar.connect()
    assert [peer.send(request(target=LONG_PATH)).read_reply().status for _ in range(sent)] == [200] * sent
    lost, text = dropped(sidecar), b""
    assert lost > 0
    while text.count(b"\n") < sent - lost:
        assert select.select([pipe], [], [], PATIENCE)[0]
        text += pipe.read()
    assert [json.loads(line)["path"] for line in text.splitlines()] == [LONG_PATH] * int(sent - lost)


@pytest.mark.usefixtures("pipe")
@pytest.mark.parametrize("destination", ["pipe", "stderr"])
def test_a_stuck_pipe_does_not_hold_up_the_exit(rig, destination):
    launcher = ["sh", "-c", 'exec "$@" 2>pipe', "sh"] if destination == "stderr" else []
    sidecar = logging_to(rig, destination, launcher=launcher)
    sidecar.calls(5, "GET", LONG_PATH)
    sidecar.process.terminate()
    assert sidecar.process.wait(PATIENCE) == 0


def test_a_reader_who_leaves_costs_only_lines(rig, pipe):
    sidecar = logging_to(rig, "pipe")
    pipe.close()
    assert [got.status for got in sidecar.calls(3)] == [200] * 3
    eventually(lambda: dropped(sidecar) == 3 and "losing lines" in sidecar.stderr)
