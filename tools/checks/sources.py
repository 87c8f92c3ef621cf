"""Finds the repository's source files, and the tools that check them."""

import os
import subprocess
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
# These scripts run on the build environment's own Python.
ENVIRONMENT = Path(sys.prefix)

_CPP_SUFFIXES = {".c", ".cc", ".cu", ".cuh", ".h"}


@dataclass
class Sources:
    """Absolute paths, by language."""

    cpp: list[Path] = field(default_factory=list)
    bazel: list[Path] = field(default_factory=list)
    python: list[Path] = field(default_factory=list)


def run_tool(name: str, *arguments: str | Path) -> subprocess.CompletedProcess[str]:
    """Runs a program of the environment, with both its streams in `stdout`."""
    return subprocess.run(
        [ENVIRONMENT / "bin" / name, *arguments],
        cwd=ROOT,
        check=False,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
    )


def _is_generated(folder: Path) -> bool:
    return (
        folder == ROOT / "build"
        or folder.name in {".git", "__pycache__"}
        or (folder / "CACHEDIR.TAG").exists()
        or (folder / "pyvenv.cfg").exists()
    )


def _walk(path: Path) -> Iterator[Path]:
    if not path.is_dir():
        yield path
    # Symbolic links, Bazel's among them, are not followed.
    for parent, folders, files in os.walk(path):
        folders[:] = [name for name in folders if not _is_generated(Path(parent, name))]
        yield from (Path(parent, name) for name in files)


def _is_python_script(path: Path) -> bool:
    if path.suffix or not path.is_file():
        return False
    with path.open("rb") as file:
        first_line = file.readline(200)
    return first_line.startswith(b"#!") and b"python" in first_line


def find_sources(arguments: Sequence[str]) -> Sources:
    """The sources among some files and folders, or in the whole repository."""
    for argument in arguments:
        if not Path(argument).exists():
            sys.exit(f"error: there is no file or folder '{argument}'")
    starts = [Path(argument).resolve() for argument in arguments] or [ROOT]
    sources = Sources()
    for path in sorted({path for start in starts for path in _walk(start)}):
        if path.suffix in _CPP_SUFFIXES:
            sources.cpp.append(path)
        elif path.name in {"BUILD", "WORKSPACE"} or path.suffix in {".BUILD", ".bzl"}:
            sources.bazel.append(path)
        elif path.suffix == ".py" or _is_python_script(path):
            sources.python.append(path)
    return sources
