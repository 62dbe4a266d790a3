"""Ways around a key or a fence, by fallbacks, paths, reloads and slow stores. None may work."""

import json
import signal
import sqlite3
import time

import pytest
from harness import CHUNKED, PATIENCE, answer, chunk, eventually, free_address, head, section
from harness.payments import HOLD, LOOPBACK, SQLITE, assert_ran, assert_replayed, begin_paying, guard, pay
from harness.payments import pay_until_decided, shop

QUEUE = [{"queue": {}}]


def reload_without(sidecar, key):
    """Returns why the reload was refused, if it was."""
    config = json.loads(sidecar.path.read_text())
    del config["dependencies"]["bank"][key]
    sidecar.path.write_text(json.dumps(config))
    sidecar.process.send_signal(signal.SIGHUP)
    eventually(lambda: sidecar.metric("reloads_total") > 0)
    return json.loads(sidecar.admin.call(target="/api/status").body)["reloads"]["problem"]


@pytest.mark.parametrize("keys", [{"idempotency": True}, {"fence": {"lease": "primary"}}])
def test_a_guarded_write_is_not_queued_at_another_dependency(rig, keys):
    sidecar = rig.sidecar(store=SQLITE, dependencies={
        "first": section(free_address(), fallback=[{"dependency": "second"}], retry=False, **keys),
        "second": section(free_address(), fallback=QUEUE, retry=False, **keys)})
    assert pay(sidecar["first"], fields={"Ballast-Fence": "1"}).reason == "unreachable"
    assert pay(sidecar["second"], fields={"Ballast-Fence": "1"}).status == 202


def test_no_spelling_of_a_path_gets_past_a_guard(rig):
    till, sidecar = shop(rig, routes=[{"match": "POST /hooks/*", "idempotency": False},
                                      {"match": "POST /pay", "idempotency": {"required": True}, "fallback": QUEUE}])
    assert [pay(sidecar, target=target).status for target in ("/hooks/../pay", "//pay", "/pay/", "/Pay")] == [400] * 4
    assert till.charges == 0
    assert_ran(pay(sidecar, target="/other//a%20b"), 1)


def test_two_sites_without_credentials_do_not_share_a_reply(rig):
    _, sidecar = shop(rig)
    assert_ran(pay(sidecar, fields={"Host": "acme.test"}), 1)
    assert pay(sidecar, fields={"Host": "globex.test"}).reason == "key-other-caller"
    assert_replayed(pay(sidecar, fields={"Host": "ACME.test:8080"}), 1)


def test_an_upload_that_was_answered_early_ends_with_its_place_in_the_fence(rig):
    service = rig.listener()
    sidecar = guard(rig, service, fence={"lease": "primary", "run_limit": "1s"}, timeout="1s", trust=LOOPBACK)
    fields = {"Host": "a", "Ballast-Fence": "1", **CHUNKED}
    writer = sidecar.connect().send(head("POST / HTTP/1.1", fields) + chunk(b"a"))
    upstream = service.accept()
    upstream.read_head()
    upstream.send(head("HTTP/1.1 200 OK", CHUNKED))
    assert upstream.read_to_close() == chunk(b"a") and writer.read_head().status == 200


def test_a_reload_cannot_make_a_queued_write_run_twice(rig):
    address = free_address()
    sidecar = rig.sidecar(store=SQLITE, dependencies={"bank": section(address, idempotency=True, fallback=QUEUE)})
    location = pay(sidecar)["Location"]
    assert reload_without(sidecar, "idempotency") is None
    bank = rig.backend(lambda _: None, port=address.port)
    eventually(lambda: sidecar.call(target=location).reason == "undeliverable")
    assert len(bank.requests) == 1


def test_a_reload_cannot_make_earlier_keys_strangers(rig):
    bank = section(free_address(), idempotency={"scope": "header:X-Account"})
    sidecar = rig.sidecar(store=SQLITE, defaults={"idempotency": True}, dependencies={"bank": bank})
    assert "another `idempotency.scope`" in reload_without(sidecar, "idempotency")


def test_a_store_that_nothing_uses_is_remarked_on(rig):
    sidecar = rig.sidecar(store=SQLITE, defaults={"idempotency": True}, inbound=section(free_address()))
    eventually(lambda: "nothing uses it" in sidecar.stderr)


def test_queued_writes_are_not_stranded_silently(rig):
    sidecar = rig.sidecar(store=SQLITE, dependencies={"bank": section(free_address(), fallback=QUEUE)})
    assert pay(sidecar).status == 202
    eventually(lambda: sidecar.metric("queue_waiting") == 1)
    assert "has queued requests" in reload_without(sidecar, "fallback")
    later = rig.sidecar(store=SQLITE, dependencies={"bank": section(free_address())})
    eventually(lambda: "orders/bank has queued requests" in later.stderr)


def test_a_stop_waits_until_replies_are_stored(rig):
    till, sidecar = shop(rig)
    caller = begin_paying(sidecar, fields=HOLD)
    till.wait_for(1)
    database = sqlite3.connect(rig.folder / "store.db", isolation_level=None)
    database.execute("BEGIN IMMEDIATE")
    till.release()
    assert caller.read_reply().reason == "store-unavailable"
    caller.close()
    sidecar.process.terminate()
    time.sleep(0.5)
    assert "works again" not in sidecar.stderr
    database.close()
    assert sidecar.process.wait(PATIENCE) == 0
    assert_replayed(pay(guard(rig, till)), 1)


def test_a_claim_that_commits_after_it_was_given_up_is_freed(rig, postgres):
    till, sidecar = shop(rig, postgres.fresh_database())
    assert_ran(pay(sidecar, "warm"), 1)
    postgres.sql("ALTER SYSTEM SET synchronous_standby_names = 'absent'; SELECT pg_reload_conf()")
    try:
        time.sleep(0.5)
        assert pay(sidecar).reason == "store-unavailable"
        time.sleep(1)
    finally:
        postgres.sql("ALTER SYSTEM RESET synchronous_standby_names; SELECT pg_reload_conf()")
    assert_ran(pay_until_decided(sidecar), 2)


def test_a_damaged_reply_neither_runs_again_nor_fails_the_store(rig):
    till, sidecar = shop(rig)
    pay(sidecar)
    with sqlite3.connect(rig.folder / "store.db") as database:
        database.execute("UPDATE ballast_keys SET reply = x'ff'")
    assert (pay(sidecar).reason, till.charges, sidecar.metric("store_failures_total")) == ("reply-not-kept", 1, 0)


def test_a_large_replay_reaches_a_slow_reader(rig):
    body = bytes(range(256)) * 32_000
    sidecar = guard(rig, rig.backend(answer(201, body)), idempotency={"max_body": "16MiB"})
    assert pay(sidecar).body == body
    reader = begin_paying(sidecar)
    eventually(lambda: sidecar.metric("writes_total", result="replayed") == 1)
    assert reader.read_reply().body == body


@pytest.mark.parametrize("password", ["Sec/sesame", "12/sesame", "Sec@sesame", "Sec?sesame"])
def test_a_password_that_breaks_its_url_is_not_shown(rig, monkeypatch, password):
    monkeypatch.setenv("SECRET", password)
    store = f"postgres://me:${{SECRET}}@{free_address()}/db"
    done = rig.ballast("run", rig.write({"service": "s", "store": store, "inbound": section(free_address())}))
    assert done.returncode == 1 and "%2F" in done.stderr and "sesame" not in done.stderr
