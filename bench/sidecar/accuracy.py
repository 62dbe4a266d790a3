"""What `ballast simulate` predicts, beside what real sidecars do on loopback."""

import argparse
import asyncio
import gc
import math
import random
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import overload
import sick_replica
import storm
import stragglers
from forecast import PATIENCE, Case, Figures, Phase, Replica, duration, predict
from servers import BALLAST, Servers, Tuning
from traffic import Backend, Workers, latencies, percentile, send_calls, taking

SECONDS = 10
TARGET = 0.15


def measured(name: str, lead_in: Phase, **changes: Replica) -> tuple[Phase, Phase]:
    return lead_in, replace(lead_in, seconds=SECONDS, name=name, **changes)


def storm_case(name: str) -> Case:
    share, warm_up = storm.CASES[name]
    phases = measured(name, Phase(warm_up, storm.CALLS_PER_SECOND, Replica()), replicas=Replica(errors=share))
    return Case(storm.TUNING.ballast, phases if warm_up else phases[1:], hops=storm.HOPS)


STRAGGLER = Replica(stragglers.MEDIAN, stragglers.SIGMA, stall_share=stragglers.STALL_SHARE, stall=stragglers.STALL)
CASES = {
    "sick-replica": Case({}, replicas=3, phases=measured(
        "one slow", Phase(sick_replica.WARM_UP_SECONDS, sick_replica.CALLS_PER_SECOND, Replica(sick_replica.WELL)),
        odd_one=Replica(sick_replica.SICK))),
    "storm": storm_case("dead"),
    "flaky": storm_case("5% fail"),
    "stragglers": Case(
        stragglers.TUNING.ballast, replicas=stragglers.REPLICAS, heavy=(stragglers.ONE_HEAVY_IN, stragglers.HEAVY),
        phases=measured("hedged", Phase(stragglers.WARM_UP_SECONDS, stragglers.CALLS_PER_SECOND, STRAGGLER))),
    "overload": Case(overload.tuning(0).ballast, tuple(
        phase for count, work, rate in overload.PHASES for phase in measured(
            f"{count} workers", Phase(overload.SETTLING_SECONDS, rate, Replica(work, workers=count))))),
    # These were chosen after the simulator was finished.
    "breaker": Case({"timeout": "300ms", "breaker": {"open_for": "2s"}}, replicas=2, phases=measured(
        "70% fail", Phase(2, 120, Replica(0.015, 0.4)), replicas=Replica(0.015, 0.4, errors=0.7))),
    "queues": Case({"timeout": "400ms", "retry": {"attempt_timeout": "120ms"}}, replicas=3, phases=measured(
        "one flaky", Phase(2, 190, Replica(0.020, 0.5, workers=2)), odd_one=Replica(0.020, 0.5, 2, errors=0.2))),
    "limits": Case(
        {"rate_limit": {"rate": "280/s", "burst": 20}, "bulkhead": {"limit": 12, "max_wait": "40ms"}}, hops=2,
        phases=measured("two hops", Phase(2, 330, Replica(0.050, 0.3)))),
}


class Scripted:
    """A backend's handler that behaves as it is told."""

    def __init__(self, case: Case, seed: int) -> None:
        self.heavy, self.dice, self.is_heavy = case.heavy, random.Random(seed), False
        self.replica, self.workers = Replica(workers=0), Workers(0, self.work)

    def become(self, replica: Replica) -> None:
        self.replica = replica
        self.workers.resize(replica.workers, self.work)

    def work(self) -> float:
        replica = self.replica
        usual = replica.median * math.exp(self.dice.gauss(0, replica.sigma))
        stall = replica.stall * (self.dice.random() < replica.stall_share)
        return (self.heavy[1] if self.heavy and self.is_heavy else usual) + stall

    async def __call__(self, head: bytes) -> int:
        self.is_heavy = self.heavy is not None and int(head.split()[1][1:]) % self.heavy[0] == 0
        await self.workers(head)
        return 503 if self.dice.random() < self.replica.errors else 200


async def rig_delay() -> dict[str, str]:
    """What Python adds to a reply, found with no sidecar in between."""
    work = 0.010
    times = await latencies((await Backend(taking(work)).start()).port, 200, 3)
    return {"median": duration(percentile(times, 0.5) - work), "p99": duration(percentile(times, 0.99) - work)}


async def observe(servers: Servers, case: Case) -> dict[str, Figures]:
    scripts = [Scripted(case, seed) for seed in range(case.replicas)]
    replicas = below = [await Backend(script).start() for script in scripts]
    for _ in range(case.hops):
        top = servers.proxy("ballast", [backend.port for backend in below], tuning=Tuning(case.policy))
        below = [await Backend(storm.passing_on(top.port)).start()]
    phases = []
    for phase in case.phases:
        for script, replica in zip(scripts, replicas):
            script.become(phase.odd_one if phase.odd_one and script is scripts[0] else phase.replicas)
            replica.targets = []
        began = time.monotonic()
        calls = await send_calls(top.port, phase.rate, phase.seconds, PATIENCE)
        phases.append((phase.name, calls, time.monotonic() - began, sum(len(one.targets) for one in replicas)))
    found = {}
    for name, calls, seconds, requests in phases:
        answers = await asyncio.gather(*calls)
        found[name] = Figures(sum(answer.is_good for answer in answers) / seconds, requests / len(answers),
                              1000 * percentile([answer.took for answer in answers], 0.99))
    return found


def beside(predicted: float, real: float) -> str:
    error = predicted / real - 1 if real else math.inf if predicted else 0
    return f"{predicted:10.4g}{real:8.4g}{error:+6.0%}{'!' if abs(error) > TARGET else ' '}"


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev bench simulate accuracy", description=__doc__)
    parser.add_argument("--only", action="append", choices=CASES, help="run this case; may be repeated")
    parser.add_argument("--simulator", type=Path, default=BALLAST, help="default: the sidecar's program")
    options = parser.parse_args()
    gc.disable()  # Its pauses would count as the sidecar's.
    delay = asyncio.run(rig_delay())
    print(f"The rig adds {delay['median']} to a reply (p99 {delay['p99']}), which each scenario is told.")
    print(f"Predicted, real and the error, with ! beyond {TARGET:.0%}\n")
    print(f"{'':28}{'goodput /s':>24} {'load':>24} {'p99 ms':>24}")
    for name in options.only or CASES:
        gc.collect()
        with tempfile.TemporaryDirectory() as folder, Servers(Path(folder)) as servers:
            predicted = predict(options.simulator, Path(folder) / "scenario.json", CASES[name], delay)
            real = asyncio.run(observe(servers, CASES[name]))
        for phase, figures in predicted.items():
            print(f"{name + ', ' + phase:28}" + "".join(map(beside, figures, real[phase])), flush=True)


if __name__ == "__main__":
    main()
