"""Breaks sidecars and their stores under load, and checks that no write runs twice, is lost, or lands late."""

import argparse
import concurrent.futures
import multiprocessing
import random
import sys

from .disk import can_have_small_disk
from .fleet import BALLAST
from .report import Plan
from .run import run

STORES = {"payments": ["postgres", "sqlite"], "leases": ["postgres", "sqlite", "etcd"]}
SHORT = {"payments": 500, "rate": 50, "rounds": 1}
LONG = {"payments": 20_000, "rate": 400, "rounds": 5}


def plans_for(options: argparse.Namespace) -> list[Plan]:
    size = SHORT if options.short else LONG
    return [
        Plan(subject, store, guarded, options.seed, **size, full_disk=subject == "payments" and options.full_disk)
        for subject, stores in STORES.items() if options.subject in (None, subject)
        for store in stores if options.store in (None, store)
        for guarded in (True, False) if guarded or store == "sqlite" or not options.short]


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev prove", description=__doc__)
    parser.add_argument("subject", nargs="?", choices=STORES, help="default: both")
    parser.add_argument("--store", choices=STORES["leases"], help="default: all of them")
    parser.add_argument("--seed", type=int, default=random.randrange(1_000_000), help="default: a new one")
    parser.add_argument("--short", action="store_true", help="one round of the faults, and all the runs at once")
    parser.add_argument("--no-full-disk", dest="full_disk", action="store_false", help="leave that fault out")
    options = parser.parse_args()
    if not (plans := plans_for(options)):
        parser.error("etcd keeps only leases")
    if not BALLAST.exists():
        parser.error(f"{BALLAST} does not exist: run ./dev build")
    if any(plan.full_disk for plan in plans) and not can_have_small_disk():
        parser.error("this system allows no mount namespace, which the full disk needs: give --no-full-disk")
    as_expected = True
    with concurrent.futures.ProcessPoolExecutor(
            len(plans) if options.short else 2, multiprocessing.get_context("spawn"), max_tasks_per_child=1) as pool:
        for report in pool.map(run, plans):
            print(*report.lines(), "", sep="\n", flush=True)
            as_expected &= report.as_expected
    return 0 if as_expected else 1


if __name__ == "__main__":
    sys.exit(main())
