"""Measures gossip: large groups in virtual time, and twenty real sidecars on a network that loses datagrams."""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from .fleet import SIZE, Fleet, Member, wait_until

BUILD = Path(__file__).resolve().parents[2] / "build"
LOSS = 0.05
KILLS = 10
TARGET_SECONDS = 5


def time_to_drop(fleet: Fleet, victim: Member) -> float:
    callers = [member for member in fleet.members if member is not victim]

    def is_dropped() -> bool:
        while callers and victim.endpoint not in callers[-1].callees():
            callers.pop()
        return not callers

    began = time.monotonic()
    victim.kill()
    wait_until(is_dropped)
    return time.monotonic() - began


def kill(fleet: Fleet) -> bool:
    times = []
    for victim in fleet.members[:KILLS]:
        time.sleep(2)
        times.append(time_to_drop(fleet, victim))
        victim.start()
        wait_until(fleet.is_whole)
    print(f"From kill -9 until none of the other {SIZE - 1} has the endpoint, at {LOSS:.0%} loss, {KILLS} times: "
          f"median {statistics.median(times):.2f} s, worst {max(times):.2f} s")
    return max(times) <= TARGET_SECONDS


def loss(fleet: Fleet, seconds: int) -> bool:
    def total(count: str) -> int:
        return sum(member.gossip(count) for member in fleet.members)

    before = total("sent_bytes")
    time.sleep(seconds)
    rate = (total("sent_bytes") - before) / SIZE / seconds
    relay, dropped = fleet.relay, sum(member.endpoints_lost() for member in fleet.members)
    print(f"{SIZE} sidecars for {seconds} s, with {relay.lost:,} of {relay.lost + relay.passed:,} datagrams lost: "
          f"{total('suspicions')} suspicions, {total('convictions')} convictions, {dropped} endpoints dropped; "
          f"each sent {rate:,.0f} B/s")
    return total("convictions") == dropped == 0


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev bench members", description=__doc__)
    parser.add_argument("measure", nargs="?", choices=("rounds", "kill", "loss"), help="default: all of them")
    parser.add_argument("--seconds", type=int, default=300, help="of `loss` (default: 300)")
    options = parser.parse_args()
    if options.seconds < 1:
        parser.error("--seconds must be at least 1")
    command, met = Path(os.environ.get("BALLAST", BUILD / "release/ballast")), True
    for measure in [options.measure] if options.measure else ["rounds", "kill", "loss"]:
        if measure == "rounds":
            subprocess.run([BUILD / "bench/bench/members/members_bench"], check=True)
            continue
        with tempfile.TemporaryDirectory() as folder, Fleet(Path(folder), command, LOSS) as fleet:
            fleet.start()
            met &= kill(fleet) if measure == "kill" else loss(fleet, options.seconds)
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
