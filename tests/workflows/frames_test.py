"""Fields with save=, in both directions of time."""

import resource
import subprocess

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from command import CPU, REFERENCE

COUNTING = """
grid(shape=(3, 5), pad={y: (2, 1)})
time(steps=500)
region top(y=(0, 3))
field u(time_order=1) = x + 10*y
field us(save=9)
field part(save=6) = -1
field before = 7
field every, ninth, both
field after = 8
us = u
every += 1
u.forward = u + 1
ninth += 1 + 0*us
part = t on top
both += us - u + 1 + 0*part
"""
START = np.arange(3)[:, None] + 10 * np.arange(5)


def test_500_steps_with_save_9_give_56_frames_and_touch_nothing_else(run, target):
    got = run(COUNTING, *target, outputs=["us", "before", "after"])
    assert_array_equal(got["us"], START + 9 * np.arange(56)[:, None, None])
    assert (got["before"] == 7).all()
    assert (got["after"] == 8).all()
    with open(run.folder / "out_us.npy", "rb") as file:
        np.load(file)
        assert not file.read()


def test_an_update_beside_a_snapshot_runs_at_every_step(run, target):
    got = run(COUNTING, *target, outputs=["u", "every", "ninth", "both"])
    assert_array_equal(got["u"], START + 500)
    assert (got["every"] == 500).all()
    assert (got["ninth"] == 56).all()
    assert (got["both"] == len(range(0, 500, 18))).all()


def test_each_frame_starts_from_the_default(run, target):
    want = np.full((4, 3, 8), -1)
    want[:, :, :3] = 6 * np.arange(4)[:, None, None]
    got = run(COUNTING, *target, "--steps", 20, "--keep-pad", outputs=["part"])
    assert_array_equal(got["part"], want)


@pytest.mark.parametrize(("steps", "frames"), [(0, 0), (1, 1), (9, 1), (10, 2), (18, 2)])
def test_the_number_of_frames_rounds_up(run, steps, frames):
    assert run(COUNTING, *REFERENCE, "--steps", steps, outputs=["us"])["us"].shape == (frames, 3, 5)


ADJOINT = """
grid(shape=(4, 6), dtype=float64, pad={x: 1})
time(dt=0.5, steps=11, direction=backward)
field v(time_order=2)
field us, vs(save=3)
field image
points data(at=[(1, 2)])
points echo(at=[(1, 2)])
v.backward = v/2 - v.forward/4 + t
inject v.backward += data
sample echo = v
image += us*v
vs += v
"""


@pytest.mark.parametrize(("first", "last"), [(0, 11), (4, 9)])
def test_backward_time_keeps_the_index_of_rows_and_frames(run, target, first, last):
    random = np.random.default_rng(0)
    us, vs = random.normal(size=(2, 5, 4, 6))
    data = random.normal(size=11)
    inputs = {"us": us, "vs": vs[: -(-last // 3)], "data": data[:last]}
    names = ["v", "v.forward", "image", "vs", "echo"]
    got = run(ADJOINT, *target, "--steps", f"{first}:{last}", inputs=inputs, outputs=names)
    v, later, image = np.zeros((3, 4, 6))
    echo = np.zeros((last, 1))
    for n in reversed(range(first, last)):
        echo[n] = v[1, 2]
        if n % 3 == 0:
            image += us[n // 3] * v
            vs[n // 3] += v
        later, v = v, v / 2 - later / 4 + n * 0.5
        v[1, 2] += data[n]
    for name, want in zip(names, [v, later, image, inputs["vs"], echo], strict=True):
        assert_allclose(got[name], want, atol=1e-13, err_msg=name)


def test_one_file_can_be_both_the_frames_in_and_out(run):
    np.save(run.folder / "f.npy", np.arange(6).reshape(3, 2))
    text = "grid(shape=2); time(steps=6); field us(save=2); us *= 2"
    run(text, *REFERENCE, "--in", "us=f.npy", "--out", "us=f.npy")
    assert_array_equal(np.load(run.folder / "f.npy"), [[0, 2], [4, 6], [8, 10]])


def test_frames_that_nothing_fills_draw_a_warning(run):
    text = "grid(shape=2); time(steps=2); field us(save=2); field image; image += us"
    assert "--in us=" in run(text, *REFERENCE).errors
    assert not run(text, *REFERENCE, inputs={"us": np.ones((1, 2))}).errors


LONG = """
grid(shape=(256, 256))
time(steps=1)
field given, kept(save=1)
field total
kept = given + t
total += kept
"""
MEMORY = 48 << 20


def test_frames_can_exceed_memory(run):
    frames = 2 * MEMORY // (4 * 256 * 256)
    given = np.lib.format.open_memmap(run.folder / "big.npy", "w+", "f4", (frames, 256, 256))
    given[-1] = 5
    given.flush()
    flags = [*CPU, "--threads", 1, "--in", "given=big.npy"]
    run(LONG, *flags)  # The C++ compiler would not fit under the limit.
    subprocess.run(
        run.command(LONG, *flags, "--steps", frames, outputs=["kept", "total"]),
        cwd=run.folder,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY)),
        check=True,
    )
    kept = np.load(run.folder / "out_kept.npy", mmap_mode="r")
    assert_array_equal(kept[:, -1, -1], np.arange(frames) + given[:, 0, 0])
    assert (np.load(run.folder / "out_total.npy") == sum(range(frames)) + 5).all()
    (run.folder / "out_kept.npy").unlink()
