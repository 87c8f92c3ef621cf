"""Every way of keeping the tape, against keeping all of it."""

import ctypes
import gc
import os
import re
import weakref

import lamina
import numpy as np
import pytest
from random_problem import random_problem
from shots import SHOT, SOLVER

from checks import noise_like
from command import seeds

BACKWARD = (
    SHOT.replace("steps=150", "steps=150, direction=backward")
    .replace(".forward = 2*u - u.backward", ".backward = 2*u - u.forward")
    .replace("inject u.forward", "inject u.backward")
)


def least_memory(op, wrt, **arguments):
    with pytest.raises(lamina.InputError, match="needs at least") as refusal:
        op.gradient(wrt, memory=1, **arguments)
    return int(re.search(r"memory='(\d+)M'", str(refusal.value))[1]) * 2**20


def error(got, want):
    return np.linalg.norm(got - want) / np.linalg.norm(want)


@pytest.fixture(scope="module")
def shot():
    op = lamina.compile(SHOT)
    arguments = {"observed": {"rec": 0}, "shape": (100, 120), "steps": 300}
    return op, arguments, op.gradient("vp", **arguments)[1]


@pytest.mark.parametrize("spare", [0, 3, 8])
def test_checkpoints_give_the_same_bits(shot, spare):
    op, arguments, stored = shot
    memory = least_memory(op, "vp", **arguments) + spare * 2**20
    _, gradients = op.gradient("vp", memory=memory, **arguments)
    assert (stored.tape["strategy"], stored.tape["recomputed_steps"]) == ("stored", 0)
    assert gradients.tape["strategy"] == "checkpointed" and gradients.tape["exact"]
    assert gradients.tape["recomputed_steps"] > 0 and gradients.tape["bytes"] < stored.tape["bytes"]
    assert np.array_equal(gradients["vp"], stored["vp"])


def test_reused_pages_leave_no_trace(shot):
    op, arguments, stored = shot
    op.gradient("vp", src_coordinates=[[800, 900]], **arguments)
    assert np.array_equal(op.gradient("vp", **arguments)[1]["vp"], stored["vp"])


def test_a_spilled_tape_gives_the_same_bits_and_leaves_no_file(shot, tmp_path):
    op, arguments, stored = shot
    memory = least_memory(op, "vp", **arguments) + 8 * 2**20
    _, gradients = op.gradient("vp", memory=memory, scratch=tmp_path, **arguments)
    assert gradients.tape["on_disk"] and gradients.tape["recomputed_steps"] == 0
    assert np.array_equal(gradients["vp"], stored["vp"]) and not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("economy", "share", "limit"),
    [({"tape_bits": 16}, 0.53, 1e-4), ({"tape_bits": 8}, 0.28, 2e-2), ({"every": 3}, 0.35, 2e-2)],
)
def test_approximations_are_small_and_reported(shot, economy, share, limit):
    op, arguments, stored = shot
    _, gradients = op.gradient("vp", **economy, **arguments)
    assert not gradients.tape["exact"] and gradients.tape["bytes"] < share * stored.tape["bytes"]
    assert 0 < error(gradients["vp"], stored["vp"]) < limit


@pytest.mark.parametrize(
    ("text", "wrt", "output"),
    [(BACKWARD, "vp", "rec"), (SOLVER, "k", "u")],
    ids=["backward", "stop"],
)
def test_a_pullback_can_be_called_again(text, wrt, output):
    op = lamina.compile(text, "reference", dtype="float64")
    arguments = {"outputs": [output], "shape": (90, 90)}
    if "stop" in text:
        arguments["steps"] = 60
    _, stored = op.vjp(wrt, **arguments)
    want = stored({output: 1})
    memory = least_memory(op, wrt, seed={output: 1}, **arguments) + 2 * 2**20
    _, pullback = op.vjp(wrt, memory=memory, **arguments)
    with pytest.raises(ValueError, match="has shape"):
        pullback({output: np.ones(3)})
    for scale in (1, 2):
        gradients = pullback({output: scale})
        assert gradients.tape["strategy"] == "checkpointed"
        assert np.array_equal(gradients[wrt], scale * want[wrt])


def test_results_do_not_keep_the_tape_alive():
    result, pullback = lamina.compile(SHOT).vjp("vp", outputs=["rec"])
    gradients = pullback(result)
    run = weakref.ref(pullback._run)
    gc.disable()
    del pullback
    freed = run() is None
    gc.enable()
    assert freed and result.steps == gradients.steps == 150


def test_a_jacobian_is_the_two_modes():
    op = lamina.compile(SHOT, "reference", dtype="float64")
    jacobian = op.jacobian("vp", "rec", steps=60)
    change, seed = (np.random.default_rng(0).standard_normal(n) for n in jacobian.shape[::-1])
    assert jacobian.shape == (60 * 14, 40 * 50)
    assert jacobian @ change @ seed == pytest.approx(jacobian.T @ seed @ change, rel=1e-12)


@pytest.mark.parametrize("seed", seeds(4))
def test_checkpoints_give_random_programs_the_same_bits(seed, no_warnings, unoptimised):
    problem = random_problem(seed, axes=2)
    op = problem.compile("cpu" if seed % 4 == 3 else "reference")
    problem.arguments["inputs"].pop("us", None)
    arguments = problem.arguments | {"outputs": problem.outputs, "steps": 120}
    try:
        result, stored = op.vjp(problem.wrt, **arguments)
        want = stored(noise_like(result, 0))
    except lamina.InputError as refusal:
        assert "finite" in str(refusal)
        pytest.skip("the program is unstable")
    memory = least_memory(op, problem.wrt, seed=dict.fromkeys(problem.outputs, 1), **arguments)
    got = op.vjp(problem.wrt, memory=memory, **arguments)[1](noise_like(result, 0))
    assert all(np.array_equal(got[name], want[name]) for name in want), problem.text


def test_a_gpu_keeps_the_tape_and_memory_bounds_it(unoptimised, tmp_path):
    # Each leaf of a checkpointed tape finds the last one's values where it skips.
    op = lamina.compile(SHOT, "cuda", emulate=True, options={"skip-zeros": True})
    arguments = {"observed": {"rec": 0}, "steps": 50}
    stored = op.gradient("vp", **arguments)[1]
    want = lamina.compile(SHOT).gradient("vp", **arguments)[1]
    assert stored.tape["strategy"] == "stored" and error(stored["vp"], want["vp"]) < 1e-4
    with pytest.raises(lamina.InputError, match="of GPU memory"):
        op.gradient("vp", memory=1000, **arguments)

    # This is far less than the process has, so it can only be a bound on the device.
    whole = op.explain(wrt="vp", json=True, steps=50)["gradient"]["memory_bytes"]
    memory = int(whole - 0.8 * stored.tape["bytes"])
    for more, strategy in [({}, "checkpointed"), ({"scratch": tmp_path}, "stored")]:
        gradients = op.gradient("vp", memory=memory, **more, **arguments)[1]
        assert (gradients.tape["strategy"], gradients.tape["on_disk"]) == (strategy, bool(more))
        assert np.array_equal(gradients["vp"], stored["vp"])


def test_a_gpu_copies_no_frame_of_its_tape(monkeypatch):
    library = os.path.abspath(os.environ["FAKE_DRIVER"])
    monkeypatch.setenv("LAMINA_CUDA_DRIVER", library)
    fake = ctypes.CDLL(library)
    fake.FirstViolationOfFakeDriver.restype = ctypes.c_char_p
    op = lamina.compile("grid(shape=99)\ntime(steps=400)\nfield k, u\nu += k*u", "cuda")

    def copies(**more):
        fake.ResetFakeDriver(ctypes.c_size_t(1 << 30))
        op.gradient("k", seed={"u": 1}, **more)
        assert fake.FirstViolationOfFakeDriver() is None
        return fake.CallsOfFakeDriver(b"cuMemcpyDtoHAsync")

    assert copies() < 100 < 400 <= copies(tape_bits=16)
