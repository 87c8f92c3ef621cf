"""`compile --wrt` against the library, on all that a gradient can go through."""

from pathlib import Path

import lamina
import numpy as np
import pytest
from generated import NO_MEMORY, Generated
from random_problem import random_problem
from shots import EVERYTHING

from checks import assert_close, noise_like
from command import WIDE, seeds

pytestmark = pytest.mark.usefixtures("no_warnings")


def check(run, text, wrt, outputs, *flags, **options):
    """With the whole tape, and then with the least memory that is accepted."""
    op = lamina.compile(text, "reference")
    # In generated code a parameter does not follow another, and every level is an input.
    arguments = {"keep_pad": True, "outputs": outputs, "bias": 0.2 + 0.7**2}
    result, pullback = op.vjp(wrt, **arguments)
    shapes = pullback(dict.fromkeys(outputs, 1))
    older = ".forward" if "direction=backward" in text else ".backward"
    inputs = {}
    for name in (name for name in wrt if np.ndim(shapes[name]) > 0):
        field = name.removesuffix(older)
        deep = f"field {field}(time_order=2" in text or f"{field}{older}" in text + " ".join(wrt)
        inputs |= dict.fromkeys([field, field + older][: 1 + deep], shapes[name])
    inputs = {name: 0.75 + np.tanh(noise) / 4 for name, noise in noise_like(inputs, 1).items()}
    result, pullback = op.vjp(wrt, inputs=inputs, **arguments)
    weights = noise_like(result, 2)
    want = pullback(weights)

    generated = Generated(run, text, wrt, outputs, *flags, **options)
    status, stored = generated(inputs, weights, want)
    assert status == 0
    assert_close(stored, want, 1e-10, text)
    memory = 1024
    while (attempt := generated(inputs, weights, want, memory))[0] == NO_MEMORY:
        memory *= 1.1
    assert attempt[0] == 0 and memory > 1024
    assert all(np.array_equal(attempt[1][name], stored[name]) for name in want), text
    return want


def test_every_kind_of_statement(run):
    wrt = ["gain", "a", "forcing", "u", "echo", "w", "unused"]
    want = check(run, EVERYTHING, wrt, ["echo", "us", "a", "energy", "w"])
    assert [name for name in wrt if not want[name].any()] == ["unused"]


@pytest.mark.skipif(not WIDE, reason="it is among the wide tests")
def test_cuda_source_reaches_the_device_only_by_copies(run):
    text = """grid(shape=24, pad=2, dtype=float64)
        time(dt=0.5, steps=8)
        param gain = 0.7
        param bias = 0.2
        field a = 1 + sin(x)/3
        field u(time_order=1) = cos(x)
        field us(save=2) = gain*a
        points src(at=[4.2]) = cos(gain*t)
        u.forward = 0.8*u + a*u.dx2/20
        repeat 2 { inject u += src*a }
        us += tanh(u)"""
    flags = ["--target", "cuda", "--arch", "sm_90"]
    cxxflags = [f"-I{Path.cwd()}", "-include", "tests/gradients/emulated_cuda.h"]
    want = check(run, text, ["gain", "a", "u"], ["us", "u"], *flags, cxxflags=cxxflags)
    assert all(values.any() for values in want.values())


@pytest.mark.parametrize("seed", seeds(1)[1:])
def test_random_programs(run, seed):
    problem = random_problem(seed)
    # A backward run that stops leaves frames that generated code never shows.
    if "stop" in problem.text and "direction=backward" in problem.text:
        problem.outputs = [name for name in problem.outputs if name != "us"] or ["u"]
    check(run, problem.text, problem.wrt, problem.outputs)
