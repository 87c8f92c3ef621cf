"""Variants of the compiler's own plans, whose times show which defaults to change."""

import re
from dataclasses import replace
from pathlib import Path

from measure.command import Json

from gpu import timing
from gpu.checks import Bench
from gpu.dense import Dense

_SECONDS = 0.15
_FIRST_WITH_TENSOR_COPIES = 90

# Each is a pattern and its replacement, in the text of the plans.
_CHANGES = {
    "copy through registers": ("copy=ASYNC", "copy=REGISTERS"),
    "tensor copies": (r"(location=SHARED.*)copy=ASYNC", r"\1copy=TENSOR"),
    "no coefficients ahead": (r".*location=PRIVATE(?!.*rolling).*\n", ""),
    "no shared tiles": (r".*location=SHARED.*\n", ""),
    "prefetch": (r"\n}", "\nprefetch(xx, distance=2)\n}"),
    "tiles of 8 rows": (r"split\(y, \d+\)", "split(y, 8)"),
    "tiles of 32 rows": (r"split\(y, \d+\)([^}]*?)(occupancy.*\n)?}", r"split(y, 32)\1}"),
    "fixed chunks": (r".*balance.*\n", ""),
    "chunks of up to 32 planes": (r"split\(x, \d+\)", "split(x, 32)"),
    "chunks of up to 256 planes": (r"split\(x, \d+\)", "split(x, 256)"),
}

_ON_CHIP = """plan {subject}(target=cuda) {{
  xx = split(x, 64)
  yy = split(y, 16)
  zz = split(z, 32)
  lanes = split(zz, 2)
  reorder(x, y, z, yy, zz, xx, lanes)
  bind({{x: BLOCK_Z, y: BLOCK_Y, z: BLOCK_X, yy: THREAD_Y, zz: THREAD_X}})
  vectorize(lanes)
{caches}}}
"""


def _plans(explanation: Json) -> str:
    return "\n".join(kernel["plan"] for kernel in explanation["kernels"] if kernel["plan"])


def variants(bench: Bench, program: Path) -> dict[str, Path]:
    """Writes them as programs. The first is the default, for comparison."""
    explanation = bench.lamina("explain", program, "--target", "cuda")
    own = _plans(explanation)
    plans = {name: re.sub(*change, own) for name, change in _CHANGES.items()}
    if re.search(r"cache\(r\d+, index=\w+, rolling=True\)", own):
        # This card has too little shared memory for their windows.
        smaller = bench.lamina("explain", program, "--target", "cuda", "--arch", "sm_89")
        plans["as for sm_89"] = _plans(smaller)
    plans = {"default": own} | {name: plan for name, plan in plans.items() if plan != own}
    if int(explanation["arch"].removeprefix("sm_")) < _FIRST_WITH_TENSOR_COPIES:
        plans.pop("tensor copies", None)
    buffers = explanation["storage"]["buffers"]
    if temporaries := [buffer["name"] for buffer in buffers if buffer["role"] == "temporary"]:
        caches = "".join(f"  cache({name}, index=lanes, rolling=True)\n" for name in temporaries)
        subject = [kernel for kernel in explanation["kernels"] if kernel["plan"]][-1]["writes"][0]
        plans["temporaries on the chip"] = _ON_CHIP.format(subject=subject, caches=caches)

    paths = {name: bench.new_folder() / program.name for name in plans}
    for name, path in paths.items():
        path.write_text(f"{program.read_text()}\n{plans[name]}\n")
    return paths


def time(bench: Bench, dense: Dense, variant: Path, copy_gb_per_s: float) -> Json:
    """One that computes other values fails, and gets no figures."""
    return timing.time_stencil(bench, replace(dense, program=variant), copy_gb_per_s, _SECONDS)
