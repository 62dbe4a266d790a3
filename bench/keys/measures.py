"""The measurements. A machine's speed drifts, so subjects take turns, and ratios are medians of paired rounds."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import astuple, dataclass
from statistics import median
from typing import TypeVar

from .rig import CALLERS, Load, Rig
from .stores import PostgresStore, Store

T = TypeVar("T")


@dataclass(frozen=True)
class Effort:
    rounds: int
    seconds: int

    def in_turns(self, subjects: Mapping[str, Callable[[], T]]) -> dict[str, list[T]]:
        names = list(subjects)
        results: dict[str, list[T]] = {name: [] for name in names}
        for number in range(self.rounds):
            for turn in range(len(names)):
                name = names[(number + turn) % len(names)]
                results[name].append(subjects[name]())
        return results


def ratio(ours: Iterable[float], theirs: Iterable[float]) -> str:
    ratios = [a / b for a, b in zip(ours, theirs)]
    return f"{median(ratios):.2f} (rounds from {min(ratios):.2f} to {max(ratios):.2f})"


def trimmed(store: Store, subject: Callable[[], T]) -> Callable[[], T]:
    """Each turn starts with the same keys in the store."""
    def turn() -> T:
        store.trim()
        return subject()

    return turn


def print_loads(loads: Mapping[str, list[Load]]) -> None:
    print(f"  {'':30}{'requests/s':>12}{'p50 ms':>9}{'p99 ms':>9}{'CPU µs':>9}{'per transaction':>17}")
    for name, rounds in loads.items():
        rate, p50, p99, cpu, shared = (median(column) for column in zip(*map(astuple, rounds)))
        print(f"  {name:30}{rate:12,.0f}{p50:9.2f}{p99:9.2f}{cpu:9.1f}{shared:17.1f}", flush=True)


def rate(rig: Rig, kind: str, effort: Effort) -> None:
    """Keyed requests through the sidecar and the library, against the two statements alone."""
    store, seconds = rig.store(kind), effort.seconds
    sidecar = rig.sidecar(store)
    sidecar.load(1)
    store.stock(100_000)
    baselines: dict[str, Callable[[], float]]
    if isinstance(store, PostgresStore):
        pgbench, target = store.pgbench, 2
        baselines = {"pgbench, one thread": lambda: pgbench(CALLERS, 1, seconds),
                     "pgbench, two threads": lambda: pgbench(CALLERS, 2, seconds)}
    else:
        target = 5
        baselines = {"two statements, no HTTP": lambda: store.without_http("statements", seconds),
                     "Store with no groups, no HTTP": lambda: store.without_http("ungrouped", seconds)}
    subjects: dict[str, Callable[[], float]] = {
        "the sidecar": lambda: sidecar.load(seconds).per_second,
        "the library, 64 threads": lambda: store.without_http("library", seconds),
        "Store, no HTTP": lambda: store.without_http("grouped", seconds), **baselines}
    rates = effort.in_turns({name: trimmed(store, subject) for name, subject in subjects.items()})
    best = max(baselines, key=lambda name: median(rates[name]))
    print(f"\nKeys each second on {kind}, with {CALLERS} callers and 100,000 stored keys")
    for name, rounds in rates.items():
        print(f"  {name:30}{median(rounds):9,.0f}  {ratio(rounds, rates[best])}")
    print(f"  The target is {target} times the faster baseline ({best})", flush=True)


def growth(rig: Rig, kind: str, effort: Effort) -> None:
    """Latency as the table grows."""
    def subject(count: int) -> Callable[[], Load]:
        store = rig.store(kind)
        sidecar = rig.sidecar(store)
        sidecar.load(1)
        store.stock(count)
        return trimmed(store, lambda: sidecar.load(effort.seconds))

    loads = effort.in_turns({f"{count:,} stored keys": subject(count) for count in (100_000, 1_000_000)})
    small, large = ([load.p99_ms for load in rounds] for rounds in loads.values())
    print(f"\nA growing table on {kind}, with {CALLERS} callers")
    print_loads(loads)
    print(f"  The ratio of the p99s is {ratio(large, small)}; the target is at most 1.25", flush=True)


def keyless(rig: Rig, kind: str, effort: Effort) -> None:
    """What `idempotency` costs a write that has no key."""
    on, off = rig.sidecar(rig.store(kind)), rig.sidecar(None)
    loads = effort.in_turns({"idempotency on": lambda: on.load(effort.seconds, "none"),
                             "idempotency off": lambda: off.load(effort.seconds, "none")})
    print(f"\nWrites without a key, with {kind} as the store")
    print_loads(loads)
    print(f"  The ratio of CPU is {ratio(*([load.cpu_us for load in rounds] for rounds in loads.values()))}")


def shapes(rig: Rig, kind: str, effort: Effort) -> None:
    """Other kinds of load."""
    store, seconds = rig.store(kind), effort.seconds
    sidecar = rig.sidecar(store)
    subjects: dict[str, Callable[[], Load]] = {
        f"{CALLERS} callers": lambda: sidecar.load(seconds),
        "one caller": lambda: sidecar.load(seconds, callers=1),
        "replays of 1,000 keys": lambda: sidecar.load(1, "repeated") and sidecar.load(seconds, "repeated"),
        "100 KB replies": lambda: sidecar.load(seconds, path="/large")}
    print(f"\nOther loads on {kind}")
    print_loads(effort.in_turns({name: trimmed(store, subject) for name, subject in subjects.items()}))
