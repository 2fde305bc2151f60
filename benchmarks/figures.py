"""What a benchmark reports."""

from dataclasses import dataclass
from importlib import import_module

from citeaudit.core.cores import collect_garbage_seldom


@dataclass(frozen=True)
class Figure:
    what: str
    value: float
    unit: str
    at_least: float | None = None
    at_most: float | None = None

    @property
    def is_missed(self) -> bool:
        is_low = self.at_least is not None and self.value < self.at_least
        return is_low or (self.at_most is not None and self.value > self.at_most)

    def __str__(self) -> str:
        bounds = {"at least": self.at_least, "at most": self.at_most}
        aims = [f"{side} {bound:g}" for side, bound in bounds.items() if bound is not None]
        aim = f" ({' and '.join(aims)}: {'MISSED' if self.is_missed else 'met'})" if aims else ""
        value = f"{self.value:,.0f}" if abs(self.value) >= 100 else f"{self.value:.3g}"
        return f"{self.what}: {value} {self.unit}".rstrip() + aim


def report(name: str) -> int:
    """Print a benchmark's figures, and return how many missed their aims."""
    collect_garbage_seldom()  # as the command does
    print(name, flush=True)
    missed = 0
    for figure in import_module(f"benchmarks.{name}").measure():
        print(f"  {figure}", flush=True)
        missed += figure.is_missed
    return missed
