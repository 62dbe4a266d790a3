"""Outlives a test that dies, to kill its server and delete its data: keeper.py FOLDER

Each line of input is the id of the running server, or empty when there is none. The end of input is the cue.
"""

import contextlib
import os
import shutil
import signal
import sys
from pathlib import Path


def children(pid: int) -> list[int]:
    found = []
    for stat in Path("/proc").glob("[0-9]*/stat"):
        with contextlib.suppress(OSError):
            if int(stat.read_bytes().rpartition(b")")[2].split()[1]) == pid:
                found.append(int(stat.parent.name))
    return found


def signal_family(pid: int, number: signal.Signals) -> list[int]:
    """Signals a process and its children, and returns their ids. PostgreSQL's children share no process group."""
    with contextlib.suppress(ProcessLookupError):
        os.kill(pid, signal.SIGSTOP)  # so that it starts no child meanwhile
    family = [*children(pid), pid]
    for member in family:
        with contextlib.suppress(ProcessLookupError):
            os.kill(member, number)
    return family


if __name__ == "__main__":
    if last := ["", *sys.stdin.read().splitlines()][-1]:
        signal_family(int(last), signal.SIGKILL)
    shutil.rmtree(sys.argv[1], ignore_errors=True)
