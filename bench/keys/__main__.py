"""Measures idempotency keys through the sidecar, on SQLite and PostgreSQL."""

import argparse
import tempfile
from pathlib import Path

from .measures import Effort, growth, keyless, rate, shapes
from .rig import Rig

MEASURES = {"rate": rate, "growth": growth, "keyless": keyless, "shapes": shapes}
STORES = ("sqlite", "postgres")


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev bench keys", description=__doc__,
                                     epilog="The stores are under TMPDIR, which should be on a real disk.")
    parser.add_argument("measure", nargs="?", choices=MEASURES, help="default: all of them")
    parser.add_argument("--store", choices=STORES, help="default: both")
    parser.add_argument("--rounds", type=int, default=5, help="default: 5")
    parser.add_argument("--seconds", type=int, default=3, help="of each subject's turn (default: 3)")
    options = parser.parse_args()
    if min(options.rounds, options.seconds) < 1:
        parser.error("--rounds and --seconds must be at least 1")
    for name in [options.measure] if options.measure else MEASURES:
        for store in [options.store] if options.store else STORES:
            with tempfile.TemporaryDirectory() as folder, Rig(Path(folder)) as rig:
                MEASURES[name](rig, store, Effort(options.rounds, options.seconds))


if __name__ == "__main__":
    main()
