"""Functions on subdomains, sets of subdomains, far walls and layers that are filled in turn."""

import devito
import numpy as np
import pytest
from devito import Eq, Inc, SubDimension

from tests.devito.support import WIDE, Box, Pair, check, field, make_grid, points, wave


@pytest.mark.parametrize("interpolation", ["sinc", "linear"] if WIDE else ["sinc"])
def test_functions_on_subdomains(interpolation):
    grid = make_grid((14, 13))
    middle, right = Box([("middle", 3, 2), None], grid), Box([("right", 6), ("left", 7)], grid)
    both = Box([("middle", 8, 2), ("left", 7)], grid)
    u, v, m = wave("u", grid), wave("v", middle, "random"), field("m", right, "edge")
    every = devito.ConditionalDimension("every", parent=grid.time_dim, factor=2)
    frames = wave("frames", right, save=3, time_dim=every, space_order=0)
    where = [(5.3, 6.1), (2.5, 1), (0.4, 9), (12.2, 14)]
    src, rec = (points(n, grid, where, 6, interpolation=interpolation) for n in "sr")
    equations = [
        Eq(u.forward, u + 0.1 * u.dy),
        Eq(v.forward, v + 0.1 * v.laplace + u),
        Inc(u.forward, m.dx * v, subdomain=both),
        src.inject(v.forward, src),
        rec.interpolate(v + u),
        Eq(frames, u * m),
    ]
    check(equations)


def test_sets_of_subdomains_and_borders():
    grid = make_grid()
    u, count = wave("u", grid), field("count", grid, dtype=np.int32)
    bounds = (np.array([0, 2, 7]), np.array([6, 4, 1]), 1, np.array([5, 0, 2]))
    boxes = devito.SubDomainSet(N=3, bounds=bounds, grid=grid)
    border = devito.Border(grid, (2, (1, 3)))
    equations = [
        Eq(u.forward, u + 0.1 * u.laplace, subdomain=border),
        Inc(u.forward, u.dx, subdomain=border),
        Eq(count, 2 * count + 1, subdomain=boxes),
        Inc(u.forward, count, subdomain=grid.interior),
    ]
    check(equations[:2] + equations[3:], time_M=3)
    check(equations[2])


def test_walls_that_are_far_apart():
    grid = make_grid((1400, 5))
    t, (x, y) = grid.stepping_dim, grid.dimensions
    u = wave("u", grid, space_order=2)
    equations = [
        Eq(u.forward, u + 0.1 * u.laplace),
        Eq(u[t + 1, 0, y], u[t, 1399, y - 1] + u[t + 1, 1398, y]),
        Eq(u[t + 1, x.symbolic_max, y], u[t, 1, y]),
        Eq(u[t + 1, 3, y], u[t + 1, 700, y]),
    ]
    assert "[x-1, y-1]" in check(equations, target="cpu", time_M=3)


def test_layers_that_are_filled_from_the_inside_out():
    grid = make_grid()
    t, (x, y) = grid.stepping_dim, grid.dimensions
    u = wave("u", grid)
    left, bottom = SubDimension.left("left", x, 3), SubDimension.right("bottom", y, 4)
    equations = [
        Eq(u.forward, u + 0.1 * u.laplace),
        Eq(u[t + 1, left, y], 0.5 * u[t + 1, left + 1, y - 1]),
        Eq(u[t + 1, x, bottom], u[t + 1, x, bottom - 1] - 0.3 * u[t + 1, x, bottom + 1]),
        Eq(u.forward, 0.3 * u.forward.dxc + u),
    ]
    Pair(equations, opt="advanced").check(time_M=2)
