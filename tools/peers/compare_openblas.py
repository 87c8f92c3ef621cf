"""Times kernels/matmul.stencil beside OpenBLAS's SGEMM, which it installs for itself.

Both sides compute C += A B in float32 on the same threads, and are first checked against float64.
"""

import argparse
import sys
import tempfile
from pathlib import Path

from measure.command import ROOT, Failure, Json, Lamina, build_lamina, file_flags

from peers import comparison, peer
from peers.comparison import positive

_REQUIREMENTS = ["numpy==2.4.3", "threadpoolctl==3.6.0"]
_CHECKED_STEPS = 2


def _parse_arguments() -> argparse.Namespace:
    parser = comparison.common_parser(__doc__, repeats=9)
    add = parser.add_argument
    add("--avx2", action="store_true", help="keep both sides to AVX2")
    add("--steps", type=positive, help="products in one timing (25 for each thread)")
    add(
        "--program",
        type=Path,
        default=ROOT / "kernels/matmul.stencil",
        help="another plan for the same product of square arrays A, B and C",
    )
    return parser.parse_args()


def _compare(arguments: argparse.Namespace, scratch: Path) -> Json:
    threads = str(arguments.threads)
    steps = arguments.steps or 25 * arguments.threads
    ours = {"OMP_NUM_THREADS": threads}
    if arguments.avx2:
        ours |= {"LAMINA_VECTOR_BYTES": "32", "LAMINA_CXXFLAGS": "-mno-avx512f"}
    theirs = {
        "OPENBLAS_NUM_THREADS": threads,
        "OPENBLAS_CORETYPE": "Haswell" if arguments.avx2 else None,
        "OPENBLAS_L2_SIZE": None,
    }
    lamina = Lamina((arguments.lamina or build_lamina()).resolve(), ours)
    size = round(lamina("run", arguments.program, "--steps", 1)["points"] ** (1 / 3))
    python = peer.install("openblas", _REQUIREMENTS)
    with peer.start(python, "peers.openblas_worker", theirs, size=size) as openblas:
        inputs = file_flags("--in", openblas.call("save", folder=scratch))
        command = ["run", arguments.program, *inputs, "--steps"]
        product = scratch / "product.npy"
        lamina(*command, _CHECKED_STEPS, "--out", f"C={product}")
        errors = openblas.call("errors", file=product, steps=_CHECKED_STEPS)
        comparison.require_accuracy(errors, "float32")
        sides = {
            "lamina": lambda: 2 * lamina(*command, steps)["gpts_per_s"],
            "openblas": lambda: openblas.call("gflop_per_s", steps=steps),
        }
        rates = comparison.alternate(sides, arguments.repeats)
        library = openblas.call("describe")
    cpu = lamina("device")["cpu"]
    return {
        "processor": cpu["name"],
        "threads": arguments.threads,
        "size": size,
        "steps": steps,
        "repeats": arguments.repeats,
        "errors": errors,
        "ratio": rates["lamina"]["median"] / rates["openblas"]["median"],
        "lamina": {"gflop_per_s": rates["lamina"], "vector_bytes": cpu["vector_bytes"]},
        "openblas": {"gflop_per_s": rates["openblas"], **library},
    }


def _table(report: Json) -> str:
    labels = {
        "lamina": f"Lamina, {8 * report['lamina']['vector_bytes']}-bit vectors",
        "openblas": "OpenBLAS {version}, {kernel} kernel".format(**report["openblas"]),
    }
    rows = [["", "GFLOP/s", "lowest", "highest", "error"]]
    for side, label in labels.items():
        rates = report[side]["gflop_per_s"]
        figures = (f"{r:.1f}" for r in (rates["median"], min(rates["all"]), max(rates["all"])))
        rows.append([label, *figures, f"{report['errors'][side]:.0e}"])
    heading = "{processor}, {threads} threads; {size} cubed, float32; medians of {repeats}"
    verdict = f"Lamina runs at {report['ratio']:.2f}x OpenBLAS."
    return "\n".join([heading.format(**report), comparison.format_table(rows), verdict])


def main() -> int:
    arguments = _parse_arguments()
    try:
        with tempfile.TemporaryDirectory() as scratch:
            report = _compare(arguments, Path(scratch))
    except Failure as failure:
        print(f"error: {failure}", file=sys.stderr)
        return 1
    comparison.write_json(arguments.json, report)
    print(_table(report))
    return 0
