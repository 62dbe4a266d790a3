"""For tests of supervision: children to run, and what a sidecar says of them."""

import json
import sys
from pathlib import Path

from .wire import eventually

REPLICA = Path(__file__).with_name("replica.py")

# Lasts until SIGTERM, which a shell takes only between commands or in `wait`.
IDLE = "while :; do sleep 60 & wait; done"


def shell(name, script=IDLE, **keys):
    return {"name": name, "command": ["sh", "-c", script], **keys}


def diarist(name, script=IDLE, **keys):
    """Notes its start and its stop in the file `diary`. It has started once it has noted that."""
    return shell(name, f"trap 'echo -{name} >>diary; exit' TERM; echo +{name} >>diary; touch up-{name}; {script}",
                 startup={"exec": ["rm", f"up-{name}"], "interval": "20ms", "failures": 1000, "timeout": "15s"},
                 **keys)


def replica(name, address, *arguments, **keys):
    return {"name": name, "command": [sys.executable, "-S", str(REPLICA), name, str(address.port), *arguments], **keys}


def supervising(rig, *children, launcher=(), rules=None, **keys):
    return rig.sidecar(launcher, supervise={"backoff": "10ms", **(rules or {}), "children": children}, **keys)


def children_of(sidecar):
    return {child["name"]: child for child in json.loads(sidecar.admin.call(target="/api/status").body)["children"]}


def running(sidecar, name, restarts=0):
    """Waits for this run of a child, and returns its id."""
    def pid():
        child = children_of(sidecar)[name]
        return (child["state"], child["restarts"]) == ("running", restarts) and child["pid"]

    return eventually(pid)


def words_in(path):
    return path.read_text().split() if path.exists() else []


def is_ready(sidecar):
    return sidecar.admin.call(target="/ready").status == 200
