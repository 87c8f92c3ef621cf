"""The counts of `every` and `save`, and the lengths of lists, as a run gives them."""

import pickle

import lamina
import numpy as np
import pytest
from models import interpreted, refusal

from checks import assert_transposes
from command import CPU, REFERENCE, UNOPTIMISED

COUNTS = """grid(shape=3); time(dt=1, steps=12)
param k = 2
field vp = 2
field image, c
field frames(save=ceil(k*max(vp)/dt))
image += c*(t + 1)**2 every k
frames = t*c
"""


def expected(k, period):
    return sum((n + 1) ** 2 for n in range(0, 12, k)), list(range(0, 12, period))


def found(result):
    return result["image"][0], list(result["frames"][:, 0])


def test_the_command_follows_them_with_no_new_compilation(run):
    def counted(*flags, **inputs):
        more = {"inputs": {"c": np.ones(3), **inputs}, "outputs": ["image", "frames"]}
        return run(COUNTS, *CPU, *flags, **more, env=UNOPTIMISED)

    assert found(counted()) == expected(2, 4)
    other = counted("--set", "k=3", vp=np.full(3, 1.5))
    assert found(other) == expected(3, 5) and other.summary["cache_warm"]
    assert found(counted("--set", "k=1", vp=np.ones(3))) == expected(1, 1)


def test_one_operator_serves_each_count():
    op = interpreted(COUNTS)
    for k, vp, period in [(3, 1, 3), (2, 2, 4), (5, 0.1, 1), (3, 1, 3)]:
        assert found(op.run(c=1, k=k, vp=vp)) == expected(k, period)
    assert_transposes(op, ["c"], ["image", "frames"], k=3, vp=1.5, c=np.ones(3))


def test_the_shots_of_a_survey_share_one():
    op = interpreted(COUNTS)
    got = op.run(shots=2, c=np.ones((2, 3)), k=3, vp=1.5)
    assert found({name: values[1] for name, values in got.items()}) == expected(3, 5)
    assert "all the shots of a survey the same" in refusal(COUNTS, shots=2, k=[2, 3])


def test_a_count_that_is_none_is_refused_only_by_a_run_that_keeps_it():
    text = COUNTS.replace("k = 2", "k = 2.5")
    assert "the count of every is 2.5" in refusal(text)
    assert found(interpreted(text).run(c=1, k=2)) == expected(2, 4)
    with pytest.raises(lamina.InputError, match="which sets the count of every"):
        interpreted(COUNTS).gradient("k", seed={"image": 1})


SPECTRUM = """import waves
grid(shape=5); time(dt=0.01, steps=60)
param frequencies = (3, 5)
param stride = 1
field u(staggered=x)
u = x*t**2
let re, im = fourier(u, frequencies, stride)
"""


def assert_transforms(result, frequencies, stride):
    t = 0.01 * np.arange(0, 60, stride)
    for k, f in enumerate(frequencies):
        want = (np.arange(5) + 0.5) * 0.01 * stride * (t**2 @ np.exp(-2j * np.pi * f * t))
        assert result[f"re_{k}"] + 1j * result[f"im_{k}"] == pytest.approx(want, rel=1e-6)


def test_fourier_takes_a_list_of_any_length():
    op = pickle.loads(pickle.dumps(interpreted(SPECTRUM)))
    assert_transforms(op.run(), [3, 5], 1)
    for frequencies in ([7, 2, 11.5], np.arange(2), [4]):
        result = op.run(frequencies=frequencies, stride=2)
        assert_transforms(result, frequencies, 2)
        assert len(result) == 1 + 2 * len(frequencies)
    assert_transposes(op, ["frequencies_2"], ["re_2"], frequencies=[1, 2, 3])


def test_the_command_takes_a_list_with_commas(run):
    outputs = [f"{part}_{k}" for part in ("re", "im") for k in range(3)]
    got = run(SPECTRUM, *REFERENCE, "--set", "frequencies=7,2,11.5", outputs=outputs)
    assert_transforms(got, [7, 2, 11.5], 1)
    got = run(SPECTRUM, *REFERENCE, "--set", "frequencies=4", outputs=outputs[::3])
    assert_transforms(got, [4], 1)
    assert "'stride' is not a list" in run.refusal(SPECTRUM, "--set", "stride=1,2")
    assert "from 1 to 512" in run.refusal(SPECTRUM, "--set", "frequencies=" + "1," * 600 + "1")


def test_fourier_of_frames_weighs_each_by_its_steps():
    text = "import waves; grid(shape=1); time(dt=1, steps=12); field us(save=2) = 1; let re, im = "
    assert interpreted(text + "fourier(us, 0)").run()["re"] == [12]
    assert interpreted(text + "fourier(us, 0, stride=4)").run()["re"] == [12]
    assert "a frame only every 2 steps" in refusal(text + "fourier(us, 0, stride=3)")
    with pytest.warns(lamina.ProgramWarning, match="0.3 is above 0.25, the highest"):
        interpreted(text + "fourier(us, 0.3)").run()


def test_explain_shows_the_count(run):
    clusters = run(COUNTS, "--set", "k=3", verb="explain").summary["clusters"]
    assert "every 3" in str(clusters[0]) and "every" not in str(clusters[1])
