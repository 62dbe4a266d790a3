"""curl, nginx and Python's http.server; HTTP/1.0; IPv6 and host names."""

import random

import pytest
from harness import CHUNKED, LAST_CHUNK, chunk, free_address, head, request, statuses


@pytest.fixture
def ipv6():
    try:
        free_address("::1")
    except OSError:
        pytest.skip("this machine has no IPv6 loopback")


@pytest.mark.parametrize("framing", [[], ["--header", "Transfer-Encoding: chunked"]], ids=["sized", "chunked"])
def test_curl_stores_a_file_in_nginx_and_gets_it_back(rig, framing):
    data = random.Random(1).randbytes(3_000_000)
    (rig.folder / "original").write_bytes(data)
    url = rig.proxy(rig.nginx()).url + "/copy"
    stored = rig.curl("--upload-file", "original", "--header", "Expect: 100-continue", *framing, "--include", url)
    assert b"HTTP/1.1 100 " in stored.stdout and b"HTTP/1.1 201 " in stored.stdout, stored
    assert rig.curl(url).stdout == data
    assert rig.curl("--range", "1000-1999", url).stdout == data[1000:2000]


@pytest.mark.parametrize("version", ["--http1.1", "--http1.0"])
def test_curl_reads_a_reply_that_nginx_compresses_in_chunks(rig, version):
    text = "".join(f"line {number}\n" for number in range(50_000)).encode()
    (rig.folder / "lines").write_bytes(text)
    sidecar = rig.proxy(rig.nginx())
    done = rig.curl(version, "--compressed", "--dump-header", "head", sidecar.url + "/lines")
    assert (done.returncode, done.stdout) == (0, text)
    assert "content-encoding: gzip" in (rig.folder / "head").read_text().lower()


def test_callers_share_one_connection_to_nginx(rig):
    (rig.folder / "page").write_text("hello")
    replies = rig.proxy(rig.nginx()).calls(5, "GET", "/page")
    assert statuses(replies) == [200] * 5
    assert len({got["X-Connection"] for got in replies}) == 1


def test_an_http10_backend_does_not_cost_the_caller_its_connection(rig):
    (rig.folder / "page").write_text("hello")
    client = rig.proxy(rig.http10_server(), retry=False).connect()
    for _ in range(3):
        got = client.send(request("GET", "/page")).read_reply()
        assert (got.start, got.body) == ("HTTP/1.1 200 OK", b"hello")


def test_a_reply_may_be_delimited_by_its_close(rig):
    backend = rig.listener()
    client = rig.proxy(backend).begin()
    backend.take_request().send(head("HTTP/1.0 200 OK") + b"up to the end").close()
    got = client.read_reply()
    assert (got.body, got["Transfer-Encoding"]) == (b"up to the end", "chunked")


def test_an_http10_caller_gets_a_host_and_no_chunks(rig):
    backend = rig.backend(lambda _: head("HTTP/1.1 200 OK", CHUNKED) + chunk(b"ab") + chunk(b"c") + LAST_CHUNK)
    got = rig.proxy(backend).connect().send(head("GET / HTTP/1.0")).read_reply()
    assert (got.body, got["Transfer-Encoding"]) == (b"abc", None)
    assert (backend.requests[0].start, backend.requests[0]["Host"]) == ("GET / HTTP/1.1", str(backend.address))


def test_an_http10_connection_lasts_only_if_the_caller_asks(rig):
    client = rig.proxy(rig.backend()).connect()
    kept = client.send(head("GET / HTTP/1.0", {"Connection": "Keep-Alive"})).read_reply()
    assert kept["Connection"].lower() == "keep-alive"
    assert client.send(head("GET / HTTP/1.0")).read_reply().body == b"ok"
    assert client.read_to_close() == b""


def test_ipv6_works_on_both_sides(rig, ipv6):
    sidecar = rig.proxy(rig.backend(host="::1"), listen=str(free_address("::1")))
    assert rig.curl(sidecar.url).stdout == b"ok"


def test_host_names_work_on_both_sides(rig):
    endpoint, listen = (f"localhost:{address.port}" for address in (rig.backend().address, free_address()))
    assert rig.proxy(endpoint, listen=listen, retry=False).call("POST", body=b"x").status == 200
