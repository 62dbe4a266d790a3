"""Starts what a test needs, and stops it afterwards."""

import contextlib
import itertools
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

from .backend import Backend, Listener, answer
from .program import BALLAST, Sidecar, assert_no_sanitizer_report
from .wire import PATIENCE, eventually, free_address

OTEL_SERVICE = Path(__file__).parents[1] / "otel_service"


def section(*endpoints, **keys):
    """A dependency, or `inbound`, on a free port. An endpoint is a backend or an address."""
    addresses = [str(getattr(endpoint, "address", endpoint)) for endpoint in endpoints]
    return {"listen": str(free_address()), "endpoints": addresses, **keys}


class Rig(contextlib.ExitStack):
    def __init__(self, folder):
        super().__init__()
        self.folder, self._numbers = folder, itertools.count(1)
        # Sidecars stop last, when no backend can keep a call in flight.
        self._sidecars = self.enter_context(contextlib.ExitStack())

    def backend(self, handler=answer(), host="127.0.0.1", port=0):
        return self.enter_context(contextlib.closing(Backend(handler, host, port)))

    def listener(self):
        return self.enter_context(contextlib.closing(Listener()))

    def write(self, content):
        """Saves bytes, text, or a dictionary as JSON, and returns the path."""
        content = json.dumps(content, indent=2, ensure_ascii=False) if isinstance(content, dict) else content
        path = self.folder / f"ballast-{next(self._numbers)}.yaml"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def start(self, path, config, launcher=()):
        sidecar = Sidecar(path, config, launcher)
        self._sidecars.callback(sidecar.stop)
        sidecar.wait_until_ready()
        return sidecar

    def sidecar(self, launcher=(), **keys):
        """Runs a file with these top-level keys. It has one thread, and so one pool, unless told otherwise."""
        config = {"service": "orders", "admin": str(free_address()), "threads": 1, "drain": {"delay": "0s"}, **keys}
        return self.start(self.write(config), config, launcher)

    def proxy(self, *endpoints, **keys):
        """Runs a sidecar with one dependency, named inventory, which has these keys."""
        return self.sidecar(dependencies={"inventory": section(*endpoints, **keys)})

    def inbound(self, service, **keys):
        """Runs a sidecar that only protects a service, with these keys."""
        return self.sidecar(inbound=section(service, **keys))

    def around(self, service, dependency, inbound=None, **keys):
        """Runs a sidecar on both sides of a service. Returns a client of each side."""
        sidecar = self.sidecar(
            inbound=section(service, **inbound or {}), dependencies={"inventory": section(dependency, **keys)})
        return sidecar["inbound"], sidecar["inventory"]

    def ballast(self, *arguments, timeout=PATIENCE):
        """Runs a command to its end."""
        done = subprocess.run([BALLAST, *arguments], cwd=self.folder, capture_output=True, text=True, timeout=timeout)
        assert_no_sanitizer_report(done.stderr)
        return done

    def curl(self, *arguments):
        command = ["curl", "--disable", "--silent", "--show-error", "--globoff", "--noproxy", "*", *arguments]
        return subprocess.run(command, cwd=self.folder, capture_output=True, timeout=PATIENCE)

    def nginx(self):
        """Serves the test's folder with compression, and stores what is PUT. Returns the address."""
        address = free_address()
        spools = "".join(f"{kind}_temp_path spool;" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
        path = self.write(f"""
            daemon off; master_process off; pid nginx.pid; events {{}}
            http {{
              {spools} access_log off; client_max_body_size 0;
              gzip on; gzip_proxied any; gzip_types text/plain;
              server {{ listen {address}; root .; dav_methods PUT; add_header X-Connection $connection; }}
            }}""")
        nginx = shutil.which("nginx", path=os.environ["PATH"] + ":/usr/sbin")
        return self._serve(address, nginx, "-e", "stderr", "-p", self.folder, "-c", path)

    def nghttpd(self, *options):
        """Serves the test's folder in HTTP/2, and echoes what is uploaded. Returns the address."""
        address = free_address()
        nghttpd = shutil.which("nghttpd", path=os.environ["PATH"] + ":/usr/sbin")
        return self._serve(address, nghttpd, "--no-tls", "--echo-upload", *options, "-a", *map(str, address))

    def http10_server(self):
        """Serves the test's folder with Python's http.server, which speaks HTTP/1.0. Returns the address."""
        address = free_address()
        return self._serve(address, sys.executable, "-m", "http.server", "--bind", address.host, str(address.port))

    def otel_service(self, address, dependency):
        """Runs a Node service with OpenTelemetry, which passes each request on to `dependency`."""
        assert (OTEL_SERVICE / "node_modules").exists(), f"run ./dev test, or `npm ci` in {OTEL_SERVICE}"
        return self._serve(address, "node", OTEL_SERVICE / "service.js", str(address.port), dependency.url)

    def _serve(self, address, *command):
        self.callback(self.enter_context(subprocess.Popen(command, cwd=self.folder)).kill)
        eventually(address.accepts)
        return address
