"""Runs a command beside fresh servers: python3 tests/servers [postgres] [etcd] -- COMMAND...

The command finds their URLs in BALLAST_TEST_POSTGRES and BALLAST_TEST_ETCD. Its exit status is passed on.
"""

import contextlib
import os
import subprocess
import sys
import tempfile
from pathlib import Path

sys.path[0] = str(Path(__file__).resolve().parents[1])

from servers import Etcd, Postgres  # noqa: E402

KINDS: dict[str, type[Postgres] | type[Etcd]] = {"postgres": Postgres, "etcd": Etcd}


def main(arguments: list[str]) -> int:
    split = arguments.index("--") if "--" in arguments else len(arguments)
    names, command = arguments[:split], arguments[split + 1:]
    if not command or not set(names) <= KINDS.keys():
        print(__doc__, file=sys.stderr)
        return 2
    with tempfile.TemporaryDirectory(prefix="ballast-") as folder, contextlib.ExitStack() as servers:
        urls = {}
        for name in names:
            server = KINDS[name](folder)
            servers.enter_context(server)
            urls[f"BALLAST_TEST_{name.upper()}"] = server.url
        status = subprocess.call(command, env=os.environ | urls)
    return status if status >= 0 else 128 - status


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
