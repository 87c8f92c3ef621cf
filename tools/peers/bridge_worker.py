"""One side of tools/compare_bridge, for one timing."""

import time
import warnings

import numpy as np
from examples.seismic import demo_model, setup_geometry
from examples.seismic.tti import AnisotropicWaveSolver
from measure.command import Json

from peers.peer import serve

_SPACING = 20.0
_DAMPING_CELLS = 10


class Shot:
    def __init__(self, side: str, size: int, order: int, steps: int) -> None:
        """The model is made by Devito on both sides, and is not timed."""
        model = demo_model(
            "layers-tti",
            shape=(size - 2 * _DAMPING_CELLS,) * 3,
            spacing=(_SPACING,) * 3,
            nbl=_DAMPING_CELLS,
            space_order=order,
        )
        dt = model.critical_dt
        geometry = setup_geometry(model, (steps + 2) * dt)
        self.solver = AnisotropicWaveSolver(model, geometry, space_order=order)
        self.arguments = {"src": geometry.src, "rec": geometry.rec, "dt": dt, "time_M": steps}
        self.side = side
        if side == "lamina":
            import lamina.devito

            warnings.simplefilter("error", lamina.devito.FallbackWarning)
            lamina.devito.install()

    def run(self, file: str) -> Json:
        start = time.perf_counter()
        operator = self.solver.op_fwd(False)
        if self.side == "devito":
            _ = operator.cfunction  # Runs the C compiler.
        built = time.perf_counter()
        rec, u, v, summary = self.solver.forward(**self.arguments)
        end = time.perf_counter()

        assert operator is self.solver.op_fwd(False)
        mark = "#pragma omp parallel" if self.side == "devito" else "grid(shape="
        assert mark in str(operator), f"the code is not the one expected of {self.side}"
        # A plane through the source stands for each wavefield.
        middle = u.shape[2] // 2
        np.savez(file, rec=rec.data, u=u.data[:, :, middle], v=v.data[:, :, middle])
        loop = sum(summary.timings.values())
        return {"seconds": end - start, "build_seconds": built - start, "loop_seconds": loop}

    def errors(self, ours: str, theirs: str) -> dict[str, float]:
        found, expected = np.load(ours), np.load(theirs)
        return {
            name: float(np.linalg.norm(found[name] - values) / np.linalg.norm(values))
            for name, values in expected.items()
        }


if __name__ == "__main__":
    serve(Shot)
