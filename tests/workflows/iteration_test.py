"""reduce, stop and repeat, against NumPy."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from command import CPU, REFERENCE

REDUCTIONS = """
param edge = 2
grid(shape=(5, 6, 19), dtype=float64)
time(steps=2)
region inner(x=(1, -1), y=(edge, None), z=(edge, -edge))
field u, centred
reduce total = sum(u)
reduce low = min(u + t)
reduce high = max(-u) on inner
reduce above = sum(u > 1.5) on inner
centred = u - total/100
reduce spread = max(centred - low)
"""


@pytest.mark.parametrize("shape", [(5, 6, 19), (3, 3, 5), (4, 35, 70)])
def test_reductions_give_a_value_a_step_that_later_statements_read(run, target, shape):
    u = np.random.default_rng(0).uniform(1, 2, shape)
    inner = u[1:-1, 2:, 2:-2]
    centred = u - u.sum() / 100
    low = u.min() + np.arange(2)
    want = {
        "total": [u.sum()] * 2,
        "low": low,
        "high": [-inner.min()] * 2,
        "above": [(inner > 1.5).sum()] * 2,
        "spread": centred.max() - low,
    }
    got = run(REDUCTIONS, *target, inputs={"u": u}, outputs=[*want, "centred"])
    assert_allclose(got["centred"], centred, rtol=1e-12)
    for name, values in want.items():
        assert_allclose(got[name], values, rtol=1e-12, err_msg=name)
        assert got.summary["reductions"][name] == got[name][-1]


def test_a_long_float32_sum_keeps_its_digits_on_any_number_of_threads(run):
    text = "grid(shape=(3000, 700)); field u = 0.1 + x/1000; reduce total = sum(u)"
    one, three = (run(text, *CPU, "--threads", n, outputs=["total"])["total"] for n in (1, 3))
    assert one == three
    assert_allclose(one, 700 * (0.1 + np.arange(3000) / 1000).sum(), rtol=1e-6)


JACOBI = """
param tol = 1e-3
grid(shape=(35, 7), dtype=float64)
time(steps=200)
field p(time_order=1)
field ps(save=5)
field after
points probe(at=[(4, 3)])
ps = p
p.forward = (p[x+1, y] + p[x-1, y] + p[x, y+1] + p[x, y-1] + 1)/4
reduce err = max(abs(p.forward - p))
stop if err < tol
after += 1
sample probe = p.forward
"""


def relax(p, source=1):
    wide = np.pad(p, 1)
    return (wide[2:, 1:-1] + wide[:-2, 1:-1] + wide[1:-1, 2:] + wide[1:-1, :-2] + source) / 4


@pytest.mark.parametrize("tol", [1, 1e-3, 0])
def test_stop_ends_the_run_after_the_whole_step(run, target, tol):
    levels, errors = [np.zeros((35, 7))], []
    while len(errors) < 200 and not (errors and errors[-1] < tol):
        levels.append(relax(levels[-1]))
        errors.append(np.abs(levels[-1] - levels[-2]).max())
    got = run(JACOBI, *target, "--set", f"tol={tol}", outputs=["p", "ps", "err", "after", "probe"])
    assert got.summary["steps"] == len(errors)
    assert got.summary["stopped"] == (tol > 0)
    assert (got["after"] == len(errors)).all()
    assert_allclose(got["err"], errors, atol=1e-13)
    assert_allclose(got["p"], levels[-1], rtol=1e-13)
    assert_allclose(got["ps"], levels[:-1:5], rtol=1e-13)
    assert_allclose(got["probe"], np.array(levels)[1:, 4, 3:4], rtol=1e-13)


NESTED = """
param most = 30
grid(shape=(6, 7), dtype=float64)
time(steps=4)
field u(time_order=1) = 1
field p(time_order=1)
field passes, inner
u.forward = u + 1
repeat most {
  p.forward = (p[x+1, y] + p[x-1, y] + p[x, y+1] + p[x, y-1] + u)/4
  reduce err = max(abs(p.forward - p))
  stop if err < 0.05
  passes += 1
  repeat 2 { inner += 1 }
}
u.forward += p/10
"""


@pytest.mark.parametrize("most", [0, 3, 30])
def test_repeat_advances_its_own_fields_and_stop_leaves_it(run, target, most):
    u, p, passes, errors = np.ones((6, 7)), np.zeros((6, 7)), 0, np.zeros(4)
    for n in range(4):
        for _ in range(most):
            old, p = p, relax(p, u)
            errors[n] = np.abs(p - old).max()
            passes += 1
            if errors[n] < 0.05:
                break
        u = u + 1 + p / 10
    want = {"u": u, "p": p, "err": errors, "passes": passes, "inner": 2 * passes}
    got = run(NESTED, *target, "--set", f"most={most}", outputs=list(want))
    assert not got.summary["stopped"]
    for name, values in want.items():
        assert_allclose(got[name], values, rtol=1e-12, err_msg=name)


def test_a_backward_stop_keeps_the_rows_in_place(run):
    text = """
    grid(shape=2); time(steps=6, direction=backward)
    field u(time_order=1); field us(save=2)
    u.backward = u + 1; us = u.backward
    reduce peak = max(u.backward)
    stop if peak > 2 and t < 4
    """
    got = run(text, *REFERENCE, outputs=["peak", "us"])
    assert_array_equal(got["peak"], [0, 0, 0, 3, 2, 1])
    assert_array_equal(got["us"][:, 0], [0, 0, 2])


OF_FRAMES = """
grid(shape=3); time(steps=6)
field us(save=2); field count
us = t + 1
reduce total = sum(us)
count += total/total
"""


def test_a_reduction_of_frames_and_its_readers_run_only_with_them(run):
    got = run(OF_FRAMES, *REFERENCE, outputs=["total", "count"])
    assert_array_equal(got["total"], [3, 0, 9, 0, 15, 0])
    assert (got["count"] == 3).all()


def test_the_summary_has_the_last_value_computed(run):
    assert run(OF_FRAMES, *REFERENCE).summary["reductions"] == {"total": 15}
