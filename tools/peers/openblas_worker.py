"""OpenBLAS's side of tools/compare_openblas, through the copy that NumPy's wheel bundles."""

from ctypes import CDLL, c_float, c_int64, c_void_p

from measure.command import Json
from threadpoolctl import threadpool_info

from peers.matmul_side import MatmulSide
from peers.peer import serve

_ROW_MAJOR = c_int64(101)
_NO_TRANSPOSE = c_int64(111)


class OpenBlasSide(MatmulSide):
    def __init__(self, files: dict[str, str]) -> None:
        super().__init__(files)
        (self.library,) = [pool for pool in threadpool_info() if pool["internal_api"] == "openblas"]
        self.sgemm = CDLL(self.library["filepath"]).scipy_cblas_sgemm64_

    def describe(self) -> Json:
        label = "OpenBLAS {version}, {architecture} kernel".format(**self.library)
        return {"label": label, "threads": self.library["num_threads"]}

    def multiply(self, a: c_void_p, b: c_void_p, c: c_void_p) -> None:
        n, one = c_int64(self.size), c_float(1)
        self.sgemm(_ROW_MAJOR, _NO_TRANSPOSE, _NO_TRANSPOSE, n, n, n, one, a, n, b, n, one, c, n)


if __name__ == "__main__":
    serve(OpenBlasSide)
