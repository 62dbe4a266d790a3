"""HTTP/2 with curl and nghttp2's own programs."""

import os
import re
import subprocess

import pytest
from harness import PATIENCE


def run(rig, *command):
    return subprocess.run(command, cwd=rig.folder, capture_output=True, timeout=4 * PATIENCE, check=True).stdout


@pytest.fixture
def large(rig):
    (rig.folder / "large").write_bytes(content := os.urandom(3_000_000))
    return content


@pytest.mark.parametrize("version", ["--http1.1", "--http2-prior-knowledge"])
def test_curl_reaches_nghttpd(rig, large, version):
    url = rig.proxy(rig.nghttpd(), protocol="http2").url
    assert rig.curl(version, f"{url}/large").stdout == large
    assert rig.curl(version, "--data-binary", "@large", url).stdout == large
    assert b"content-length: 3000000" in rig.curl(version, "--head", f"{url}/large").stdout.lower()


def test_curl_reaches_nginx(rig, large):
    url = rig.proxy(rig.nginx()).url
    stored = rig.curl("--http2-prior-knowledge", "-T", "large", "-w", "%{http_version} %{http_code}", f"{url}/copy")
    assert stored.stdout == b"2 201"
    assert rig.curl("--http2-prior-knowledge", f"{url}/copy").stdout == large
    assert rig.curl("--http2", "-I", "-o", os.devnull, "-w", "%{http_version}", f"{url}/copy").stdout == b"1.1"


def test_nghttp_gets_trailers_through_small_windows_and_padding(rig, large):
    url = rig.proxy(rig.nghttpd("--trailer=x-sum: 2", "--padding=100", "-w", "12"), protocol="http2").url
    assert run(rig, "nghttp", "-w", "12", "--padding=50", "--continuation", "-d", "large", url) == large
    assert re.search(rb"recv \(stream_id=\d+\) x-sum: 2", run(rig, "nghttp", "-nv", f"{url}/large"))


@pytest.mark.parametrize("protocol", ["http1", "http2"])
def test_h2load_loses_nothing_while_connections_retire(rig, protocol):
    (rig.folder / "small").write_bytes(bytes(100))
    origin = rig.nghttpd("-m", "7") if protocol == "http2" else rig.nginx()
    sidecar = rig.proxy(origin, protocol=protocol, max_connection_age="50ms", retry=False, connect_timeout="3s")
    report = run(rig, "h2load", "-n", "2000", "-c", "4", "-m", "20", f"{sidecar.url}/small").decode()
    assert "2000 2xx" in report and "(200000) data" in report
