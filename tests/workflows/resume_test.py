"""A run that is stopped and resumed gives the same bits."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from command import CPU, EMULATED, REFERENCE

SHOT = """
grid(shape=(21, 30), space_order=4, pad={{x: 4, y: (0, 4)}})
time(dt=0.3, steps=23, direction={new})
region bottom(y=(-4, None))
field m = 1 + 0.1*sin(x*y)
field u(time_order=2, outside={{y: (odd, zero)}})
field psi(on=bottom)
field us(save=4)
points src(interpolation=sinc)
points rec(at=line((-2, 0.5), (22, 30), 7))
psi = 0.9*psi + 0.01*u.dy
u.{new} = (2*u - u.{old} + dt**2/m*(u.laplace + psi))*(1 - 0.1*(pad_x**2 + pad_y**2))
inject u.{new} += src*dt**2/m
sample rec = u
us = u
"""
SKEW = "plan u {\n  vectorize(y)\n  skew(steps=4, x=6, y=11)\n}\n"


def sources():
    """So many that they overlap, where the order of the additions shows."""
    random = np.random.default_rng(0)
    return {
        "src": random.normal(size=(23, 150)),
        "src.coordinates": random.uniform((0, 0), (20, 29), (150, 2)),
    }


@pytest.mark.parametrize(
    ("new", "old", "plan", "flags"),
    [
        pytest.param("forward", "backward", "", REFERENCE, id="reference"),
        pytest.param("backward", "forward", "", REFERENCE, id="reference-backward"),
        pytest.param("forward", "backward", "", EMULATED, id="emulated"),
        pytest.param("backward", "forward", "", (*CPU, "--threads", 2), id="cpu-backward"),
        pytest.param("forward", "backward", SKEW, (*CPU, "--threads", 2), id="cpu-skew"),
    ],
)
def test_a_resumed_run_gives_the_same_bits(run, new, old, plan, flags):
    text = SHOT.format(new=new, old=old) + plan
    # The interpreter's state is float64, whatever the type of its files.
    flags = [*flags, "--keep-pad", *(["--dtype", "float64"] if flags == REFERENCE else [])]
    state = ["u", f"u.{old}", "psi"]
    names = [*state, "rec", "us"]
    whole = run(text, *flags, inputs=sources(), outputs=names)
    assert whole["psi"].any()
    parts = [(0, 6), (6, 7), (7, 16), (16, 23)]
    carried = {}
    for first, last in parts if new == "forward" else reversed(parts):
        steps = ["--steps", f"{first}:{last}"]
        part = run(text, *flags, *steps, inputs=sources() | carried, outputs=names)
        carried = {name: part[name] for name in state}
        assert part.summary["steps"] == last - first
        assert "warning" not in part.errors
        assert_array_equal(part["rec"][first:last], whole["rec"][first:last])
        frames = slice(-(-first // 4), -(-last // 4))
        assert_array_equal(part["us"][frames], whole["us"][frames])
    for name in state:
        assert carried[name].tobytes() == whole[name].tobytes(), name


ROWS = """
grid(shape=3)
time(steps=6)
field u(time_order=1) = x
field us(save=2)
points rec(at=[1])
u.forward = u + 1
us = u
sample rec = u
reduce peak = max(u)
"""


@pytest.mark.parametrize(
    ("steps", "want"),
    [("2:4", [0, 0, 2, 3]), ("3:", [0, 0, 0, 2, 3, 4]), (":2", [2, 3]), ("2:2", [0, 0])],
)
def test_rows_before_a_range_are_zero(run, steps, want):
    assert_array_equal(run(ROWS, *REFERENCE, "--steps", steps, outputs=["peak"])["peak"], want)


def test_a_resumed_run_continues_its_rows(run, target):
    names = ["u", "rec", "us", "peak"]
    first = run(ROWS, *target, "--steps", "0:3", outputs=names)
    got = run(ROWS, *target, "--steps", "3:6", inputs=first.values, outputs=names)
    assert_array_equal(got["rec"][:, 0], [1, 2, 3, 4, 5, 6])
    assert_array_equal(got["peak"], [2, 3, 4, 5, 6, 7])
    assert_array_equal(got["us"], [[0, 1, 2], [2, 3, 4], [4, 5, 6]])


def test_a_resumed_backward_run_keeps_its_later_rows(run):
    text = ROWS.replace("steps=6", "steps=6, direction=backward").replace(".forward", ".backward")
    names = ["u", "rec", "us", "peak"]
    first = run(text, *REFERENCE, "--steps", "3:6", outputs=names)
    got = run(text, *REFERENCE, "--steps", "0:3", inputs=first.values, outputs=names)
    assert_array_equal(got["rec"][:, 0], [6, 5, 4, 3, 2, 1])
    assert_array_equal(got["peak"], [7, 6, 5, 4, 3, 2])
    assert_array_equal(got["us"], [[5, 6, 7], [3, 4, 5], [1, 2, 3]])


@pytest.mark.parametrize("order", [0, 1])
def test_resuming_from_cropped_fields_warns(run, order):
    text = f"grid(shape=3, pad=1); time(steps=4); field u(time_order={order}); u += pad_x"
    inputs = {"u": np.ones(3)}
    assert "--keep-pad" in run(text, *REFERENCE, "--steps", "2:4", inputs=inputs).errors
    assert "--keep-pad" not in run(text, *REFERENCE, inputs=inputs).errors
