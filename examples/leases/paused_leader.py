#!/usr/bin/env python3
"""A leader is paused, loses its lease without knowing, wakes, and writes. The sidecar's fence refuses the write.

Usage: paused_leader.py [PATH-OF-BALLAST]
"""

import contextlib
import http.server
import os
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from pathlib import Path

SIDECAR = """
service: ledger
admin: off
store: sqlite:ledger.db
inbound:
  listen: 127.0.0.1:{sidecar}
  endpoints: [127.0.0.1:{ledger}]
  trust: [127.0.0.1/32]
  fence: {{lease: primary}}
"""

# Writes each line of its input to the ledger, with its token, and prints the answer.
LEADER = """
echo $$ $PPID $BALLAST_FENCING_TOKEN
while read -r entry; do
  curl --silent --noproxy '*' --output /dev/null --write-out '%{http_code} %header{ballast-reason}\\n' \\
    --request PUT --header "Ballast-Fence: $BALLAST_FENCING_TOKEN" --data "$entry" "$1"
done
"""

entries: list[str] = []


class Ledger(http.server.BaseHTTPRequestHandler):
    """It knows nothing of leases."""

    def do_PUT(self) -> None:
        entries.append(self.rfile.read(int(self.headers["Content-Length"])).decode())
        self.send_response_only(204)
        self.end_headers()


class Leader(subprocess.Popen[str]):
    """Waits until it has the lease."""

    def __init__(self, ballast: Path, folder: str, url: str) -> None:
        super().__init__(
            [ballast, "lease", "run", "primary", "--ttl", "3s", "--store", "sqlite:ledger.db", "--",
             "sh", "-c", LEADER, "leader", url],
            cwd=folder, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, bufsize=1)
        self.shell, self.warden, self.token = map(int, self.answer().split())

    def answer(self) -> str:
        assert self.stdout
        return str(self.stdout.readline()).strip()

    def write(self, entry: str) -> None:
        print(entry, file=self.stdin)
        print(f"Token {self.token} writes '{entry}': {self.answer()}", flush=True)


@contextlib.contextmanager
def paused(*processes: int) -> Iterator[None]:
    for process in processes:
        os.kill(process, signal.SIGSTOP)
    try:
        yield
    finally:
        for process in processes:
            os.kill(process, signal.SIGCONT)


@contextlib.contextmanager
def fenced_ledger(ballast: Path, folder: str) -> Iterator[str]:
    """Runs the ledger behind a sidecar, and gives the sidecar's URL."""
    ledger = http.server.HTTPServer(("127.0.0.1", 0), Ledger)
    threading.Thread(target=ledger.serve_forever, daemon=True).start()
    with socket.socket() as reserved:
        reserved.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        reserved.bind(("127.0.0.1", 0))
        port = reserved.getsockname()[1]
        Path(folder, "ledger.yaml").write_text(SIDECAR.format(sidecar=port, ledger=ledger.server_port))
        with subprocess.Popen([ballast, "run", "ledger.yaml"], cwd=folder) as sidecar:
            try:
                while not listens(port):
                    if sidecar.poll() is not None:
                        sys.exit("the sidecar did not start")
                    time.sleep(0.02)
                yield f"http://127.0.0.1:{port}/"
            finally:
                sidecar.terminate()


def listens(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def main(ballast: Path) -> int:
    with tempfile.TemporaryDirectory() as folder, fenced_ledger(ballast, folder) as url:
        with Leader(ballast, folder, url) as old:
            old.write("first")
            # Were any less paused, `ballast lease run` would stop the leader in time.
            print("All of the leader's processes get SIGSTOP, as if its machine were suspended.", flush=True)
            with paused(old.pid, old.warden):
                with paused(old.shell):
                    new = Leader(ballast, folder, url)
                    new.write("second")
                print("The old leader wakes, a moment before what would have stopped it.", flush=True)
                old.write("late")
            old.wait()
        with new:
            print("The ledger has:", ", ".join(entries), flush=True)
    return 0 if entries == ["first", "second"] else 1


if __name__ == "__main__":
    built = Path(__file__).resolve().parents[2] / "build/release/ballast"
    sys.exit(main(Path(sys.argv[1]).resolve() if sys.argv[1:] else built))
