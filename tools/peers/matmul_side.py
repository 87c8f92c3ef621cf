"""What every peer of tools/compare_openblas does, around its own product."""

import time
from ctypes import c_void_p
from typing import Any

import numpy as np

_PAGE_BYTES = 4096


def _aligned(values: Any) -> Any:
    """A copy that starts on a page. NumPy's own arrays need not start on a cache line."""
    memory = np.empty(values.nbytes + _PAGE_BYTES, np.uint8)
    start = -memory.ctypes.data % _PAGE_BYTES
    copy = memory[start : start + values.nbytes].view(values.dtype).reshape(values.shape)
    copy[:] = values
    return copy


class MatmulSide:
    def __init__(self, files: dict[str, str]) -> None:
        self.start = {name: np.load(path) for name, path in files.items()}
        self.arrays = {name: _aligned(values) for name, values in self.start.items()}
        self.size = len(self.start["C"])

    def multiply(self, a: c_void_p, b: c_void_p, c: c_void_p) -> None:
        """C += A B."""
        raise NotImplementedError

    def gflop_per_s(self, steps: int) -> float:
        self.arrays["C"][:] = self.start["C"]
        pointers = [c_void_p(self.arrays[name].ctypes.data) for name in "ABC"]
        start = time.perf_counter()
        for _ in range(steps):
            self.multiply(*pointers)
        seconds = time.perf_counter() - start
        time.sleep(0.25)  # The threads spin for a while, and would slow the next side.
        return 2 * self.size**3 * steps / seconds / 1e9

    def error(self, steps: int, file: str | None = None) -> float:
        """Against float64, of the result in `file` or else of this side's own."""
        a, b, c = (self.start[name].astype(np.float64) for name in "ABC")
        exact = c + steps * (a @ b)
        if not file:
            self.gflop_per_s(steps)
        result = np.load(file) if file else self.arrays["C"]
        return float(np.linalg.norm(result - exact) / np.linalg.norm(exact))
