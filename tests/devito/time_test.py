"""Time loops: their bounds, their direction, and what is left in every slot and frame."""

import devito
import numpy as np
import pytest
import sympy
from devito import Buffer, ConditionalDimension, Eq, Inc, solve
from devito.symbolics import CondEq

from tests.devito.support import TARGET, WIDE, Pair, check, field, make_grid, points, wave


def step(u, target, source=0):
    return Eq(target, solve(u.dt2 - u.laplace + source, target))


def test_every_slot_holds_devitos_level():
    u = wave("u", make_grid(), time_order=2)
    pair = Pair(step(u, u.forward), target="cpu")
    for bounds in ({"time_M": 5}, {"time_m": 0, "time": 0}, {"t_m": 8, "t_M": 9}, {"t": 3}):
        pair.check(dt=0.3, **bounds)
    before = u.data.copy()
    pair.ours.apply(time_m=4, time_M=3, dt=0.3)
    np.testing.assert_array_equal(u.data, before)


def test_stale_slots_show_outside_a_subdomain():
    grid = make_grid()
    u, v = wave("u", grid, time_order=2), wave("v", grid)
    w = wave("w", grid, time_order=2, save=Buffer(5))
    equations = [
        Eq(u.forward, u + 0.1 * u.laplace + v.forward, subdomain=grid.interior),
        Inc(v.forward, u.forward.dx),
        Eq(w.forward, w.backward - u, subdomain=grid.interior),
    ]
    assert " on stale" in check(equations, target="cpu", time_M=6)


def test_levels_that_share_a_slot():
    grid = make_grid()
    u = wave("u", grid, time_order=2, save=Buffer(2))
    p, v = wave("p", grid, save=Buffer(1)), wave("v", grid, save=Buffer(1))
    f = field("f", grid)
    leapfrog = [Eq(v.forward, v + 0.1 * p.dx), Eq(p.forward, p + 0.1 * v.forward.dx)]
    check([step(u, u.forward), Inc(f, u.backward), *leapfrog], time_M=4, dt=0.3)


def test_fourth_order_in_time_and_a_write_to_the_present():
    grid = make_grid()
    u, v = wave("u", grid, time_order=4), wave("v", grid)
    t, (_, y) = grid.stepping_dim, grid.dimensions
    equations = [Eq(v[t, 0, y], 3), Eq(v.forward, v + 0.1 * v.dx), step(u, u.forward, v)]
    check(equations, time_M=5, dt=0.1)


@pytest.mark.parametrize("forward", [True, False])
def test_saved_wavefield(forward):
    grid = make_grid()
    u = wave("u", grid, time_order=2, save=9)
    target = u.forward if forward else u.backward
    src, rec = points("src", grid, [(3.3, 4.1)], 9), points("rec", grid, [(5, 5), (1.5, 7)], 9)
    update = Eq(target, step(u, target).rhs, subdomain=grid.interior if forward else None)
    equations = [update, src.inject(target, src), rec.interpolate(u)]
    pair = Pair(equations, target=TARGET if forward else "cpu")
    pair.check(dt=0.3)
    pair.check(dt=0.2, time_m=3, time_M=5)


@pytest.mark.parametrize("way", [1, -1] if WIDE else [1])
def test_a_wall_on_the_present_level_of_a_saved_wavefield(way):
    grid = make_grid()
    time, (x, y) = grid.time_dim, grid.dimensions
    u = wave("u", grid, time_order=2, save=8)
    wall = Eq(u[time, 11, y], 2 * u[time, 10, y] - u[time - way, 9, y])
    update = Eq(u[time + way, x, y], 0.5 * u + 0.1 * u.laplace, subdomain=grid.interior)
    pair = Pair([wall, update])
    pair.check()
    pair.check(time_m=3, time_M=3)


def test_gradient_reads_saved_and_buffered_levels_backwards():
    grid = make_grid()
    v, ring = wave("v", grid, time_order=2), wave("ring", grid, time_order=2)
    u, gradient = wave("u", grid, time_order=2, save=8), field("gradient", grid)
    update = Inc(gradient, u.dt2 * v + u.dx * ring.forward - ring.backward)
    assert "direction=backward" in check([step(v, v.backward, v.dt.T), update], dt=0.3)


def test_snapshots():
    grid = make_grid()
    every = ConditionalDimension("every", parent=grid.time_dim, factor=3)
    u, image = wave("u", grid, time_order=2), field("image", grid)
    frames = wave("frames", grid, save=4, time_dim=every)
    rec = points("rec", grid, [(5.5, 5)], 12)
    record = Pair([step(u, u.forward), Eq(frames, u.forward), rec.interpolate(u)], target="cpu")
    record.check(dt=0.3)
    record.check(dt=0.3, time_m=4, time_M=9)
    replay = Pair([step(u, u.backward), Inc(image, frames * u), rec.interpolate(frames)])
    replay.check(dt=0.3, time_m=2)


def test_snapshots_set_the_last_step_and_mix_with_a_saved_wavefield():
    grid = make_grid()
    every = ConditionalDimension("every", parent=grid.time_dim, factor=4)
    frames = wave("frames", grid, save=3, time_dim=every)
    u, saved = wave("u", grid), wave("saved", grid, time_order=2, save=12)
    check([Eq(u.forward, 0.9 * u + 1), Eq(frames, u, subdomain=grid.interior)])
    check([step(saved, saved.forward), Eq(frames, saved.backward)], dt=0.3)


def test_conditions_and_the_step_as_a_value():
    grid = make_grid()
    time, (x, y) = grid.time_dim, grid.dimensions
    u, mask, peak = wave("u", grid), field("mask", grid), field("peak", grid)
    late = ConditionalDimension("late", parent=time, condition=devito.Ge(time, 4))
    either = sympy.Or(sympy.And(devito.Gt(mask + x / 20, 1.7), devito.Ne(x, 9)), CondEq(y, 4))
    high = ConditionalDimension("high", parent=y, condition=either)
    equations = [
        Eq(u.forward, u + time * time.spacing, implicit_dims=high),
        Inc(peak, u.forward, implicit_dims=late),
    ]
    check(equations, time_m=2, time_M=6, dt=0.5)


def test_equations_before_and_after_the_loop():
    grid = make_grid()
    u, m, total = wave("u", grid), field("m", grid, "edge"), field("total", grid)
    equations = [Eq(m, m * 0.1), Eq(u.forward, u + (m * u).dx), Inc(total, u), Eq(m, total.dy)]
    pair = Pair(equations)
    pair.check(time_M=3)
    assert len(pair.ours.programs) == 3
