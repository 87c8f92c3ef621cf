"""Runs clang-tidy in parallel, skipping files that are known to be clean."""

import fcntl
import functools
import hashlib
import os
import re
import subprocess
import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from sources import ENVIRONMENT, ROOT, run_tool

# Holds an empty file, named by its key, for each clean result. Keys and flags have only relative
# paths into the repository, so that every checkout shares it.
_CACHE = ENVIRONMENT / "var" / "clang-tidy"
_GENERATED = ["bazel-bin", "bazel-bin/external/cuda/location"]
_PRECOMPILED = ROOT / "tools/toolchain/precompiled.h"
_INCLUDE = re.compile(rb'^\s*#\s*include\s*"([^"]+)"', re.MULTILINE)


@functools.cache
def _flags() -> list[str]:
    """The build's flags. Every target has the same, so Bazel is not asked."""
    triple = "x86_64-conda-linux-gnu"
    library = next(ENVIRONMENT.glob(f"lib/gcc/{triple}/*/include/c++"))
    system_folders = [
        library,
        library / triple,
        ENVIRONMENT / "include",
        ENVIRONMENT / "include/freetype2",
        ENVIRONMENT / "targets/x86_64-linux/include",
        *_GENERATED,
    ]
    return [
        "-std=c++20",
        "-DNDEBUG",
        "-nostdinc++",
        f"--sysroot={ENVIRONMENT / triple / 'sysroot'}",
        "-iquote.",
        *(f"-isystem{folder}" for folder in system_folders),
    ]


def _precompile(level: str) -> Path:
    """The common headers without their functions' bodies, which take most of a file's time."""
    text = _PRECOMPILED.read_bytes()
    stem = hashlib.sha256(text + repr(_flags()).encode()).hexdigest()[:12] + level
    header, result = _CACHE / f"{stem}.h", _CACHE / f"{stem}.pch"
    with (_CACHE / f"{stem}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not result.exists():
            header.write_bytes(text)
            options = [level, "-Xclang", "-skip-function-bodies", "-xc++-header"]
            run_tool("clang++-22", *_flags(), *options, header, "-o", result).check_returncode()
    return result


def _closure(file: Path) -> set[Path]:
    """`file` and the headers of Lamina's own that it includes, at any depth."""
    found: set[Path] = set()
    pending = [file]
    while pending:
        path = pending.pop()
        if path not in found and path.is_file():
            found.add(path)
            for name in _INCLUDE.findall(path.read_bytes()):
                pending += [ROOT / folder / name.decode() for folder in [".", *_GENERATED]]
    return found


def _marker(file: Path) -> Path:
    key = hashlib.sha256(repr([os.path.relpath(file, ROOT), _flags()]).encode())
    for path in [*sorted(_closure(file)), ROOT / ".clang-tidy", _PRECOMPILED]:
        key.update(hashlib.sha256(path.read_bytes()).digest())
    return _CACHE / key.hexdigest()


def _tidy(unit: Path, files: Sequence[Path]) -> str:
    """The findings in `unit`, which holds `files`. With none, marks those as clean."""
    markers = [_marker(file) for file in files]
    level = "-O0" if files[0].is_relative_to(ROOT / "tests") else "-O2"  # -O0 brings GoogleTest.
    flags = ["-xc++", *_flags(), level, "-ferror-limit=0", "-include-pch", str(_precompile(level))]
    result = run_tool("clang-tidy", "--quiet", "--config-file=.clang-tidy", unit, "--", *flags)
    if result.returncode != 0:
        return result.stdout or f"{unit}: clang-tidy ended with {result.returncode}\n"
    for file, marker in zip(files, markers, strict=True):
        if marker == _marker(file):  # Otherwise it was edited in the meantime.
            marker.touch()
    return ""


def _findings(file: Path) -> str:
    return "" if _marker(file).exists() else _tidy(file, [file])


def _clear_together(files: list[Path]) -> None:
    """Checks a folder's files as one text, since their headers take most of the time.

    A file with a finding may only share a private name with another. It is left for a second
    text, and if it fails there too, to be checked alone.
    """
    if len(files) < 2:
        return
    lines: list[str] = []
    owners: list[Path] = []
    for file in files:
        included = {line for line in lines if line.startswith("#include")}
        lines += ["" if line in included else line for line in file.read_text().splitlines()]
        owners += [file] * (len(lines) - len(owners))
    with tempfile.NamedTemporaryFile("w", suffix=".cc") as unit:
        print(*lines, sep="\n", file=unit, flush=True)
        findings = _tidy(Path(unit.name), files)
        places = re.findall(rf"(?m)^{re.escape(unit.name)}:(\d+):\d+: error: ", findings)
    blamed = {owners[int(line) - 1] for line in places}
    if 0 < len(blamed) < len(files):
        _clear_together([file for file in files if file not in blamed])
        _clear_together([file for file in files if file in blamed])


def _build_generated_headers() -> None:
    bazel = ROOT / "tools/bazel"
    query = "kind(genrule, //... + @cuda//:all)"
    rules = subprocess.run(
        [bazel, "query", "--keep_going", query],
        cwd=ROOT,
        check=False,
        capture_output=True,
        text=True,
    ).stdout.split()
    subprocess.run([bazel, "build", *rules], cwd=ROOT, check=False, capture_output=True)


def run_clang_tidy(files: Sequence[Path]) -> str:
    """Returns the findings, which are empty if all of `files` are clean."""
    _CACHE.mkdir(parents=True, exist_ok=True)
    units = [file for file in files if file.suffix == ".cc"]
    # A header is checked with the files that include it, or else by itself.
    covered = {path for unit in units for path in _closure(unit)}
    units += [file for file in files if file.suffix == ".h" and file not in covered]

    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        folders: dict[Path, list[Path]] = {}
        for unit in units:
            if unit.suffix == ".cc" and not _marker(unit).exists():
                folders.setdefault(unit.parent, []).append(unit)
        list(pool.map(_clear_together, sorted(folders.values(), key=len, reverse=True)))
        findings = dict(zip(units, pool.map(_findings, units), strict=True))
        blocked = [unit for unit in units if "file not found" in findings[unit]]
        if blocked:
            _build_generated_headers()
            findings.update(zip(blocked, pool.map(_findings, blocked), strict=True))
    # A fault in a header is found once for each file that includes it.
    messages = re.split(r"(?m)^(?=\S+:\d+:\d+: error: )", "".join(findings.values()))
    return "".join(dict.fromkeys(messages))
