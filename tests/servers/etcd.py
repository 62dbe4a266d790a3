"""An etcd cluster of one member."""

import contextlib
import http.client
from pathlib import Path

from .server import Server, reserve_port


class Etcd(Server):
    """`url` is what Ballast takes as a store, and `endpoint` is what etcd's own clients take."""

    def __init__(self, folder: Path | str, disk: Path | None = None) -> None:
        super().__init__(folder, disk)
        self.url = f"etcd://127.0.0.1:{self.port}"
        self.endpoint = f"http://127.0.0.1:{self.port}"
        self._peer = f"http://127.0.0.1:{reserve_port(self)}"

    def command(self) -> list[str]:
        return [
            "etcd", f"--data-dir={self.data}", "--name=only", f"--initial-cluster=only={self._peer}",
            f"--listen-client-urls={self.endpoint}", f"--advertise-client-urls={self.endpoint}",
            f"--listen-peer-urls={self._peer}", f"--initial-advertise-peer-urls={self._peer}",
            # A quick election makes for a quick start, and lets etcd grant leases as short as a second.
            "--heartbeat-interval=20", "--election-timeout=200"]

    def answers(self) -> bool:
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=2)
        with contextlib.suppress(OSError, http.client.HTTPException), contextlib.closing(connection):
            connection.request("GET", "/health")
            return connection.getresponse().status == 200
        return False
