"""Little-endian, C-order .npy files of floats, as Lamina writes them."""

import ast
import math
import random
from array import array
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from measure.command import Failure

_MAGIC = b"\x93NUMPY\x01\x00"
_TYPECODES = {"<f4": "f", "<f8": "d"}


@dataclass(frozen=True)
class Array:
    shape: tuple[int, ...]
    values: Sequence[float]


def read(path: Path) -> Array:
    with path.open("rb") as file:
        if file.read(len(_MAGIC)) != _MAGIC:
            raise Failure(f"{path} is not a version 1.0 .npy file")
        header = ast.literal_eval(file.read(int.from_bytes(file.read(2), "little")).decode())
        if header["fortran_order"] or header["descr"] not in _TYPECODES:
            raise Failure(f"{path} does not hold little-endian floats in C order")
        return Array(header["shape"], array(_TYPECODES[header["descr"]], file.read()))


def write(path: Path, shape: Sequence[int], values: Sequence[float]) -> None:
    """Writes float32 values."""
    header = repr({"descr": "<f4", "fortran_order": False, "shape": tuple(shape)})
    header += " " * (-(len(_MAGIC) + 3 + len(header)) % 64) + "\n"
    size = len(header).to_bytes(2, "little")
    path.write_bytes(_MAGIC + size + header.encode() + array("f", values).tobytes())


def write_noise(path: Path, shape: Sequence[int], seed: str) -> None:
    """Writes float32 values drawn evenly from -1 to 1."""
    draw = random.Random(seed).random
    write(path, shape, [2 * draw() - 1 for _ in range(math.prod(shape))])


def relative_error(actual: Path, expected: Path) -> float:
    """In the 2-norm; against zeros, it is the norm of `actual`."""
    got, want = read(actual), read(expected)
    if got.shape != want.shape:
        raise Failure(f"{actual.name} has the shape {got.shape}, not {want.shape}")
    return relative_distance(got.values, want.values)


def relative_distance(actual: Sequence[float], expected: Sequence[float]) -> float:
    return math.dist(actual, expected) / (math.hypot(*expected) or 1)
