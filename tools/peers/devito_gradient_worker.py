"""Devito's side of tools/compare_gradients: a saved forward run, and an adjoint written by hand.

The waves u obey m*u.dt2 + damp*u.dtc = L(u) + source. Their adjoints v run backward in time, and
obey m*v.dt2 - damp*v.dtc = transpose(L)(v) + residual. The gradient is minus the sum of u*v.dt2
over the steps. That is exact for the discrete equations while the points lie outside the sponge.
"""

import time
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import devito
import numpy as np
from devito import Eq, sqrt
from devito.types import Symbol
from measure.command import Json

from peers.devito_programs import PROGRAMS, Expr, Model, second_derivative_along
from peers.devito_worker import best_block, block_arguments
from peers.peer import serve

_ORDER = 8

# The equations that must run first, and transpose(L)(v) for each wave.
Transposed = tuple[list[Expr], list[Expr]]


def _acoustic_transposed(materials: Mapping[str, Expr], v: Expr) -> Transposed:
    return [], [v.laplace]


def _tti_transposed(materials: Mapping[str, Expr], p: Expr, q: Expr) -> Transposed:
    """The derivatives are symmetric, so the coefficients only move inside them.

    Storing the two mixtures is faster than computing them under the derivatives.
    """
    along = partial(second_derivative_along, materials["theta"], materials["phi"])
    s = sqrt(1 + 2 * materials["delta"])
    a, b = (devito.Function(name=f"mixture_{n}", grid=p.grid, space_order=_ORDER) for n in "ab")
    mixtures = [Eq(a, (1 + 2 * materials["epsilon"]) * p + s * q), Eq(b, s * p + q)]
    return mixtures, [a.laplace - along(a), along(b)]


_TRANSPOSED: dict[str, Callable[..., Transposed]] = {
    "acoustic_iso": _acoustic_transposed,
    "tti_centered": _tti_transposed,
}


def _fold(padded: Any, pad: int) -> Any:
    """The transpose of repeating the edges: each edge gets the sum of the padding beyond it."""
    for axis, size in enumerate(padded.shape):
        padded = np.add.reduceat(padded, [0, *range(pad + 1, size - pad)], axis)
    return padded


class DevitoGradient:
    def __init__(
        self, program: str, files: dict[str, str], model: str, spacing: float, dt: float
    ) -> None:
        """The materials in `files` include the padding, and the m in `model` does not."""
        arrays = {name: np.load(path) for name, path in files.items()}
        self.m, self.observed, self.dt = np.load(model), arrays["observed"], dt
        self.shape, self.steps = arrays["m"].shape, len(self.observed)
        self.pad = (self.shape[0] - self.m.shape[0]) // 2
        extent = tuple(spacing * (n - 1) for n in self.shape)
        grid = devito.Grid(shape=self.shape, extent=extent, origin=(-spacing * self.pad,) * 3)

        # Devito's first step is number 1, because it reads the level before it.
        self.model = Model(grid, _ORDER, saved_levels=self.steps + 2)
        self.adjoints = Model(grid, _ORDER)
        self.gradient = devito.Function(name="gradient", grid=grid, space_order=_ORDER)
        self.src, self.rec = (self._points(n, arrays[f"{n}.coordinates"]) for n in ("src", "rec"))
        self.src.data[1:-1] = arrays["src"]

        write_equations, self.options = PROGRAMS[program]
        self.operators = {
            "forward": self._compile(self._forward(write_equations(self.model))),
            "adjoint": self._compile(self._adjoint(_TRANSPOSED[program])),
        }
        self.blocks: dict[str, Sequence[int]] = dict.fromkeys(self.operators, ())
        for name, material in self.model.materials.items():
            material.data[:] = arrays[name]

    def _points(self, name: str, coordinates: Any) -> Expr:
        sizes = {"npoint": len(coordinates), "nt": self.steps + 2}
        grid = self.model.grid
        return devito.SparseTimeFunction(name=name, grid=grid, coordinates=coordinates, **sizes)

    def _compile(self, equations: list[Expr]) -> Any:
        subs = self.model.grid.spacing_map
        operator = devito.Operator(equations, subs=subs, opt=("advanced", dict(self.options)))
        assert "#pragma omp parallel" in str(operator), "Devito did not use OpenMP"
        return operator

    def _forward(self, updates: list[Expr]) -> list[Expr]:
        """The source drives every wave, and the receivers sample the first."""
        waves = list(self.model.waves.values())
        source = self.src * self.model.grid.time_dim.spacing**2 / self.model.materials["m"]
        injections = [self.src.inject(u.forward, expr=source) for u in waves]
        return [*updates, *injections, self.rec.interpolate(waves[0])]

    def _adjoint(self, transposed: Callable[..., Transposed]) -> list[Expr]:
        """One sweep a step updates the adjoints in place and adds to the gradient."""
        materials, gradient, rec = self.model.materials, self.gradient, self.rec
        m, damp, dt = materials["m"], materials["damp"], self.model.grid.time_dim.spacing
        waves = list(self.model.waves.values())
        adjoints = [self.adjoints.wave(f"{u.name}_adjoint", 2) for u in waves]
        first, forces = transposed(materials, *adjoints)
        accelerations, updates, products = [], [], []
        for u, v, force in zip(waves, adjoints, forces, strict=True):
            dt2 = Symbol(name=f"{v.name}_dt2", dtype=np.float32)
            accelerations += [Eq(dt2, (force + damp * (v.forward - v) / dt) / (m + damp * dt / 2))]
            updates += [Eq(v.backward, 2 * v - v.forward + dt**2 * dt2)]
            products += [u * dt2]
        return [
            *first,
            *accelerations,
            *updates,
            Eq(gradient, gradient - sum(products)),
            # By now `rec` holds the residual, which is a part of v.dt2 too.
            rec.inject(adjoints[0].backward, expr=rec * dt**2 / m),
            rec.inject(gradient, expr=-rec * waves[0] / m),
        ]

    def _apply(self, name: str, steps: int, block: Sequence[int]) -> float:
        """Gives the seconds spent in compiled code."""
        operator = self.operators[name]
        sizes = block_arguments(operator, block, self.shape)
        return sum(operator.apply(time_m=1, time_M=steps, dt=self.dt, **sizes).timings.values())

    def _gradient(self) -> tuple[float, Any]:
        """The saved levels keep their pages from call to call, and the first two stay zero."""
        self.model.materials["m"].data[:] = np.pad(self.m, self.pad, mode="edge")
        self._apply("forward", self.steps, self.blocks["forward"])
        residual = self.rec.data[1:-1]
        residual -= self.observed
        for function in (self.gradient, *self.adjoints.waves.values()):
            function.data.fill(0)
        self._apply("adjoint", self.steps, self.blocks["adjoint"])
        misfit = float(np.sum(np.square(np.asarray(residual), dtype=np.float64))) / 2
        return misfit, _fold(np.asarray(self.gradient.data), self.pad)

    def tune(self) -> Json:
        for name in self.operators:
            self.blocks[name] = best_block(partial(self._apply, name), self.steps // 6)
        return {"version": devito.__version__, "options": self.options, "blocks": self.blocks}

    def save_gradient(self, file: str) -> float:
        misfit, gradient = self._gradient()
        np.save(file, gradient)
        return misfit

    def seconds(self) -> float:
        start = time.perf_counter()
        self._gradient()
        return time.perf_counter() - start


if __name__ == "__main__":
    serve(DevitoGradient)
