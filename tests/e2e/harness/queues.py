"""For tests of the queued fallback: a dependency that is down until the test opens it."""

import json

from .backend import answer
from .rig import section
from .wire import eventually, free_address


class Depot:
    """A dependency, and a sidecar that queues the writes to it. `keys` are those of the dependency."""

    def __init__(self, rig, store="sqlite:store.db", **keys):
        self._rig, self._store, self.address = rig, store, free_address()
        self._keys = {"fallback": [{"queue": {}}], "retry": False, "breaker": False, **keys}
        self.sidecar = self.another_sidecar()

    def another_sidecar(self):
        return self._rig.sidecar(store=self._store, dependencies={"depot": section(self.address, **self._keys)})

    def open(self, handler=answer(201, b"done")):
        """Returns the list of the requests that it gets."""
        return self._rig.backend(handler, *self.address).requests

    def write(self, method="POST", target="/orders", fields=None, body=b"one"):
        return self.sidecar.call(method, target, fields, body)

    def queue(self, *arguments, **options):
        """Makes a write that must be queued, and returns its Location."""
        got = self.write(*arguments, **options)
        assert (got.status, got["Ballast-Degraded"]) == (202, "queued")
        return got["Location"]

    def outcome(self, location):
        return outcome(self.sidecar, location)

    def command(self, *arguments):
        return self._rig.ballast("queue", *arguments, "--file", self.sidecar.path)

    def listed(self, *arguments):
        return json.loads(self.command("list", "--json", *arguments).stdout)["entries"]


def outcome(client, location):
    """Polls until the request no longer waits."""
    return eventually(lambda: (got := client.call(target=location))["Ballast-Queue"] != "waiting" and got)


def assert_undeliverable(got, cause, executed):
    assert (got.status, got.reason, got["Ballast-Executed"]) == (409, "undeliverable", executed)
    assert json.loads(got.body)["cause"] == cause
