"""Checks Lamina on this machine's GPU, times it, and writes one JSON report.

The parts run in this order, the most telling first, and the report is written after each result:
`cases` (the solved cases, in float32 and float64), `benchmarks`, `shots`, `kernels` (every shipped
kernel against the interpreter), `gradients`, `surveys`, `arrays` (inputs and outputs that lie on
the GPU), `graphs` (the shots again, as CUDA graphs), `sweep` (other plans for each stencil
benchmark) and `sanitizer` (the kernels under compute-sanitizer). Whatever is timed is also checked.
"""

import argparse
import math
import os
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

from measure.accuracy import TOLERANCES, Case
from measure.command import Failure, Json, Lamina

from gpu import arrays, checks, dense, jobs, sweep, timing
from gpu.checks import Bench
from gpu.report import Report

_PARTS = (
    *("cases", "benchmarks", "shots", "kernels", "gradients", "surveys"),
    *("arrays", "graphs", "sweep", "sanitizer"),
)
_EMULATED_PARTS = tuple(part for part in _PARTS if part not in ("arrays", "graphs", "sanitizer"))
# Nothing in these is timed, so their jobs can share the GPU.
_UNTIMED_PARTS = ("cases", "kernels", "arrays", "sanitizer")

Jobs = Iterator[tuple[str, Callable[[], Json]]]


@dataclass
class Suite:
    """Each part is a method that lists its jobs by name."""

    bench: Bench
    report: Report
    size: int
    solved: list[Path]
    shipped: list[Path]
    other_shots: list[Path]

    def __post_init__(self) -> None:
        self._problem = cache(partial(checks.prepare, self.bench))
        self._dense = cache(partial(dense.make, self.bench, size=self.size))
        gpu = self.report.machine["gpu"]
        self._copy_gb_per_s = gpu["copy_gb_per_s"] if gpu else 0

    def run(self, part: str, workers: int) -> None:
        at_once = workers if part in _UNTIMED_PARTS or self.bench.emulate else 1
        with ThreadPoolExecutor(at_once) as pool:
            for name, job in getattr(self, part)():
                if at_once > 1:
                    pool.submit(self.report.attempt, part, name, job)
                else:
                    self.report.attempt(part, name, job)

    def _named(self, names: Iterable[str]) -> list[Path]:
        programs = {path.stem: path for path in [*self.shipped, *self.other_shots]}
        return [programs[name] for name in names if name in programs]

    def _on_each(self, names: Iterable[str], job: Callable[[Bench, Path], Json]) -> Jobs:
        for program in self._named(names):
            yield program.stem, partial(job, self.bench, program)

    def _on_problem(self, job: Callable[..., Json], program: Path, *more: str) -> Json:
        return job(self.bench, self._problem(program), *more)

    def cases(self) -> Jobs:
        for dtype in TOLERANCES:
            for folder in self.solved:
                job = partial(checks.check_case, self.bench, Case(folder), dtype)
                yield f"{folder.name} {dtype}", job

    def benchmarks(self) -> Jobs:
        def time_stencil(bench: Bench, program: Path) -> Json:
            return timing.time_stencil(bench, self._dense(program), self._copy_gb_per_s)

        yield from self._on_each(timing.BYTES_PER_POINT, time_stencil)
        for program in [] if self.bench.emulate else self._named([timing.MATMUL]):
            yield program.stem, partial(self._on_problem, timing.time_matmul, program)

    def shots(self) -> Jobs:
        return self._on_each(jobs.SHOTS, jobs.shot)

    def kernels(self) -> Jobs:
        for program in self.shipped:
            yield program.stem, partial(self._on_problem, checks.check_kernel, program)

    def gradients(self) -> Jobs:
        return self._on_each([jobs.INVERTED], jobs.gradient)

    def surveys(self) -> Jobs:
        return self._on_each([jobs.INVERTED], jobs.survey)

    def arrays(self) -> Jobs:
        for layout in arrays.LAYOUTS:
            yield layout, partial(arrays.check, self.bench, layout)

    def graphs(self) -> Jobs:
        return self._on_each([s for s in jobs.SHOTS if not s.endswith("3d")], jobs.shot_in_graphs)

    def sweep(self) -> Jobs:
        def write(program: Path, variants: dict[str, Path]) -> Json:
            variants |= sweep.variants(self.bench, self._dense(program).program)
            return {}

        for program in self._named(timing.BYTES_PER_POINT):
            variants: dict[str, Path] = {}
            self.report.attempt(
                "sweep", f"{program.stem}: plans", partial(write, program, variants)
            )
            for name, path in variants.items():
                job = partial(
                    sweep.time, self.bench, self._dense(program), path, self._copy_gb_per_s
                )
                yield f"{program.stem}: {name}", job

    def sanitizer(self) -> Jobs:
        sanitizer = checks.find_sanitizer()
        if not sanitizer:
            yield "all", lambda: {"status": "skipped", "why": "compute-sanitizer is not installed"}
            return
        for tool in checks.SANITIZER_TOOLS:
            for program in self.shipped:
                job = partial(self._on_problem, checks.sanitize, program, sanitizer, tool)
                yield f"{program.stem} {tool}", job


def _parse_arguments(folder: Path, known: set[str]) -> argparse.Namespace:
    def names(text: str) -> list[str]:
        return text.split(",")

    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--report", type=Path, default=folder / "report.json", help="default: report.json here")
    add("--only", type=names, metavar="PART,...", help=f"some of {', '.join(_PARTS)}")
    add("--programs", type=names, metavar="NAME,...", help="only these kernels and cases")
    add("--size", type=int, help="points on each side of a benchmark's grid (512; emulated, 70)")
    add(
        "--deadline",
        type=float,
        help="seconds after which the rest is skipped (540; emulated, none)",
    )
    add("--jobs", type=int, default=len(os.sched_getaffinity(0)), help="checks run at once")
    add("--timeout", type=float, help="seconds that one command may take (60; emulated, 600)")
    add("--emulate", action="store_true", help="check on the emulator; nothing is timed")
    arguments = parser.parse_args()
    possible = _EMULATED_PARTS if arguments.emulate else _PARTS
    arguments.only = arguments.only or list(possible)
    arguments.programs = arguments.programs or sorted(known)
    arguments.timeout = arguments.timeout or (600 if arguments.emulate else 60)
    arguments.deadline = arguments.deadline or (math.inf if arguments.emulate else 540)
    if arguments.size is None:
        arguments.size = 70 if arguments.emulate else 512
    for flag, choices in (("only", possible), ("programs", sorted(known))):
        for name in set(getattr(arguments, flag)) - set(choices):
            parser.error(f"--{flag} cannot take '{name}'; the choices are {', '.join(choices)}")
    if min(arguments.size, arguments.jobs) < 1:
        parser.error("--size and --jobs must be at least 1")
    if not os.access(arguments.report.parent, os.W_OK):
        parser.error(f"cannot write in {arguments.report.parent}; give --report another place")
    return arguments


def _describe_machine(lamina: Lamina, *, emulate: bool) -> Json:
    devices = lamina("device")
    if emulate:
        name = f"The emulator on {devices['cpu']['name']}: no GPU ran, and nothing was timed"
        return {"device": name, "emulated": True, "cpu": devices["cpu"], "gpu": None}
    if not devices["gpu"]:
        raise Failure(f"{devices['why_no_gpu']}; --emulate checks without one")
    return {"device": devices["gpu"]["name"], "emulated": False, **devices}


def main(folder: Path) -> int:
    programs = sorted(folder.glob("kernels/*.stencil"))
    cases = sorted(path.parent for path in folder.glob("reference_cases/*/program.stencil"))
    shots = [path for path in folder.glob("shots/*.stencil") if path.stem in jobs.SHOTS]
    arguments = _parse_arguments(folder, {path.stem for path in [*programs, *cases, *shots]})
    deadline = time.monotonic() + arguments.deadline
    report = Report(arguments.report, {"device": "No device", "gpu": None}, deadline)
    with tempfile.TemporaryDirectory() as scratch:
        compiled = os.environ.get("LAMINA_CACHE_DIR", f"{scratch}/cache")
        environment = {"LAMINA_CACHE_DIR": compiled, "OMP_NUM_THREADS": "2"}
        lamina = Lamina(folder / "lamina", environment, arguments.timeout)

        def find_device() -> Json:
            report.machine = _describe_machine(lamina, emulate=arguments.emulate)
            return {}

        report.attempt("device", "found", find_device)
        if report.passed:
            cases, programs, shots = (
                [path for path in paths if path.stem in arguments.programs]
                for paths in (cases, programs, shots)
            )
            bench = Bench(lamina, Path(scratch), arguments.emulate, deadline)
            suite = Suite(bench, report, arguments.size, cases, programs, shots)
            for part in _PARTS:
                if part in arguments.only:
                    suite.run(part, arguments.jobs)
    report.write(finished=True)
    sys.stderr.flush()
    print(f"\n{report.table()}")
    return 0 if report.passed else 1
