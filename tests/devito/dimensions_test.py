"""Functions over other dimensions, complex and integer values, reductions and Symbols."""

import devito
import numpy as np
import pytest
import sympy
from devito import Constant, Dimension, Eq, Function, Inc
from lamina.devito import UnsupportedError

from tests.devito.support import Pair, check, field, fill, make_grid, points, wave


def table(name, dimensions, shape, dtype=np.float64):
    return fill(Function(name=name, dimensions=dimensions, shape=shape, dtype=dtype), "random")


def test_a_fourier_transform_on_the_fly():
    grid = make_grid()
    time, f = grid.time_dim, Dimension("f")
    u, gain = wave("u", grid), table("gain", (time,), (8,))
    frequencies = table("frequencies", (f,), (3,))
    modes = table("modes", (f, *grid.dimensions), (3, *grid.shape), np.complex128)
    power = table("power", (f,), (3,))
    turn = devito.exp(-2j * np.pi * frequencies * time * time.spacing)
    equations = [
        Eq(u.forward, 0.5 * u + 0.1 * gain * u.dx + gain[time + 1]),
        Inc(modes, turn * u.forward),
        Inc(power, devito.Abs(modes) ** 2),
    ]
    pair = Pair(equations, target="cpu")
    pair.check(dt=0.1)
    pair.check(dt=0.1, time_m=2, time_M=4, f_m=1)


def test_weights_from_functions_and_sums_over_other_dimensions():
    grid = make_grid()
    (x, y), s = grid.dimensions, Dimension("s")
    f, g, h = (field(name, grid) for name in "fgh")
    weights = table("weights", (x, y, s), (*grid.shape, 5))
    shared, rows = table("shared", (s,), (5,)), table("rows", (x,), (12,))
    equations = [
        Eq(f, g.dx(weights=weights) + g.dy2(weights=shared) + g[0, y]),
        Inc(h, weights * shared * s),
        Inc(rows, g),
    ]
    check(equations)


def test_functions_with_no_grid():
    i, j, k, m = devito.dimensions("i j k m")
    a, b = table("a", (i, j, k, m), (2, 3, 4, 5)), table("b", (j, k), (3, 4))
    check([Eq(a, a * b + i), Inc(a[1, j, k, m], b[j, 3])])
    time = Dimension("time")
    v = fill(devito.TimeFunction(name="v", shape=(9,), dimensions=[time], dtype=np.float64))
    check(Eq(v.forward, 0.5 * v + time))


def test_fixed_time_levels_and_a_trace():
    grid = make_grid()
    t, (x, y) = grid.stepping_dim, grid.dimensions
    u, saved, f = wave("u", grid), wave("saved", grid, save=6), field("f", grid)
    trace, slot = table("trace", (grid.time_dim,), (6,)), Constant(name="slot", dtype=np.int32)
    equations = [
        Eq(u[0, x, y], saved[slot, x, y]),
        Eq(u.forward, u + 0.1 * u.dx),
        Eq(trace, u[t + 1, 5, 4] - u[t, 2, 3]),
        Eq(f, u[1, x, y]),
    ]
    pair = Pair(equations)
    pair.check(slot=2)
    pair.check(slot=5, time_M=2)


def test_points_with_other_dimensions():
    grid, k = make_grid(), Dimension("k")
    f, g, gains = field("f", grid), field("g", grid), table("gains", (k,), (3,))
    shape = {"dimensions": (k, Dimension("p")), "shape": (3, 2)}
    rec, src = (
        points("rec", grid, [(4.5, 5.2), (7, 3)], None, **shape),
        points("src", grid, [(3, 3.5)], None),
    )
    check([rec.interpolate(g * gains + k), src.inject(f, src * gains)])


def test_complex_waves_and_points():
    dtype = np.complex128
    grid = make_grid()
    u, f, g = wave("u", grid, dtype=dtype), field("f", grid, dtype=dtype), field("g", grid)
    c = Constant(name="c", dtype=dtype, value=0.3 - 0.2j)
    src, rec = (points(name, grid, [(4.5, 5.2), (7, 3)], dtype=dtype) for name in ("src", "rec"))
    equations = [
        Eq(u.forward, u + 0.1 * sympy.I * u.laplace + c / f),
        src.inject(u.forward, c * src * g),
        Eq(f, f * devito.Conj(c) + devito.sin(u / 9) + 1),
        Eq(g, devito.Real(u**2) / 20 + devito.Imag(f)),
        rec.interpolate(u * f),
    ]
    check(equations, time_M=2, c=0.2 + 0.4j)
    v = wave("v", make_grid(dtype=dtype))
    check(Eq(v.forward, v + v.grid.time_dim.spacing * v.dx), time_M=2, dt=0.1 + 0.2j)


def test_integers():
    grid = make_grid(dtype=np.float32)
    x, y = grid.dimensions
    mask, count = (field(name, grid, dtype=np.int32) for name in ("mask", "count"))
    f = field("f", grid)
    count.data[0, 0] = 2**24 + 1
    pair = Pair(
        [Inc(count, 3 * mask**2), Inc(count, (x + 2 * y) % 3), Eq(f, f * mask.dx)], target="cpu"
    )
    pair.check()
    count.data[:] = 2**31 - 1
    before = f.data.copy()
    with pytest.raises(UnsupportedError, match="'count', whose integers overflow"):
        pair.ours.apply()
    assert (count.data == 2**31 - 1).all() and (f.data == before).all()


def test_reductions():
    grid = make_grid()
    i = Dimension("i")
    u, f, g = wave("u", grid), field("f", grid), field("g", grid)
    total, least = table("total", (i,), (2,)), table("least", (i,), (2,))
    energy = table("energy", (grid.time_dim,), (5,))
    high = devito.ConditionalDimension("high", grid.dimensions[1], condition=devito.Gt(f, 1.5))
    equations = [
        Eq(u.forward, u + 0.1 * u.dx),
        Inc(energy, u.forward**2, subdomain=grid.interior),
        Inc(total[1], u, implicit_dims=high),
        Inc(total[0], f),
        devito.ReduceMin(least[0], f - 1),
    ]
    check(equations, target="cpu", time_m=1)
    check([Inc(total[0], f), Eq(g, f / total[0])])


def test_symbols():
    grid = make_grid()
    held, scale, most = (
        devito.types.Symbol(n, dtype=np.float64) for n in ("held", "scale", "most")
    )
    f, g, out = field("f", grid), field("g", grid), table("out", (Dimension("i"),), (2,))
    c = Constant(name="c", value=0.7, dtype=np.float64)
    check([Eq(scale, 2 * c), Eq(held, f * scale), Eq(held, held + g), Eq(g, held**2)])
    sums = [Eq(scale, c), Inc(scale, f), devito.ReduceMax(most, g - 30)]
    check([*sums, Eq(out[0], scale), Eq(out[1], most)])
    check([*sums[:2], Eq(g, f / scale)])
