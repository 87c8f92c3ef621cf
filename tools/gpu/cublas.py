"""Prints the TFLOP/s of cuBLAS SGEMM, without tensor cores, as a JSON list.

python3 -m gpu.cublas SIZE SECONDS REPEATS
"""

import json
import math
import random
import sys
import time
from array import array
from ctypes import CDLL, byref, c_float, c_int, c_size_t, c_void_p

from gpu.checks import toolkit_folders

_NO_TRANSPOSE = 0
_DEFAULT_MATH = 0  # Keeps float32's precision, which rules the tensor cores out.


def _load_cublas() -> CDLL:
    folders = [f"{toolkit}/{lib}/" for toolkit in toolkit_folders() for lib in ("lib64", "lib")]
    for folder in [*folders, ""]:
        for version in (13, 12):
            try:
                return CDLL(f"{folder}libcublas.so.{version}")
            except OSError:
                continue
    sys.exit("libcublas was not found")


def _call(library: CDLL, name: str, *arguments: object) -> None:
    status = getattr(library, name)(*arguments)
    if status != 0:
        sys.exit(f"{name} gave status {status}")


def measure(size: int, seconds: float, repeats: int) -> list[float]:
    cublas, driver = _load_cublas(), CDLL("libcuda.so.1")
    device, context, handle = c_int(), c_void_p(), c_void_p()
    _call(driver, "cuInit", 0)
    _call(driver, "cuDeviceGet", byref(device), 0)
    _call(driver, "cuDevicePrimaryCtxRetain", byref(context), device)
    _call(driver, "cuCtxSetCurrent", context)
    _call(cublas, "cublasCreate_v2", byref(handle))
    _call(cublas, "cublasSetMathMode", handle, _DEFAULT_MATH)

    noise = array("f", [2 * random.random() - 1 for _ in range(size * size)]).tobytes()
    a, b, c = c_void_p(), c_void_p(), c_void_p()
    for matrix in (a, b, c):
        _call(driver, "cuMemAlloc_v2", byref(matrix), c_size_t(len(noise)))
        _call(driver, "cuMemcpyHtoD_v2", matrix, noise, c_size_t(len(noise)))
    one = byref(c_float(1))
    sizes = (_NO_TRANSPOSE, _NO_TRANSPOSE, size, size, size)

    def seconds_each(products: int) -> float:
        start = time.perf_counter()
        for _ in range(products):
            _call(cublas, "cublasSgemm_v2", handle, *sizes, one, a, size, b, size, one, c, size)
        _call(driver, "cuCtxSynchronize")
        return (time.perf_counter() - start) / products

    seconds_each(1)  # Loads the kernel.
    products = math.ceil(seconds / seconds_each(50))
    return [2 * size**3 / seconds_each(products) / 1e12 for _ in range(repeats)]


if __name__ == "__main__":
    print(json.dumps(measure(int(sys.argv[1]), float(sys.argv[2]), int(sys.argv[3]))))
