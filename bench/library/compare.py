"""Measures a call through Ballast and through tower in interleaved rounds, because machines drift."""

import argparse
import subprocess
import sys
from statistics import median, quantiles

CALLS = 400_000
TARGETS = {1: 0.33, 2: 0.5}
OTHER_PATHS = {"deadline": 1_000_000, "refusal": CALLS, "stop-token": 100_000, "thread-pool": 4_000, "asio": 20_000}


def figures(*command: str | int) -> list[float]:
    return [float(word) for word in subprocess.check_output([str(part) for part in command]).split()]


def compare(ballast: str, tower: str, threads: int, rounds: int) -> tuple[float, float]:
    """Prints a row of the table. Returns the median of the paired ratios, and the allocations of a call."""
    commands: list[tuple[str, ...]] = [(ballast, "success"), (tower,)]
    ours: list[list[float]] = []
    theirs: list[list[float]] = []
    for number in range(rounds):
        turns = list(zip(commands, (ours, theirs)))
        for command, results in reversed(turns) if number % 2 else turns:
            results.append(figures(*command, threads, CALLS))
    low, ratio, high = quantiles(our[0] / their[0] for our, their in zip(ours, theirs))
    our_time, their_time = (median(result[0] for result in side) for side in (ours, theirs))
    allocations = max(result[1] for result in ours)
    print(f"{threads:7} {our_time:10.1f} {their_time:9.1f} {ratio:6.3f}  {low:.3f}-{high:.3f}"
          f" {TARGETS[threads]:7.2f} {allocations:12g}", flush=True)
    return ratio, allocations


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ballast")
    parser.add_argument("tower")
    parser.add_argument("--rounds", type=int, default=21)
    options = parser.parse_args()
    if options.rounds < 3:
        parser.error("--rounds must be at least 3")

    print(f"A successful call, on each thread: medians of {options.rounds} rounds")
    print("  Ballast: rate limit, breaker, bulkhead, timeout, retry budget, fallback and metrics, all shared")
    print("  tower:   concurrency limit and retry budget, shared; rate limit and timeout, one for each thread\n")
    print("threads Ballast ns  tower ns  ratio    quartiles  target  allocations")
    rows = [compare(options.ballast, options.tower, threads, options.rounds) for threads in TARGETS]

    print("\nother paths        ns  allocations on the calling thread")
    for path, calls in OTHER_PATHS.items():
        time, allocations = map(median, zip(*(figures(options.ballast, path, 1, calls) for _ in range(5))))
        print(f"{path:12} {time:8.0f} {allocations:4.0f}")

    allocates = any(allocations for _, allocations in rows)
    print("\nFAULT: a successful call allocates" if allocates else "")
    print(f"ratio to tower: {rows[0][0]:.3f}")
    return int(allocates)


if __name__ == "__main__":
    sys.exit(main())
