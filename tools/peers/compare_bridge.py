"""Times a 3D example of Devito's, on Devito and through lamina.devito, which must agree.

The clock runs from the equations to the results, so it covers translation, compilation,
allocation and copies. Every timing has a new process and empty caches. Devito gets OpenMP,
pinned threads, huge pages, and the best of 14 block shapes, whose search is not timed.
"""

import argparse
import statistics
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from measure.command import ROOT, Failure, Json

from peers import comparison, peer
from peers.comparison import positive

# The examples import SciPy and pytest.
_REQUIREMENTS = [
    "devito==4.8.23",
    "numpy==2.4.3",
    "sympy==1.14.0",
    "scipy==1.17.1",
    "pytest==9.1.1",
]
_SIDES = ("lamina", "devito")
_SETTINGS = ("example", "size", "layer", "order", "record")
# The acoustic ones are those of Devito's own script.
_DEFAULTS = {
    "acoustic": {"layer": 40, "order": 4, "record": 1250},
    "tti": {"layer": 10, "order": 8, "record": 400},
}
_TOLERANCE = 1e-3  # For float32, whose rounding adds up over hundreds of steps.


def _parse_arguments() -> argparse.Namespace:
    parser = comparison.timing_parser(__doc__, repeats=3)
    add = parser.add_argument
    add("--example", choices=_DEFAULTS, default="acoustic", help="(acoustic)")
    add("--size", type=positive, default=256, help="points an axis, with the damping layers (256)")
    add("--layer", type=positive, help="cells of damping (acoustic: 40; tti: 10)")
    add("--order", type=int, choices=(4, 8, 12, 16), help="in space (acoustic: 4; tti: 8)")
    add("--record", type=positive, help="its length in milliseconds (acoustic: 1250; tti: 400)")
    add("--no-build", action="store_true", help="use the library as it was last built")
    arguments = parser.parse_args()
    for name, value in _DEFAULTS[arguments.example].items():
        setattr(arguments, name, getattr(arguments, name) or value)
    if arguments.size < 2 * arguments.layer + 12:
        parser.error(f"--size must be at least {2 * arguments.layer + 12}")
    return arguments


@contextmanager
def _started(side: str, python: Path, arguments: argparse.Namespace) -> Iterator[peer.Worker]:
    with tempfile.TemporaryDirectory() as caches:
        environment = {
            **comparison.devito_environment(arguments.threads, caches),
            "PYTHONPATH": str(ROOT / "python"),
            "LAMINA_CACHE_DIR": caches,
            "DEVITO_LANGUAGE": "openmp" if side == "devito" else "C",
            "OMP_PROC_BIND": "close" if side == "devito" else None,
        }
        if side == "lamina":
            environment |= comparison.checkout_preload()
        settings = {name: getattr(arguments, name) for name in _SETTINGS}
        with peer.start(python, "peers.bridge_worker", environment, side=side, **settings) as shot:
            yield shot


def _time(
    side: str, python: Path, block: Sequence[int], results: Path, arguments: argparse.Namespace
) -> Json:
    """Also compares the results, once both sides have left some."""
    files = {name: results / f"{name}.npz" for name in _SIDES}
    with _started(side, python, arguments) as shot:
        figures = shot.call("run", file=files[side], block=block)
        if all(file.exists() for file in files.values()):
            errors = shot.call("errors", ours=files["lamina"], theirs=files["devito"])
            if not all(error <= _TOLERANCE for error in errors.values()):
                raise Failure(f"the results differ beyond {_TOLERANCE:.0e}: {errors}")
            figures["difference"] = max(errors.values())
    return figures


def _compare(arguments: argparse.Namespace, results: Path) -> Json:
    build = [str(ROOT / "tools/bazel"), "build", "//python:lamina"]
    if not arguments.no_build and subprocess.call(build, cwd=ROOT) != 0:
        raise Failure("Lamina did not build")
    python = peer.install("devito-examples", _REQUIREMENTS)
    with _started("devito", python, arguments) as shot:
        block = shot.call("tune")
    sides = {side: partial(_time, side, python, block, results, arguments) for side in _SIDES}
    runs = comparison.take_turns(sides, arguments.repeats, lambda one: f"{one['seconds']:.2f} s")
    report = {n: getattr(arguments, n) for n in (*_SETTINGS, "threads", "repeats")}
    report |= {"block": block, "steps": runs["devito"][0]["steps"]}
    for side, each in runs.items():
        keys = ("seconds", "build_seconds", "loop_seconds")
        report[side] = {key: statistics.median(one[key] for one in each) for key in keys}
        report[side]["all"] = each
    report["ratio"] = report["devito"]["seconds"] / report["lamina"]["seconds"]
    report["difference"] = max(one.get("difference", 0) for each in runs.values() for one in each)
    return report


def _table(report: Json) -> str:
    rows = [["seconds", "Lamina", "Devito", "gain"]]
    for label, key in (("build", "build_seconds"), ("loop", "loop_seconds"), ("all", "seconds")):
        ours, theirs = (report[side][key] for side in _SIDES)
        rows.append([label, f"{ours:.2f}", f"{theirs:.2f}", f"{theirs / ours:.2f}x"])
    heading = "{example}, {size}^3, order {order}, {steps} steps; medians of {repeats}"
    footing = "The results differ by {difference:.0e}."
    return "\n".join([heading, comparison.format_table(rows), footing]).format(**report)


def main() -> int:
    return comparison.conduct(_parse_arguments(), _compare, _table)
