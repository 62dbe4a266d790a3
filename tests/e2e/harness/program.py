"""The program under test, and a client for its listeners."""

import contextlib
import http.client
import json
import os
import re
import signal
import socket
import subprocess
from pathlib import Path

from prometheus_client.parser import text_string_to_metric_families

from .wire import PATIENCE, Address, Message, Peer, eventually, request

BALLAST = Path(os.environ.get("BALLAST", Path(__file__).parents[3] / "build/release/ballast")).resolve()


def assert_no_sanitizer_report(output):
    assert not re.search(r"\wSanitizer|runtime error:", output), output


def assert_made_by_ballast(reply, status, reason, executed):
    assert (reply.status, reply.reason, reply["Ballast-Executed"]) == (status, reason, executed)
    assert reply["Proxy-Status"]
    assert reply["Content-Type"] == "application/problem+json"
    assert json.loads(reply.body)["status"] == status


def statuses(replies):
    return [reply.status for reply in replies]


class Client:
    """Calls one address."""

    def __init__(self, address):
        self.address, self.url, self._peers = address, f"http://{address}", []

    def call(self, method="GET", target="/", fields=None, body=None):
        """One request by http.client, on a new connection. A list as `body` is sent in chunks."""
        with contextlib.closing(http.client.HTTPConnection(*self.address, timeout=PATIENCE)) as connection:
            connection.request(method, target, body, fields or {})
            got = connection.getresponse()
            return Message(f"HTTP/1.1 {got.status} {got.reason}", got.getheaders(), got.read())

    def calls(self, count, *arguments):
        return [self.call(*arguments) for _ in range(count)]

    def connect(self):
        self._peers.append(Peer(socket.create_connection(self.address, PATIENCE)))
        return self._peers[-1]

    def begin(self, *arguments, **options):
        """Sends a request on a new connection, and returns that without waiting for the reply."""
        return self.connect().send(request(*arguments, **options))

    def together(self, count, *arguments):
        peers = [self.begin(*arguments) for _ in range(count)]
        return [peer.read_reply() for peer in peers]

    def close(self):
        for peer in self._peers:
            peer.close()


class Sidecar(Client):
    """A `ballast run` process. It is itself a client of its first dependency; `sidecar[name]` calls any."""

    def __init__(self, path, config, launcher=()):
        """`config` tells where the file at `path` listens."""
        sections = {**config.get("dependencies", {}), **{key: config[key] for key in config if key == "inbound"}}
        sections = {**{key: config[key] for key in config if key == "gateway"}, **sections}
        self._clients = {name: Client(Address.parse(section["listen"]))
                         for name, section in sections.items() if "listen" in section}
        # SIGINT skips the delay that a file has by default.
        self._stop_signal = signal.SIGTERM if config.get("drain") == {"delay": "0s"} else signal.SIGINT
        self.admin = Client(Address.parse(config["admin"])) if config.get("admin") else None
        super().__init__(next(iter(self._clients.values()), self.admin).address)
        self.expected_status = 0
        self.path, self._stdout, self._stderr = path, path.with_suffix(".stdout"), path.with_suffix(".stderr")
        self._stdout.write_text("")
        self._stderr.write_text("")
        self._command = [*launcher, BALLAST, "run", path]
        self._launch()

    stdout = property(lambda self: self._stdout.read_text(errors="replace"))
    stderr = property(lambda self: self._stderr.read_text(errors="replace"))

    def __getitem__(self, name):
        return self._clients[name]

    def wait_until_ready(self):
        def ready():
            assert self.process.poll() is None, self.stderr
            if self.admin:
                return self.admin.address.accepts() and self.admin.call(target="/ready").status == 200
            return all(client.address.accepts() for client in self._clients.values())

        eventually(ready)

    def kill(self):
        """kill -9. The test may end so, or call `restart`."""
        self.process.kill()
        self.process.wait()
        self._killed = True

    def restart(self):
        """Runs the same file again, after `kill` or `stop`. The output goes on in the same files."""
        assert self.process.poll() is not None, "the sidecar is still running"
        self._launch()
        self.wait_until_ready()

    def pause(self):
        self.process.send_signal(signal.SIGSTOP)

    def resume(self):
        self.process.send_signal(signal.SIGCONT)

    def metric(self, name, **labels):
        """The sum of the samples that have these labels."""
        families = text_string_to_metric_families(self.admin.call(target="/metrics").body.decode())
        return sum(sample.value for family in families for sample in family.samples
                   if sample.name == f"ballast_{name}" and labels.items() <= sample.labels.items())

    def resident_bytes(self):
        return int(Path(f"/proc/{self.process.pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE")

    def cpu_seconds(self):
        after_name = Path(f"/proc/{self.process.pid}/stat").read_text().rpartition(")")[2].split()
        return (int(after_name[11]) + int(after_name[12])) / os.sysconf("SC_CLK_TCK")

    def stop(self):
        """Every test ends by checking that stopping gives status 0, and that no sanitizer spoke."""
        for client in filter(None, [self, self.admin, *self._clients.values()]):
            client.close()
        self.resume()
        self.process.send_signal(self._stop_signal)
        try:
            self.process.wait(PATIENCE)
        except subprocess.TimeoutExpired:
            self.process.kill()
            self.process.wait()
        assert_no_sanitizer_report(self.stderr)
        assert self._killed or self.process.returncode == self.expected_status, self.stderr

    def _launch(self):
        with self._stdout.open("a") as stdout, self._stderr.open("a") as stderr:
            self.process = subprocess.Popen(self._command, cwd=self.path.parent, stdout=stdout, stderr=stderr)
        self._killed = False
