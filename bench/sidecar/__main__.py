"""Measures the sidecar beside Debian's nginx, HAProxy and nghttpx, on loopback."""

import argparse
import tempfile
from pathlib import Path

import cpu
import memory
import multiplexed
import overload
import sick_replica
import storm
import stragglers
import supervised
import tied
from servers import BALLAST, PROXIES, Servers

MEASURES = {
    "cpu": cpu.measure, "cpu-http2": multiplexed.measure,
    "memory": memory.measure, "sick-replica": sick_replica.measure, "storm": storm.measure,
    "stragglers": stragglers.measure, "overload": overload.measure, "tied": tied.measure,
    "supervised": supervised.measure,
}
# A part of another measure, to run alone.
PARTS = {"cpu-tls": cpu.measure_tls}
# It is compared only in what it costs.
COST_ONLY = "nghttpx"


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev bench sidecar", description=__doc__)
    parser.add_argument("measure", nargs="?", choices=MEASURES | PARTS, help="default: all of them")
    everyone = (*PROXIES, COST_ONLY)
    parser.add_argument("--only", action="append", choices=everyone, help="measure this proxy; may be repeated")
    parser.add_argument("--seconds", type=int, default=10, help="of load on each proxy in each case (default: 10)")
    options = parser.parse_args()
    proxies = [name for name in everyone if name in (options.only or everyone)]
    if options.seconds < 1:
        parser.error("--seconds must be at least 1")
    if "ballast" in proxies and not BALLAST.exists():
        parser.error(f"{BALLAST} does not exist: run ./dev build")
    for name in [options.measure] if options.measure else MEASURES:
        with tempfile.TemporaryDirectory() as folder, Servers(Path(folder)) as servers:
            subjects = [proxy for proxy in proxies if proxy != COST_ONLY or name.startswith("cpu")]
            (MEASURES | PARTS)[name](servers, subjects, options.seconds)


if __name__ == "__main__":
    main()
