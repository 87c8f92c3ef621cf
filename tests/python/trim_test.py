"""Outputs of only some steps, a region, or fewer bits."""

import lamina
import numpy as np
import pytest
from numpy.testing import assert_array_equal
from programs import compiled

TEXT = """
grid(shape=(9, 7), spacing=10, pad={x: 2, y: (1, 0)})
time(steps=20)
param last = 99
param gain = 1
region target(x=(4, 9), y=(0, -2))
field u(time_order=1) = x + y/7
field us(save=3)
us = gain*u
u.forward = u + 1
stop if t >= last
"""
SMALLER = {
    "out_steps": {"us": range(4, 16)},
    "out_region": {"us": "target", "u": "target"},
    "out_bits": {"us": 16, "u": 64},
}


@pytest.fixture
def op():
    return compiled(TEXT, "reference")


@pytest.mark.parametrize(("last", "frames"), [(99, np.s_[2:6]), (10, np.s_[2:]), (2, np.s_[:0])])
def test_steps_region_and_bits(op, last, frames):
    whole, got = op.run(last=last), op.run(last=last, **SMALLER)
    assert_array_equal(got["us"], whole["us"][frames, 2:7, :5].astype("f2"), strict=True)
    assert got["u"].dtype == np.float64
    assert_array_equal(got["u"].astype("f4"), whole["u"][2:7, :5])


def test_an_array_is_filled_in_place(op):
    frames = np.zeros((5, 5, 4), "f2").T
    op.run(out={"us": frames}, **SMALLER)
    assert_array_equal(frames, op.run(**SMALLER)["us"])
    with pytest.raises(ValueError, match=r"this run needs \(4, 5, 5\)"):
        op.run(out={"us": np.zeros((7, 9, 7))}, **SMALLER)


def test_a_survey_trims_each_shot_and_the_sum(op):
    alone = [op.run(gain=gain, **SMALLER)["us"] for gain in (1, 2)]
    assert_array_equal(op.run(shots=2, gain=[1, 2], **SMALLER)["us"], np.stack(alone), strict=True)
    early = {"shots": 2, "gain": [1, 2], "sum": ["us"], "outputs": ["us"]}
    assert_array_equal(op.run(out_steps={"us": slice(7)}, **early)["us"], op.run(**early)["us"][:3])


def test_16_bits_refuse_overflow_and_warn_of_underflow(op):
    with pytest.raises(ValueError, match="float16, which ends at 65504"):
        op.run(gain=1e4, **SMALLER)
    with pytest.warns(lamina.ProgramWarning, match="multiple of 6e-08"):
        op.run(gain=1e-9, **SMALLER)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"out_steps": {"us": range(4, 6)}}, r"out_steps\['us'\]: 'us' has no frame in that range"),
        ({"out_steps": {"us": range(0, 9, 2)}}, "ascend by 1"),
        ({"out_steps": {"u": range(3)}}, "'u' has no frames"),
        ({"out_region": {"us": "targt"}}, "did you mean 'target'"),
        ({"out_bits": {"us": 8}}, "16, 32 or 64"),
        ({"out_bits": 16}, "must be a dict"),
    ],
)
def test_refusals(op, arguments, words):
    with pytest.raises((ValueError, TypeError), match=words):
        op.run(**arguments)


def test_a_gradient_trims_only_what_it_does_not_differentiate(op):
    frames = np.zeros((4, 9, 7))
    op.gradient("u", seed={"u": 1}, out={"us": frames}, out_steps=SMALLER["out_steps"])
    assert_array_equal(frames.astype("f4"), op.run()["us"][2:6])
    with pytest.raises(ValueError, match="has a derivative"):
        op.vjp("u", outputs=["us"], **SMALLER)
