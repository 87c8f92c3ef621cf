"""imaging_shot against the two programs that run backward from it."""

from pathlib import Path

import numpy as np
import pytest
from shipped import FLOAT64, kernel, relative_error

from command import CPU, TARGETS

STEPS = 260
SMALL = ("--shape", "24,20", "--set", "sponge=8", "--steps", STEPS, "--keep-pad", *FLOAT64)
PADDED = (24 + 2 * 8, 20 + 8)
SOURCE = np.array([[103.0, 26.0]])
# One just under the surface, one in the sponge at a side and one in its corner.
RECEIVERS = np.array([[171.0, 4.0], [-43.0, 72.0], [264.0, 228.0]])


def shoot(run, inputs, changes=None, target=CPU, outputs=("rec",)):
    places = {"src.coordinates": SOURCE, "rec.coordinates": RECEIVERS}
    text = kernel("imaging_shot", changes)
    return run(text, *SMALL, *target, inputs=places | inputs, outputs=outputs)


def send_back(run, inputs, changes=None, target=CPU):
    places = {
        "src.coordinates": SOURCE,
        "predicted.coordinates": RECEIVERS,
        "observed.coordinates": RECEIVERS,
    }
    text = kernel("fwi_gradient", changes)
    return run(text, *SMALL, *target, inputs=places | inputs, outputs=["src", "gradient"])


def dot_test(run, changes=None, target=CPU):
    """The relative difference between <F s, r> and <s, F' r>."""
    random = np.random.default_rng(1)
    vp = random.uniform(1500, 2500, PADDED)
    wavelet = random.normal(size=(STEPS, 1))
    residual = random.normal(size=(STEPS, len(RECEIVERS)))
    gather = shoot(run, {"vp": vp, "src": wavelet}, changes, target)["rec"]
    # Scaled so that the quiet receivers in the sponge count as much as the other.
    residual /= np.linalg.norm(gather, axis=0)
    adjoint = send_back(run, {"vp": vp, "predicted": residual}, changes, target)["src"]
    return abs(np.vdot(wavelet, adjoint) / np.vdot(gather, residual) - 1)


@pytest.mark.parametrize("target", TARGETS)
def test_the_backward_program_is_the_transpose(run, target):
    assert dot_test(run, target=TARGETS[target]) < 1e-12


def test_injecting_without_the_damping_is_not_the_transpose(run):
    library = Path("kernels/lib/damped.stencil").read_text()
    wrong = library.replace("dt**2/(m + dt*damp)", "dt**2/m")
    assert dot_test(run, {"import damped": wrong}) > 1e-3


def gradient_of(run, m, observed, changes=None):
    shot = shoot(run, {"m": m}, changes, outputs=["rec", "frames"])
    inputs = {"m": m, "frames": shot["frames"], "predicted": shot["rec"], "observed": observed}
    return send_back(run, inputs, changes)["gradient"]


@pytest.fixture
def survey(run):
    """A rough starting model, and the gather of a faster one."""
    m = np.random.default_rng(2).uniform(1900, 2100, PADDED) ** -2
    return m, shoot(run, {"m": 0.9 * m})["rec"]


def test_the_gradient_leaves_a_remainder_of_second_order(run, survey):
    m, observed = survey
    # It reaches into the sponge too.
    direction = m * np.random.default_rng(3).uniform(-1, 1, PADDED)
    slope = np.vdot(gradient_of(run, m, observed, {"every = 4": "every = 1"}), direction)

    def misfit(step):
        return np.sum((shoot(run, {"m": m + step * direction})["rec"] - observed) ** 2) / 2

    steps = 10.0 ** -np.arange(3, 7)
    change = np.array([misfit(step) for step in steps]) - misfit(0)
    without = -np.diff(np.log10(np.abs(change)))
    with_gradient = -np.diff(np.log10(np.abs(change - steps * slope)))
    assert np.abs(without - 1).max() < 0.05
    assert np.abs(with_gradient - 2).max() < 0.01


def test_every_fourth_frame_gives_nearly_the_same_gradient(run, survey):
    exact = gradient_of(run, *survey, {"every = 4": "every = 1"})
    assert relative_error(gradient_of(run, *survey), exact) < 2e-2


def test_migration_focuses_on_the_beds(run):
    observed = run(kernel("imaging_shot"), "--set", "beds=200", outputs=["rec"])["rec"]
    smooth = run(kernel("imaging_shot"), outputs=["rec", "frames"])
    inputs = {"observed": observed, "predicted": smooth["rec"], "frames": smooth["frames"]}
    image = run(kernel("rtm_image"), inputs=inputs, outputs=["image"])["image"]

    x, y = (10 * np.arange(size) for size in image.shape)
    lit = np.abs(x - 1000) <= 250
    folded = 750 - 120 * np.exp(-(((x[lit] - 1000) / 350) ** 2))
    for window, depth in [((y > 150) & (y < 520), 400), (y >= 520, folded)]:
        found = y[window][image[np.ix_(lit, window)].argmax(axis=1)]
        # The wavelength is about 170 m.
        assert np.abs(found - depth).max() < 15
