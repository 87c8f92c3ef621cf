"""Derivatives of random programs: reverse against forward mode, both against differences, and
compiled code against the interpreter."""

import numpy as np
import pytest
from random_problem import random_problem

from checks import assert_close, assert_transposes, central_differences, noise_like
from command import seeds

pytestmark = pytest.mark.usefixtures("no_warnings")


@pytest.mark.parametrize("seed", seeds(24))
def test_the_interpreter_passes_the_dot_test_and_agrees_with_differences(seed):
    problem = random_problem(seed)
    op = problem.compile("reference")
    _, direction, _ = assert_transposes(op, problem.wrt, problem.outputs, **problem.arguments)

    # Differences need values to start from. These avoid ties, where there are corners.
    arguments = dict(problem.arguments)
    inputs = {"gain": 0.7} | arguments.pop("inputs")
    for name, values in noise_like(direction, 3).items():
        inputs.setdefault(name, np.tanh(values))
    direction = noise_like({name: inputs[name] for name in direction}, 4)
    _, changes = op.jvp(direction, outputs=problem.outputs, inputs=inputs, **arguments)
    differences = central_differences(op, direction, problem.outputs, 1e-7, inputs, **arguments)
    for name, values in differences.items():
        # A few samples may cross a corner.
        wrong = np.abs(changes[name] - values) > 1e-5 * (1 + np.abs(values).max(initial=0))
        assert wrong.sum() <= wrong.size // 100, f"{name}\n{problem.text}"


@pytest.mark.parametrize("seed", seeds(2))
@pytest.mark.parametrize("target", ["cpu", "cuda"])
def test_compiled_code_agrees_with_the_interpreter(seed, target, unoptimised):
    problem = random_problem(1000 + 2 * seed + (target == "cuda"))
    question = (problem.wrt, problem.outputs)
    want = assert_transposes(problem.compile("reference"), *question, **problem.arguments)
    op = problem.compile(target, options={"skip-zeros": True})
    got = assert_transposes(op, *question, **problem.arguments)
    for ours, theirs in zip(got, want, strict=True):
        assert_close(ours, theirs, 1e-9, problem.text)
