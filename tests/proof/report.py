"""What a run is asked to do, and what it found."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Plan:
    subject: str
    store: str
    guarded: bool
    seed: int
    payments: int
    """The least. They go on until the faults are over."""
    rate: int
    """New payments each second."""
    rounds: int
    """Of every fault."""
    full_disk: bool

    def __str__(self) -> str:
        return f"{self.subject} on {self.store}{'' if self.guarded else ', without the guard'}, seed {self.seed}"


@dataclass
class Evidence:
    symptom: str = ""
    times: int = 0
    in_flight: int = 0
    symptoms: int = 0

    def add(self, in_flight: int, symptoms: int) -> None:
        self.times += 1
        self.in_flight += in_flight
        self.symptoms += symptoms


@dataclass
class Report:
    plan: Plan
    figures: dict[str, int]
    faults: dict[str, Evidence]
    checks: dict[str, list[str]] = field(default_factory=dict)
    """Each claim, and the cases against it."""

    def check(self, claim: str, exceptions: Collection[str]) -> None:
        self.checks[claim] = sorted(exceptions)

    def check_faults(self) -> None:
        self.check("every fault met work in flight, and was felt",
                   [name for name, evidence in self.faults.items() if not (evidence.in_flight and evidence.symptoms)])

    @property
    def as_expected(self) -> bool:
        """With the guard every check must hold. Without it every check must fail, or it would prove nothing."""
        return all(bool(exceptions) != self.plan.guarded for exceptions in self.checks.values())

    def lines(self) -> Iterator[str]:
        yield f"{self.plan}: {'as expected' if self.as_expected else 'NOT AS EXPECTED'}"
        yield "  " + ", ".join(f"{count:,} {name}" for name, count in self.figures.items())
        yield f"  {'fault':52}{'times':>7}{'in flight':>11}  felt as"
        for name, seen in self.faults.items():
            yield f"  {name:52}{seen.times:7,}{seen.in_flight:11,}  {seen.symptoms:,} {seen.symptom}"
        for claim, exceptions in self.checks.items():
            verdict = f"fails {len(exceptions):,} times, as in: {exceptions[0]}" if exceptions else "holds"
            yield f"  {claim}: {verdict}"
