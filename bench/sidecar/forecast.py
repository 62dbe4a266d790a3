"""A case that can be both run on real sidecars and written as a scenario, and its prediction."""

import json
import math
import statistics
import subprocess
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

PATIENCE = 5
SEEDS = range(1, 10)
SIGMAS_TO_P99 = statistics.NormalDist().inv_cdf(0.99)


@dataclass(frozen=True)
class Replica:
    """Its work is log-normal. Times are in seconds."""

    median: float = 0
    sigma: float = 0
    workers: int = 1000
    errors: float = 0
    stall_share: float = 0
    stall: float = 0


@dataclass(frozen=True)
class Phase:
    seconds: float
    rate: int
    replicas: Replica
    # In place of the first of them.
    odd_one: Replica | None = None
    # Only a phase that has one is measured.
    name: str = ""


@dataclass(frozen=True)
class Case:
    policy: Mapping[str, object]
    phases: tuple[Phase, ...]
    replicas: int = 1
    hops: int = 1
    # One call in so many needs this long on any replica.
    heavy: tuple[int, float] | None = None


class Figures(NamedTuple):
    goodput: float
    # The requests that reach the replicas, for each call.
    load: float
    # Of all answers, in milliseconds.
    p99: float


def duration(seconds: float) -> str:
    return f"{seconds:.6f}s"


def conditions(replica: Replica) -> dict[str, object]:
    p99 = replica.median * math.exp(SIGMAS_TO_P99 * replica.sigma)
    latency = {"median": duration(replica.median), "p99": duration(p99)} if replica.sigma else duration(replica.median)
    return {"latency": latency, "workers": replica.workers, "errors": f"{100 * replica.errors}%",
            "stall": {"share": f"{100 * replica.stall_share}%", "for": duration(replica.stall)}}


def scenario(case: Case, delay: object) -> dict[str, object]:
    """`delay` is what the rig itself adds to a reply."""
    names = [f"hop{number}" for number in range(case.hops)] + ["backend"]
    backend: dict[str, object] = {"replicas": case.replicas, "delay": delay}
    shares = {"usual": 1.0}
    if case.heavy:
        shares = {"usual": 1 - 1 / case.heavy[0], "heavy": 1 / case.heavy[0]}
        backend["routes"] = [{"match": "/heavy", "latency": duration(case.heavy[1])}]
    timeline: list[dict[str, object]] = []
    windows, start = {}, 0.0
    for phase in case.phases:
        at: dict[str, object] = {"at": duration(start), "for": duration(phase.seconds)}
        timeline += [{**at, "load": name, "rate": f"{share * phase.rate}/s"} for name, share in shares.items()]
        if phase.replicas != case.phases[0].replicas:  # It would also replace the heavy calls' work.
            timeline.append({**at, "service": "backend", **conditions(phase.replicas)})
        if phase.odd_one:
            timeline.append({**at, "service": "backend", "replicas": 1, **conditions(phase.odd_one)})
        if phase.name:
            windows[phase.name] = {"from": duration(start), "to": duration(start + phase.seconds)}
        start += phase.seconds
    return {
        "duration": duration(start), "timeline": timeline, "windows": windows,
        "sidecars": [{"service": one, "dependencies": {below: case.policy}} for one, below in zip(names, names[1:])],
        "services": {"backend": {**backend, **conditions(case.phases[0].replicas)}},
        "load": {name: {"to": names[0], "request": f"/{name}", "rate": "0/s", "timeout": duration(PATIENCE)}
                 for name in shares},
    }


def medians(runs: list[Figures]) -> Figures:
    return Figures(*(float(statistics.median(column)) for column in zip(*runs)))


def predict(program: Path, path: Path, case: Case, delay: object) -> dict[str, Figures]:
    """By phase, the median over some seeds."""
    def windows(seed: int) -> Any:
        command = [str(program), "simulate", str(path), "--json", "--seed", str(seed)]
        return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)["variants"][0]["windows"]

    def figures(window: Any) -> Figures:
        return Figures(window["goodput_per_second"], window["services"]["backend"]["amplification"],
                       1000 * window["p99_seconds"])

    path.write_text(json.dumps(scenario(case, delay)))
    runs = [windows(seed) for seed in SEEDS]
    return {phase.name: medians([figures(run[phase.name]) for run in runs]) for phase in case.phases if phase.name}
