"""The sidecar and its store: starting, outages, versions and passwords."""

import contextlib
import json
import sqlite3
import stat

import pytest
from harness import answer, assert_made_by_ballast, eventually, free_address, reply, section
from harness.backend import Listener
from harness.payments import HOLD, LOOPBACK, SQLITE, assert_ran, assert_replayed, begin_paying, guard, keys_command
from harness.payments import open_till, pay, pay_until_decided, shop
from servers import Postgres
from test_reload import hosts  # noqa: F401

OPEN = {"on_store_failure": "open"}


def absent_store():
    return f"postgres://ballast@{free_address()}/orders"


def run_to_its_end(rig, **keys):
    inbound = section(free_address(), idempotency=True)
    return rig.ballast("run", rig.write({"service": "orders", "admin": False, "inbound": inbound, **keys}))


def store_status(sidecar):
    return json.loads(sidecar.admin.call(target="/api/status").body)["store"]


def in_sqlite(path, statement):
    with contextlib.closing(sqlite3.connect(path, isolation_level=None)) as database:
        return database.execute(statement).fetchall()


@pytest.fixture
def fragile(tmp_path):
    """A PostgreSQL server that the test may stop."""
    with Postgres(tmp_path, fsync="off") as server:
        yield server


def test_a_store_must_be_named(rig):
    done = run_to_its_end(rig)
    assert done.returncode == 2 and "sqlite:" in done.stderr and "postgres://" in done.stderr


def test_a_file_that_cannot_be_a_store_stops_the_start_and_is_left_alone(rig):
    notes = rig.write("not a database, but long enough to be taken for the start of one\n" * 20)
    for path in "absent/store.db", notes.name:
        done = run_to_its_end(rig, store=f"sqlite:{path}")
        assert done.returncode == 1 and path in done.stderr
    assert notes.read_text().count("not a database") == 20


def test_a_new_file_is_private_and_holds_no_credentials_or_requests(rig):
    _, sidecar = shop(rig)
    pay(sidecar, fields={"Authorization": "Bearer hunter2"}, body=b"card=4242", target="/pay?pin=9876")
    files = [path for path in rig.folder.glob("store.db*") if path.stat().st_size]
    assert {stat.S_IMODE(path.stat().st_mode) for path in files} == {0o600}
    stored = b"".join(path.read_bytes() for path in files)
    assert b"charge 1" in stored and not any(secret in stored for secret in (b"hunter2", b"card=", b"pin="))


def test_a_large_reply_is_kept_apart_from_the_keys(rig):
    service = rig.backend(answer(body=bytes(100_000)))
    pay(guard(rig, service))
    sizes = "SELECT (SELECT length(reply) FROM ballast_keys), (SELECT length(reply) FROM ballast_large_replies)"
    [(beside_the_key, apart)] = in_sqlite(rig.folder / "store.db", sizes)
    assert beside_the_key < 100 and apart > 100_000


def test_a_newer_schema_is_refused_by_the_sidecar_and_by_commands(rig, store, postgres):
    _, sidecar = shop(rig, store)
    sidecar.stop()
    upgrade = "INSERT INTO ballast_schema VALUES (99)"
    if store.startswith("sqlite:"):
        in_sqlite(store.removeprefix("sqlite:"), upgrade)
    else:
        postgres.sql(upgrade, store)
    for done in rig.ballast("run", sidecar.path), keys_command(rig, sidecar, "list"):
        assert done.returncode == 1 and "version 99" in done.stderr and "upgrade Ballast" in done.stderr


def test_the_password_comes_from_the_environment_and_is_shown_nowhere(rig, postgres, monkeypatch):
    postgres.sql("CREATE ROLE cashier LOGIN PASSWORD 'right-hunter2'; CREATE DATABASE tills OWNER cashier")
    url = postgres.url_of("tills").replace("ballast@", "cashier@")
    for password, status, said in ("right-hunter2", 201, "No key"), ("wrong-hunter2", 503, "authentication failed"):
        monkeypatch.setenv("PGPASSWORD", password)
        _, sidecar = shop(rig, url)
        got, command = pay(sidecar), keys_command(rig, sidecar, "list")
        assert got.status == status and said in command.stdout + command.stderr
        pages = [sidecar.admin.call(target=page).body.decode() for page in ("/api/status", "/metrics")]
        shown = [*pages, got.body.decode(), sidecar.stderr, command.stderr, rig.ballast("status", sidecar.path).stdout]
        assert not any("hunter2" in text for text in shown)
    assert "authentication failed" in sidecar.stderr and b"cashier" not in got.body


def test_hosts_that_refuse_or_stay_silent_are_passed_over(rig, postgres):
    silent, url = rig.listener(), rig.enter_context(postgres.temporary_database())
    url = url.replace("@127.0.0.1", f"@{free_address()},{silent.address},localhost")
    done = rig.ballast("lease", "run", "job", "--store", f"{url}?connect_timeout=1", "--", "true")
    assert done.returncode == 0 and silent.called_within(0), done
    for limit, said in ("1", "did not answer in time"), ("soon", "whole number of seconds"):
        done = rig.ballast("lease", "show", "job", "--store", f"postgres://{silent.address}/d?connect_timeout={limit}")
        assert done.returncode == 1 and said in done.stderr


def test_a_silent_address_of_a_name_is_passed_over(rig, postgres, hosts):  # noqa: F811
    path, launcher = hosts
    silent = rig.enter_context(contextlib.closing(Listener("::1", postgres.port)))  # which resolvers put first
    path.write_text("::1 store.test\n127.0.0.1 store.test\n")
    url = rig.enter_context(postgres.temporary_database()).replace("127.0.0.1", "store.test")
    sidecar = rig.sidecar(launcher, store=f"{url}?connect_timeout=1", inbound=section(open_till(rig), idempotency=True))
    assert_ran(pay_until_decided(sidecar), 1)
    assert silent.called_within(0)


def test_a_password_in_a_url_is_refused_without_being_repeated(rig):
    for url in f"postgres://u:hunter2@{free_address()}/d", f"postgres://u@{free_address()}/d?password=hunter2":
        for done in run_to_its_end(rig, store=url), rig.ballast("keys", "list", "--store", url):
            assert done.returncode == 2 and "PGPASSWORD" in done.stderr and "hunter2" not in done.stderr


def test_an_outage_refuses_only_guarded_writes_and_ends_by_itself(rig, fragile):
    url = fragile.url
    till, sidecar = shop(rig, url)
    assert_ran(pay(sidecar, "before"), 1)
    during = begin_paying(sidecar, "during", HOLD)
    till.wait_for(2)
    assert (sidecar.metric("store_up"), store_status(sidecar)["up"]) == (1, True)

    fragile.stop()
    for key in "before", "after":
        assert pay(sidecar, key).reason == "store-unavailable"
    till.release()
    assert_made_by_ballast(during.read_reply(), 503, "store-unavailable", "maybe")
    assert (pay(sidecar, None).status, sidecar.admin.call(target="/ready").status) == (201, 200)
    assert (sidecar.metric("store_up"), store_status(sidecar)["up"]) == (0, False)
    assert sidecar.metric("store_failures_total") > 0
    assert f"{store_status(sidecar)['location']}  down" in rig.ballast("status", sidecar.path).stdout
    _, latecomer = shop(rig, url)

    fragile.start()
    assert_replayed(pay_until_decided(sidecar, "before"), 1)
    assert_replayed(pay_until_decided(sidecar, "during"), 2)
    assert_ran(pay(sidecar, "after"), 4)
    assert_replayed(pay_until_decided(latecomer, "after"), 4)
    assert sidecar.metric("store_up") == 1 and sidecar.metric("store_transactions_total") >= 5


def test_a_connection_that_was_cut_while_idle_costs_no_request(rig, postgres):
    url = rig.enter_context(postgres.temporary_database())
    _, sidecar = shop(rig, url)
    pay(sidecar, "before")
    others = "FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()"
    assert postgres.sql(f"SELECT pg_terminate_backend(pid, 5000) {others}", url).startswith("t")
    assert_ran(pay(sidecar), 2)


@pytest.mark.parametrize("kind", ["sqlite", "postgres"])
def test_a_store_that_hangs_holds_up_no_worker_and_no_caller_past_its_time(rig, request, kind):
    server = request.getfixturevalue("fragile") if kind == "postgres" else None
    till, sidecar = shop(rig, server.url if server else SQLITE)
    with contextlib.ExitStack() as hang:
        if server:
            server.pause()
            hang.callback(server.resume)
        else:
            hang.enter_context(contextlib.closing(sqlite3.connect(rig.folder / "store.db"))).execute("BEGIN IMMEDIATE")
        stuck = begin_paying(sidecar)
        hurried = pay(sidecar, "hurried", {"Ballast-Timeout": 100})
        assert (hurried.status >= 503, hurried["Ballast-Executed"]) == (True, "no")
        assert_ran(pay(sidecar, None), 1)
        assert sidecar.metric("ready") == 1 and stuck.silent_for(0)
    assert_ran(stuck.read_reply(), 2)
    assert_ran(pay_until_decided(sidecar, "hurried"), 3)
    assert till.charges == 3


def test_closed_is_the_default_and_no_fallback_or_breaker_takes_it_for_the_services_fault(rig):
    route = {"match": "POST /pay", "fallback": [{"static": {"status": 200, "body": "fine"}}]}
    till, sidecar = shop(rig, absent_store(), breaker={"min_calls": 2, "window": 2}, routes=[route])
    for _ in range(3):
        assert_made_by_ballast(pay(sidecar), 503, "store-unavailable", "no")
    assert till.charges == 0
    assert_ran(pay(sidecar, None), 1)


def test_open_marks_a_request_and_logs_it_before_it_is_sent(rig):
    log, logged_first = rig.folder / "orders-unguarded.jsonl", []
    service = rig.backend(lambda _: logged_first.append(log.read_text()) or reply(201))
    sidecar = guard(rig, service, absent_store(), idempotency=OPEN)
    got = pay(sidecar, b'k"\xff', {"Authorization": "hunter2"}, target="/pay?pin=hunter2")
    assert (got.status, got["Ballast-Unguarded"], service.requests[0]["Ballast-Unguarded"]) == (
        201, "store-unavailable", "store-unavailable")
    eventually(lambda: log.read_text().count("\n") == 2)
    began, ended = map(json.loads, log.read_text().splitlines())
    assert [json.loads(text) for text in logged_first] == [began]
    assert began["key"].startswith('k"') and (ended["key"], ended["status"]) == (began["key"], 201)
    assert "hunter2" not in log.read_text() and sidecar.metric("writes_total", result="unguarded") == 1


def test_open_lets_nothing_through_that_it_cannot_log(rig):
    till = open_till(rig)
    sidecar = rig.sidecar(store=absent_store(), reconciliation_log="/dev/full", inbound=section(till, idempotency=OPEN))
    assert_made_by_ballast(pay(sidecar), 503, "store-unavailable", "no")
    assert till.charges == 0


def test_open_does_not_open_a_fence_or_a_token(rig):
    routes = [{"match": "/fenced", "fence": {"lease": "primary"}}, {"match": "/form", "one_time_token": True}]
    till, sidecar = shop(rig, absent_store(), idempotency=OPEN, routes=routes, trust=LOOPBACK)
    for target in "/fenced", "/form", "/.ballast/token":
        got = pay(sidecar, fields={"Ballast-Fence": 1, "Ballast-Token": "0" * 80}, target=target)
        assert_made_by_ballast(got, 503, "store-unavailable", "no")
    assert till.charges == 0


def test_a_caller_cannot_mark_its_own_request_as_unguarded(rig):
    till, sidecar = shop(rig, idempotency=OPEN)
    got = pay(sidecar, fields={"Ballast-Unguarded": "store-unavailable"})
    assert (got["Ballast-Unguarded"], till.requests[0]["Ballast-Unguarded"]) == (None, None)
