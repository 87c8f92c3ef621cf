"""Builds Lamina, and makes one folder that checks and times it on a GPU host.

The host needs a driver, the CUDA Toolkit, a C++ compiler and Python 3.10 or later. Copy the
folder there and start its `run` script. If this machine has a GPU, that is done here too.
"""

import argparse
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from measure.command import ROOT, Failure, Lamina, build_lamina, run

_LIMIT_MIB = 64
_MARKER = "gpu/suite.py"
_LIBRARY = "api/c/liblamina.so"


def _copy_program(binary: Path, folder: Path) -> None:
    """Copies it stripped, with those of its libraries that the build environment provides."""
    environment = Path(run([ROOT / "tools/environment"]).strip()).resolve()
    copies = {folder / "lamina": binary}
    if (library := binary.absolute().parent.parent / _LIBRARY).exists():
        copies[folder / library.name] = library
    for name, path in re.findall(r"^\s*(\S+) => (/.*) \(0x", run(["ldd", binary]), re.MULTILINE):
        if Path(path).resolve().is_relative_to(environment):
            copies[folder / "lib" / name] = Path(path)
    (folder / "lib").mkdir()
    for copy, original in copies.items():
        run([environment / "bin/x86_64-conda-linux-gnu-strip", "-o", copy, original])
        copy.chmod(0o755)


def _fill(folder: Path, binary: Path) -> None:
    _copy_program(binary, folder)
    unwanted = shutil.ignore_patterns("BUILD", "__pycache__", "bundle.py", "run")
    tests = ("tests/reference_cases", "tests/benchmarks/shots")
    for source in ("kernels", *tests, "tools/gpu", "tools/measure"):
        shutil.copytree(ROOT / source, folder / Path(source).name, ignore=unwanted)
    shutil.copy(ROOT / "tools/gpu/run", folder)


def make_bundle(folder: Path, binary: Path | None) -> None:
    if folder.exists() and any(folder.iterdir()) and not (folder / _MARKER).exists():
        raise Failure(f"{folder} holds other files; name a new or empty folder")
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        draft = Path(scratch, "new")
        draft.mkdir()
        _fill(draft, binary or build_lamina("//api/c:liblamina.so"))
        mib = sum(path.stat().st_size for path in draft.rglob("*")) / 2**20
        if mib >= _LIMIT_MIB:
            raise Failure(f"the folder would take {mib:.0f} MiB; the limit is {_LIMIT_MIB}")
        if folder.exists():
            folder.rename(Path(scratch, "old"))
        draft.rename(folder)
    print(f"Made {folder} ({mib:.1f} MiB).", flush=True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "folder",
        nargs="?",
        type=Path,
        default=ROOT / "build/gpu_check",
        help="replaced if an earlier run made it (default: build/gpu_check)",
    )
    parser.add_argument("--lamina", type=Path, help="pack this binary, and build nothing")
    arguments = parser.parse_args()
    folder = arguments.folder.resolve()
    try:
        make_bundle(folder, arguments.lamina)
        devices = Lamina(folder / "lamina")("device")
    except (Failure, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    if devices["gpu"]:
        return subprocess.call([folder / "run"])
    print("This machine has no GPU. Copy the folder to one that has, and start its `run` script.")
    print("`run --emulate` makes the same checks here, on the emulator.")
    return 0
