"""What goes into a run, and what comes out."""

import pickle

import lamina
import numpy as np
import pytest
import segyio
from numpy.testing import assert_allclose, assert_array_equal
from programs import COUNTER, WAVE, compiled, noise


@pytest.fixture
def wave():
    return compiled(WAVE)


@pytest.fixture
def counter():
    return compiled(COUNTER)


def test_agrees_with_numpy_at_a_new_shape_and_new_points(wave):
    now, before, wavelet = noise(9, 13), noise(9, 13, seed=1), noise(5, 2, seed=2)
    result = wave.run(
        steps=5,
        dt=0.001,
        spacing=(5, 4),
        origin=-20,
        v0=2000,
        u=now,
        u_backward=before,
        src=wavelet,
        src_coordinates=[(-10, -8), (0, 0)],
        rec_coordinates=[(5, 4)],
    )
    rows = []
    for row in wavelet:
        rows.append([now[5, 6]])
        u = np.pad(now, 1).astype(float)
        force = np.diff(u, 2, axis=0)[:, 1:-1] / 25 + np.diff(u, 2, axis=1)[1:-1] / 16
        force[(2, 4), (3, 5)] += row
        now, before = 2 * now - before + 4 * force, now
    assert list(result) == ["u", "u.backward", "rec"]
    assert_allclose(result["u"], now, atol=1e-4)
    assert_allclose(result["u.backward"], before, atol=1e-4)
    assert_allclose(result["rec"], rows, atol=1e-4)
    assert result["u"].dtype == np.float32


def test_needs_no_compiler_once_compiled(wave, monkeypatch):
    monkeypatch.setenv("CXX", "/nonexistent")
    result = wave.run(shape=(31, 17), rec_coordinates=np.full((7, 2), 90), threads=1)
    assert result["u"].shape == (31, 17)
    assert result["rec"].shape == (12, 7)


def _unaligned(array):
    copy = np.zeros(array.shape, [("tag", "u1"), ("value", array.dtype)])["value"]
    copy[...] = array
    return copy


LAYOUTS = {
    "fortran": np.asfortranarray,
    "reversed": lambda array: array[::-1, ::-1].copy()[::-1, ::-1],
    "gaps": lambda array: np.repeat(array, 3, axis=1)[:, ::3],
    "unaligned": _unaligned,
    **{code: lambda array, code=code: array.astype(code) for code in ["f2", ">f4", "f8", "g"]},
}
INPUT_LAYOUTS = {
    **LAYOUTS,
    **{code: lambda array, code=code: array.astype(code) for code in ["i1", ">i2", "i8"]},
    "list": np.ndarray.tolist,
}


@pytest.mark.parametrize("layout", INPUT_LAYOUTS)
def test_reads_any_real_array(wave, layout):
    values = np.round(10 * noise(24, 20))
    assert_array_equal(wave.run(steps=0, u=INPUT_LAYOUTS[layout](values))["u"], values)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_fills_any_array_of_floats(wave, layout):
    values = np.round(10 * noise(24, 20))
    array = LAYOUTS[layout](np.zeros_like(values))
    result = wave.run(steps=0, u=values, outputs=[], out={"u": array})
    assert list(result) == ["u"] and result["u"] is array
    assert_array_equal(array, values)


def test_updates_its_inputs_in_place_and_resumes_with_the_same_bits(wave):
    whole = wave.run(steps=12)
    state = {"u": np.zeros((24, 20), "f4"), "u.backward": np.zeros((24, 20), "f4")}
    for steps in (range(0, 5), range(5, 12)):
        last = wave.run(steps=steps, inputs=state, out=state)
    assert whole["u"].any()
    assert_array_equal(state["u"], whole["u"])
    assert_array_equal(last["rec"][-7:], whole["rec"][5:])


def test_a_number_fills_a_variable_at_the_shape_that_others_decide(wave):
    result = wave.run(steps=0, u=3, u_backward=np.float32(2), m=np.ones((30, 25)))
    assert_array_equal(result["u"], np.full((30, 25), 3))
    assert_array_equal(result["u.backward"], np.full((30, 25), 2))
    assert_array_equal(wave.run(src=2.0)["rec"], wave.run(src=np.broadcast_to(2.0, (12, 1)))["rec"])


def test_reads_files(wave, tmp_path):
    values = noise(24, 20)
    np.save(tmp_path / "u.npy", values)
    segyio.tools.from_array2D(tmp_path / "b.sgy", 2 * values, format=5)
    result = wave.run(steps=0, u=tmp_path / "u.npy", u_backward=str(tmp_path / "b.sgy"))
    assert_array_equal(result["u"], values)
    assert_array_equal(result["u.backward"], 2 * values)


def test_names_may_clash_with_keywords():
    text = """
        grid(shape=2)
        param steps = 1
        field u(time_order=2)
        field u_backward, self, out
        out = u_backward + 10*u.backward + 100*steps + 1000*self
    """
    op = lamina.compile(text, "reference")
    result = op.run(u_backward=1, self=4, inputs={"u.backward": 2, "steps": 3})
    assert_array_equal(result["out"], [4321, 4321])


def test_defaults_follow_the_settings(counter):
    assert_array_equal(counter.run()["most"], 6 * np.arange(1, 9))
    assert_array_equal(counter.run(spacing=0.25, rate=4)["most"], 6 * np.arange(1, 17))
    assert_array_equal(counter.run(dt=4, rate=4, gain=1)["most"], [4, 8])


def test_gives_frames_and_padding(counter):
    assert_array_equal(counter.run(steps=5)["history"], np.outer([0, 12, 24], np.ones(6)))
    padded = counter.run(steps=5, keep_pad=True)
    assert (padded["count"].shape, padded["history"].shape) == ((9,), (3, 9))


def test_a_stop_cuts_rows_and_frames(counter):
    result = counter.run(goal=15)
    assert (result.steps, result.stopped) == (3, True)
    assert_array_equal(result["most"], [6, 12, 18])
    assert_array_equal(result["probe"], [[0], [6], [12]])
    assert_array_equal(result["history"][:, 0], [0, 12])
    assert_array_equal(result["count"], np.full(6, 18))


def test_the_older_level_of_a_backward_program_is_forward():
    text = "grid(shape=2); time(steps=3, direction=backward); field v(time_order=2)\n"
    op = lamina.compile(text + "v.backward = v + v.forward", "reference")
    result = op.run(v=2, v_forward=1)
    assert {name: array[0] for name, array in result.items()} == {"v": 8, "v.forward": 5}


@pytest.mark.parametrize(
    "options", [{"target": "reference"}, {"target": "cuda", "emulate": True, "arch": "sm_80"}]
)
def test_other_targets_agree(wave, options):
    result, expected = lamina.compile(WAVE, dtype=np.float64, **options).run(), wave.run()["rec"]
    assert (result.target, result["rec"].dtype) == (options["target"], np.float64)
    assert_allclose(result["rec"], expected, atol=1e-5 * abs(expected).max())


def test_reports_its_speed(wave):
    result = wave.run(steps=30, threads=1)
    assert result.gpts_per_s == pytest.approx(24 * 20 * 30 / result.run_seconds / 1e9)
    assert (result.shape, result.threads, result.summary["steps"]) == ([24, 20], 1, 30)
    assert (result.limits is None) == (result.share_of_limit is None)
    assert not hasattr(result, "speed")


def test_explains_the_modes_of_a_file(tmp_path):
    text = "grid(shape=(8, 8)); field u, v, w\nv = u.dx.dy\nw = v.dy.dx\n"
    (tmp_path / "nested.stencil").write_text(text)
    op = lamina.compile(str(tmp_path / "nested.stencil"), cire_mode=("1pass", "y:center"))
    explanation = op.explain(json=True, shape=(40, 50))
    assert [cluster["mode"] for cluster in explanation["clusters"]] == ["1pass", "y:center"]
    assert explanation["shape"] == [40, 50]
    assert "y:center" in op.explain() and op.text == text


def test_explains_cuda_code_that_cannot_run_here(monkeypatch):
    monkeypatch.setenv("LAMINA_CUDA_DRIVER", "/nonexistent")
    op = lamina.compile(WAVE, "cuda")
    assert op.explain(json=True)["kernels"][0]["registers"] > 0
    with pytest.raises(ValueError, match=r"LAMINA_CUDA_DRIVER|emulate=True"):
        op.run()


def test_operators_and_results_can_be_pickled(wave):
    result = pickle.loads(pickle.dumps(pickle.loads(pickle.dumps(wave)).run()))
    assert_array_equal(result["rec"], wave.run()["rec"])
    assert result.steps == 12


def test_a_picture_shows_the_values_whatever_their_layout(tmp_path):
    def draw(array, **options):
        lamina.plot(array, tmp_path / "a.png", **options)
        return (tmp_path / "a.png").read_bytes()

    values = noise(12, 9)
    picture = draw(values)
    assert picture.startswith(b"\x89PNG")
    assert draw(np.asfortranarray(values.astype(">f8"))) == picture
    assert draw(-values) != picture
    assert draw(values, labels=("t", "x"), spacing=2, limits=(-1, 1), colors="gray") != picture
