"""OpenBLAS's side of tools/compare_openblas, through the copy that NumPy's wheel bundles."""

import time
from ctypes import CDLL, c_float, c_int64, c_void_p
from typing import Any

import numpy as np
from measure.command import Json
from threadpoolctl import threadpool_info

from peers.peer import serve

_ROW_MAJOR = 101
_NO_TRANSPOSE = 111
_PAGE_BYTES = 4096


def _aligned(values: Any) -> Any:
    """A copy that starts on a page. NumPy's own arrays need not start on a cache line."""
    memory = np.empty(values.nbytes + _PAGE_BYTES, np.uint8)
    start = -memory.ctypes.data % _PAGE_BYTES
    copy = memory[start : start + values.nbytes].view(values.dtype).reshape(values.shape)
    copy[:] = values
    return copy


class OpenBlasSide:
    def __init__(self, size: int) -> None:
        (self.library,) = [pool for pool in threadpool_info() if pool["internal_api"] == "openblas"]
        self.sgemm = CDLL(self.library["filepath"]).scipy_cblas_sgemm64_
        self.size = size
        random = np.random.default_rng(0)
        self.start = {n: random.uniform(-1, 1, (size, size)).astype(np.float32) for n in "ABC"}
        self.arrays = {name: _aligned(values) for name, values in self.start.items()}

    def describe(self) -> Json:
        library = self.library
        return {
            "version": library["version"],
            "kernel": library["architecture"],
            "threads": library["num_threads"],
        }

    def save(self, folder: str) -> dict[str, str]:
        for name, values in self.start.items():
            np.save(f"{folder}/{name}.npy", values)
        return {name: f"{folder}/{name}.npy" for name in self.start}

    def gflop_per_s(self, steps: int) -> float:
        """Of C += A B, `steps` times over."""
        self.arrays["C"][:] = self.start["C"]
        a, b, c = (c_void_p(self.arrays[name].ctypes.data) for name in "ABC")
        n, one = c_int64(self.size), c_float(1)
        layout = map(c_int64, (_ROW_MAJOR, _NO_TRANSPOSE, _NO_TRANSPOSE))
        arguments = (*layout, n, n, n, one, a, n, b, n, one, c, n)
        start = time.perf_counter()
        for _ in range(steps):
            self.sgemm(*arguments)
        seconds = time.perf_counter() - start
        time.sleep(0.1)  # Its threads spin for a while, and would slow the other side.
        return 2 * self.size**3 * steps / seconds / 1e9

    def errors(self, file: str, steps: int) -> dict[str, float]:
        """Of `file` and of OpenBLAS's own result, against float64."""
        a, b, c = (self.start[name].astype(np.float64) for name in "ABC")
        exact = c + steps * (a @ b)
        self.gflop_per_s(steps)
        results = {"lamina": np.load(file), "openblas": self.arrays["C"]}
        norm = np.linalg.norm(exact)
        return {side: float(np.linalg.norm(got - exact) / norm) for side, got in results.items()}


if __name__ == "__main__":
    serve(OpenBlasSide)
