"""Runs other programs, Lamina among them."""

import json
import os
import shlex
import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

Argument = str | int | float | Path
Json = dict[str, Any]

ROOT = Path(__file__).resolve().parents[2]
_KEPT_CHARACTERS = 6000


class Failure(Exception):
    """Its first line says what went wrong; the rest is the evidence."""


def run(
    command: Sequence[Argument],
    environment: Mapping[str, str] | None = None,
    timeout: float | None = None,
) -> str:
    """The standard output of a command that succeeds. `environment` adds to the caller's."""
    words = [str(word) for word in command]
    try:
        result = subprocess.run(
            words,
            env={**os.environ, **(environment or {})},
            timeout=timeout,
            check=False,
            capture_output=True,
            text=True,
            errors="replace",
        )
    except subprocess.TimeoutExpired:
        raise Failure(f"no result in {timeout:g} s\n$ {shlex.join(words)}") from None
    except OSError as error:
        raise Failure(f"cannot run {words[0]}: {error.strerror}") from None
    if result.returncode != 0:
        output = (result.stderr + result.stdout)[:_KEPT_CHARACTERS]
        first_line = output.partition("\n")[0]
        raise Failure(f"status {result.returncode}: {first_line}\n$ {shlex.join(words)}\n{output}")
    return result.stdout


@dataclass(frozen=True)
class Lamina:
    binary: Path
    environment: Mapping[str, str] = field(default_factory=dict)
    timeout: float | None = None

    def __call__(self, *arguments: Argument) -> Json:
        return json.loads(run([self.binary, *arguments, "--json"], self.environment, self.timeout))


def build_lamina(*more: str) -> Path:
    if subprocess.call([ROOT / "tools/bazel", "build", "//driver:lamina", *more], cwd=ROOT) != 0:
        raise Failure("Lamina did not build")
    return ROOT / "bazel-bin/driver/lamina"


def file_flags(flag: str, files: Mapping[str, Path]) -> list[str]:
    """Such as `--in u=u.npy --in m=m.npy`."""
    return [word for name, path in files.items() for word in (flag, f"{name}={path}")]


def shape_flag(shape: Sequence[int]) -> list[str]:
    return ["--shape", ",".join(map(str, shape))]
