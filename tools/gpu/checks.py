"""The checks of correctness. Each gives its line of the report, or raises Failure."""

import math
import os
import re
import shutil
import tempfile
import time
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from measure import npy
from measure.accuracy import Case, worst_error
from measure.command import Argument, Failure, Json, Lamina, file_flags, run, shape_flag

SANITIZER_TOOLS = ("memcheck", "racecheck", "synccheck")

# By the number of axes. Each spans several tiles and chunks on each axis, the last of them partial.
_ODD_SHAPES = {1: (10007,), 2: (701, 1100), 3: (139, 21, 139)}
_MOST_POINTS_KEPT = 1 << 20
_STEPS = 3


@dataclass(frozen=True)
class Bench:
    """Where and how the checks run."""

    command: Lamina
    scratch: Path
    emulate: bool
    deadline: float  # By time.monotonic.
    flags: tuple[str, ...] = ()  # For runs on the GPU.

    @property
    def lamina(self) -> Lamina:
        """Its commands end at the deadline."""
        left = max(self.deadline - time.monotonic(), 0.01)
        return replace(self.command, timeout=min(self.command.timeout or left, left))

    @property
    def cuda(self) -> list[str]:
        return ["--target", "cuda", *(["--emulate"] if self.emulate else []), *self.flags]

    def new_folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.scratch))

    def new_files(self, names: Iterable[str]) -> dict[str, Path]:
        folder = self.new_folder()
        return {name: folder / f"{name}.npy" for name in names}


@dataclass(frozen=True)
class Problem:
    """A shipped kernel at a small size. It starts from noise, so that every point counts."""

    program: Path
    settings: list[Argument]
    inputs: list[str]
    outputs: list[str]
    dtype: str
    has_grid: bool
    uses_shared_memory: bool

    def command(self, outputs: dict[str, Path]) -> list[Argument]:
        return ["run", self.program, *self.settings, *self.inputs, *file_flags("--out", outputs)]


def _array_shapes(
    bench: Bench, program: Path, names: list[str], folder: Path
) -> dict[str, tuple[int, ...]]:
    files = {name: folder / f"{name}.npy" for name in names}
    if files:
        bench.lamina("run", program, "--steps", 1, *file_flags("--out", files))
    return {name: npy.read(path).shape for name, path in files.items()}


def prepare(bench: Bench, program: Path) -> Problem:
    """Also compiles the program for the GPU, into the cache."""
    explanation = bench.lamina("explain", program, "--target", "cuda")
    kernels = explanation["kernels"]
    written = {name for kernel in kernels for name in kernel["writes"]}
    roles = {buffer["name"]: buffer["role"] for buffer in explanation["storage"]["buffers"]}
    for name in re.findall(r"^array (\w+)\(.*role=temp", program.read_text(), re.MULTILINE):
        roles.pop(name, None)

    folder = bench.new_folder()
    grid = _ODD_SHAPES.get(len(explanation["shape"]), ())
    # A small grid only grows, since its points may need all of it.
    if grid and math.prod(explanation["shape"]) <= _MOST_POINTS_KEPT:
        grid = tuple(map(max, grid, explanation["shape"]))
    saved = re.findall(r"^field (\w+)\(.*save=", program.read_text(), re.MULTILINE)
    shapes = _array_shapes(bench, program, [n for n in roles if roles[n] == "array"], folder)
    shapes |= {name: grid for name in sorted(written) if roles.get(name) == "field"}
    inputs = {name: folder / f"{name}.npy" for name in shapes if name not in saved}
    for name, path in inputs.items():
        npy.write_noise(path, shapes[name], seed=name)
    return Problem(
        program=program,
        settings=[*shape_flag(grid), "--steps", _STEPS] if grid else ["--steps", 1],
        inputs=file_flags("--in", inputs),
        outputs=[n for n in sorted(written) if n in shapes or roles.get(n) == "point_values"],
        dtype=explanation["dtype"],
        has_grid=bool(grid),
        uses_shared_memory=any(kernel["shared_bytes"] for kernel in kernels),
    )


def check_case(bench: Bench, case: Case, dtype: str) -> Json:
    return {"error": case.check(bench.lamina, dtype, bench.new_folder(), *bench.cuda)}


def check_kernel(bench: Bench, problem: Problem) -> Json:
    # A nest keeps its full size, which is too much for the interpreter.
    peer = "reference" if problem.has_grid else "cpu"
    results = []
    for target in (bench.cuda, ["--target", peer]):
        results.append(bench.new_files(problem.outputs))
        bench.lamina(*problem.command(results[-1]), *target)
    return {"error": worst_error(results[0], results[1], problem.dtype), "against": peer}


def toolkit_folders() -> list[Path]:
    named = [os.environ.get(name) for name in ("CUDA_HOME", "CUDA_PATH")]
    return [Path(folder) for folder in [*named, "/usr/local/cuda"] if folder]


def find_sanitizer() -> str | None:
    folders = [*os.get_exec_path(), *(str(toolkit / "bin") for toolkit in toolkit_folders())]
    return shutil.which("compute-sanitizer", path=os.pathsep.join(folders))


def sanitize(bench: Bench, problem: Problem, sanitizer: str, tool: str) -> Json:
    if tool == "racecheck" and not problem.uses_shared_memory:
        return {"status": "skipped", "why": "racecheck watches only shared memory"}
    lamina = bench.lamina
    watch: list[Argument] = [sanitizer, "--tool", tool, "--error-exitcode", 9, "--print-limit", 5]
    command = [*watch, lamina.binary, *problem.command({}), *bench.cuda, "--quiet"]
    try:
        output = run(command, lamina.environment, lamina.timeout)
    except Failure as failure:
        if "Device not supported" in str(failure):
            return {"status": "skipped", "why": "compute-sanitizer does not support this device"}
        raise
    return {"output": output}
