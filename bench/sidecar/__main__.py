"""Measures the sidecar beside Debian's nginx and HAProxy, on loopback."""

import argparse
import tempfile
from pathlib import Path

import cpu
import memory
import overload
import sick_replica
import storm
import stragglers
import tied
from servers import BALLAST, PROXIES, Servers

MEASURES = {
    "cpu": cpu.measure, "memory": memory.measure, "sick-replica": sick_replica.measure, "storm": storm.measure,
    "stragglers": stragglers.measure, "overload": overload.measure, "tied": tied.measure,
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev bench sidecar", description=__doc__)
    parser.add_argument("measure", nargs="?", choices=MEASURES, help="default: all of them")
    parser.add_argument("--only", action="append", choices=PROXIES, help="measure this proxy; may be repeated")
    parser.add_argument("--seconds", type=int, default=10, help="of load on each proxy in each case (default: 10)")
    options = parser.parse_args()
    proxies = [name for name in PROXIES if name in (options.only or PROXIES)]
    if options.seconds < 1:
        parser.error("--seconds must be at least 1")
    if "ballast" in proxies and not BALLAST.exists():
        parser.error(f"{BALLAST} does not exist: run ./dev build")
    for name in [options.measure] if options.measure else MEASURES:
        with tempfile.TemporaryDirectory() as folder, Servers(Path(folder)) as servers:
            MEASURES[name](servers, proxies, options.seconds)


if __name__ == "__main__":
    main()
