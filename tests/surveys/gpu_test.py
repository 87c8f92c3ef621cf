"""Small shots on one GPU share their launches."""

import ctypes
import os

import lamina
import numpy as np
import pytest
from small_survey import (
    COUNT,
    RECEIVERS,
    SHOT,
    SOURCES,
    STEPS,
    VP,
    alone,
    assert_close,
    assert_same_bits,
    gathers,
    summed_gradient,
)

from command import EMULATED, WIDE

STREAMERS = {"shots": COUNT, "vp": VP, "src_coordinates": SOURCES, "rec_coordinates": RECEIVERS}


@pytest.fixture(scope="module")
def emulated():
    return lamina.compile(SHOT, "cuda", emulate=True)


@pytest.mark.parametrize("order", ["forward", "reverse"])
def test_each_has_the_bits_of_its_single_run(monkeypatch, order):
    monkeypatch.setenv("LAMINA_EMULATE_ORDER", order)
    op = lamina.compile(SHOT, "cuda", emulate=True)
    names = ["rec", "frames", "energy"]
    got = op.run(outputs=names, **STREAMERS)
    for shot in range(COUNT):
        want = alone(op, shot, streamer=True)
        for name in names:
            assert_same_bits(got[name][shot], want[name])


def test_shots_of_other_sizes_leave_the_extra_blocks_idle(run):
    flags = ("--shots", COUNT, "--aperture", 100)
    inputs = {"src.coordinates": SOURCES, "rec.coordinates": SOURCES * [1.1, 1]}
    got = run(SHOT, *flags, *EMULATED, inputs=inputs, outputs=["u"])
    assert got.summary["shots_at_once"] == COUNT
    assert_close(got["u"], run(SHOT, *flags, inputs=inputs, outputs=["u"])["u"], 1e-5)


@pytest.mark.skipif(not WIDE, reason="it compiles two more programs twice")
def test_gradients_share_theirs_too(op, emulated):
    observed = gathers(op, vp=VP + 30)
    objective, gradients = emulated.gradient("vp", observed={"rec": observed}, **STREAMERS)
    want = summed_gradient(op, observed)
    assert objective == pytest.approx(want[0], rel=1e-4)
    assert_close(gradients["vp"], want[1], 1e-3)


def test_a_launch_serves_every_shot(monkeypatch):
    library = os.path.abspath(os.environ["FAKE_DRIVER"])
    monkeypatch.setenv("LAMINA_CUDA_DRIVER", library)
    fake = ctypes.CDLL(library)
    fake.FirstViolationOfFakeDriver.restype = ctypes.c_char_p
    op = lamina.compile(SHOT.split("reduce")[0].replace("(save=20)", ""), "cuda")

    def launches(**more):
        fake.ResetFakeDriver(ctypes.c_size_t(1 << 30))
        op.run(outputs=["rec"], steps=50 * STEPS, **more)
        assert fake.FirstViolationOfFakeDriver() is None
        return fake.CallsOfFakeDriver(b"cuLaunchKernel")

    one = launches()
    assert one >= 50 * STEPS
    assert launches(shots=10, src_coordinates=np.tile(SOURCES, (2, 1, 1))) < 1.5 * one
