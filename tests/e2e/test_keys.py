"""Idempotency keys: who runs, what a repeat gets, and what counts as a repeat."""

import concurrent.futures
import contextlib
import json

import pytest
from harness import Rig, assert_made_by_ballast, eventually, free_address, reply, section, statuses
from harness.long_waits import STORIES
from harness.payments import HOLD, LOOPBACK, SQLITE, assert_ran, assert_replayed, begin_paying, guard, keys_command
from harness.payments import listed, open_till, pay, shop


def test_a_repeat_gets_the_first_status_headers_and_body(rig, store):
    first_reply = reply(202, b"\x00\xffreceipt", {"Set-Cookie": "a=1", "set-cookie": "b=2", "X-Name": "caf\xe9"})
    service = rig.backend(lambda _: first_reply)
    sidecar = guard(rig, service, store)
    first, again = pay(sidecar), pay(sidecar)
    assert (first.start, first.body, first.values("Set-Cookie")) == (
        "HTTP/1.1 202 Scripted", b"\x00\xffreceipt", ["a=1", "b=2"])
    assert (again.start, again.body) == (first.start, first.body)
    assert sorted(again.fields) == sorted([*first.fields, ("Idempotent-Replayed", "true")])
    assert [(seen["Idempotency-Key"], seen.body) for seen in service.requests] == [("k", b"100")]
    assert [sidecar.metric("writes_total", dependency="inbound", result=kind) for kind in ("ran", "replayed")] == [1, 1]


def test_a_crowd_across_sidecars_and_threads_charges_once_for_each_key(rig, store):
    till = open_till(rig)
    sidecars = [rig.sidecar(store=store, threads=2, inbound=section(till, idempotency=True)) for _ in range(2)]
    callers = [(key, begin_paying(sidecar, f"k{key}")) for _ in range(3) for key in range(20) for sidecar in sidecars]
    answers = [(key, caller.read_reply()) for key, caller in callers]
    assert sorted(seen["Idempotency-Key"] for seen in till.requests) == sorted(f"k{key}" for key in range(20))
    assert {got.reason for _, got in answers} <= {None, "key-in-progress"}
    assert len({(key, got.body) for key, got in answers if got.status == 201}) == 20


def test_the_claim_is_stored_before_the_request_and_the_result_before_the_reply(rig, store):
    seen_running = []
    service = rig.backend(lambda _: seen_running.extend(listed(rig, sidecar, "--running")) or reply(201, b"charge 1"))
    sidecar = guard(rig, service, store)
    assert_ran(pay(sidecar), 1)
    sidecar.kill()
    sidecar.restart()
    assert_replayed(pay(sidecar), 1)
    assert (seen_running, len(service.requests)) == (["k"], 1)


def test_another_method_target_or_body_is_refused_and_learns_nothing(rig, store):
    till, sidecar = shop(rig, store)
    pay(sidecar)
    for change in {"method": "PUT"}, {"target": "/refund"}, {"target": "/pay?x"}, {"body": b"999"}, {"body": b""}:
        got = pay(sidecar, **change)
        assert_made_by_ballast(got, 422, "key-mismatch", "no")
        assert b"charge" not in got.body and got["Location"] is None
    assert_replayed(pay(sidecar), 1)
    assert (till.charges, sidecar.metric("writes_total", result="key-mismatch")) == (1, 5)


def test_other_credentials_are_refused_with_a_warning_against_a_new_key(rig):
    till, sidecar = shop(rig)
    names = ["Authorization", "Cookie", "X-Api-Key", "X-Auth-Token", "X-Session-Id", "X-Hub-Signature-256", "X-User",
             "Stripe-Account", "x-tenant-id", "Client-Secret", "apikey"]
    for number, name in enumerate(names, start=1):
        assert_ran(pay(sidecar, name, {name: "mine"}), number)
        for fields in {name: "yours"}, {}:
            got = pay(sidecar, name, fields)
            assert (name, got.status, got.reason) == (name, 422, "key-other-caller")
            assert b"charge" not in got.body and "new key" in json.loads(got.body)["detail"]
        assert_replayed(pay(sidecar, name, {name.upper(): "mine"}), number)
    assert till.charges == len(names)


def test_what_changes_between_tries_of_one_request_is_no_mismatch(rig):
    _, sidecar = shop(rig)
    pay(sidecar, fields={"Authorization": "a", "Cookie": "c", "User-Agent": "one", "traceparent": "1"})
    fields = {"Cookie": "c", "Authorization": "a", "User-Agent": "two", "traceparent": "2", "X-Request-Id": "2",
              "Ballast-Timeout": "9000", "Connection": "Keep-Alive"}
    assert_replayed(pay(sidecar, fields=fields), 1)


def test_credentials_can_be_named(rig):
    _, sidecar = shop(rig, idempotency={"credentials": ["X-Who"]})
    pay(sidecar, fields={"X-Who": "a", "Authorization": "old"})
    assert_replayed(pay(sidecar, fields={"X-Who": "a", "Authorization": "refreshed"}), 1)
    assert pay(sidecar, fields={"X-Who": "b", "Authorization": "old"}).reason == "key-other-caller"


def test_a_scope_gives_each_account_its_own_keys(rig, store):
    till, sidecar = shop(rig, store, idempotency={"scope": "header:X-Shop"})
    for check in assert_ran, assert_replayed:
        check(pay(sidecar, "bc", {"X-Shop": "a"}), 1)
        check(pay(sidecar, "bc", {"X-Shop": "b"}), 2)
        check(pay(sidecar, "c", {"X-Shop": "ab"}), 3)
    for fields in {}, {"X-Shop": ""}, {"X-Shop": "a", "x-shop": "b"}:
        assert_made_by_ballast(pay(sidecar, fields=fields), 400, "bad-key", "no")
    assert till.charges == 3


def test_a_scope_that_is_a_secret_is_not_stored(rig):
    _, sidecar = shop(rig, idempotency={"scope": "header:X-Api-Key"})
    for number, secret in enumerate(["hunter2", "hunter3"], start=1):
        assert_ran(pay(sidecar, fields={"X-Api-Key": secret}), number)
    printed = keys_command(rig, sidecar, "list", "--all").stdout
    assert printed.count("POST /pay") == 2 and "hunter" not in printed


@pytest.mark.parametrize("trust, reason", [(LOOPBACK, None), ([], "key-other-caller")])
def test_only_a_trusted_peers_scope_stands_in_for_credentials(rig, trust, reason):
    till, sidecar = shop(rig, idempotency={"scope": "header:X-Shop"}, trust=trust)
    pay(sidecar, fields={"X-Shop": "a", "Authorization": "old"})
    assert pay(sidecar, fields={"X-Shop": "a", "Authorization": "refreshed"}).reason == reason
    assert till.charges == 1


def test_services_and_dependencies_that_share_a_store_do_not_share_keys(rig):
    till = open_till(rig)
    clients = []
    for service in "orders", "refunds":
        sidecar = rig.sidecar(service=service, store=SQLITE, inbound=section(till, idempotency=True),
                              dependencies={"bank": section(till, idempotency=True)})
        clients += [sidecar["inbound"], sidecar["bank"]]
    for check in assert_ran, assert_replayed:
        for number, client in enumerate(clients, start=1):
            check(pay(client), number)


def test_quoted_and_bare_keys_are_the_same_key_and_case_matters(rig):
    _, sidecar = shop(rig)
    assert_ran(pay(sidecar, "order 1"), 1)
    assert_replayed(pay(sidecar, '"order 1"'), 1)
    assert_ran(pay(sidecar, 'a"b\\c'), 2)
    assert_replayed(pay(sidecar, r'"a\"b\\c"'), 2)
    assert_ran(pay(sidecar, "Order 1"), 3)


def test_a_key_is_any_1_to_255_bytes(rig, store):
    till, sidecar = shop(rig, store)
    for number, key in enumerate(["k" * 255, '"' + "q" * 255 + '"', "\xff\xfe", "'; DROP TABLE ballast_keys; --"], 1):
        assert_ran(pay(sidecar, key), number)
        assert_replayed(pay(sidecar, key), number)
    for key, fields in ("k" * 256, {}), ("", {}), ('""', {}), ("a", {"idempotency-key": "b"}):
        assert_made_by_ballast(pay(sidecar, key, fields), 400, "bad-key", "no")
    assert till.charges == 4


def test_reads_and_writes_without_a_key_are_not_guarded(rig):
    till, sidecar = shop(rig, routes=[{"match": "POST /search", "read_only": True}])
    for _ in range(2):
        pay(sidecar, None)
        pay(sidecar, method="GET", body=None)
        pay(sidecar, target="/search")
    assert (till.charges, listed(rig, sidecar, "--all"), sidecar.metric("writes_total")) == (6, [], 0)


def test_required_refuses_every_write_without_a_key(rig):
    till, sidecar = shop(rig, idempotency={"required": True})
    for method in "POST", "PUT", "PATCH", "DELETE":
        assert_made_by_ballast(pay(sidecar, None, method=method), 400, "key-required", "no")
    assert (sidecar.call().status, pay(sidecar).status, till.charges) == (201, 201, 2)


def test_a_guarded_route_holds_however_its_path_is_spelt(rig):
    till, sidecar = shop(rig, idempotency=False, routes=[{"match": "POST /pay", "idempotency": {"required": True}}])
    for target in "/pay", "/%70ay", "//pay", "/x/../pay":
        assert pay(sidecar, None, target=target).reason == "key-required"
    assert statuses([pay(sidecar, target="/other"), pay(sidecar, target="/other")]) == [201, 201]
    assert till.charges == 2


def test_a_repeat_during_the_first_is_told_to_come_back(rig, store):
    till, sidecar = shop(rig, store)
    first = begin_paying(sidecar, fields=HOLD)
    till.wait_for(1)
    got = pay(sidecar)
    assert (got.status, got.reason) == (409, "key-in-progress") and int(got["Retry-After"]) >= 1
    assert pay(sidecar, body=b"999").reason == "key-mismatch"
    till.release()
    assert_ran(first.read_reply(), 1)
    assert_replayed(pay(sidecar), 1)


def test_a_repeat_can_wait_for_the_first_on_any_sidecar(rig, store):
    till = open_till(rig)
    here, there = (guard(rig, till, store, idempotency={"in_progress": "wait"}) for _ in range(2))
    first = begin_paying(here, fields=HOLD)
    till.wait_for(1)
    waiters = [begin_paying(here), begin_paying(there)]
    begin_paying(here).close()
    eventually(lambda: pay(there, fields={"Ballast-Timeout": "150"}).reason == "key-in-progress")
    assert all(waiter.silent_for(0) for waiter in waiters)
    till.release()
    assert_ran(first.read_reply(), 1)
    for waiter in waiters:
        assert_replayed(waiter.read_reply(), 1)
    assert till.charges == 1


def test_one_waiter_runs_if_the_first_frees_the_key(rig):
    till, sidecar = shop(rig, idempotency={"in_progress": "wait"})
    first = begin_paying(sidecar, fields={**HOLD, "X-Status": 429})
    till.wait_for(1)
    waiters = [begin_paying(sidecar) for _ in range(3)]
    till.release()
    assert first.read_reply().status == 429
    assert [waiter.read_reply().body for waiter in waiters] == [b"charge 2"] * 3


@pytest.mark.parametrize("keys, freeing", [({}, {401, 403, 429}), ({"not_kept": [503]}, {503})])
def test_every_reply_is_kept_but_those_that_did_nothing(rig, keys, freeing):
    _, sidecar = shop(rig, idempotency=keys or True)
    for status in 302, 400, 401, 402, 403, 404, 409, 429, 500, 503:
        assert pay(sidecar, f"k{status}", {"X-Status": status}).status == status
        assert pay(sidecar, f"k{status}").status == (201 if status in freeing else status)


def test_a_request_that_was_never_sent_frees_its_key(rig, store):
    lonely = guard(rig, free_address(), store)
    for _ in range(2):
        assert_made_by_ballast(pay(lonely), 502, "unreachable", "no")
    _, sidecar = shop(rig, store)
    assert_ran(pay(sidecar, body=b"another amount"), 1)


def test_ballasts_own_refusal_is_not_kept_and_does_not_hide_a_replay(rig):
    till, sidecar = shop(rig, bulkhead={"limit": 1})
    pay(sidecar, "done")
    busy = begin_paying(sidecar, "busy", HOLD)
    till.wait_for(2)
    assert_made_by_ballast(pay(sidecar), 503, "bulkhead-full", "no")
    assert_replayed(pay(sidecar, "done"), 1)
    assert pay(sidecar, "busy").reason == "key-in-progress"
    till.release()
    busy.read_reply()
    assert_ran(pay(sidecar), 3)


def test_replays_and_refused_keys_are_no_evidence_against_the_service(rig):
    till, sidecar = shop(rig, breaker={"min_calls": 4, "window": 4})
    for _ in range(6):
        assert pay(sidecar, fields={"X-Status": 500}).status == 500
        assert pay(sidecar, body=b"999").status == 422
    assert_ran(pay(sidecar, "next"), 2)
    assert sidecar.metric("endpoint_attempts_total") == till.charges


def test_the_access_log_tells_a_run_from_a_replay_and_a_refusal(rig):
    sidecar = rig.sidecar(store=SQLITE, access_log="stdout", inbound=section(open_till(rig), idempotency=True))
    for body in b"100", b"100", b"999":
        pay(sidecar, body=body)
    eventually(lambda: sidecar.stdout.count("\n") == 3)
    lines = map(json.loads, sidecar.stdout.splitlines())
    assert [(line["status"], line["reason"], line["attempts"]) for line in lines] == [
        (201, "ok", 1), (201, "replayed", 0), (422, "key-mismatch", 0)]


@pytest.fixture(scope="module", autouse=True)
def endings(request, tmp_path_factory):
    """Starts the selected cases of the next test with this file's first test, so that they all wait meanwhile."""
    def play(story, folder, server):
        with server.temporary_database() if server else contextlib.nullcontext(SQLITE) as store, Rig(folder) as rig:
            story(rig, store)

    cases = [(item.callspec.params["story"], item.callspec.params["kind"])
             for item in request.session.items if item.function is test_after_a_long_wait]
    servers = {kind: request.getfixturevalue(kind) for _, kind in cases if kind == "postgres"}
    with concurrent.futures.ThreadPoolExecutor(2 * len(STORIES)) as pool:
        yield {(story, kind): pool.submit(play, story, tmp_path_factory.mktemp(kind), servers.get(kind))
               for story, kind in cases}


@pytest.mark.parametrize("kind", ["sqlite", "postgres"])
@pytest.mark.parametrize("story", STORIES)
def test_after_a_long_wait(endings, story, kind):
    endings[story, kind].result()
