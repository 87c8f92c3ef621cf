"""Halos, subdomains and boundary conditions."""

import devito
import pytest
from devito import Eq, Inc, SubDimension

from tests.devito.support import Pair, check, field, fill, make_grid, points, wave


class Strip(devito.SubDomain):
    name = "strip"

    def define(self, dimensions):
        x, y = dimensions
        return {x: ("middle", 2, 0), y: ("right", 3)}


def test_halos_are_inspected_at_each_call():
    grid = make_grid()
    u, m = wave("u", grid), field("m", grid)
    pair = Pair(Eq(u.forward, u + 0.1 * (m * u).dxdy))
    assert "field m\n" in pair.check(time_M=2)
    fill(m, "edge")
    assert "field m(outside=edge)" in pair.check(time_M=2)
    m.data_with_halo[3, 3] = 7  # One corner.
    assert "shape=(16, 15)" in pair.check(time_M=2)
    fill(u, "random")
    pair.check(time_M=4)
    fill(u, "edge")  # It is written, so its halo stops matching its edge.
    pair.check(time_M=4)


def test_functions_with_halos_of_different_sizes():
    grid = make_grid((7, 6, 9))
    u, thin = wave("u", grid, "random"), field("thin", grid, space_order=0)
    uneven = field("uneven", grid, "random", space_order=(2, 1, 3))
    check([Eq(u.forward, u + 0.1 * u.laplace / thin + uneven.dzr), Inc(thin, u)], time_M=2)


def test_subdomains_and_subdimensions():
    grid = make_grid()
    x = grid.dimensions[0]
    f, g = field("f", grid), field("g", grid)
    left = SubDimension.left("left", x, 4)
    equations = [
        Eq(f, g.laplace + x, subdomain=Strip(grid=grid)),
        Inc(f.subs(x, left), devito.sin(left - x.symbolic_min) + g.subs(x, left)),
        Eq(g, f.dy, subdomain=grid.interior),
    ]
    pair = Pair(equations, target="cpu")
    pair.check()
    pair.check(x_m=2, x_M=9, y=7)


@pytest.mark.parametrize("wall", [0, -1])
def test_boundary_conditions_at_fixed_indices(wall):
    grid = make_grid()
    t, (x, y) = grid.stepping_dim, grid.dimensions
    u = wave("u", grid, space_order=2)
    equations = [
        Eq(u.forward, u + 0.1 * u.laplace, subdomain=grid.interior),
        Eq(u[t + 1, wall, y], u[t + 1, 1, y]),
        Eq(u[t + 1, x.symbolic_max, y], u[t + 1, 2, y] + y),
        Eq(u[t + 1, x, 0], u[t + 1, x, 1] + u[t, x + 1, 3]),
    ]
    check(equations, time_M=4)


def test_a_spacing_that_is_a_constant_wins_over_the_extent():
    spacing = devito.Constant(name="h_x", value=0.7)
    grid = make_grid((12,), dimensions=(devito.SpaceDimension("x", spacing=spacing),))
    f, g = field("f", grid), field("g", grid)
    pair = Pair([Eq(f, g.dx), points("rec", grid, [(3.3,)], None).interpolate(g)])
    pair.check()
    spacing.data = 0.9
    pair.check()
    pair.check(h_x=1.1)


def test_profiles():
    grid = make_grid((7, 6, 9))
    x, y, z = grid.dimensions
    u = wave("u", grid)
    depth = field("depth", grid, dimensions=(z,), shape=(9,))
    plane = field("plane", grid, "edge", dimensions=(x, y), shape=(7, 6))
    mixed = (depth * u).dx + (plane * u).dz + (plane * depth * u).dy + depth.dz
    check(Eq(u.forward, u + 0.1 * mixed), target="cpu", time_M=2)
