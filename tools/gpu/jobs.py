"""Whole jobs, as users run them. Each is timed on the GPU and compared with the CPU's result."""

import os
from dataclasses import dataclass, replace
from pathlib import Path

from measure import npy
from measure.accuracy import largest_within
from measure.command import Argument, Json, file_flags

from gpu.checks import Bench

# Each program, and the output that is compared.
SHOTS = {
    "marine_shot": "rec",
    "elastic_cpml": "geophones",
    "cpml_shot_2d": "rec",
    "sponge_shot_3d": "rec",
    "cpml_shot_3d": "rec",
    "layered_shot": "rec",
    "poisson": "phi",
}
INVERTED = "marine_shot"

# Rounding adds up over thousands of steps.
_TOLERANCE = 1e-3
_SURVEY_SHOTS = 16
_EMULATED_STEPS = 60


@dataclass(frozen=True)
class _Job:
    """A command, but for its target and the file that `flag` writes `name` to."""

    command: list[Argument]
    name: str
    flag: str = "--out"

    def run(self, bench: Bench, *flags: Argument) -> tuple[Json, Path]:
        files = bench.new_files([self.name])
        short: list[Argument] = ["--steps", _EMULATED_STEPS] if bench.emulate else []
        summary = bench.lamina(*self.command, *file_flags(self.flag, files), *short, *flags)
        return summary, files[self.name]

    def on_cpu(self, bench: Bench) -> tuple[Json, Path]:
        return self.run(bench, "--threads", len(os.sched_getaffinity(0)))

    def compare(self, bench: Bench, **others: Bench) -> Json:
        """`others` are more ways to run it on the GPU."""
        on_cpu, expected = self.on_cpu(bench)
        runs = {way: self.run(on, *on.cuda) for way, on in {"plain": bench, **others}.items()}
        errors = {way: npy.relative_error(path, expected) for way, (_, path) in runs.items()}
        result: Json = {"error": largest_within(errors, _TOLERANCE)}
        if bench.emulate:
            return result
        summaries = {"cpu": on_cpu} | {way: summary for way, (summary, _) in runs.items()}
        seconds = {way: summary["run_seconds"] for way, summary in summaries.items()}
        return result | {"run_seconds": seconds, "runs": summaries}


def shot(bench: Bench, program: Path) -> Json:
    ways = {
        way: replace(bench, flags=("--opt", f"skip-zeros={skips}"))
        for way, skips in ({} if bench.emulate else {"skipping": True, "dense": False}).items()
    }
    return _Job(["run", program], SHOTS[program.stem]).compare(bench, **ways)


def shot_in_graphs(bench: Bench, program: Path) -> Json:
    environment = {**bench.command.environment, "LAMINA_CUDA_GRAPHS": "1"}
    graphs = replace(bench, command=replace(bench.command, environment=environment))
    return _Job(["run", program], SHOTS[program.stem]).compare(bench, graphs=graphs)


def gradient(bench: Bench, program: Path) -> Json:
    """Of half the gather's energy, whose seed is the gather."""
    _, gather = _Job(["run", program], "rec").on_cpu(bench)
    return _Job(["gradient", program, "--seed", f"rec={gather}"], "vp", "--wrt").compare(bench)


def survey(bench: Bench, program: Path) -> Json:
    count = 2 if bench.emulate else _SURVEY_SHOTS
    places = bench.new_files(["shot_x"])
    npy.write(places["shot_x"], [count], [450 + 140 * i for i in range(count)])
    command: list[Argument] = ["run", program, "--shots", count, *file_flags("--in", places)]
    return _Job(command, "rec").compare(bench)
