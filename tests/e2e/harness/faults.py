"""Orders faults from a sidecar, as a drill does."""

import itertools
import json

_serials = itertools.count(1)


def order(sidecar, *faults, fields=None, **keys):
    body = {"drill": "test", "serial": next(_serials), "lease": "1m", "faults": faults, **keys}
    text = json.dumps({key: value for key, value in body.items() if value is not None})
    return sidecar.admin.call("POST", "/api/faults", {"Content-Type": "application/json", **(fields or {})}, text)


def inject(sidecar, kind, **keys):
    got = order(sidecar, {"inject": kind, **keys})
    assert got.status == 200, got.body


def lift(sidecar):
    assert order(sidecar).status == 200


def injected(sidecar):
    return json.loads(sidecar.admin.call(target="/api/status").body)["faults"]
