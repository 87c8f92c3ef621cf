"""Checks that arrays on the GPU give the bytes that arrays on the host do, by the C interface.

python3 -m gpu.arrays LIBRARY LAYOUT
"""

import math
import random
import sys
from array import array
from ctypes import CDLL, POINTER, Structure, byref, c_char_p, c_double, c_int32, c_int64, c_void_p
from pathlib import Path

from measure.command import Json, run

from gpu.checks import Bench

_SHAPE = (139, 21, 67)
# The strides. The first two are copied on the GPU, and the others through the host.
LAYOUTS = {
    "dense": (21 * 67, 67, 1),
    "box": (23 * 71, 71, 1),
    "transposed": (1, 139, 139 * 21),
    "every_other": (2 * 21 * 67, 2 * 67, 2),
}
_PROGRAM = b"""
grid(shape=(9, 9, 9), space_order=4)
time(dt=0.05)
field u(time_order=1)
u.forward = solve(u.dt - u.laplace, u.forward)
"""


class _Error(Structure):
    _fields_ = (("kind", c_int32), ("message", c_char_p))


class _Array(Structure):
    _fields_ = (
        ("data", c_void_p),
        ("element_bytes", c_int32),
        ("rank", c_int32),
        ("shape", c_int64 * 8),
        ("stride", c_int64 * 8),
    )


class _Library:
    def __init__(self, path: str) -> None:
        self._library, self._op = CDLL(path), c_void_p()
        options = (c_char_p * 2)(b"target=cuda", None)
        self.call("compile", _PROGRAM, c_int64(len(_PROGRAM)), b"heat", options, byref(self._op))

    def call(self, name: str, *arguments: object) -> None:
        function = getattr(self._library, f"lamina_{name}")
        function.restype = POINTER(_Error)
        if error := function(*arguments):
            sys.exit(error.contents.message.decode())

    def allocate(self, strides: tuple[int, ...]) -> _Array:
        data, size = c_void_p(), 4 * max(n * s for n, s in zip(_SHAPE, strides, strict=True))
        self.call("gpu_allocate", 0, c_int64(size), byref(data), byref(c_void_p()))
        return _Array(data, 4, 3, _SHAPE, strides)

    def run(self, steps: int, start: "array[float] | _Array", end: "array[float] | _Array") -> None:
        handle = c_void_p()
        self.call("run_create", self._op, byref(handle))
        self.call("run_set", handle, b"steps", byref(c_double(steps)), 1)
        for role, values in (("input", start), ("output", end)):
            if isinstance(values, _Array):
                self.call(f"run_gpu_{role}", handle, b"u", byref(values), 0, None)
            else:
                host = _Array(values.buffer_info()[0], 4, 3, _SHAPE, LAYOUTS["dense"])
                self.call(f"run_{role}", handle, b"u", byref(host))
        self.call("run_finish", handle, None, None)
        self._library.lamina_run_free(handle)


def _compare(library: _Library, strides: tuple[int, ...]) -> None:
    noise = array("f", [random.random() for _ in range(math.prod(_SHAPE))])
    expected, found = (array("f", bytes(4 * len(noise))) for _ in range(2))
    library.run(4, noise, expected)
    start, end = library.allocate(strides), library.allocate(strides)
    library.run(0, noise, start)
    library.run(4, start, end)
    library.call("gpu_read", byref(end), 0, None, c_void_p(found.buffer_info()[0]))
    if found != expected or not any(found):
        sys.exit("arrays on the GPU give other values than arrays on the host")


def check(bench: Bench, layout: str) -> Json:
    """In a process of its own, where a crash cannot take the report with it."""
    lamina = bench.lamina
    library = lamina.binary.with_name("liblamina.so")
    if not library.exists():
        return {"status": "skipped", "why": "the folder was made without liblamina.so"}
    environment = {**lamina.environment, "PYTHONPATH": str(Path(__file__).parents[1])}
    run([sys.executable, "-B", "-m", "gpu.arrays", library, layout], environment, lamina.timeout)
    return {}


if __name__ == "__main__":
    _compare(_Library(sys.argv[1]), LAYOUTS[sys.argv[2]])
