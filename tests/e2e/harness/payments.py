"""For tests of what guards writes: a service that charges for each request, and its callers."""

import contextlib
import itertools
import json
import threading

from .backend import Backend
from .rig import section
from .wire import eventually, reply

SQLITE = "sqlite:store.db"
LOOPBACK = ["127.0.0.1/32"]

# Fields that tell a till what to do once it has charged. They are no part of a fingerprint.
HOLD = {"X-Do": "hold"}
DROP = {"X-Do": "drop"}
CUT = {"X-Do": "cut"}


class Till(Backend):
    """Answers 201 and "charge N", or with the status in X-Status. A held reply waits for `release`."""

    def __init__(self):
        self._numbers, self._released = itertools.count(1), threading.Event()
        super().__init__(self._charge)

    charges = property(lambda self: len(self.requests))

    def wait_for(self, count):
        eventually(lambda: self.charges >= count)

    def release(self):
        self._released.set()

    def close(self):
        self.release()
        super().close()

    def _charge(self, request):
        number = next(self._numbers)
        whole = reply(int(request["X-Status"] or 201), b"charge %d" % number, {"Location": f"/charges/{number}"})
        if request["X-Do"] == "hold":
            self._released.wait()
        if request["X-Do"] == "cut":
            return whole.replace(b"Content-Length: ", b"Transfer-Encoding: chunked\r\nX-Length: ") + b"\r\n"
        return None if request["X-Do"] == "drop" else whole


def open_till(rig):
    return rig.enter_context(contextlib.closing(Till()))


def guard(rig, service, store=SQLITE, **keys):
    """Runs a sidecar in front of a service. `keys` are those of `inbound`, where idempotency is on by default."""
    return rig.sidecar(store=store, inbound=section(service, **{"idempotency": True, **keys}))


def shop(rig, store=SQLITE, **keys):
    """A till, and its sidecar."""
    till = open_till(rig)
    return till, guard(rig, till, store, **keys)


def pay(client, key="k", fields=None, body=b"100", target="/pay", method="POST"):
    return client.call(method, target, {**({} if key is None else {"Idempotency-Key": key}), **(fields or {})}, body)


def begin_paying(client, key="k", fields=None):
    """The same request as that of `pay`. Returns its connection."""
    return client.begin("POST", "/pay", {"Idempotency-Key": key, **(fields or {})}, b"100")


def pay_until_decided(client, *arguments, **options):
    """Repeats a payment for as long as it is told to come back."""
    def decided():
        got = pay(client, *arguments, **options)
        return None if got.reason in ("key-in-progress", "store-unavailable") else got

    return eventually(decided)


def pay_until_sent(client, **options):
    """For a payment with little time, which a slow disk can use up before the key is claimed."""
    def sent():
        got = pay(client, **options)
        return None if got["Ballast-Executed"] == "no" or got.reason == "key-in-progress" else got

    return eventually(sent)


def assert_ran(got, number):
    assert (got.status, got.body, got["Idempotent-Replayed"]) == (201, b"charge %d" % number, None)


def assert_replayed(got, number):
    assert (got.status, got.body, got["Idempotent-Replayed"]) == (201, b"charge %d" % number, "true")


def keys_command(rig, sidecar, *arguments):
    return rig.ballast("keys", *arguments, "--file", sidecar.path)


def keys_json(rig, sidecar, *arguments):
    done = keys_command(rig, sidecar, *arguments, "--json")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def listed(rig, sidecar, *arguments):
    return [record["key"] for record in keys_json(rig, sidecar, "list", *arguments)["keys"]]
