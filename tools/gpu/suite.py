"""Checks Lamina on this machine's GPU, times it, and writes one JSON report.

The parts are `cases` (the solved cases, in float32 and float64), `kernels` (every shipped kernel
against the interpreter), `sanitizer` (the same under compute-sanitizer), `benchmarks`, and `sweep`
(other tiles and kinds of copy for each stencil benchmark, checked and then timed).
"""

import argparse
import os
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from measure.accuracy import TOLERANCES, Case
from measure.command import Argument, Failure, Json, Lamina

from gpu import checks, sweep, timing
from gpu.checks import Bench, Problem
from gpu.report import Report

_PARTS = ("cases", "kernels", "sanitizer", "benchmarks", "sweep")
_EMULATED_PARTS = ("cases", "kernels", "sweep")
_BENCHMARKS = (*timing.BYTES_PER_POINT, timing.MATMUL)
_LAST_START_SECONDS = 280  # So that the whole run takes under five minutes.


@dataclass
class Suite:
    bench: Bench
    report: Report
    parts: list[str]
    cases: list[Path]
    programs: list[Path]
    problems: dict[str, Future[Problem]] = field(default_factory=dict)
    variants: dict[str, Path] = field(default_factory=dict)

    def _on_problem(
        self, name: str, job: Callable[..., Json], *more: Argument
    ) -> Callable[[], Json]:
        return lambda: job(self.bench, self.problems[name].result(), *more)

    def _add_variants(self, program: Path) -> Json:
        if program.stem not in timing.BYTES_PER_POINT:
            return {"status": "skipped", "why": "only stencil benchmarks are swept"}
        written = sweep.variants(self.bench, program)
        self.variants |= {f"{program.stem}: {name}": path for name, path in written.items()}
        return {}

    def check(self, pool: ThreadPoolExecutor) -> None:
        """The pool starts jobs in order, so none waits for a problem that has no worker."""

        def submit(part: str, name: str, job: Callable[[], Json]) -> None:
            pool.submit(self.report.attempt, part, name, job)

        if self.parts != ["cases"]:
            for program in self.programs:
                self.problems[program.stem] = pool.submit(checks.prepare, self.bench, program)
        for folder in self.cases if "cases" in self.parts else []:
            for dtype in TOLERANCES:
                job = partial(checks.check_case, self.bench, Case(folder), dtype)
                submit("cases", f"{folder.name} {dtype}", job)
        for name in self.problems if "kernels" in self.parts else []:
            submit("kernels", name, self._on_problem(name, checks.check_kernel))
        for program in self.programs if "sweep" in self.parts else []:
            self.report.attempt("variants", program.stem, partial(self._add_variants, program))
        for name, variant in self.variants.items():
            submit("sweep_checks", name, self._on_problem(variant.stem, sweep.check, variant))
        if "sanitizer" not in self.parts:
            return
        if sanitizer := checks.find_sanitizer():
            for tool in checks.SANITIZER_TOOLS:
                for name in self.problems:
                    watched = self._on_problem(name, checks.sanitize, sanitizer, tool)
                    submit("sanitizer", f"{name} {tool}", watched)
        else:
            absent = {"status": "skipped", "why": "compute-sanitizer is not installed"}
            submit("sanitizer", "all", lambda: absent)

    def time(self, size: int) -> None:
        for program in self.programs:
            name = program.stem
            if name == timing.MATMUL:
                self.report.attempt("benchmarks", name, self._on_problem(name, timing.time_matmul))
            elif name in timing.BYTES_PER_POINT:
                copy = self.report.machine["gpu"]["copy_gb_per_s"]
                job = partial(timing.time_stencil, self.bench, program, size, copy)
                self.report.attempt("benchmarks", name, job)
            self.report.write(finished=False)

    def time_variants(self, size: int) -> None:
        copy = self.report.machine["gpu"]["copy_gb_per_s"]
        for name, variant in self.variants.items():
            if time.monotonic() - self.report.started > _LAST_START_SECONDS:
                late = {"status": "skipped", "why": "time ran out; try --only sweep"}
                self.report.attempt("sweep", name, late.copy)
            else:
                self.report.attempt(
                    "sweep", name, partial(sweep.time, self.bench, variant, size, copy)
                )
            self.report.write(finished=False)


def _parse_arguments(folder: Path, known: set[str]) -> argparse.Namespace:
    def names(text: str) -> list[str]:
        return text.split(",")

    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--report", type=Path, default=folder / "report.json", help="default: report.json here")
    add("--only", type=names, metavar="PART,...", help=f"some of {', '.join(_PARTS)}")
    add("--programs", type=names, metavar="NAME,...", help="only these kernels and cases")
    add("--size", type=int, default=512, help="points on each side of a benchmark's grid (512)")
    add("--jobs", type=int, default=len(os.sched_getaffinity(0)), help="checks run at once")
    add("--timeout", type=float, help="seconds that one command may take (60; emulated, 600)")
    add("--emulate", action="store_true", help="check on the emulator; nothing is timed")
    arguments = parser.parse_args()
    possible = _EMULATED_PARTS if arguments.emulate else _PARTS
    arguments.only = arguments.only or list(possible)
    arguments.programs = arguments.programs or sorted(known)
    arguments.timeout = arguments.timeout or (600 if arguments.emulate else 60)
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
    arguments = _parse_arguments(folder, {path.stem for path in [*programs, *cases]})
    if not {"kernels", "sanitizer"} & set(arguments.only):
        programs = [program for program in programs if program.stem in _BENCHMARKS]
    report = Report(arguments.report, {"device": "No device", "gpu": None})
    with tempfile.TemporaryDirectory() as scratch:
        cache = os.environ.get("LAMINA_CACHE_DIR", f"{scratch}/cache")
        environment = {"LAMINA_CACHE_DIR": cache, "OMP_NUM_THREADS": "2"}
        lamina = Lamina(folder / "lamina", environment, arguments.timeout)

        def find_device() -> Json:
            report.machine = _describe_machine(lamina, emulate=arguments.emulate)
            return {}

        report.attempt("device", "found", find_device)
        if report.passed:
            suite = Suite(
                Bench(lamina, Path(scratch), arguments.emulate),
                report,
                arguments.only,
                [path for path in cases if path.stem in arguments.programs],
                [path for path in programs if path.stem in arguments.programs],
            )
            with ThreadPoolExecutor(arguments.jobs) as pool:
                suite.check(pool)
            report.write(finished=False)
            if "benchmarks" in arguments.only:
                suite.time(arguments.size)
            if not arguments.emulate:
                suite.time_variants(arguments.size)
    report.write(finished=True)
    sys.stderr.flush()
    print(f"\n{report.table()}")
    return 0 if report.passed else 1
