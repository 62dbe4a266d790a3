"""Starts the proxies, each with one thread and kept-alive connections to its backends."""

import contextlib
import functools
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
CIPHER = "TLS_AES_128_GCM_SHA256"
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
    tls_from_callers: bool = False
    tls_to_backends: bool = False
    http2_from_callers: bool = False
    http2_to_backends: bool = False


EVERY_STAGE = Tuning(ballast={"rate_limit": {"rate": "10000000/s"}, "fallback": [{"static": {"status": 503}}]})


class Servers(contextlib.ExitStack):
    def __init__(self, folder: Path) -> None:
        super().__init__()
        self.folder = folder

    def __enter__(self) -> "Servers":
        return self

    @functools.cached_property
    def pem(self) -> str:
        """A self-signed certificate for localhost, with its key."""
        made = subprocess.run(
            ["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes",
             "-keyout", "-", "-subj", "/CN=localhost", "-addext", f"subjectAltName=DNS:localhost,IP:{HOST}"],
            capture_output=True, check=True)
        (self.folder / "localhost.pem").write_bytes(made.stdout)
        return str(self.folder / "localhost.pem")

    def origin(self, tls: bool = False) -> Server:
        """A fast backend: /large is a megabyte, and everything else a short JSON document."""
        (self.folder / "large").write_bytes(os.urandom(1_000_000))
        locations = """location = /large { root .; sendfile on; } location / { return 200 '{"stock": 12}'; }"""
        return self._nginx(LOAD_CORE, "", locations, 2000, tls)

    def nghttpd(self, options: list[str]) -> Server:
        """A backend that serves the folder in HTTP/2."""
        port = free_port()
        command = pinned(LOAD_CORE, "nghttpd", "--no-tls", "-m256", f"-a{HOST}", f"-d{self.folder}", *options)
        return self._launch([*command, str(port)], port)

    def proxy(self, name: str, backends: list[int], connections: int = 2000, tuning: Tuning = EVERY_STAGE) -> Server:
        """The peers balance by least connections."""
        addresses = [f"{HOST}:{port}" for port in backends]
        if name != "ballast":
            peers = {"nginx": self._nginx_proxy, "haproxy": self._haproxy, "nghttpx": self._nghttpx}
            return peers[name](addresses, connections, tuning)
        port, keys = free_port(), dict(tuning.ballast)
        if tuning.http2_to_backends:
            keys["protocol"] = "http2"
        if tuning.tls_from_callers:
            keys["tls"] = {"certificate": self.pem, "key": self.pem}
        if tuning.tls_to_backends:
            keys["endpoint_tls"], addresses = {"ca": self.pem}, [f"https://{address}" for address in addresses]
        return self._ballast(port, {"dependencies": {"d": section(port, addresses, keys)}})

    def inbound(self, port: int, service: int, keys: Mapping[str, object]) -> Server:
        """Ballast in front of a service."""
        return self._ballast(port, {"inbound": section(port, [f"{HOST}:{service}"], keys)})

    def supervising(self, commands: Mapping[int, list[str]], keys: Mapping[str, object], admin: int) -> Server:
        """Ballast in front of its own children, each of which listens on its port."""
        port = free_port()
        children = [{"name": f"replica-{own}", "command": command, "readiness": {"tcp": f"{HOST}:{own}"}}
                    for own, command in commands.items()]
        replicas = section(port, [f"{HOST}:{own}" for own in commands], keys)
        return self._ballast(port, {"admin": f"{HOST}:{admin}", "inbound": replicas,
                                    "supervise": {"within": "1s", "children": children}})

    def _ballast(self, port: int, sections: Mapping[str, object]) -> Server:
        config = {"service": "bench", "admin": f"{HOST}:{free_port()}", "threads": 1, **sections}
        return self._start(pinned(PROXY_CORE, str(BALLAST), "run"), json.dumps(config), port)

    def _nginx_proxy(self, backends: list[str], connections: int, tuning: Tuning) -> Server:
        servers = "".join(f"server {backend} max_fails=0 {tuning.nginx_server};" for backend in backends)
        upstream = f"upstream replicas {{ least_conn; {servers} keepalive 256; keepalive_requests 100000000; }}"
        scheme, verify = "http", ""
        if tuning.tls_to_backends:
            scheme, verify = "https", f"""proxy_ssl_protocols TLSv1.3; proxy_ssl_verify on; proxy_ssl_name localhost;
                proxy_ssl_trusted_certificate {self.pem};"""
        # Large buffers and no spooling to disk are nginx's best case for large replies.
        location = f"""location / {{
            proxy_pass {scheme}://replicas; {verify} proxy_http_version 1.1; proxy_set_header Connection "";
            proxy_buffers 16 64k; proxy_max_temp_file_size 0; {tuning.nginx} }}"""
        if tuning.http2_to_backends:  # Only its gRPC module speaks it, with a connection for each request in flight.
            location = "location / { grpc_pass replicas; grpc_buffer_size 256k; }"
        return self._nginx(PROXY_CORE, upstream, location, connections, tuning.tls_from_callers,
                           tuning.http2_from_callers)

    def _nginx(self, core: int, upstream: str, locations: str, connections: int, tls: bool,
               http2: bool = False) -> Server:
        port = free_port()
        secure = f"""ssl; ssl_certificate {self.pem}; ssl_certificate_key {self.pem}; ssl_protocols TLSv1.3;
            ssl_conf_command Ciphersuites {CIPHER}""" if tls else ""
        spools = " ".join(f"{use}_temp_path .;" for use in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
        config = f"""
            daemon off; master_process off; pid {port}.pid;
            events {{ worker_connections {connections}; }}
            http {{
              access_log off; keepalive_requests 100000000; {spools} {upstream}
              server {{ listen {HOST}:{port} {"http2" if http2 else ""} {secure}; http2_chunk_size 16k; {locations} }}
            }}"""
        return self._start(pinned(core, "nginx", "-e", "stderr", "-p", str(self.folder), "-c"), config, port)

    def _haproxy(self, backends: list[str], connections: int, tuning: Tuning) -> Server:
        port = free_port()
        secure = f"ssl crt {self.pem} ciphersuites {CIPHER}" if tuning.tls_from_callers else ""
        verify = f"ssl verify required ca-file {self.pem} verifyhost localhost" if tuning.tls_to_backends else ""
        front, back = ("proto h2" if wanted else "" for wanted in (tuning.http2_from_callers, tuning.http2_to_backends))
        # Unless told otherwise, HAProxy asks for two descriptors for each connection.
        lines = ["global", "nbthread 1", f"maxconn {connections}", f"ulimit-n {connections + 1000}", "no strict-limits"]
        if tuning.http2_from_callers:
            lines += ["tune.bufsize 65536", "tune.h2.initial-window-size 1048576"]
        lines += ["listen replicas", f"bind {HOST}:{port} {secure} {front}", "mode http"]
        lines += ["balance leastconn", "http-reuse always"]
        lines += [f"timeout {side} 5m" for side in ("connect", "client", "server")] + [*tuning.haproxy]
        lines += [f"server replica{number} {backend} {verify} {back}" for number, backend in enumerate(backends)]
        return self._start(pinned(PROXY_CORE, "haproxy", "-db", "-f"), "\n".join(lines) + "\n", port)

    def _nghttpx(self, backends: list[str], connections: int, tuning: Tuning) -> Server:
        port = free_port()
        lines = ["single-process=yes", "single-thread=yes", "no-ocsp=yes"]
        lines += [f"backend-connections-per-host={connections}"]
        lines += [f"frontend={HOST},{port}" + ("" if tuning.tls_from_callers else ";no-tls"), f"tls13-ciphers={CIPHER}"]
        lines += [f"{use}={self.pem}" for use in ("certificate-file", "private-key-file", "cacert")]
        secure = ";tls;sni=localhost" if tuning.tls_to_backends else ""
        protocol = "h2" if tuning.http2_to_backends else "http/1.1"
        lines += ["backend-http2-window-size=1M", "backend-response-buffer=256K"]
        lines += [f"backend={backend.replace(':', ',')};;proto={protocol}{secure}" for backend in backends]
        return self._start(pinned(PROXY_CORE, "nghttpx", "--conf"), "\n".join(lines) + "\n", port)

    def _start(self, command: list[str], config: str, port: int) -> Server:
        path = self.folder / f"{port}.conf"
        path.write_text(config)
        return self._launch([*command, str(path)], port)

    def _launch(self, command: list[str], port: int) -> Server:
        log = self.folder / f"{port}.log"
        with log.open("w") as output:
            process = self.enter_context(subprocess.Popen(command, stdout=output, stderr=output))
        self.callback(process.kill)
        deadline = time.monotonic() + 10
        while process.poll() is None and time.monotonic() < deadline:
            with contextlib.suppress(ConnectionError), socket.create_connection((HOST, port)):
                return Server(process.pid, port)
            time.sleep(0.02)
        raise SystemExit(f"{' '.join(command)} did not start:\n{log.read_text()}")
