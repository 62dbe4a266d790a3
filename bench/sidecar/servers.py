"""Starts the proxies, each with one thread and kept-alive connections to its backends."""

import contextlib
import json
import os
import shutil
import socket
import subprocess
import time
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

HOST = "127.0.0.1"
PROXIES = ("ballast", "nginx", "haproxy")
BALLAST = Path(os.environ.get("BALLAST", Path(__file__).parents[2] / "build/release/ballast")).resolve()

# The proxy has a core to itself; the load and the backends share another.
PROXY_CORE, LOAD_CORE = max(os.sched_getaffinity(0)), min(os.sched_getaffinity(0))


def free_port() -> int:
    with socket.create_server((HOST, 0)) as holder:
        return int(holder.getsockname()[1])


def section(port: int, endpoints: list[str], keys: Mapping[str, object]) -> dict[str, object]:
    return {"listen": f"{HOST}:{port}", "endpoints": endpoints, **keys}


def pinned(core: int, program: str, *arguments: str) -> list[str]:
    path = shutil.which(program, path=os.environ["PATH"] + ":/usr/sbin")
    return ["taskset", "--cpu-list", str(core), path or program, *arguments]


@dataclass(frozen=True)
class Server:
    pid: int
    port: int

    def cpu_seconds(self) -> tuple[float, float]:
        """In user space, and in total."""
        after_name = Path(f"/proc/{self.pid}/stat").read_text().rpartition(")")[2].split()
        user, system = (int(ticks) / os.sysconf("SC_CLK_TCK") for ticks in after_name[11:13])
        return user, user + system

    def resident_bytes(self) -> int:
        return int(Path(f"/proc/{self.pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE")


@dataclass(frozen=True)
class Tuning:
    """What each proxy is told besides its backends."""

    ballast: Mapping[str, object]
    nginx: str = ""
    nginx_server: str = ""
    haproxy: tuple[str, ...] = ()


EVERY_STAGE = Tuning(ballast={"rate_limit": {"rate": "10000000/s"}, "fallback": [{"static": {"status": 503}}]})


class Servers(contextlib.ExitStack):
    def __init__(self, folder: Path) -> None:
        super().__init__()
        self.folder = folder

    def __enter__(self) -> "Servers":
        return self

    def origin(self) -> Server:
        """A fast backend: /large is a megabyte, and everything else a short JSON document."""
        (self.folder / "large").write_bytes(os.urandom(1_000_000))
        locations = """location = /large { root .; sendfile on; } location / { return 200 '{"stock": 12}'; }"""
        return self._nginx(LOAD_CORE, "", locations, connections=2000)

    def proxy(self, name: str, backends: list[int], connections: int = 2000, tuning: Tuning = EVERY_STAGE) -> Server:
        """The peers balance by least connections."""
        addresses = [f"{HOST}:{port}" for port in backends]
        if name != "ballast":
            return {"nginx": self._nginx_proxy, "haproxy": self._haproxy}[name](addresses, connections, tuning)
        port = free_port()
        return self._ballast(port, {"dependencies": {"d": section(port, addresses, tuning.ballast)}})

    def inbound(self, port: int, service: int, keys: Mapping[str, object]) -> Server:
        """Ballast in front of a service."""
        return self._ballast(port, {"inbound": section(port, [f"{HOST}:{service}"], keys)})

    def _ballast(self, port: int, sections: Mapping[str, object]) -> Server:
        config = {"service": "bench", "admin": f"{HOST}:{free_port()}", "threads": 1, **sections}
        return self._start(pinned(PROXY_CORE, str(BALLAST), "run"), json.dumps(config), port)

    def _nginx_proxy(self, backends: list[str], connections: int, tuning: Tuning) -> Server:
        servers = "".join(f"server {backend} max_fails=0 {tuning.nginx_server};" for backend in backends)
        upstream = f"upstream replicas {{ least_conn; {servers} keepalive 256; keepalive_requests 100000000; }}"
        # Large buffers and no spooling to disk are nginx's best case for large replies.
        location = f"""location / {{
            proxy_pass http://replicas; proxy_http_version 1.1; proxy_set_header Connection "";
            proxy_buffers 16 64k; proxy_max_temp_file_size 0; {tuning.nginx} }}"""
        return self._nginx(PROXY_CORE, upstream, location, connections)

    def _nginx(self, core: int, upstream: str, locations: str, connections: int) -> Server:
        port = free_port()
        spools = " ".join(f"{use}_temp_path .;" for use in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
        config = f"""
            daemon off; master_process off; pid {port}.pid;
            events {{ worker_connections {connections}; }}
            http {{
              access_log off; keepalive_requests 100000000; {spools} {upstream}
              server {{ listen {HOST}:{port}; {locations} }}
            }}"""
        return self._start(pinned(core, "nginx", "-e", "stderr", "-p", str(self.folder), "-c"), config, port)

    def _haproxy(self, backends: list[str], connections: int, tuning: Tuning) -> Server:
        port = free_port()
        # Unless told otherwise, HAProxy asks for two descriptors for each connection.
        lines = ["global", "nbthread 1", f"maxconn {connections}", f"ulimit-n {connections + 1000}", "no strict-limits"]
        lines += ["listen replicas", f"bind {HOST}:{port}", "mode http", "balance leastconn", "http-reuse always"]
        lines += [f"timeout {side} 5m" for side in ("connect", "client", "server")] + [*tuning.haproxy]
        lines += [f"server replica{number} {backend}" for number, backend in enumerate(backends)]
        return self._start(pinned(PROXY_CORE, "haproxy", "-db", "-f"), "\n".join(lines) + "\n", port)

    def _start(self, command: list[str], config: str, port: int) -> Server:
        path, log = self.folder / f"{port}.conf", self.folder / f"{port}.log"
        path.write_text(config)
        with log.open("w") as output:
            process = self.enter_context(subprocess.Popen([*command, path], stdout=output, stderr=output))
        self.callback(process.kill)
        deadline = time.monotonic() + 10
        while process.poll() is None and time.monotonic() < deadline:
            with contextlib.suppress(ConnectionError), socket.create_connection((HOST, port)):
                return Server(process.pid, port)
            time.sleep(0.02)
        raise SystemExit(f"{' '.join(command)} did not start:\n{log.read_text()}")
