"""Runs `ballast lease` on one store."""

import contextlib
import itertools
import json
import os
import select
import signal
import subprocess

from servers.server import has_ended

from .program import BALLAST, assert_no_sanitizer_report
from .wire import PATIENCE, eventually

# Prints its token, its warden's id and its own, and lasts until its input ends.
IDLER = "echo $BALLAST_FENCING_TOKEN $PPID $$; read _; exit 0"

# The same, but only SIGKILL ends it, and it also has a daemon in another session, whose id it prints last.
STUBBORN = """
trap '' TERM
daemon=$(setsid sleep 60 >/dev/null 2>&1 & echo $!)
trap 'echo TERM' TERM
echo $BALLAST_FENCING_TOKEN $PPID $$ $daemon
for _ in $(seq 60); do (trap '' TERM; exec sleep 1) & wait; done
"""


class Run(subprocess.Popen):
    """A `ballast lease run` of a shell script, in a session of its own."""

    def __init__(self, command, log, **options):
        self._log = log
        with log.open("w") as errors:
            super().__init__(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=errors, bufsize=0,
                             start_new_session=True, **options)

    complaints = property(lambda self: self._log.read_text())

    def line(self):
        assert select.select([self.stdout], [], [], PATIENCE)[0], self.complaints
        return self.stdout.readline().decode().strip()

    def started(self):
        """Waits for the first line of a script such as IDLER."""
        line = self.line()
        assert line, self.complaints
        self.token, self.warden, *self.processes = map(int, line.split())
        return self

    def waiting(self):
        eventually(lambda: "waiting for" in self.complaints)
        return self

    def has_no_process_left(self):
        return all(map(has_ended, self.processes))

    def finish(self):
        self.stdin.close()
        return self.wait(PATIENCE)

    def clean_up(self):
        if self.poll() is None:
            os.killpg(self.pid, signal.SIGKILL)
        self.__exit__(None, None, None)
        assert_no_sanitizer_report(self.complaints)


class Leases(contextlib.ExitStack):
    def __init__(self, folder, store="sqlite:leases.db", **environment):
        super().__init__()
        self.folder, self.store, self.environment, self._numbers = folder, store, environment, itertools.count(1)

    def run(self, script=IDLER, *options, name="job", ttl="20s", launcher=()):
        command = [*launcher, BALLAST, "lease", "run", name, "--ttl", ttl, "--store", self.store, *options,
                   "--", "sh", "-c", script]
        run = Run(command, self.folder / f"lease-{next(self._numbers)}.log", **self._place())
        self.callback(run.clean_up)
        return run

    def successor_of(self, holder, **keys):
        """Prints its token, and then the ids of the holder's processes that still exist."""
        ids = " ".join(map(str, holder.processes))
        survivors = f"for id in {ids}; do [ -e /proc/$id ] && echo $id; done"
        return self.run(f"echo $BALLAST_FENCING_TOKEN $({survivors})", **keys)

    def next_token(self):
        return int(self.ask("run", "job", command=["printenv", "BALLAST_FENCING_TOKEN"]).stdout)

    def ask(self, *arguments, command=()):
        words = [BALLAST, "lease", *arguments, "--store", self.store, *(["--", *command] if command else [])]
        done = subprocess.run(words, capture_output=True, text=True, timeout=PATIENCE, **self._place())
        assert_no_sanitizer_report(done.stderr)
        return done

    def show(self, name="job"):
        done = self.ask("show", name, "--json")
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    def _place(self):
        return {"cwd": self.folder, "env": os.environ | self.environment}
