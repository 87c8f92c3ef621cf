"""One side of tools/compare_bridge, for one timing."""

import time
import warnings
from collections.abc import Sequence

import numpy as np
from examples.seismic import demo_model, setup_geometry
from examples.seismic.acoustic import AcousticWaveSolver
from examples.seismic.tti import AnisotropicWaveSolver
from measure.command import Json

from peers.devito_worker import best_block, block_arguments
from peers.peer import serve

# The solver, the model and the spacing.
_EXAMPLES = {
    "acoustic": (AcousticWaveSolver, "layers-isotropic", 15.0),
    "tti": (AnisotropicWaveSolver, "layers-tti", 20.0),
}
_TUNING_STEPS = 12


class Shot:
    def __init__(
        self, side: str, example: str, size: int, layer: int, order: int, record: float
    ) -> None:
        """The model is made by Devito on both sides, and is not timed."""
        solver, preset, spacing = _EXAMPLES[example]
        shape = (size - 2 * layer,) * 3
        model = demo_model(
            preset, shape=shape, spacing=(spacing,) * 3, nbl=layer, space_order=order
        )
        geometry = setup_geometry(model, record)
        self.solver = solver(model, geometry, space_order=order)
        self.arguments = {"src": geometry.src, "rec": geometry.rec}
        self.side = side
        if side == "lamina":
            import lamina.devito

            warnings.simplefilter("error", lamina.devito.FallbackWarning)
            lamina.devito.install()

    def _sizes(self, block: Sequence[int]) -> dict[str, int]:
        return block_arguments(self.solver.op_fwd(False), block, self.solver.model.grid.shape)

    def tune(self) -> Sequence[int]:
        """Devito's fastest shape of block."""
        _, *waves, _ = self.solver.forward(time_M=1, **self.arguments)
        kept = self.arguments | {wave.name: wave for wave in waves}

        def seconds(steps: int, block: Sequence[int]) -> float:
            summary = self.solver.forward(time_M=steps, **kept, **self._sizes(block))[-1]
            return sum(summary.timings.values())

        return best_block(seconds, _TUNING_STEPS)

    def run(self, file: str, block: Sequence[int]) -> Json:
        start = time.perf_counter()
        operator = self.solver.op_fwd(False)
        sizes = {}
        if self.side == "devito":
            _ = operator.cfunction  # Runs the C compiler.
            sizes = self._sizes(block)
        built = time.perf_counter()
        rec, *waves, summary = self.solver.forward(save=False, **self.arguments, **sizes)
        end = time.perf_counter()

        assert operator is self.solver.op_fwd(False)
        mark = "#pragma omp parallel" if self.side == "devito" else "grid(shape="
        assert mark in str(operator), f"the code is not the one expected of {self.side}"
        # A plane through the source stands for each wavefield.
        planes = {wave.name: wave.data[:, :, wave.shape[2] // 2] for wave in waves}
        np.savez(file, rec=rec.data, **planes)
        return {
            "seconds": end - start,
            "build_seconds": built - start,
            "loop_seconds": sum(summary.timings.values()),
            "steps": len(rec.data) - 2,
        }

    def errors(self, ours: str, theirs: str) -> dict[str, float]:
        found, expected = np.load(ours), np.load(theirs)
        return {
            name: float(np.linalg.norm(found[name] - values) / np.linalg.norm(values))
            for name, values in expected.items()
        }


if __name__ == "__main__":
    serve(Shot)
