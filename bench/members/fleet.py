"""Twenty sidecars that gossip with the default settings. Each offers one service, and calls it."""

import contextlib
import http.client
import json
import os
import secrets
import socket
import subprocess
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from .relay import LOOPBACK, Relay, bound_socket

SIZE = 20
PATIENCE = 30


def wait_until(condition: Callable[[], bool]) -> float:
    """Returns the seconds that it took."""
    began = time.monotonic()
    while not condition():
        if time.monotonic() > began + PATIENCE:
            raise TimeoutError("the sidecars did not agree")
        time.sleep(0.05)
    return time.monotonic() - began


class Member:
    def __init__(self, path: Path, config: dict[str, Any], command: Path, key: str) -> None:
        path.write_text(json.dumps(config))
        self.endpoint: str = config["inbound"]["listen"]
        self._admin: str = config["admin"]
        self._log, self._command, self._key = path.with_suffix(".log"), [command, "run", path], key
        self.start()

    def start(self) -> None:
        with self._log.open("a") as log:
            self._process = subprocess.Popen(
                list(map(str, self._command)), stderr=log, env=os.environ | {"BALLAST_GOSSIP_KEY": self._key})

    def kill(self) -> None:
        self._process.kill()
        self._process.wait()

    def status(self) -> Any:
        with contextlib.closing(http.client.HTTPConnection(self._admin, timeout=PATIENCE)) as connection:
            connection.request("GET", "/api/status")
            return json.load(connection.getresponse())

    def callees(self) -> set[str]:
        with contextlib.suppress(ConnectionError):
            return {endpoint["address"] for endpoint in self.status()["dependencies"][1]["endpoints"]}
        return set()

    def gossip(self, count: str) -> int:
        return int(self.status()["members"]["gossip"][count])

    def endpoints_lost(self) -> int:
        return self._log.read_text().count(" has lost ")


class Fleet(contextlib.ExitStack):
    def __init__(self, folder: Path, command: Path, loss: float) -> None:
        super().__init__()
        self._folder, self._command = folder, command
        self.relay = self.enter_context(contextlib.closing(Relay(loss)))
        self.members: list[Member] = []

    def start(self) -> None:
        service, key = self._serve(), secrets.token_hex(32)
        with contextlib.ExitStack() as reserved:
            ports = [reserved.enter_context(bound_socket(socket.SOCK_DGRAM)).getsockname()[1] for _ in range(SIZE)]
            names = [f"{LOOPBACK}:{self.relay.add(port)}" for port in ports]
        for port, name in zip(ports, names):
            config = {
                "service": "stock", "admin": self._free_address(), "threads": 1,
                "members": {"gossip": f"{LOOPBACK}:{port}", "advertise_gossip": name, "seeds": names[:2]},
                "inbound": {"listen": self._free_address(), "endpoints": service},
                "dependencies": {"peers": {"listen": self._free_address(), "service": "stock"}}}
            self.members.append(Member(self._folder / f"{port}.json", config, self._command, key))
            self.callback(self.members[-1].kill)
        wait_until(self.is_whole)

    def is_whole(self) -> bool:
        return all(len(member.callees()) == SIZE for member in self.members)

    def _free_address(self) -> str:
        return f"{LOOPBACK}:{self.enter_context(bound_socket(socket.SOCK_STREAM)).getsockname()[1]}"

    def _serve(self) -> str:
        """The service behind them all only has to accept connections."""
        server = self.enter_context(bound_socket(socket.SOCK_STREAM))
        server.listen(128)
        self.callback(server.shutdown, socket.SHUT_RDWR)

        def accept() -> None:
            with contextlib.suppress(OSError):
                while True:
                    server.accept()[0].close()

        threading.Thread(target=accept, daemon=True).start()
        return f"{LOOPBACK}:{server.getsockname()[1]}"
