"""Injection and interpolation, near the edges above all."""

import numpy as np
import pytest
from devito import Eq, PrecomputedSparseTimeFunction, SparseTimeFunction
from lamina.devito import UnsupportedError

from tests.devito.support import Pair, check, field, fill, make_grid, points, wave

INSIDE = [(5.3, 6.1), (6, 5), (4.75, 7.2)]
ON_EDGES = [(0, 0), (11, 12.5), (0.2, 12.4), (10.6, 0.3)]
OUTSIDE = [(-0.4, 3), (-1.5, 13), (11.7, 5), (5, 14.2), (-6.2, 2), (400, -90)]


@pytest.mark.parametrize("interpolation", ["linear", "sinc"])
def test_points_inside_on_the_edges_and_outside(interpolation):
    grid = make_grid()
    x, _ = grid.dimensions
    u, v, m = wave("u", grid), wave("v", grid, staggered=x), field("m", grid, "edge")
    src, rec = (points(name, grid, INSIDE, interpolation=interpolation) for name in ("src", "rec"))
    equations = [Eq(u.forward, u + 0.1 * u.laplace), Eq(v.forward, v + 0.1 * u.dx)]
    equations += src.inject(u.forward, src / m) + rec.interpolate(u * m)
    equations += [src.inject(v.forward, src)]
    pair = Pair(equations)
    for where in (INSIDE, ON_EDGES, OUTSIDE):
        moved = {n: points(n, grid, where, interpolation=interpolation) for n in ("src", "rec")}
        pair.check(**moved)


@pytest.mark.parametrize("interpolation", ["linear", "sinc"])
def test_rounding_of_positions_with_a_substituted_spacing(interpolation):
    """Devito divides by 30 with six digits, and its sinc weights ignore the origin."""
    grid = make_grid((20, 21), np.float32, extent=(570, 140), origin=(-60, 10))
    u = wave("u", grid)
    where = [(210, 80), (123.4, 77.7), (510, 150), (-60, 10)]
    src, rec = (points(name, grid, where, interpolation=interpolation) for name in ("src", "rec"))
    equations = [Eq(u.forward, 0.5 * u), src.inject(u.forward, src), rec.interpolate(u)]
    check(equations, subs=grid.spacing_map, target="cpu", opt="advanced")


def test_other_forms():
    grid = make_grid()
    x, y = grid.dimensions
    u, v, f = wave("u", grid), wave("v", grid, staggered=(x, y)), field("f", grid)
    src, late = points("src", grid, INSIDE), points("late", grid, INSIDE)
    rec, ahead = points("rec", grid, ON_EDGES), points("ahead", grid, INSIDE)
    first, last = (points(name, grid, INSIDE, None) for name in ("first", "last"))
    time = grid.time_dim
    equations = [
        first.inject(f, first),
        Eq(u.forward, 0.5 * u + f),
        Eq(v.forward, 0.5 * v),
        src.inject((u.forward, v.forward), (src**2, src * f)),
        late.inject(u.forward, late, p_t=time - 1),
        ahead.inject(f, 2),
        rec.interpolate(u.dx + v),
        rec.interpolate(u.forward, increment=True),
        ahead.interpolate(u.forward, p_t=time + 1),
        last.interpolate(f),
    ]
    check(equations)


def test_integer_coordinates_are_not_cells():
    grid = make_grid((12, 31), np.float32, extent=(27.5, 1230), origin=(-1, 0))
    u = wave("u", grid)
    shared = {"grid": grid, "npoint": 2, "nt": 4, "coordinates": [(9, 300), (15, 500)]}
    src = fill(SparseTimeFunction(name="src", **shared))
    sinc = fill(SparseTimeFunction(name="sinc", interpolation="sinc", **shared))
    weights = {"r": 1, "interpolation_coeffs": np.full((2, 2, 2), 0.5)}
    own = fill(PrecomputedSparseTimeFunction(name="own", **weights, **shared))
    pair = Pair([src.inject(u.forward, src), sinc.interpolate(u), own.interpolate(u)])
    pair.check()
    src.coordinates.data[0, 1] = 41  # In float32, 41*(1/41) is below 1.
    with pytest.raises(UnsupportedError, match="integer coordinates of 'src'"):
        pair.ours.apply()


def test_a_set_with_no_points():
    grid = make_grid()
    u, src = wave("u", grid), points("src", grid, INSIDE)
    pair = Pair([Eq(u.forward, 0.5 * u), src.inject(u.forward, src)])
    pair.check(src=points("none", grid, np.empty((0, 2))))


def test_weights_of_their_own():
    grid = make_grid()
    u, m = wave("u", grid), field("m", grid, "edge")
    where = INSIDE + ON_EDGES + OUTSIDE
    weights = np.random.default_rng(0).uniform(-1, 1, (len(where), 2, 4))
    shared = {"grid": grid, "npoint": len(where), "nt": 8, "r": 2, "interpolation_coeffs": weights}
    cells = np.floor(where).astype(np.int32)
    src = fill(PrecomputedSparseTimeFunction(name="src", gridpoints=cells, **shared))
    rec = fill(PrecomputedSparseTimeFunction(name="rec", coordinates=np.array(where), **shared))
    narrow, wide = (points(n, grid, where, interpolation="sinc", r=len(n)) for n in ("rr", "rrr"))
    equations = [
        Eq(u.forward, u + 0.1 * u.laplace),
        src.inject(u.forward, src.dt / m + 1),
        narrow.inject(u.forward, narrow * m),
        rec.interpolate(u * m),
        wide.interpolate(u.forward, increment=True),
    ]
    check(equations, target="cpu", dt=0.5)
