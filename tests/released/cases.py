"""The commands that were recorded, and what is taken from their output."""

import json
import os
import re
import subprocess
from pathlib import Path

LAMINA = Path(os.environ["LAMINA"]).resolve()
# Every processor runs this width, and printed plans name it.
os.environ["LAMINA_VECTOR_BYTES"] = "16"

CUDA = "--target cuda --arch sm_90"
SHOT = "programs/shot.stencil"
# Each run's words, and the variables that it writes.
RUNS = {
    "shot": (SHOT, "u u.backward us rec peak"),
    "settings": (
        f"{SHOT} --shape 7,8 --spacing 15 --origin=-10,0 --dt 0.001 --steps 30 --set f0=60"
        " --threads 2 --keep-pad --resample rec=0.004",
        "u rec",
    ),
    "interpreted": (f"{SHOT} --target reference --dtype float64", "u rec"),
    "staggered": ("programs/staggered.stencil", "p v psi"),
    "relax": ("programs/relax.stencil", "u p change total"),
    "planned": ("programs/planned.stencil", "u"),
    "emulated": (f"programs/planned.stencil {CUDA} --emulate", "u"),
    "product": ("programs/product.stencil --set M=8", "C"),
    "tuned": ("programs/tuned.stencil --shape 9,21", "out"),
    "segy_model": (f"{SHOT} --in vp=stored/vp.sgy", "rec"),
    "segy_gather": (
        f"{SHOT} --steps 12: --in u=stored/u.sgy --in u.backward=stored/old.sgy"
        " --in rec=stored/rec.sgy --in rec.coordinates=stored/rec.sgy",
        "rec",
    ),
}
REPORTS = {
    "run": f"run {SHOT}",
    "explain": f"explain {SHOT}",
    "explain_ranks": f"explain {SHOT} --shape 40,40 --topology 2,2",
    "explain_mode": "explain programs/staggered.stencil --cire-mode y --opt gpu-flip-derivs=False",
    "explain_planned": "explain programs/planned.stencil",
    "explain_product": "explain programs/product.stencil",
    "explain_tuned": "explain programs/tuned.stencil",
    "cuda_shot": f"explain {SHOT} {CUDA}",
    "cuda_planned": f"explain programs/planned.stencil {CUDA}",
    "cuda_product": f"explain programs/product.stencil {CUDA}",
    "compile": f"compile {SHOT} -o compiled",
    "tune": f"tune {SHOT} -o tuned.stencil --budget 0.001",
    "plot": "plot stored/rec.npy -o rec.png",
    "kernels": "kernels",
    "device": "device",
}
COMMANDS = ["run", "explain", "compile", "tune", "plot", "kernels", "device"]
PASSES = ["place", "extract", "stages", "plan", "lower"]


def call(*words):
    done = subprocess.run(words, capture_output=True, text=True, check=False)
    assert done.returncode == 0, f"{words} ended with {done.returncode}\n{done.stderr}"
    return done.stdout


def report(words):
    return json.loads(call(LAMINA, *words.split(), "--json"))


def run(name):
    """The files that it wrote, by the names of their recordings."""
    words, variables = RUNS[name]
    flags = "".join(f" --out {variable}={name}.{variable}.npy" for variable in variables.split())
    report(f"run {words}{flags}")
    return {f"{name}.{variable}": f"{name}.{variable}.npy" for variable in variables.split()}


def keys(value, path=""):
    """Such as `.kernels[].name`. Whether the first three have members depends on the machine."""
    if path in (".gpu", ".limits", ".why_no_gpu"):
        return {path}
    if isinstance(value, dict):
        return {path}.union(*(keys(member, f"{path}.{key}") for key, member in value.items()))
    if isinstance(value, list):
        return {path}.union(*(keys(item, f"{path}[]") for item in value if isinstance(item, dict)))
    return {path}


def plans(explanation):
    """All but a CPU's default plans, whose tiles follow the machine's caches."""
    return [
        # A GPU's default plans have since gained this one directive.
        [
            line
            for line in kernel["plan"].splitlines()
            if not (kernel["default_plan"] and line == "  balance(x)")
        ]
        for kernel in explanation.get("kernels", [])
        if kernel.get("plan") and (explanation["target"] == "cuda" or not kernel["default_plan"])
    ]


def flags(command):
    return set(re.findall(r"(?<![\w-])--?[a-z][\w-]*", call(LAMINA, command, "--help")))
