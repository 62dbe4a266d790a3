"""Keys from end to end: those derived for the steps of a request, and calls that are retried because of one."""

import re

import pytest
from harness import answer, assert_made_by_ballast, baggage_of, eventually, free_address, in_turn, reply, section
from harness import statuses
from harness.payments import DROP, HOLD, SQLITE, assert_replayed, begin_paying, guard, open_till, pay, shop

CHARGE = {"Ballast-Step": "charge"}
RETRYING = {"attempts": 3, "backoff": "1ms", "budget": "100%"}


class Chain:
    """A service between the sides of a sidecar. It makes the call that X-Step and X-To ask for, and keeps no key."""

    def __init__(self, rig, pass_on=baggage_of, service="orders", **idempotency):
        self.bank, self.service, self._pass_on = rig.backend(), rig.backend(self._serve), pass_on
        self.sidecar = rig.sidecar(
            service=service, store=SQLITE,
            inbound=section(self.service, idempotency={"not_kept": [400, 401], **idempotency}),
            dependencies={"bank": section(self.bank), "mail": section(self.bank, propagate=False)})

    def _serve(self, request):
        step = {"Ballast-Step": request["X-Step"]} if request["X-Step"] else {}
        got = self.sidecar[request["X-To"]].call("POST", "/", {**self._pass_on(request), **step}, b"")
        return reply(401 if got.status == 200 else got.status, got.body)

    def call(self, key="k", step="charge", to="bank", fields=None):
        return pay(self.sidecar["inbound"], key, {"X-Step": step, "X-To": to, **(fields or {})})

    def key_for(self, *arguments, **options):
        assert self.call(*arguments, **options).status == 401
        return self.bank.requests[-1]["Idempotency-Key"]


def key_of(request):
    return {"Idempotency-Key": request["Idempotency-Key"]}


def test_a_steps_key_depends_on_the_scope_the_key_the_dependency_and_the_step(rig):
    chain, mine = Chain(rig, scope="header:X-Shop"), {"X-Shop": "a"}
    first = chain.key_for(fields=mine)
    assert re.fullmatch("[0-9a-f]{32}", first)
    others = [chain.key_for(fields={"X-Shop": "b"}), chain.key_for("other", fields=mine),
              chain.key_for(to="mail", fields=mine), chain.key_for(step="refund", fields=mine)]
    assert len({first, *others}) == 5 and all(others)
    assert chain.key_for('"k"', fields=mine) == Chain(rig, scope="header:X-Shop").key_for(fields=mine) == first
    assert Chain(rig, service="refunds", scope="header:X-Shop").key_for(fields=mine) != first


def test_the_step_and_the_inbound_key_go_no_further(rig):
    chain = Chain(rig)
    for to in "bank", "mail":
        chain.key_for(to=to, fields={"baggage": "user=7"})
        got = chain.bank.requests[-1]
        assert got["Ballast-Step"] is None and "ballast-key" not in got["baggage"] and "user=7" in got["baggage"]


def test_without_a_step_nothing_is_derived(rig):
    assert Chain(rig).key_for(step="") is None
    assert Chain(rig, key_of).key_for(step="") == "k"


def test_a_step_of_a_request_without_a_key_gets_none(rig):
    assert Chain(rig).key_for(None) is None


def test_a_service_may_pass_on_the_key_in_place_of_the_baggage(rig):
    assert Chain(rig, key_of).key_for() == Chain(rig).key_for()
    scoped = Chain(rig, key_of, scope="header:X-Shop")
    got = scoped.call(fields={"X-Shop": "a"})
    assert (got.status, b"baggage" in got.body, scoped.bank.requests) == (400, True, [])


def test_a_repeated_step_is_refused(rig):
    bank = rig.backend()
    assert_made_by_ballast(pay(rig.proxy(bank), fields={**CHARGE, "ballast-step": "refund"}), 400, "bad-key", "no")
    assert not bank.requests


def test_a_rerun_repeats_no_step_that_was_done(rig):
    def serve(request):
        charged = orders["bank"].call("POST", "/", {**baggage_of(request), **CHARGE}, b"100")
        return None if request["X-Do"] else reply(201, charged.body)

    bank = open_till(rig)
    orders = rig.sidecar(store=SQLITE, inbound=section(rig.backend(serve), idempotency={"on_unknown": "rerun"}),
                         dependencies={"bank": section(guard(rig, bank, "sqlite:bank.db"))})
    assert pay(orders["inbound"], fields=DROP).status == 502
    assert (pay(orders["inbound"]).body, bank.charges) == (b"charge 1", 1)


def test_the_key_crosses_a_service_with_opentelemetry_and_cannot_be_forged(rig):
    bank, address = rig.backend(answer(401)), free_address()
    sidecar = rig.sidecar(store=SQLITE, inbound=section(address, idempotency=True),
                          dependencies={"bank": section(bank)})
    rig.otel_service(address, sidecar["bank"])

    def key_for(key, fields=None):
        assert pay(sidecar["inbound"], key, fields, target="/?step=charge").status == 401
        assert bank.requests[-1]["traceparent"], "the instrumentation is not active"
        return bank.requests[-1]["Idempotency-Key"]

    chain = Chain(rig)
    victims = chain.key_for("victim")
    [stolen] = re.findall("ballast-key=([^,]*)", chain.service.requests[0]["baggage"])
    mine = key_for("mine")
    assert key_for("victim") == victims != mine
    for name in "ballast-key", "%62allast-key", "ballast%2Dkey", "\xa0ballast-key":
        forged = {"baggage": f"{name}={stolen}"}
        assert (name, key_for("mine", forged), key_for(None, forged)) == (name, mine, None)


@pytest.mark.parametrize("idempotent, key, attempts", [("keyed", "k", 2), ("keyed", None, 1), ("methods", "k", 1)])
def test_keyed_makes_a_call_with_a_key_retryable(rig, idempotent, key, attempts):
    bank = rig.backend(in_turn(None, reply(201)))
    got = pay(rig.proxy(bank, idempotent=idempotent, retry=RETRYING), key)
    assert got.status == (201 if attempts == 2 else 502)
    assert [(seen["Idempotency-Key"], seen.body) for seen in bank.requests] == [(key, b"100")] * attempts


def test_a_derived_key_makes_a_call_retryable_too(rig):
    bank = rig.backend(in_turn(None, reply(201)))
    assert pay(rig.proxy(bank, idempotent="keyed", retry=RETRYING), fields=CHARGE).status == 201
    first, second = (seen["Idempotency-Key"] for seen in bank.requests)
    assert first == second != "k"


def test_a_keyed_call_waits_out_its_own_first_attempt(rig):
    till, payments = shop(rig)
    orders = rig.proxy(payments, idempotent="keyed", retry={**RETRYING, "attempts": 10, "attempt_timeout": "300ms"})
    caller = begin_paying(orders, fields=HOLD)
    eventually(lambda: payments.metric("writes_total", result="key-in-progress"))
    till.release()
    assert_replayed(caller.read_reply(), 1)
    assert till.charges == 1


def test_a_replayed_error_is_not_retried(rig):
    till, payments = shop(rig)
    orders = rig.proxy(payments, idempotent="keyed", retry={**RETRYING, "attempts": 5})
    got = pay(orders, fields={"X-Status": 503})
    assert (got.status, got["Idempotent-Replayed"], till.charges) == (503, "true", 1)
    assert payments.metric("writes_total", result="replayed") == 1


def test_an_unknown_outcome_is_not_retried(rig):
    till, payments = shop(rig)
    got = pay(rig.proxy(payments, idempotent="keyed", retry={**RETRYING, "attempts": 5}), fields=DROP)
    assert (got.reason, payments.metric("writes_total", result="outcome-unknown"), till.charges) == (
        "outcome-unknown", 1, 1)


def test_a_keyed_call_is_never_hedged(rig):
    banks = [rig.backend(answer(201, delay=0.1)) for _ in range(2)]
    orders = rig.proxy(*banks, idempotent="keyed", hedge={"after": "1ms", "budget": "100%"})
    assert statuses([pay(orders), pay(orders, "other", method="PUT")]) == [201, 201]
    assert sum(len(bank.requests) for bank in banks) == 2
