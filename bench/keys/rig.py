"""nginx as the service, sidecars in front of it, and wrk as the callers. All share the machine's cores."""

import contextlib
import itertools
import json
import os
import random
import shutil
import socket
import subprocess
import time
import urllib.request
from dataclasses import dataclass
from pathlib import Path

from tests.servers import Postgres, reserve_port

from .stores import PostgresStore, SqliteStore, Store

HOST = "127.0.0.1"
BALLAST = Path(os.environ.get("BALLAST", Path(__file__).parents[2] / "build/release/ballast")).resolve()
CALLERS = 64


@dataclass(frozen=True)
class Load:
    per_second: float
    p50_ms: float
    p99_ms: float
    cpu_us: float
    """The sidecar's, for each request."""
    per_transaction: float
    """Requests for each of the store's transactions."""


@dataclass(frozen=True)
class Sidecar:
    pid: int
    port: int
    admin: int

    def load(self, seconds: int, keys: str = "fresh", callers: int = CALLERS, path: str = "/pay") -> Load:
        """`keys` is as for keys.lua."""
        result = {"fresh": "ran", "repeated": "replayed"}.get(keys)
        counters = [f'ballast_writes_total{{dependency="inbound",result="{result}"}}',
                    "ballast_store_transactions_total"]
        counted, cpu = self._metrics(counters), self._cpu_seconds()
        report = subprocess.check_output(
            ["wrk", "-t1", f"-c{callers}", f"-d{seconds}s", "--timeout=10s", "-s", Path(__file__).with_name("keys.lua"),
             f"http://{HOST}:{self.port}{path}", "--", keys, str(random.getrandbits(48))], text=True)
        cpu = self._cpu_seconds() - cpu
        requests, microseconds, p50, p99, errors = map(int, report.rpartition("figures")[2].split())
        as_meant, transactions = (end - start for start, end in zip(counted, self._metrics(counters)))
        if errors or (result and as_meant < requests - (1000 if keys == "repeated" else 0)):
            raise SystemExit(f"Some requests failed or were not {result}, so the figures mean nothing:\n{report}")
        return Load(1e6 * requests / microseconds, p50 / 1000, p99 / 1000, 1e6 * cpu / requests,
                    requests / transactions if result else 0)

    def _cpu_seconds(self) -> float:
        threads = Path(f"/proc/{self.pid}/task").glob("*/schedstat")
        return sum(int(path.read_text().split()[0]) for path in threads) / 1e9

    def _metrics(self, names: list[str]) -> list[float]:
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(
                f"http://{HOST}:{self.admin}/metrics") as reply:
            samples = dict(line.rsplit(" ", 1) for line in reply.read().decode().splitlines())
        return [float(samples.get(name, 0)) for name in names]


class Rig(contextlib.ExitStack):
    def __init__(self, folder: Path) -> None:
        super().__init__()
        self.folder, self._numbers = folder, itertools.count()
        self._postgres: Postgres | None = None
        self._service = 0

    def __enter__(self) -> "Rig":
        return self

    def store(self, kind: str) -> Store:
        if kind == "sqlite":
            return SqliteStore(self.folder / f"{next(self._numbers)}.db")
        self._postgres = self._postgres or self.enter_context(Postgres(self.folder))
        return PostgresStore(self._postgres)

    def sidecar(self, store: Store | None) -> Sidecar:
        """It has one worker. With a store, it has `idempotency` on and at its defaults."""
        self._service = self._service or self._nginx()
        port, admin = reserve_port(self), reserve_port(self)
        inbound: dict[str, object] = {"listen": f"{HOST}:{port}", "endpoints": [f"{HOST}:{self._service}"]}
        config = {"service": "bench", "admin": f"{HOST}:{admin}", "threads": 1, "inbound": inbound}
        if store:
            config["store"], inbound["idempotency"] = store.url, {}
        return Sidecar(self._start([str(BALLAST), "run"], json.dumps(config), [port, admin]), port, admin)

    def _nginx(self) -> int:
        port = reserve_port(self)
        (self.folder / "large").write_text(random.randbytes(50_000).hex())
        spools = " ".join(f"{use}_temp_path .;" for use in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
        # A file is not served to a POST, except as the page of that error.
        config = f"""
            daemon off; master_process off; pid nginx.pid; events {{}}
            http {{
              access_log off; keepalive_requests 100000000; default_type application/json; {spools}
              server {{
                listen {HOST}:{port};
                location = /pay {{ return 200 '{{"receipt": "rcpt_000123456789", "paid": true}}'; }}
                location = /large {{ root .; sendfile on; error_page 405 =200 /large; }}
              }}
            }}"""
        nginx = shutil.which("nginx", path=os.environ["PATH"] + ":/usr/sbin") or "nginx"
        self._start([nginx, "-e", "stderr", "-p", str(self.folder), "-c"], config, [port])
        return port

    def _start(self, command: list[str], config: str, ports: list[int]) -> int:
        path, log = self.folder / f"{ports[0]}.conf", self.folder / f"{ports[0]}.log"
        path.write_text(config)
        with log.open("w") as output:
            process = self.enter_context(subprocess.Popen([*command, path], stdout=output, stderr=output))
        self.callback(process.kill)
        deadline = time.monotonic() + 20
        while process.poll() is None and time.monotonic() < deadline:
            with contextlib.suppress(ConnectionError):
                for port in ports:
                    socket.create_connection((HOST, port)).close()
                return process.pid
            time.sleep(0.02)
        raise SystemExit(f"{command[0]} did not start:\n{log.read_text()}")
