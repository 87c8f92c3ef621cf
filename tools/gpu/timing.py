"""The benchmarks. Each must have the GPU to itself."""

import json
import math
import statistics
import sys
from collections.abc import Callable
from pathlib import Path

from measure.command import Argument, Failure, Json, run

from gpu.checks import Bench, Problem, check_kernel
from gpu.dense import CHECKED_STEPS, Dense

# What each program must move for one point and one step, in float32.
BYTES_PER_POINT = {
    "acoustic_undamped": 16,
    "acoustic_iso": 20,
    "elastic_staggered": 120,
    "tti_centered": 48,
    "tti_self_adjoint": 56,
}
MATMUL = "matmul"

_SECONDS = 0.5
_REPEATS = 3
_KERNEL_FIGURES = ("name", "registers", "spill_bytes", "stack_bytes", "shared_bytes", "plan")


def _median_run(once: Callable[[int], Json], steps: int, seconds: float = _SECONDS) -> Json:
    """`steps` is a guess. If the first run shows it to be far out, that run does not count."""
    runs = [once(steps)]
    if not 0.5 < runs[0]["run_seconds"] / seconds < 2:
        steps = math.ceil(steps * seconds / runs.pop()["run_seconds"])
    runs += [once(steps) for _ in range(_REPEATS - len(runs))]
    rates = [summary["gpts_per_s"] for summary in runs]
    median = runs[rates.index(statistics.median_low(rates))]
    return {"gpts_per_s": median["gpts_per_s"], "all_gpts_per_s": rates, "median_run": median}


def _kernels(bench: Bench, program: Path) -> list[Json]:
    kernels = bench.lamina("explain", program, "--target", "cuda")["kernels"]
    return [{key: kernel.get(key) for key in _KERNEL_FIGURES} for kernel in kernels]


def time_stencil(
    bench: Bench, dense: Dense, copy_gb_per_s: float, seconds: float = _SECONDS
) -> Json:
    """Every timed run is also checked."""
    if bench.emulate:
        return {"error": dense.run(bench, CHECKED_STEPS)[1]}
    errors = []

    def once(steps: int) -> Json:
        summary, error = dense.run(bench, steps)
        errors.append(error)
        return summary

    bytes_per_point = BYTES_PER_POINT[dense.program.stem]
    limit_gpts_per_s = copy_gb_per_s / bytes_per_point
    steps = math.ceil(seconds * 0.7 * limit_gpts_per_s * 1e9 / dense.size**3)
    result = _median_run(once, steps, seconds)
    return result | {
        "error": max(errors),
        "bytes_per_point": bytes_per_point,
        "share_of_copy": result["gpts_per_s"] / limit_gpts_per_s,
        "kernels": _kernels(bench, dense.program),
    }


def time_matmul(bench: Bench, problem: Problem) -> Json:
    def once(steps: int) -> Json:
        return bench.lamina("run", problem.program, *bench.cuda, *problem.inputs, "--steps", steps)

    result = check_kernel(bench, problem) | _median_run(once, steps=4000)
    result["kernels"] = _kernels(bench, problem.program)
    result["tflop_per_s"] = 2 * result["gpts_per_s"] / 1000
    size = round(result["median_run"]["points"] ** (1 / 3))
    # In a process of its own, where a crash cannot take the report with it.
    command: list[Argument] = [sys.executable, "-B", "-m", "gpu.cublas", size, _SECONDS, _REPEATS]
    environment = {"PYTHONPATH": str(Path(__file__).parents[1]), "NVIDIA_TF32_OVERRIDE": "0"}
    try:
        rate = statistics.median(json.loads(run(command, environment, bench.lamina.timeout)))
    except Failure as failure:
        return {**result, "why_no_cublas": str(failure)}
    return {**result, "cublas_tflop_per_s": rate, "share_of_cublas": result["tflop_per_s"] / rate}
