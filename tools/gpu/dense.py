"""A stencil benchmark with no zeros in it, and with receivers by which a timed run is checked."""

import itertools
import os
import random
import re
from dataclasses import dataclass
from pathlib import Path

from measure import npy
from measure.accuracy import TOLERANCES, largest_within
from measure.command import Argument, Json, file_flags, shape_flag

from gpu.checks import Bench

_RIPPLES = "sin(0.31*x/h_x + 1)*cos(0.23*y/h_y) + sin(0.17*z/h_z + 2)"
_PROBES = 2000
# The CPU's share of the check. Each of these steps reads all that the one before wrote.
CHECKED_STEPS = 5


@dataclass(frozen=True)
class Dense:
    program: Path
    size: int
    coordinates: list[str]
    expected: dict[str, Path]  # The CPU's first rows of each set of receivers.

    def run(self, bench: Bench, steps: int) -> tuple[Json, float]:
        """The summary of a run on the GPU, and its error. Raises Failure if that is too large."""
        files = bench.new_files(self.expected)
        summary = _run(bench, self, max(steps, CHECKED_STEPS), files, *bench.cuda)
        errors = {}
        for name, path in self.expected.items():
            rows = npy.read(path).values
            errors[name] = npy.relative_distance(npy.read(files[name]).values[: len(rows)], rows)
            files[name].unlink()
        return summary, largest_within(errors, TOLERANCES["float32"])


def _run(bench: Bench, dense: Dense, steps: int, files: dict[str, Path], *flags: Argument) -> Json:
    settings = [*shape_flag([dense.size] * 3), "--steps", str(steps), *dense.coordinates]
    settings += ["--opt", "skip-zeros=False"]
    return bench.lamina("run", dense.program, *settings, *file_flags("--out", files), *flags)


def make(bench: Bench, program: Path, size: int) -> Dense:
    """Every field that steps starts from ripples, and is sampled all over the grid."""
    text = program.read_text()
    stepped = re.compile(
        r"^(field ([\w, ]+)\(time_order=[^#\n]*?\))(?: = .*| *#.*)?$", re.MULTILINE
    )
    fields = [name for _, names in stepped.findall(text) for name in names.split(", ")]
    probes = [f"probe_{name}" for name in fields]
    text = stepped.sub(rf"\1 = {_RIPPLES}", text)
    for probe, name in zip(probes, fields, strict=True):
        text += f"\npoints {probe}\nsample {probe} = {name}\n"
    folder = bench.new_folder()
    (folder / program.name).write_text(text)

    spacing = float(re.findall(r"spacing=([\d.]+)", text)[0])
    draw = random.Random(size).uniform
    last = (size - 1) * spacing
    corners = [place for corner in itertools.product((0, last), repeat=3) for place in corner]
    places = corners + [draw(0, last) for _ in range(3 * _PROBES - len(corners))]
    npy.write(folder / "probes.npy", (_PROBES, 3), places)
    inputs = {f"{probe}.coordinates": folder / "probes.npy" for probe in probes}
    dense = Dense(folder / program.name, size, file_flags("--in", inputs), bench.new_files(probes))
    _run(bench, dense, CHECKED_STEPS, dense.expected, "--threads", len(os.sched_getaffinity(0)))
    return dense
