"""Snapshots as people write them: run-time factors, shifts, windows and coarser grids."""

import devito
import lamina.devito._runner
import numpy as np
import pytest
import sympy
from devito import ConditionalDimension, Constant, Eq, Inc

from tests.devito.support import Pair, check, field, make_grid, points, wave

pytestmark = pytest.mark.filterwarnings("ignore:Using a `Constant`")


def update(u, forward=True):
    return Eq(u.forward if forward else u.backward, 0.9 * u + 0.05 * u.dx)


def test_a_constant_factor_and_a_shifted_index():
    grid = make_grid()
    factor, shift = (Constant(name=n, dtype=np.int32, value=2) for n in ("factor", "shift"))
    every = ConditionalDimension("every", parent=grid.time_dim, factor=factor)
    u, frames = wave("u", grid), wave("frames", grid, save=4, time_dim=every)
    pair = Pair([update(u), Eq(frames.subs(every, every - shift), u * every)])
    pair.check(time_m=4, time_M=11)
    pair.check(time_m=2, time_M=13, factor=3, shift=1)
    pair.check(shift=0)
    with pytest.raises(ValueError, match="before the start of 'frames'"):
        pair.ours.apply(time_m=2, time_M=5)


def test_a_replacement_brings_its_own_factor():
    grid = make_grid()
    two, five = (ConditionalDimension(f"by{n}", parent=grid.time_dim, factor=n) for n in (2, 5))
    u, frames = wave("u", grid), wave("frames", grid, save=3, time_dim=two)
    pair = Pair([update(u), Eq(frames, u)])
    pair.check(time_M=12, frames=wave("sparser", grid, save=3, time_dim=five))
    pair.check(by2f=3)


@pytest.mark.parametrize("forward", [True, False])
def test_factors_and_windows_on_everything(forward, monkeypatch):
    monkeypatch.setattr(lamina.devito._runner, "_MOST_STAGED_BYTES", 6000)
    grid = make_grid()
    time = grid.time_dim
    third = ConditionalDimension("third", parent=time, factor=3)
    inside = sympy.And(devito.Ge(time, 5), devito.Le(time, 11))
    window = ConditionalDimension("window", parent=time, factor=2, condition=inside)
    odd = ConditionalDimension("odd", parent=time, condition=devito.Ne(time % 2, 0))
    u, image = wave("u", grid), field("image", grid)
    frames = wave("frames", grid, save=4, time_dim=window)
    history = wave("history", grid, time_order=2, save=8, time_dim=third)
    src, rec = (points(name, grid, [(4.5, 5.2), (7, 3)], 17) for name in ("src", "rec"))
    equations = [
        update(u, forward),
        src.inject(u.forward if forward else u.backward, src, implicit_dims=third),
        Eq(frames, u),
        Inc(image, u * history.dt2),
        Inc(image, u**2, implicit_dims=odd),
        rec.interpolate(u, implicit_dims=window),
    ]
    check(equations, time_m=2, time_M=15, dt=0.5)


def test_a_step_from_frame_to_frame():
    grid = make_grid()
    every = ConditionalDimension("every", parent=grid.time_dim, factor=2)
    v = wave("v", grid, save=6, time_dim=every)
    check(Eq(v.forward, v + 0.1 * v.dx, subdomain=grid.interior), time_m=1, time_M=7)


def test_subsampling_in_space(monkeypatch):
    monkeypatch.setattr(lamina.devito._runner, "_MOST_STAGED_BYTES", 2000)
    grid = make_grid((13, 10), extent=(12, 9))
    (x, y), time = grid.dimensions, grid.time_dim
    dimensions = (ConditionalDimension("xs", x, factor=3), ConditionalDimension("ys", y, factor=2))
    coarse = devito.Grid((5, 5), (12, 8), dimensions=dimensions, dtype=np.float64)
    every = ConditionalDimension("every", parent=time, factor=2)
    u, back = wave("u", grid), field("back", grid)
    frames = wave("frames", coarse, "random", space_order=2, save=4, time_dim=every)
    equations = [update(u), Eq(frames, u.laplace + dimensions[0]), Eq(back, back + frames.dy)]
    check(equations, target="cpu", time_M=7)
