"""The queued fallback: what it takes, and how it delivers."""

import contextlib
import json
import sqlite3
import threading

from harness import answer, assert_made_by_ballast, eventually, free_address, in_turn, reply, section
from harness.queues import Depot, assert_undeliverable, outcome

MIB = 1 << 20
ALICE = {"Idempotency-Key": "k", "Authorization": "Bearer sesame"}


def sent(requests):
    return [(request.method, request.body) for request in requests]


def test_queued_writes_outlive_their_sidecar_and_run_once_in_order(rig, store):
    depot = Depot(rig, store)
    keyed = depot.queue(fields={**ALICE, "Ballast-Timeout": "5000", "baggage": "tier=gold"})
    large = depot.queue(target="/large", body=bytes(range(256)) * (MIB // 256))
    edits = [("PUT", b"1"), ("PATCH", b"2"), ("DELETE", b""), ("PUT", b"3")]
    locations = [depot.queue(method, "/item", body=body) for method, body in edits]
    waiting = depot.sidecar.call(target=keyed)
    assert (waiting.status, json.loads(waiting.body)["state"]) == (202, "waiting")
    assert waiting["Cache-Control"] == "no-store"
    depot.sidecar.kill()

    depot.sidecar, _ = depot.another_sidecar(), depot.another_sidecar()
    requests = depot.open(answer(201, b"done", {"Location": "/orders/1"}))
    for location in (keyed, large, *locations):
        got = depot.outcome(location)
        assert (got.status, got.body, got["Location"], got["Ballast-Queue"]) == (201, b"done", "/orders/1", "delivered")
    assert depot.queue(fields=ALICE) == keyed
    assert depot.listed() == []

    by_target = {request.target: request for request in requests}
    assert len(requests) == len({request["Idempotency-Key"] for request in requests}) == 6
    assert sent(request for request in requests if request.target == "/item") == edits
    assert by_target["/large"].body == bytes(range(256)) * (MIB // 256)
    first = by_target["/orders"]
    assert (first["Idempotency-Key"], first["Authorization"]) == ("k", "Bearer sesame")
    assert "tier=gold" in first["baggage"] and int(first["Ballast-Timeout"]) > 5000


def test_a_repeat_gets_the_same_location_and_nobody_else_does(rig):
    depot = Depot(rig)
    location = depot.queue(fields=ALICE)
    assert depot.queue(fields={**ALICE, "Idempotency-Key": '"k"'}) == location
    for got, reason in [(depot.write(fields=ALICE, body=b"two"), "key-mismatch"),
                        (depot.write(fields=ALICE, body=bytes(MIB + 1)), "key-mismatch"),
                        (depot.write(fields={**ALICE, "Authorization": "Bearer other"}), "key-other-caller")]:
        assert (got.status, got.reason, got["Location"]) == (422, reason, None)
    assert len(depot.listed()) == 1
    for unknown in ("0" * 32, "x", ""):
        assert_made_by_ballast(depot.sidecar.call(target=f"/.ballast/queue/{unknown}"), 404, "not-queued", "no")
    assert depot.sidecar.call("DELETE", location).status == 405


def test_what_the_queue_cannot_take_goes_to_the_next_fallback_or_fails(rig):
    spare = [{"queue": {"max": 1}}, {"static": {"status": 200, "body": "spare"}}]
    depot = Depot(rig, fallback=spare[:1], routes=[{"match": "POST /events", "fallback": spare}])
    assert_made_by_ballast(depot.sidecar.call(), 502, "unreachable", "no")
    too_large = depot.sidecar.begin("POST", "/", {"Content-Length": MIB + 1, "Expect": "100-continue"}).read_reply()
    assert_made_by_ballast(too_large, 502, "unreachable", "no")
    depot.queue("PUT", "/item", body=[b"in", b"chunks"])
    assert_made_by_ballast(depot.write(), 502, "unreachable", "no")
    assert depot.write(target="/events").body == b"spare"
    assert_made_by_ballast(depot.write("PUT", "/item"), 503, "queue-full", "no")
    assert depot.sidecar.metric("queue_events_total", event="full") == 3
    eventually(lambda: depot.sidecar.metric("queue_waiting", dependency="depot") == 1)
    assert "UNDELIVERABLE" in rig.ballast("status", depot.sidecar.path).stdout


def test_without_its_store_it_promises_nothing(rig):
    depot = Depot(rig, f"postgres://ballast@{free_address()}/queue")
    assert_made_by_ballast(depot.write(fields=ALICE), 502, "unreachable", "no")
    assert_made_by_ballast(depot.sidecar.call(target="/.ballast/queue/" + "0" * 32), 503, "store-unavailable", "no")
    depot.open()
    assert depot.write("PUT").status == 201


def test_a_sent_write_is_queued_only_if_idempotent_and_later_ones_wait_behind_it(rig):
    depot = Depot(rig)
    requests = depot.open(in_turn(reply(503), reply(503), reply(503), reply(200)))
    assert depot.write().status == 503
    depot.queue("PUT", "/item", body=b"old")
    last = depot.queue("PUT", "/item", body=b"new")
    assert depot.outcome(last).status == 200
    assert [request.body for request in requests] == [b"one", b"old", b"old", b"old", b"new"]
    assert requests[2]["Idempotency-Key"] == requests[3]["Idempotency-Key"] is not None
    assert depot.write("PUT", "/item")["Ballast-Degraded"] is None


def test_what_cannot_be_delivered_is_kept_for_an_operator(rig, store):
    depot = Depot(rig, store, routes=[{"match": "PUT /old", "fallback": [{"queue": {"max_age": "1ms"}}]}])
    lost = depot.queue(target="/lost?token=sesame", fields=ALICE)
    failed, refused, invalid, huge = (depot.queue(target=f"/{name}") for name in ("500", "401", "400", "huge"))
    old = depot.queue("PUT", "/old")
    assert_undeliverable(depot.outcome(old), "too-old", "no")
    script = {"/500": reply(500), "/401": reply(401), "/400": reply(400), "/huge": reply(201, bytes(2 * MIB))}
    requests = depot.open(lambda request: script.get(request.target))

    assert_undeliverable(depot.outcome(lost), "outcome-unknown", "maybe")
    assert_undeliverable(depot.outcome(failed), "outcome-unknown", "maybe")
    assert_undeliverable(depot.outcome(refused), "caller-fault", "no")
    assert (depot.outcome(invalid).status, depot.outcome(huge).reason) == (400, "reply-not-kept")
    assert_undeliverable(depot.write(target="/lost?token=sesame", fields=ALICE), "outcome-unknown", "maybe")
    assert [entry["request"] for entry in depot.listed()] == ["POST /lost", "POST /500", "POST /401", "PUT /old"]
    for shown in (depot.command("list"), depot.command("show", lost), depot.command("show", lost, "--json")):
        assert "POST /lost" in shown.stdout and "sesame" not in shown.stdout
    assert depot.command("show", lost, "--body").stdout == "one"
    assert "would then run twice" in depot.command("retry", lost).stderr
    assert "undo a later write" in depot.command("retry", old).stderr
    assert "has been delivered" in depot.command("retry", invalid).stderr
    assert len(requests) == 5

    script["/500"] = reply(201)
    assert depot.command("retry", failed, "--force").returncode == depot.command("drop", lost).returncode == 0
    assert depot.outcome(failed).status == 201
    assert depot.sidecar.call(target=lost).status == 404


def test_a_death_in_mid_delivery_repeats_only_what_is_idempotent(rig):
    depot, released = Depot(rig), threading.Event()
    depot.queue(target="/first")
    post, put = depot.queue(), depot.queue("PUT")
    rig.callback(released.set)
    requests = depot.open(lambda request: (request.target == "/first" or released.wait()) and reply())
    eventually(lambda: len(requests) == 3)
    depot.sidecar.kill()
    released.set()
    with contextlib.closing(sqlite3.connect(rig.folder / "store.db")) as database, database:
        database.execute("UPDATE ballast_owners SET until = 0")  # as it will be in ten seconds
    depot.sidecar.restart()
    assert depot.outcome(put).status == 200
    assert_undeliverable(depot.outcome(post), "outcome-unknown", "maybe")
    assert sorted(request.method for request in requests[1:]) == ["POST", "PUT", "PUT"]


def test_a_forced_fallback_holds_deliveries_and_a_stop_waits_for_one_in_flight(rig):
    depot = Depot(rig)
    requests = depot.open(answer(201, delay=0.2))
    rig.ballast("switch", "depot", "fallback", "on", "--file", depot.sidecar.path)
    location = depot.queue()
    eventually(lambda: depot.sidecar.metric("queue_waiting") == 1)
    assert (requests, depot.command("drop", location).returncode) == ([], 1)
    rig.ballast("switch", "depot", "fallback", "lift", "--file", depot.sidecar.path)
    eventually(lambda: requests)
    depot.sidecar.stop()
    assert [entry["status"] for entry in depot.listed("--state", "delivered")] == [201]


def test_a_delivery_passes_the_guards_and_its_location_passes_a_sidecar_above(rig):
    address = free_address()
    guards = {"idempotency": {"scope": "header:X-Account"}, "fence": {"lease": "a"}, "trust": "127.0.0.1"}
    below = rig.sidecar(store="sqlite:below.db", inbound=section(address, fallback=["queue"], **guards))
    above = rig.sidecar(store="sqlite:above.db", dependencies={"depot": section(below.address, fallback=["queue"])})
    keyed = {"Idempotency-Key": "k", "X-Account": "7", "Ballast-Fence": "2"}
    stale, first, unkeyed = (
        above.call("POST", "/", fields, b"one")["Location"]
        for fields in ({"Ballast-Fence": "1"}, keyed, {"Ballast-Fence": "2"}))
    requests = rig.backend(answer(201), *address).requests
    assert outcome(above, first).status == outcome(above, unkeyed).status == 201
    assert_undeliverable(outcome(above, stale), "stale-token", "no")
    assert above.call("POST", "/", keyed, b"one")["Location"] == first
    assert len(requests) == 2 and all(request["Idempotency-Key"] for request in requests)
