"""The wave programs against what theory says, in the float32 that they ship with."""

import numpy as np
import pytest
from shipped import kernel, relative_error, ricker


def line_source(t, distance, speed, f0):
    """The wavelet convolved with the Green's function 1/(2 pi sqrt(t^2 - (r/c)^2)).

    Writing the delay as (r/c) cosh(a) removes the singularity.
    """
    a = np.linspace(0, np.arccosh(t[-1] * speed / distance), 2000)
    delayed = ricker(t[:, None] - distance / speed * np.cosh(a), f0)
    return np.trapezoid(delayed, a) / (2 * np.pi)


def test_a_shot_in_water_is_the_greens_function_less_its_ghost(run):
    dt, speed, f0 = 0.00025, 1500, 15
    t = dt * np.arange(2000)
    source = np.array([301.0, 41.0])
    receivers = np.array([[402.0, 12.0], [333.0, 260.0], [640.0, 305.0]])
    inputs = {
        "vp": np.full((121, 81), speed),
        "src": ricker(t, f0),
        "src.coordinates": source,
        "rec.coordinates": receivers,
    }
    flags = ("--dt", dt, "--steps", len(t))
    gather = run(kernel("marine_shot"), *flags, inputs=inputs, outputs=["rec"])["rec"]
    for trace, place in zip(gather.T, receivers, strict=True):
        direct, ghost = (
            line_source(t, np.linalg.norm(place - source * [1, side]), speed, f0)
            for side in (1, -1)
        )
        assert relative_error(trace, direct - ghost) < 1e-2


def test_the_sponge_returns_little(run):
    def record(margin):
        inputs = {
            "vp": np.full((81 + 2 * margin, 81 + margin), 1500),
            "src.coordinates": np.array([250, 320]),
            "rec.coordinates": np.array([[500, 300], [100, 550]]),
        }
        flags = (f"--origin={-7.5 * margin},0", "--steps", 1400)
        return run(kernel("marine_shot"), *flags, inputs=inputs, outputs=["rec"])["rec"]

    assert relative_error(record(margin=0), record(margin=130)) < 2e-2


@pytest.mark.parametrize("seabed", [-1e4, 200], ids=["rock", "water over rock"])
def test_the_cpml_reflects_less_than_a_thousandth(run, seabed):
    steps, dt = 700, 0.0008
    # Two cells inside each side and two corners of a box 400 m wide.
    places = np.array([[10, 150], [390, 205], [250, 10], [120, 390], [10, 10], [390, 390]])
    inputs = {
        "src": 1e9 * ricker(dt * np.arange(steps), 15),
        "src.coordinates": np.array([170, 180]),
        "hydrophones.coordinates": places,
        "geophones.coordinates": places,
    }

    def record(margin):
        side = 81 + 2 * margin
        flags = ("--shape", f"{side},{side}", f"--origin={-5 * margin}", "--steps", steps)
        outputs = ["hydrophones", "geophones"]
        text = kernel("elastic_cpml")
        return run(text, *flags, "--set", f"seabed={seabed}", inputs=inputs, outputs=outputs)

    # Nothing returns from the sides of the large box in time.
    small, large = record(margin=0), record(margin=150)
    for name, wanted in large.values.items():
        for got, want in zip(small[name].T, wanted.T, strict=True):
            assert relative_error(got, want) < 1e-3


def test_the_seabed_reflects_as_its_impedance_says(run):
    # Straight above the source, the echo is that of an image 500 m from the hydrophone.
    t = 0.0008 * np.arange(650)
    inputs = {
        "src": 1e9 * ricker(t, 15),
        "src.coordinates": np.array([750, 100]),
        "hydrophones.coordinates": np.array([[750, 0], [750, 600]]),
    }

    def record(seabed):
        flags = ("--steps", len(t), "--set", f"seabed={seabed}")
        text = kernel("elastic_cpml")
        return run(text, *flags, inputs=inputs, outputs=["hydrophones"])["hydrophones"]

    open_water = record(1e4)
    echo = (record(300) - open_water)[:, 0]
    rock, water = 2200 * 2600, 1000 * 1500
    measured = np.linalg.norm(echo) / np.linalg.norm(open_water[:, 1])
    assert measured == pytest.approx((rock - water) / (rock + water), rel=0.03)


@pytest.mark.parametrize("quality", [15, 60])
def test_a_viscoacoustic_wave_decays_as_its_q_says(run, quality):
    f0, speed, near, far = 25, 2000, 300, 600
    t = 0.0004 * np.arange(1500)
    # Far enough from the sponge that its faint echo comes too late.
    inputs = {
        "Q": np.full((301, 241), quality),
        "src": ricker(t, f0),
        "src.coordinates": np.array([500, 600]),
        "rec.coordinates": np.array([[500 + near, 600], [500 + far, 600]]),
    }
    flags = ("--dt", t[1], "--steps", len(t))
    gather = run(kernel("viscoacoustic"), *flags, inputs=inputs, outputs=["rec"])["rec"]
    first, second = np.exp(-2j * np.pi * f0 * t) @ gather

    # What is left after the spreading and the delay of a lossless wave.
    delay = (far - near) / speed
    rest = second / first * np.sqrt(far / near) * np.exp(2j * np.pi * f0 * delay)
    assert -np.pi * f0 * delay / np.log(abs(rest)) == pytest.approx(quality, rel=0.01)
    assert abs(np.angle(rest)) / (2 * np.pi * f0 * delay) < 1e-3


@pytest.mark.parametrize("m, n", [(1, 1), (2, 1), (1, 2)])
def test_an_empty_metal_box_rings_at_its_modes(run, m, n):
    c, h, steps = 299792458, 0.01, 20000
    dt = 0.1 * h / c
    flags = ("--shape", "31,21", "--spacing", h, "--dt", dt, "--steps", steps)
    empty = ("--set", "rod=1", "--set", "f0=1e9")
    trace = run(kernel("maxwell_fdtd"), *flags, *empty, outputs=["probe"])["probe"][:, 0]
    spectrum = np.abs(np.fft.rfft(trace * np.blackman(steps), 2**22))
    frequency = np.fft.rfftfreq(2**22, dt)

    mode = c / 2 * np.hypot(m / 0.3, n / 0.2)
    around = np.abs(frequency / mode - 1) < 0.03
    assert frequency[around][spectrum[around].argmax()] == pytest.approx(mode, rel=2e-4)
