"""What `apply` returns, in the form that Devito gives it."""

from collections.abc import Mapping, Sequence
from typing import Any

from devito.operator.profiling import PerfEntry, PerfKey, PerformanceSummary

Figures = Mapping[str, Any]  # Those of one run.


def _entry(runs: Sequence[Figures]) -> Any:
    seconds = sum(run["run_seconds"] for run in runs)

    def rate(key: str) -> float:
        total = sum((run[key] or 0) * run["run_seconds"] for run in runs)
        return total / seconds if seconds else 0.0

    flops, traffic = rate("gflop_per_s"), rate("gb_per_s")
    return PerfEntry(seconds, flops, rate("gpts_per_s"), flops / traffic if traffic else 0.0, 0, [])


def summarise(sections: Sequence[Sequence[Figures]]) -> Any:
    """A section for each program that ran."""
    summary = PerformanceSummary()
    for number, runs in enumerate(sections):
        summary[PerfKey(f"section{number}", None)] = _entry(runs)
    keys = ("vanilla", "vanilla-nosetup", "fdlike", "fdlike-nosetup")
    summary.globals.update(dict.fromkeys(keys, _entry([run for s in sections for run in s])))
    return summary
