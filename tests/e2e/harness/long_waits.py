"""Tests of keys that wait ten seconds for the store to notice something. test_keys.py runs them in the background."""

import time

from .payments import DROP, HOLD, assert_ran, assert_replayed, begin_paying, guard, keys_command, keys_json, listed
from .payments import pay, pay_until_decided, shop
from .program import assert_made_by_ballast
from .wire import eventually


def wait_until_unknown(sidecar, key="k"):
    """Fails after 15 s."""
    def decided():
        time.sleep(0.2)
        return (got := pay(sidecar, key)).reason != "key-in-progress" and got

    assert_made_by_ballast(eventually(decided), 409, "outcome-unknown", "maybe")


def a_dead_owners_key_becomes_unknown_and_a_living_owners_does_not(rig, store):
    till, living = shop(rig, store, timeout="1m")
    dying = guard(rig, till, store)
    patient = begin_paying(living, "long", HOLD)
    till.wait_for(1)
    begin_paying(dying, fields=HOLD)
    till.wait_for(2)
    dying.kill()
    wait_until_unknown(living)
    assert pay(living, "long").reason == "key-in-progress"
    till.release()
    assert_ran(patient.read_reply(), 1)
    assert (listed(rig, living), till.charges) == (["k"], 2)


def the_first_result_stands_when_a_paused_owner_comes_back(rig, store):
    till, paused = shop(rig, store, timeout="1m")
    other = guard(rig, till, store)
    callers = {}
    for key in "untouched", "freed", "settled":
        callers[key] = begin_paying(paused, key, HOLD)
        till.wait_for(len(callers))
    paused.pause()
    wait_until_unknown(other, "settled")
    assert keys_command(rig, other, "settle", "freed", "--free").returncode == 0
    assert keys_command(rig, other, "settle", "settled", "--status", "201", "--body", "by hand").returncode == 0
    till.release()
    paused.resume()
    for key, body in ("untouched", b"charge 1"), ("freed", b"charge 2"), ("settled", b"by hand"):
        assert (callers[key].read_reply().body, pay(other, key).body) == (body, body)
    assert keys_command(rig, other, "settle", "untouched", "--free").returncode == 1
    assert till.charges == 3


def a_result_expires_into_the_archive_and_an_unknown_key_stays(rig, store):
    kept_long = {"match": "/long", "idempotency": {"ttl": "1h"}}
    _, sidecar = shop(rig, store, idempotency={"ttl": "100ms", "archive": "1h"}, routes=[kept_long])
    pay(sidecar, "lost", DROP)
    pay(sidecar, "long", target="/long")
    pay(sidecar)
    eventually(lambda: time.sleep(0.5) or listed(rig, sidecar, "--archived"))
    record = keys_json(rig, sidecar, "show", "k")
    assert [record[name] for name in ("state", "status", "request", "reply")] == ["archived", 201, "POST /pay", None]
    assert_ran(pay_until_decided(sidecar), 4)
    assert_replayed(pay(sidecar, "long", target="/long"), 2)
    assert pay(sidecar, "lost").reason == "outcome-unknown"
    eventually(lambda: time.sleep(0.1) or sidecar.metric("keys_unknown") == 1)


STORIES = [a_dead_owners_key_becomes_unknown_and_a_living_owners_does_not,
           the_first_result_stands_when_a_paused_owner_comes_back,
           a_result_expires_into_the_archive_and_an_unknown_key_stays]
