"""Runs the same equations on Devito and on Lamina, from the same data."""

import os

import devito
import lamina.devito
import numpy as np
from devito.operator.operator import Operator as DevitoOperator

# Wider sweeps, and compiled code wherever the quick tests use the interpreter.
WIDE = bool(os.environ.get("LAMINA_WIDE_TESTS"))
TARGET = "cpu" if WIDE else "reference"
# Devito's optimisations take most of its time, and seldom bear on its answer.
OPT = "advanced" if WIDE else "noop"
# Devito keeps nine digits of a weight.
TOLERANCES = {np.dtype(np.float32): 2e-5, np.dtype(np.float64): 2e-7}


class Box(devito.SubDomain):
    def __init__(self, sides, grid):
        self.sides = sides
        super().__init__(grid=grid)

    def define(self, dimensions):
        return {d: side or d for d, side in zip(dimensions, self.sides, strict=True)}


def make_grid(shape=(12, 11), dtype=np.float64, **keywords):
    extent = tuple((n - 1) * (1 + 0.25 * axis) for axis, n in enumerate(shape))
    return devito.Grid(shape, **{"extent": extent, "dtype": dtype, **keywords})


def fill(function, halo="zero", seed=0):
    """Floats from 1 to 2 or small integers, with a halo that is "zero", "edge" or "random"."""
    random = np.random.default_rng([seed, *function.name.encode()])
    memory = np.asarray(function.data_with_halo)

    def draw(shape):
        values = random.uniform(1, 2, shape)
        if memory.dtype.kind == "c":
            return values + 1j * random.uniform(-1, 1, shape)
        return values if memory.dtype.kind == "f" else 9 * values - 12

    inner = draw(function.shape)
    widths = [tuple(map(int, sides)) for sides in function.halo]
    if halo == "random":
        memory[...] = draw(memory.shape)
    else:
        memory[...] = np.pad(inner, widths, mode="edge" if halo == "edge" else "constant")
    return function


def field(name, grid, halo="zero", space_order=4, **keywords):
    return fill(devito.Function(name=name, grid=grid, space_order=space_order, **keywords), halo)


def wave(name, grid, halo="zero", space_order=4, **keywords):
    function = devito.TimeFunction(name=name, grid=grid, space_order=space_order, **keywords)
    return fill(function, halo)


def points(name, grid, where, nt=8, **keywords):
    kind = devito.SparseFunction if nt is None else devito.SparseTimeFunction
    keywords |= {} if nt is None else {"nt": nt}
    function = kind(name=name, grid=grid, npoint=len(where), **keywords)
    function.coordinates.data[:] = where
    return fill(function)


def assert_close(ours, theirs, name="", tolerance=None):
    tolerance = tolerance or TOLERANCES.get(theirs.real.dtype, 0)
    assert np.isfinite(theirs).all(), name
    scale = np.abs(theirs).max(initial=0)
    np.testing.assert_allclose(ours, theirs, rtol=0, atol=tolerance * scale, err_msg=name)


class Pair:
    def __init__(self, equations, target=TARGET, opt=OPT, **keywords):
        self.ours = lamina.devito.Operator(equations, target=target, **keywords)
        self.theirs = DevitoOperator(equations, opt=opt, **keywords)

    def check(self, **arguments):
        """Every value must agree afterwards, in every time slot and halo."""
        given = [*self.theirs.input, *arguments.values()]
        arrays = [(f.name, f._data_allocated) for f in given if hasattr(f, "_data_allocated")]
        arrays += [(n, a) for n, a in arguments.items() if isinstance(a, np.ndarray)]
        arrays = [(name, np.asarray(array)) for name, array in arrays]
        before = [array.copy() for _, array in arrays]
        self.theirs.apply(**arguments)
        expected = [array.copy() for _, array in arrays]
        for (_, array), values in zip(arrays, before, strict=True):
            array[...] = values
        self.ours.apply(**arguments)
        for (name, array), values in zip(arrays, expected, strict=True):
            assert_close(array, values, f"{name}, from\n{self.ours}")
        assert not all(map(np.array_equal, before, expected)), "nothing was written"
        return str(self.ours)


def check(equations, subs=None, target=TARGET, opt=OPT, **arguments):
    """Gives the program's text."""
    return Pair(equations, target, opt, subs=subs or {}).check(**arguments)
