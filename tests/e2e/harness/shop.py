"""The order service of `ballast demo --serve`, on free ports."""

import json
import os
import select
import signal
import subprocess
from pathlib import Path

from .program import BALLAST, Client, assert_no_sanitizer_report
from .wire import PATIENCE, Address


class Shop:
    """`page`, `gateway` and `admin[service]` are clients. It leads a process group, as a shell's job does."""

    def __init__(self, rig, *options):
        self.process = rig.enter_context(subprocess.Popen(
            [BALLAST, "demo", "--serve", "--free-ports", "--json", *options], text=True, start_new_session=True,
            stdout=subprocess.PIPE, stderr=subprocess.PIPE, env={**os.environ, "TMPDIR": str(rig.folder)}))
        rig.callback(self.process.kill)
        assert select.select([self.process.stdout], [], [], 2 * PATIENCE)[0], "the demo did not start"
        line = self.process.stdout.readline()
        assert line, self.process.stderr.read()
        where = json.loads(line)
        self.page, self.gateway = (Client(Address.parse(where[name])) for name in ("page", "gateway"))
        self.admin = {service: Client(Address.parse(address)) for service, address in where["admin"].items()}
        self.folder = Path(where["folder"])

    def state(self):
        return json.loads(self.page.call(target="/api/demo").body)

    def order(self, words, fields=None):
        """`words` are such as "inventory/slow"."""
        return self.page.call("POST", f"/api/demo/{words}", {"Content-Type": "application/json", **(fields or {})})

    def sidecar_pids(self):
        pid = self.process.pid
        return [int(child) for child in Path(f"/proc/{pid}/task/{pid}/children").read_text().split()]

    def press_ctrl_c(self):
        os.killpg(self.process.pid, signal.SIGINT)

    def ending(self):
        """Its exit status, and its standard error."""
        errors = self.process.communicate(timeout=PATIENCE)[1]
        assert_no_sanitizer_report(errors)
        return self.process.returncode, errors
