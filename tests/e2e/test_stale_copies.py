"""The stale fallback: what is kept, for whom, and for how long."""

import contextlib
import socket
import time

import pytest
from harness import CHUNKED, LAST_CHUNK, PATIENCE, chunk, head, reply, request, section
from harness.wire import Peer

SEARCH = [{"match": "POST /search", "read_only": True}]


class Shop:
    """A dependency whose next reply the test sets, behind a sidecar that keeps copies."""

    def __init__(self, rig, stale="5m", **keys):
        self.next = None
        self.backend = rig.backend(lambda _: self.next)
        keys = {"retry": False, "breaker": False, "fallback": [{"stale": stale}], **keys}
        self.sidecar = rig.proxy(self.backend, **keys)

    def answers(self, data, *arguments, **options):
        self.next = data
        return self.sidecar.call(*arguments, **options)

    def fails(self, *arguments, **options):
        return self.answers(reply(500), *arguments, **options)

    def has_copy(self, *arguments, **options):
        got = self.fails(*arguments, **options)
        assert (got.status == 500) == (got["Ballast-Degraded"] is None)
        return got["Ballast-Degraded"] == "stale"


@pytest.mark.parametrize("failure, keys, reason", [
    (reply(503), {}, "failed"), (None, {}, "connection-lost"), (b"", {"timeout": "1s"}, "timeout"),
    (reply(), {"rate_limit": {"rate": "1/h"}}, "rate-limited"),
], ids=["5xx", "lost", "timeout", "refused"])
def test_a_copy_answers_after_any_failure(rig, failure, keys, reason):
    shop = Shop(rig, **keys)
    shop.answers(reply(203, b"prices", {"Age": 100, "ETag": '"1"', "X-Request-Id": "first"}))
    got = shop.answers(failure)
    assert (got.status, got.body, got["ETag"], got["X-Request-Id"]) == (203, b"prices", '"1"', None)
    assert (got["Ballast-Degraded"], got.reason) == ("stale", reason)
    assert 100 + (reason == "timeout") <= int(got["Age"]) < 100 + PATIENCE


def test_a_copy_expires(rig):
    shop = Shop(rig, "50ms")
    shop.answers(reply())
    time.sleep(0.1)
    assert not shop.has_copy()


def test_workers_share_the_copies(rig):
    backend = rig.backend()
    sidecar = rig.sidecar(threads=3, dependencies={"d": section(backend, retry=False, fallback=[{"stale": "5m"}])})
    sidecar.begin().read_reply()
    backend.close()
    assert [got["Ballast-Degraded"] for got in sidecar.together(12)] == ["stale"] * 12


def test_any_difference_between_requests_keeps_their_copies_apart(rig):
    shop = Shop(rig, stale_ignores=["X-Noise"])
    names = ["Authorization", "Cookie", "X-Odd-Identity", "Host", "Accept", "baggage"]
    askers = [{}, *({name: f"user={user}"} for name in names for user in (1, 2)), {"A": "1", "B": "2"}, {"A": "1B2"}]
    for number, fields in enumerate(askers):
        assert not shop.has_copy(fields=fields)
        shop.answers(reply(body=b"%d" % number), fields=fields)
    assert [int(shop.fails(fields=fields).body) for fields in askers] == list(range(len(askers)))
    assert not shop.has_copy(target="/?a") and not shop.has_copy("OPTIONS") and not shop.has_copy(body=b"a")
    noise = {"traceparent": "1", "X-Request-ID": "2", "x-noise": "3", "Ballast-Retries": "1", "baggage": "ballast=r1"}
    assert int(shop.fails(fields={"b": "2", "a": "1", **noise}).body) == len(askers) - 2


def test_the_tenants_header_cannot_be_ignored(rig):
    shop = Shop(rig, rate_limit={"rate": "1000/s", "per": "header:X-Request-Id"})
    shop.answers(reply(), fields={"X-Request-Id": "1"})
    assert [shop.has_copy(fields={"X-Request-Id": tenant}) for tenant in "12"] == [True, False]


def test_tenants_by_address_have_their_own_copies(rig):
    shop = Shop(rig, rate_limit={"rate": "1000/s", "per": "address"})

    def status_from(host):
        with contextlib.closing(Peer(socket.create_connection(shop.sidecar.address, PATIENCE, (host, 0)))) as peer:
            return peer.send(request()).read_reply().status

    shop.next = reply()
    status_from("127.0.0.1")
    shop.next = reply(500)
    assert [status_from(host) for host in ("127.0.0.1", "127.0.0.2")] == [200, 500]


def test_vary_holds_even_for_ignored_fields(rig):
    shop = Shop(rig, stale_ignores=["Accept-Language"])
    shop.answers(reply(fields={"Vary": "Origin, accept-language"}), fields={"Accept-Language": "de"})
    askers = [{"Accept-Language": "de"}, {"Accept-Language": "fr"}, {}]
    assert [shop.has_copy(fields=fields) for fields in askers] == [True, False, False]


def test_a_refused_read_waits_for_the_body_that_its_key_needs(rig):
    shop = Shop(rig, routes=SEARCH, rate_limit={"rate": "1/h"})
    shop.answers(reply(body=b"found"), "POST", "/search", {"Host": "localhost"}, b"apples")
    for rest, status in [(b"les", 200), (b"end", 429)]:
        client = shop.sidecar.begin("POST", "/search", {"Accept-Encoding": "identity", "Content-Length": 6})
        assert client.send(b"app").silent_for(0.05)
        assert client.send(rest).read_reply().status == status


def test_a_read_whose_body_is_too_large_has_no_copy(rig):
    shop = Shop(rig, routes=SEARCH)
    shop.answers(reply(), "POST", "/search", body=b"a" * 100_000)
    assert not any(shop.has_copy("POST", "/search", body=body) for body in (b"a" * 100_000, b"b" * 100_000, b""))


def test_a_reply_that_cannot_be_kept_drops_the_earlier_copy(rig):
    shop = Shop(rig, stale_limit="80KiB")
    controls = ["no-store", "public, No-Cache", 'no-cache="X"', "private", "must-revalidate", "s-maxage=0, max-age=99",
                "proxy-revalidate, max-age=soon"]
    fields = [{"Set-Cookie": "a=1"}, {"Vary": "Origin, *"}, {"Vary": "Ballast-Priority"}, {"Ballast-Degraded": "stale"},
              {"Cache-Control": "s-maxage=60", "Age": 60}, *({"Cache-Control": control} for control in controls)]
    chunked = head("HTTP/1.1 200 OK", CHUNKED)
    for data in [*(reply(fields=one) for one in fields), *map(reply, (206, 302, 401, 403, 404, 410)),
                 reply(body=b"x" * 20_000), chunked + chunk(b"x" * 5000) * 4 + LAST_CHUNK,
                 chunked + chunk(b"x") + b"0\r\nChecksum: 1\r\n\r\n",
                 head("HTTP/1.1 200 OK", {**CHUNKED, "Content-Type": "text/event-stream"}) + LAST_CHUNK]:
        shop.answers(reply())
        assert shop.has_copy()
        shop.answers(data)
        assert not shop.has_copy(), data[:200]


def test_partial_conditional_and_no_store_requests_leave_no_copy(rig):
    shop = Shop(rig)
    for fields in ({"Range": "bytes=0-"}, {"If-None-Match": '"1"'}, {"Cache-Control": "no-store"}):
        shop.answers(reply(), fields=fields)
        assert not shop.has_copy(fields=fields)


def test_what_must_be_revalidated_serves_only_while_it_is_fresh(rig):
    shop = Shop(rig)
    for target, control in [("/long", "must-revalidate, max-age=3600"), ("/short", "s-maxage=1"), ("/", "max-age=0")]:
        shop.answers(reply(fields={"Cache-Control": control}), target=target)
    time.sleep(1.05)
    assert [shop.has_copy(target=target) for target in ("/long", "/short", "/")] == [True, False, True]


def test_a_private_reply_is_kept_under_its_credentials(rig):
    shop = Shop(rig)
    shop.answers(reply(fields={"Cache-Control": "private"}), fields={"Authorization": "1"})
    assert [shop.has_copy(fields={"Authorization": user}) for user in "12"] == [True, False]


def test_a_cut_reply_is_not_kept_and_a_copy_delays_nothing(rig):
    backend = rig.listener()
    sidecar = rig.proxy(backend, retry=False, fallback=[{"stale": "5m"}])
    for body, ending in [(b"whole", LAST_CHUNK), (b"cut", b"")]:
        client, upstream = sidecar.begin(fields={"Connection": "close"}), backend.take_request()
        upstream.send(head("HTTP/1.1 200 OK", {**CHUNKED, "Connection": "close"}) + chunk(body))
        assert (client.read_head().status, client.read_chunk()) == (200, body)
        upstream.send(ending).close()
        assert client.read_to_close() == ending
    backend.close()
    assert sidecar.begin().read_reply().body == b"whole"


def test_a_successful_write_drops_everyones_copies_of_its_target(rig):
    shop = Shop(rig, routes=[{"match": "PUT /*", "fallback": "off"}])
    reads = [("GET", "/a", {"Cookie": "1"}), ("GET", "/a", {"Cookie": "2"}), ("GET", "/ab", {})]
    for read in reads:
        shop.answers(reply(), *read)
    for status, expected in [(403, [True] * 3), (200, [False, False, True])]:
        shop.answers(reply(status), "PUT", "/a")
        assert [shop.has_copy(*read) for read in reads] == expected


def test_a_copy_answers_a_write_only_if_its_route_sets_it(rig):
    shop = Shop(rig, routes=[{"match": "POST /token", "fallback": [{"stale": "5m"}]}])
    for target, expected in [("/orders", False), ("/token", True)]:
        shop.answers(reply(), "POST", target, body=b"1")
        assert shop.has_copy("POST", target, body=b"1") == expected


def test_a_copy_for_head_has_a_length_and_no_body(rig):
    shop = Shop(rig)
    shop.answers(head("HTTP/1.1 200 OK", {"Content-Length": 9_000_000_000}), "HEAD")
    got = shop.answers(None, "HEAD")
    assert (got["Ballast-Degraded"], got["Content-Length"]) == ("stale", "9000000000")
    assert not shop.has_copy()


def test_a_large_copy_reaches_a_slow_caller_whole(rig):
    shop, body = Shop(rig, stale_limit="128MiB"), bytes(range(256)) * 40_000
    shop.next = reply(body=body)
    shop.sidecar.begin().read_reply()
    shop.next = None
    client = shop.sidecar.begin()
    got = client.read_head()
    time.sleep(0.1)
    assert client.read_body(got).body == body


def test_the_least_recently_used_copies_make_room(rig):
    shop = Shop(rig, stale_limit="80KiB")
    for number in range(20):
        shop.answers(reply(body=b"x" * 8000), target=f"/{number}")
        assert shop.has_copy(target="/0")
    assert [shop.has_copy(target=target) for target in ("/1", "/19")] == [False, True]
