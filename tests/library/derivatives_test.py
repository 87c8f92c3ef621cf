"""Derivatives through series, attributes and moving points."""

import lamina
import numpy as np
import pytest
from moving_shot import MOVING_SHOT, moving_inputs

from checks import assert_close, assert_transposes, central_differences
from command import UNOPTIMISED, WIDE

OUTPUTS = ["rec", "twice", "u", "total"]
TARGETS = [("reference", "forward"), ("reference", "backward"), ("cpu", "forward")]
TARGETS += [("cuda", "forward"), ("cpu", "backward")] * WIDE


@pytest.mark.parametrize(("target", "direction"), TARGETS)
def test_they_pass_the_dot_test_and_match_differences(target, direction, monkeypatch):
    for key, value in UNOPTIMISED.items():
        monkeypatch.setenv(key, value)
    op = lamina.compile(MOVING_SHOT.replace("forward", direction), target, emulate=target == "cuda")
    inputs = moving_inputs()
    wrt = [name for name in inputs if not name.endswith("coordinates")]
    for steps in [range(9), range(2, 7)][: 1 if target != "reference" else 2]:
        more = {"steps": steps, "inputs": inputs}
        gradients, change, changes = assert_transposes(op, wrt, OUTPUTS, **more)
        assert all(np.any(values) for values in gradients.values())
        differences = central_differences(op, change, OUTPUTS, 1e-6, inputs, steps=steps)
        assert_close(changes, differences, 1e-7)


def test_each_row_of_a_series_is_exact_when_sums_skip_steps():
    op, inputs = lamina.compile(MOVING_SHOT, "reference"), moving_inputs()
    exact, skipping = (
        op.gradient(["gain", "c"], seed={"rec": 1}, inputs=inputs, every=every)[1]["gain"]
        for every in (1, 3)
    )
    assert skipping == pytest.approx(exact, rel=1e-12)
