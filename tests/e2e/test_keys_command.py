"""`ballast keys`."""

import contextlib
import datetime
import json
import sqlite3

from harness import answer, section
from harness.payments import DROP, HOLD, SQLITE, assert_ran, assert_replayed, begin_paying, guard, keys_command
from harness.payments import keys_json, listed, open_till, pay, shop


def test_list_shows_unknown_keys_unless_asked_for_others(rig, store):
    till, sidecar = shop(rig, store)
    assert keys_command(rig, sidecar, "list").stdout == "No key of `orders` has an unknown outcome.\n"
    pay(sidecar, "paid")
    pay(sidecar, "lost", DROP)
    begin_paying(sidecar, "busy", HOLD)
    till.wait_for(3)
    assert [sorted(listed(rig, sidecar, *flag)) for flag in ([], ["--running"], ["--all"], ["--archived"])] == [
        ["lost"], ["busy"], ["busy", "lost", "paid"], []]

    [record] = keys_json(rig, sidecar, "list")["keys"]
    created = datetime.datetime.fromisoformat(record["created"])
    assert abs(datetime.datetime.now(datetime.UTC) - created) < datetime.timedelta(minutes=1)
    heading, row = rig.ballast("keys", "list", "--store", store).stdout.splitlines()
    assert heading.split() == ["ID", "SERVICE", "SCOPE", "KEY", "REQUEST", "STATE", "CREATED", "STATUS"]
    assert row.split() == [record["id"], "orders", "-", "lost", "POST", "/pay", "unknown", record["created"], "-"]


def test_a_list_is_bounded_and_says_when_it_is_cut(rig):
    _, sidecar = shop(rig)
    for caller in [begin_paying(sidecar, f"k{number}") for number in range(101)]:
        caller.read_reply()
    for limit, count, more in ([], 100, True), (["--limit", "101"], 101, False):
        found = keys_json(rig, sidecar, "list", "--all", *limit)
        assert (len(found["keys"]), found["more"]) == (count, more)
    assert "raise --limit" in rig.ballast("keys", "list", sidecar.path, "--all", "--limit", "1").stdout
    for limit in "0", "-1", "100001":
        assert keys_command(rig, sidecar, "list", "--limit", limit).returncode == 2


def test_show_takes_a_key_or_an_id_and_gives_the_reply(rig, store):
    _, sidecar = shop(rig, store)
    pay(sidecar, target="/pay?card=4242")
    record = keys_json(rig, sidecar, "show", "k")
    assert [record[name] for name in ("state", "status", "request", "reruns")] == ["done", 201, "POST /pay", 0]
    assert record["reply"]["body"] == "charge 1" and ["Location", "/charges/1"] in record["reply"]["headers"]
    assert keys_json(rig, sidecar, "show", record["id"]) == record
    text = rig.ballast("keys", "show", "k", sidecar.path).stdout
    assert all(part in text for part in (record["id"], "201 Scripted", "Location: /charges/1", "charge 1"))

    pay(sidecar, "a" * 32)
    assert keys_json(rig, sidecar, "show", "a" * 32)["key"] == "a" * 32
    done = keys_command(rig, sidecar, "show", "nothing")
    assert (done.returncode, done.stdout) == (1, "") and "no key `nothing`" in done.stderr


def test_a_key_in_several_scopes_or_services_must_be_narrowed(rig):
    till = open_till(rig)
    sidecar = rig.sidecar(store=SQLITE, inbound=section(till, idempotency={"scope": "header:X-Shop"}),
                          dependencies={"bank": section(till, idempotency=True)})
    stranger = rig.sidecar(service="orders2", store=SQLITE, inbound=section(till, idempotency=True))
    for client, name in (sidecar["inbound"], "a"), (sidecar["inbound"], "b"), (sidecar["bank"], ""), (stranger, ""):
        pay(client, fields={**DROP, "X-Shop": name})
    records = keys_json(rig, sidecar, "list")["keys"]
    assert {(record["service"], record["scope"]) for record in records} == {
        ("orders", "a"), ("orders", "b"), ("orders/bank", None)}
    for command in ["show", "k"], ["settle", "k", "--free"]:
        done = keys_command(rig, sidecar, *command)
        assert done.returncode == 1 and "several scopes or services" in done.stderr
        assert all(record["id"] in done.stderr for record in records)
    for narrowed in ["--scope", "a"], ["--service", "orders/bank"]:
        assert keys_command(rig, sidecar, "settle", "k", "--free", *narrowed).returncode == 0
    left = json.loads(rig.ballast("keys", "list", "--store", SQLITE, "--json").stdout)["keys"]
    assert {(record["service"], record["scope"]) for record in left} == {("orders", "b"), ("orders2", None)}


def test_a_freed_key_runs_again(rig, store):
    _, sidecar = shop(rig, store)
    pay(sidecar, fields=DROP)
    assert keys_json(rig, sidecar, "settle", "k", "--free")["state"] == "freed"
    assert_ran(pay(sidecar), 2)


def test_a_recorded_reply_is_what_repeats_get(rig, store):
    till, sidecar = shop(rig, store)
    large = bytes(range(256)) * 20
    for key, body, given in ("a", b"charge 1", ["--body", "charge 1"]), ("b", large, ["--body-file", rig.write(large)]):
        pay(sidecar, key, DROP)
        done = keys_command(rig, sidecar, "settle", key, "--status", "201", "--header", "Location: /a:b",
                            "--header", "X-By:hand", *given)
        assert done.returncode == 0, done.stderr
        got = pay(sidecar, key)
        assert (got.start, got["Location"], got["X-By"], got.body) == ("HTTP/1.1 201 Created", "/a:b", "hand", body)
    assert pay(sidecar, "a", {"Authorization": "other"}).reason == "key-other-caller"
    assert (till.charges, listed(rig, sidecar)) == (2, [])


def test_only_an_unknown_outcome_can_be_settled(rig, store):
    till, sidecar = shop(rig, store)
    pay(sidecar, "paid")
    busy = begin_paying(sidecar, "busy", HOLD)
    till.wait_for(2)
    for key, why in ("paid", "already has a result"), ("busy", "still running"):
        for how in ["--free"], ["--status", "500"]:
            done = keys_command(rig, sidecar, "settle", key, *how)
            assert done.returncode == 1 and why in done.stderr
    till.release()
    assert_ran(busy.read_reply(), 2)
    assert_replayed(pay(sidecar, "paid"), 1)


def test_a_settlement_that_makes_no_sound_reply_changes_nothing(rig):
    _, sidecar = shop(rig)
    pay(sidecar, fields=DROP)
    fine = ["--status", "200"]
    for how in ([], ["--free", *fine], ["--body", "x"], ["--status", "100"], ["--status", "204", "--body", "x"],
                [*fine, "--header", "no colon"], [*fine, "--header", "A: b\r\nC: d"],
                [*fine, "--header", "Content-Length: 9"], [*fine, "--body-file", "absent"],
                [*fine, "--body-file", "."], [*fine, "--body-file", "/dev/zero"]):
        done = keys_command(rig, sidecar, "settle", "k", *how)
        assert (how, done.returncode, done.stdout) == (how, 2, "") and done.stderr
    assert listed(rig, sidecar) == ["k"]


def test_other_peoples_bytes_stay_text(rig, store):
    sidecar = guard(rig, rig.backend(answer(body=b"\x1b[2J\rwiped\n", fields={"X-A": "\x9b1m"})), store)
    keys = {b"\xff\x9b2J": r"\xFF\x9B2J", "\u009b2J".encode(): r"\xC2\x9B2J", "a\u202eb".encode(): "a\u202eb",
            'caf\xe9 "{}"'.encode(): 'caf\xe9 "{}"'}
    for key in keys:
        pay(sidecar, key)
    assert sorted(listed(rig, sidecar, "--all")) == sorted(keys.values())
    printed = keys_command(rig, sidecar, "list", "--all").stdout
    for key in keys:
        printed += keys_command(rig, sidecar, "show", key).stdout
    assert printed.count(r"\x1B[2J\x0Dwiped") == len(keys) and "caf\xe9" in printed
    assert printed.replace("\n", "").isprintable()


def test_a_mistyped_store_is_refused_and_not_created(rig, postgres):
    without_store = rig.write({"service": "orders", "inbound": section("127.0.0.1:1")})
    for where, said in (([], "name the store"), (["--store", "sqlite:typo.db"], "does not exist"),
                        (["--store", "typo.db"], "sqlite:PATH"), ([without_store], "has no `store`")):
        done = rig.ballast("keys", "list", *where)
        assert (done.returncode, done.stdout) == (2, "") and said in done.stderr
    assert not list(rig.folder.glob("typo*"))

    with contextlib.closing(sqlite3.connect(rig.folder / "other.db")) as database:
        database.execute("CREATE TABLE orders (id)")
    empty = rig.enter_context(postgres.temporary_database())
    for url in "sqlite:other.db", empty:
        done = rig.ballast("keys", "list", "--store", url)
        assert (done.returncode, done.stdout) == (1, "") and "none of Ballast's tables" in done.stderr
    assert postgres.sql("SELECT count(*) FROM pg_tables WHERE tablename LIKE 'ballast%'", empty) == "0"
