"""Arrays on a GPU, in and out. The fake driver runs no step, so CUDA runs give their inputs back.

Numbers that need steps come from the interpreter, which takes and gives the same arrays.
"""

import concurrent.futures
import ctypes
import gc
import pickle

import lamina
import numpy as np
import pytest
from numpy.lib.stride_tricks import as_strided
from numpy.testing import assert_array_equal

from tests.python.gpu_library import OldTensor, Taken, Tensor, driver, gpu_of

COPIES = """
param rim = 0
grid(shape=(5, 6, 7), pad={x: rim})
time(dt=1, steps=2)
field k
field drive(save=1)
field u(time_order=2)
field narrow(storage=bfloat16)
points src(at=line((0, 1, 1), (1, 1, 1), 200))
u.forward = k*u + narrow*u.backward + drive
inject u.forward += src
"""

WAVE = """
param skip = 1
param loss = 0.2
grid(shape=(6, 5), space_order=2, dtype=float64, pad={x: 2})
field vp = 1
time(dt=0.3/max(vp), steps=8)
field u(time_order=2)
field us(save=skip)
points src(at=[(2.3, 1.6)]) = ricker(0.8)
points rec(at=[(1.5, 2.5), (4, 1.2)])
u.forward = solve(u.dt2/vp**2 + loss*u.dt - u.laplace, u.forward)
inject u.forward += src
sample rec = u
us = u
"""

SHAPE = (9, 10, 11)
MOST_PITCH = 4096


def noise(*shape, dtype=np.float32):
    return np.random.default_rng(shape).uniform(1, 1.5, shape).astype(dtype)


def count_again():
    for number in (0, 1):
        gpu_of(number)("cuCtxSynchronize")
    driver.ResetFakeDriver(ctypes.c_size_t(1 << 30))


def host_bytes(op, **arguments):
    """Those that a run moves to or from the host, and its result."""
    count_again()
    result = op.run(**arguments)
    return driver.HostBytesOfFakeDriver(), result


@pytest.fixture(autouse=True)
def no_rule_is_broken_and_each_deleter_is_called_once():
    count_again()
    earlier = len(Tensor.made)
    yield
    made = Tensor.made[earlier:]
    count_again()
    gc.collect(1)
    assert driver.FirstViolationOfFakeDriver() is None
    assert [t.deleted for t in made] == [t.exported for t in made]


@pytest.fixture(scope="module", autouse=True)
def op():
    driver.DescribeFakeGpus(2, MOST_PITCH)
    return lamina.compile(COPIES, "cuda")


@pytest.fixture(scope="module")
def wave():
    return lamina.compile(WAVE, "reference")


@pytest.mark.parametrize("kind", [Tensor, OldTensor])
def test_fields_frames_and_gathers_do_not_cross_to_the_host(op, kind):
    given = {"k": noise(*SHAPE), "u": -noise(*SHAPE), "drive": noise(2, *SHAPE)}
    given["src"] = noise(3, 200)
    idle, _ = host_bytes(op, outputs=[], shape=SHAPE, drive=kind(given["drive"]))
    moved, result = host_bytes(op, outputs=list(given), **{n: kind(given[n]) for n in given})
    # For each level, the GPU is asked whether it is finite.
    assert moved - idle <= 8 * 8
    for name, values in given.items():
        assert isinstance(result[name], lamina.DeviceArray)
        assert_array_equal(result[name], values[:2] if name == "src" else values, strict=True)
    through_host, _ = host_bytes(op, outputs=list(given), **given)
    assert through_host - moved > 2 * sum(values[:2].nbytes for values in given.values())


def test_frames_cost_the_host_nothing_for_each_value(op):
    def moved(*shape):
        return host_bytes(op, outputs=["drive"], drive=Tensor(noise(2, *shape)))[0]

    assert moved(*SHAPE) == moved(3, 4, 5)


VIEWS = {
    "a box": (True, lambda a: a[1:10, 2:12, 3:14]),
    "every other row": (True, lambda a: a[:9, ::2, :11]),
    "rows further apart than a copy's may be": (True, lambda a: a.reshape(2, 2, -1)[:, :, :7]),
    "planes of no whole rows": (
        True,
        lambda a: as_strided(a, (3, 4, 5), a.itemsize * np.r_[31, 6, 1]),
    ),
    "transposed": (False, lambda a: a.transpose(2, 0, 1)[:9]),
    "reversed": (False, lambda a: a[8::-1, :10, 10::-1]),
    "every third column": (False, lambda a: a[:9, :10, ::3]),
}


@pytest.mark.parametrize("name", VIEWS)
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_any_strides_in_and_out(op, name, dtype):
    in_order, view = VIEWS[name]
    base = noise(12, 20, 21).astype(dtype)
    out = Tensor(-base, view)
    still = {"drive": Tensor(np.zeros((2, *view(base).shape), np.float32)), "outputs": []}
    idle, _ = host_bytes(op, **still)
    moved, result = host_bytes(op, k=Tensor(base, view), out={"k": out}, **still)
    assert (moved - idle <= 8) == (in_order and dtype is np.float32)
    want = -base
    view(want)[...] = view(base)
    assert_array_equal(out.whole(), want)
    assert_array_equal(result["k"], view(base), strict=True)


@pytest.mark.parametrize("strides", [(0, 4, 0), (4, 4, 4), (-4, 0, 8)])
def test_an_input_may_repeat_its_values(op, strides):
    def view(line):
        return as_strided(line[10:], (4, 5, 6), strides)

    result = op.run(outputs=["k"], k=Tensor(noise(40), view), drive=0)
    assert_array_equal(result["k"], view(noise(40)))


@pytest.mark.parametrize(
    "more",
    [
        {"rim": 2, "keep_pad": True},
        {"rim": 2},
        {"resample": {"src": 0.5}},
        {"out_bits": {"k": 16, "drive": 64}},
        {"out_steps": {"drive": range(1, 2)}},
    ],
)
def test_work_on_the_host_gives_what_it_does_for_numpy(op, more):
    given = {"k": noise(*SHAPE), "narrow": noise(*SHAPE), "u.backward": -noise(*SHAPE)}
    given |= {"drive": noise(2, *SHAPE), "src": noise(4, 200), "u": noise(*SHAPE, dtype="f2")}
    want = op.run(outputs=list(given), inputs=given, **more)
    got = op.run(outputs=list(given), inputs={n: Tensor(given[n]) for n in given}, **more)
    for name in given:
        assert isinstance(want[name], np.ndarray) and want[name].any()
        assert_array_equal(got[name], want[name], strict=True)


@pytest.mark.parametrize("name", ["k", "u", "u.backward", "drive", "src"])
def test_a_value_that_is_not_finite_is_named(op, name):
    values = noise(*{"drive": (2, *SHAPE), "src": (2, 200)}.get(name, SHAPE))
    values.flat[-1] = np.nan
    place = ", ".join(str(size - 1) for size in values.shape)
    given = {"inputs": {"drive": 0, name: Tensor(values)}, "outputs": [name]}
    with pytest.raises(ValueError, match=rf"\[{place}\] that is not finite"):
        op.run(**given)
    with pytest.warns(lamina.ProgramWarning, match=rf"\[{place}\] that is not finite"):
        assert_array_equal(op.run(check_finite=False, **given)[name], values)


def test_frames_may_be_replaced_where_they_overlap(op):
    frames = Tensor(noise(2, *SHAPE))
    flipped = Tensor(noise(2, *SHAPE), lambda a: a[::-1], data=frames.address)
    frames.whole()
    op.run(outputs=[], drive=frames, out={"drive": flipped})
    assert_array_equal(frames.whole(), noise(2, *SHAPE)[::-1])


@pytest.mark.parametrize("versioned", [True, False])
def test_a_result_outlives_its_run_and_lasts_while_its_consumer_works(versioned):
    objects = driver.LiveObjectsOfFakeDriver()
    op = lamina.compile(COPIES, "cuda", devices=1)
    result = op.run(outputs=["k"], k=noise(*SHAPE), drive=0, on_device=True)
    first, second = (Taken(result["k"], versioned=versioned) for _ in range(2))
    assert first.address == second.address
    result["k"].__dlpack__()  # Nobody takes this one.
    del op, result
    first.delete()
    op = lamina.compile(COPIES, "cuda", devices=1)
    second.start_reading()
    second.delete()
    reused = op.run(outputs=["k"], k=-noise(*SHAPE), drive=0, on_device=True)["k"]
    assert reused._layout.data == second.address
    assert_array_equal(second.values(), noise(*SHAPE))
    del op, reused
    assert driver.LiveObjectsOfFakeDriver() == objects


def test_a_result_can_be_copied_pickled_shown_and_given_again(op, tmp_path):
    result = op.run(outputs=["k"], k=Tensor(noise(*SHAPE)), drive=0)
    array = result["k"]
    assert (array.shape, array.dtype, array.gpu, len(array)) == (SHAPE, np.float32, 0, 9)
    assert "(9, 10, 11)" in repr(result) and "float32" in result._repr_html_()
    lamina.write(tmp_path / "k.npy", array)
    again = op.run(outputs=["k"], k=array, drive=0, on_device=False)["k"]
    for copy in (pickle.loads(pickle.dumps(result))["k"], np.load(tmp_path / "k.npy"), again):
        assert type(copy) is np.ndarray
        assert_array_equal(copy, noise(*SHAPE))
    assert_array_equal(np.from_dlpack(array, device="cpu"), noise(*SHAPE))
    for more in ({"copy": True}, {"dl_device": (2, 1)}, {"dl_device": (1, 0), "copy": False}):
        with pytest.raises(BufferError, match="shared on GPU 0"):
            array.__dlpack__(**more)


def test_a_run_goes_to_the_gpu_of_its_arrays_unless_one_was_chosen(op):
    with pytest.raises(ValueError, match=r"GPUs 0 and 1: move them to one, or .* `devices`"):
        op.run(k=Tensor(noise(*SHAPE)), out={"u": Tensor(noise(*SHAPE), gpu=1)})
    for chosen, runs_on in ((op, 1), (lamina.compile(COPIES, "cuda", devices=0), 0)):
        _, result = host_bytes(chosen, outputs=["k"], k=Tensor(noise(*SHAPE), gpu=1), drive=0)
        assert [driver.KernelsRunByFakeGpu(n) > 0 for n in (0, 1)] == [runs_on == 0, runs_on == 1]
        assert result["k"].gpu == 1
        assert_array_equal(result["k"], noise(*SHAPE))


def test_shots_on_two_gpus_share_the_arrays_of_one():
    op = lamina.compile(COPIES, "cuda", devices=[0, 1])
    given = {"k": noise(*SHAPE), "u": noise(4, *SHAPE)}
    result = op.run(shots=4, outputs=["k", "u"], drive=0, **{n: Tensor(given[n]) for n in given})
    assert isinstance(result["u"], lamina.DeviceArray)
    assert_array_equal(result["u"], given["u"])
    assert_array_equal(result["k"], [given["k"]] * 4)


def test_a_cpu_target_copies_its_inputs_and_gives_numpy_arrays(wave):
    given = {"vp": noise(6, 5), "loss": np.array(0.1), "src_coordinates": np.array([[2.0, 2]])}
    want = wave.run(**given)
    got = wave.run(**{name: Tensor(values) for name, values in given.items()})
    assert want["rec"].any() and all(type(array) is np.ndarray for array in got.values())
    for name in want:
        assert_array_equal(got[name], want[name])


def test_derivatives(wave):
    vp, rec = noise(6, 5), noise(8, 2)

    def derive(lend, **more):
        more |= {"vp": lend(vp), "outputs": ["rec", "us"]}
        objective, gradients = wave.gradient(["vp", "loss"], observed={"rec": lend(rec)}, **more)
        result, pullback = wave.vjp("vp", **more)
        _, changes = wave.jvp({"vp": lend(-vp)}, **more)
        pulled = pullback({"rec": lend(rec)})
        return objective, [*gradients.values(), *result.values(), *changes.values(), pulled["vp"]]

    want, got = derive(np.array), derive(Tensor, on_device=True)
    assert got[0] == want[0]
    for array, values in zip(got[1], want[1], strict=True):
        assert isinstance(array, lamina.DeviceArray) and values.any()
        assert_array_equal(array, values, strict=True)
    jacobians = [wave.jacobian("vp", "rec", vp=lend(vp)) for lend in (np.array, Tensor)]
    assert_array_equal(*(jacobian @ vp.ravel() for jacobian in jacobians))


def test_a_tape_holds_its_inputs_and_a_result_does_not(wave):
    vp = Tensor(noise(6, 5))
    result = wave.run(vp=vp)
    assert vp.deleted == 1
    result, pullback = wave.vjp("vp", vp=vp)
    assert vp.deleted == 1
    del pullback
    assert vp.deleted == 2 and result["rec"].any()


@pytest.mark.parametrize("with_executor", [False, True])
def test_a_surveys_gradient_with_shots_that_differ_in_shape(wave, with_executor):
    def gradient(lend, **more):
        return wave.gradient(
            "vp",
            observed={"rec": [lend(noise(8, 2)), lend(noise(8, 3))]},
            rec_coordinates=[lend(noise(2, 2)), lend(noise(3, 2))],
            **{"shots": 2, "vp": lend(noise(6, 5)), "loss": lend(noise(2) / 9), **more},
        )[1]["vp"]

    with concurrent.futures.ThreadPoolExecutor(1) as pool:
        got = gradient(Tensor, on_device=True, executor=pool if with_executor else None)
    assert got.gpu == 0
    assert_array_equal(got, gradient(np.array))


def test_a_stop_cuts_the_rows():
    text = "grid(shape=4)\ntime(steps=9)\nfield u = 1\nu = u/2\nreduce top = max(u)\n"
    op = lamina.compile(text + "stop if top < 0.2", "reference")
    taken = Taken(op.run(on_device=True)["top"], versioned=True)
    taken.start_reading()
    taken.delete()
    assert_array_equal(taken.values(), [0.5, 0.25, 0.125])


def test_extremes_are_found_once_whatever_the_counts(wave):
    vp = Tensor(noise(6, 5))
    assert host_bytes(wave, vp=vp, skip=2)[0] == 2 * noise(6, 5).nbytes


class HostTensor:
    """It has DLPack and nothing else."""

    def __init__(self, values):
        self._values = values

    def __dlpack__(self, **choices):
        return self._values.__dlpack__(**choices)

    def __dlpack_device__(self):
        return 1, 0


def test_dlpack_on_the_host(wave):
    vp, rec = noise(5, 6).T, np.zeros((8, 2))
    result = wave.run(vp=HostTensor(vp), out={"rec": HostTensor(rec)})
    assert type(result["u"]) is np.ndarray
    assert_array_equal(rec, wave.run(vp=vp)["rec"])


def test_a_library_that_copies_for_numpy_may_hold_any_type(wave):
    class Obliging(Tensor):
        def __array__(self, dtype=None, copy=None):
            return self.whole()

    vp = np.full((6, 5), 2)
    assert_array_equal(wave.run(vp=Obliging(vp))["rec"], wave.run(vp=vp)["rec"])
    with pytest.raises(TypeError, match="holds int64"):
        wave.run(out={"u": Obliging(vp)})


@pytest.mark.parametrize(
    ("values", "claims", "error", "message"),
    [
        (np.ones(SHAPE, int), {}, TypeError, "'k' .* holds int64 on a GPU, so convert it"),
        (np.ones(SHAPE, "c8"), {}, TypeError, "holds complex64"),
        (np.ones(SHAPE, "f2"), {"code": 4}, TypeError, "holds bfloat16"),
        (np.ones(SHAPE), {"kind": 10}, TypeError, "kind 10, so move it to the CPU or"),
        (np.ones(SHAPE), {"major": 2}, TypeError, r"DLPack 2\.0"),
        (np.ones([1] * 9), {}, TypeError, "9 axes"),
        (np.ones((3, 4)), {}, ValueError, r"'k' has shape \(3, 4\)"),
        (np.ones(SHAPE), {"number": 1}, ValueError, "'k' is not in the memory of GPU 1"),
        (np.ones(SHAPE), {"data": 4096}, ValueError, "'k' is not in the memory of GPU 0"),
        (np.ones(SHAPE), {"number": 5}, ValueError, "no GPU number 5"),
    ],
)
def test_inputs_that_are_refused(op, values, claims, error, message):
    with pytest.raises(error, match=message):
        op.run(k=Tensor(values, **claims), drive=0)


def test_outputs_that_are_refused(op):
    values = noise(5, 6, 7)
    for flags in (1, 2):
        with pytest.raises(TypeError, match=r"'u' .* read-only"):
            op.run(out={"u": Tensor(values, flags=flags)})
    shared = Tensor(values)
    with pytest.raises(ValueError, match="overlaps that for 'u'"):
        op.run(out={"u": shared, "k": shared}, drive=0)
    with pytest.raises(TypeError, match="True or False"):
        op.run(on_device="cuda")
    count_again()
    driver.FillFakeGpus()
    with pytest.raises(MemoryError, match=r"no room for 'u'.* on_device=False"):
        op.run(outputs="u", shape=(3, 3, 13), drive=0, on_device=True)
