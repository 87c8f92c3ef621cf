"""What `apply` returns, in the form that Devito gives it."""

from collections.abc import Mapping, Sequence
from typing import Any

from devito.operator.profiling import PerfEntry, PerfKey, PerformanceSummary


def _entry(runs: Sequence[Mapping[str, Any]]) -> Any:
    seconds = sum(run["run_seconds"] for run in runs)

    def rate(key: str) -> float:
        total = sum((run[key] or 0) * run["run_seconds"] for run in runs)
        return total / seconds if seconds else 0.0

    flops, traffic = rate("gflop_per_s"), rate("gb_per_s")
    return PerfEntry(seconds, flops, rate("gpts_per_s"), flops / traffic if traffic else 0.0, 0, [])


def summarise(runs: Sequence[Mapping[str, Any]]) -> Any:
    """A section for each program that ran."""
    summary = PerformanceSummary()
    for number, run in enumerate(runs):
        summary[PerfKey(f"section{number}", None)] = _entry([run])
    keys = ("vanilla", "vanilla-nosetup", "fdlike", "fdlike-nosetup")
    summary.globals.update(dict.fromkeys(keys, _entry(runs)))
    return summary
