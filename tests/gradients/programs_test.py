"""What the derived programs look like, and the parts of the language that random ones lack."""

import re
from pathlib import Path

import lamina
import numpy as np
import pytest
from shots import EVERYTHING, SHOT, SOLVER

from checks import assert_close, assert_transposes, central_differences

NESTS = """
param n = 6
param gain = 0.5
param twice = 2*gain
array A(shape=(n, 5), role=input) = sin(gain*i0 + 2*i1)
array B(shape=(5, 4), role=input, layout=LAST_MAJOR) = A[i1, i0]**2
array C(shape=(n, 4))
array D(shape=(n + 1,)) = 1
time(steps=3)
nest product(i=n, j=4, k=5) { C[i, j] += A[i, k]*B[k, j]*D[i]/9 }
nest scan(i=n, j=4) {
  D[i + 1] = tanh(D[i]*C[i, j] + twice*D[i + 1])
  C[i, 0] *= cos(D[i + 1])
}
"""


def interpreted(text):
    return lamina.compile(text, "reference", dtype="float64")


def explained(text, wrt, **arguments):
    return lamina.compile(text).explain(wrt=wrt, json=True, **arguments)


def test_acoustic_waves_tape_one_field_and_their_source_none():
    report = explained(SHOT, "vp")
    assert len(report["gradient"]["taped"]) == 1 and report["tape"]["strategy"] == "stored"
    # The sweep that steps the wave writes the tape.
    (writer,) = [kernel for kernel in report["kernels"] if "tape" in kernel["writes"]]
    assert "u" in writer["writes"]
    assert explained(SHOT, "src")["tape"]["strategy"] == "none"


def test_the_adjoint_gathers_and_keeps_two_levels():
    adjoint = explained(SHOT, "vp")["gradient"]["adjoint"]
    assert "u_adjoint.forward" in adjoint[0] + adjoint[1] and "forward.forward" not in str(adjoint)
    assert any(line.startswith("psi_adjoint = ") for line in adjoint)


def test_a_production_size_fits_its_memory():
    text = Path("kernels/acoustic_iso.stencil").read_text()
    report = explained(text, "m", shape=(800, 800, 400), steps=8000, memory="64G")
    assert report["tape"]["strategy"] == "checkpointed" and report["tape"]["exact"]
    assert 60 * 2**30 < report["gradient"]["memory_bytes"] <= 64 * 2**30
    assert report["tape"]["recomputed_steps"] > 0


@pytest.mark.parametrize("target", ["reference", "cpu"])
def test_nests(target, unoptimised):
    op = lamina.compile(NESTS, target, dtype="float64")
    inputs = {"gain": 0.5, "C": np.ones((6, 4)), "D": np.ones(7)}
    _, direction, changes = assert_transposes(op, list(inputs), ["C", "D"], inputs=inputs)
    assert_close(changes, central_differences(op, direction, ["C", "D"], 1e-6, inputs), 1e-7)


def test_passes_and_steps_count_as_they_ran():
    op = interpreted(SOLVER)
    inputs = {"k": np.ones((12, 14))}
    _, direction, changes = assert_transposes(op, ["k"], ["energy", "u"], inputs=inputs)
    assert len(changes["energy"]) == 41
    assert_close(changes, central_differences(op, direction, ["energy", "u"], 1e-7, inputs), 1e-6)


@pytest.mark.parametrize("target", ["reference", "cpu"])
def test_a_branch_that_is_not_taken_gives_exactly_zero(target):
    text = "grid(shape=4)\nfield a, f\nf = where(a > 0, sqrt(a) + log(a), 2*a) + max(a, 1)"
    op = lamina.compile(text, target)
    _, gradients = op.gradient("a", seed={"f": 1}, a=np.array([-1, 0, 4, 16]))
    assert gradients["a"].tolist() == [2, 2, 1.5, 1.1875]


def test_a_fluid_beside_a_solid_has_a_finite_gradient():
    op = interpreted(Path("kernels/elastic_cpml.stencil").read_text())
    near = {f"{name}_coordinates": [[20, 20]] for name in ("src", "hydrophones", "geophones")}
    arguments = {"shape": (10, 10), "steps": 30, "seabed": 22, "width": 3, **near}
    gradients, _, _ = assert_transposes(op, ["vs", "rho"], ["geophones"], **arguments)
    assert gradients["vs"][:, 5:].all() and not gradients["vs"][:, :4].any()


def test_gradients_have_their_inputs_shapes():
    op = interpreted(SHOT)
    inputs = {"vp": np.full((56, 58), 1500.0), "src": np.ones(40), "b": np.ones(40)}
    arguments = {"shape": (40, 50), "steps": 30, "resample": {"src": 0.003, "rec": 0.005}}
    gradients, _, changes = assert_transposes(op, list(inputs), ["rec"], inputs=inputs, **arguments)
    assert {name: gradients[name].shape for name in inputs} == {
        n: v.shape for n, v in inputs.items()
    }
    assert changes["rec"].shape == (12, 14)


def test_a_level_with_no_input_counts_toward_the_newest():
    op = interpreted("grid(shape=3)\ntime()\nfield u(time_order=2)\nu.forward = 2*u + 5*u.backward")
    ones = np.ones(3)
    assert op.gradient("u", seed={"u": 1}, u=ones)[1]["u"][0] == 7
    _, apart = op.gradient(["u", "u_backward"], seed={"u": 1}, u=ones, u_backward=ones)
    assert (apart["u"][0], apart["u_backward"][0]) == (2, 5)


def test_an_input_with_no_effect_has_zeros_and_a_warning():
    op = interpreted("grid(shape=3)\nfield vp = 2\nfield m = 1/vp**2\nfield f\nf = m")
    with pytest.warns(lamina.ProgramWarning, match="do not depend on 'vp'"):
        _, gradients = op.gradient("vp", seed={"f": 1}, m=np.ones(3))
    assert gradients["vp"].tolist() == [0, 0, 0]


@pytest.mark.parametrize(
    ("use", "role"),
    [
        ("grid(shape=9, pad=p)", "the padding"),
        ("grid(shape=4*p)", "the size"),
        ("grid(shape=9, spacing=p)", "spacing"),
        ("grid(shape=9)\ntime(dt=p/2)", "dt"),
        ("grid(shape=9)\nregion r(x=(0, p))", "the region 'r'"),
        ("param q = p + 1\ngrid(shape=9)\npoints s(at=[q])", "a position of 's' through 'q'"),
    ],
)
def test_a_parameter_with_no_derivative_is_refused_by_name(use, role):
    op = interpreted(f"param p = 2\n{use}\nfield f\nf = p")
    with pytest.raises(lamina.InputError, match=f"'p', which sets .*{role}"):
        op.gradient("p", seed={"f": 1})


def test_the_manual_runs(tmp_path, monkeypatch):
    page = Path("docs/gradients.md").read_text()
    monkeypatch.chdir(tmp_path)
    Path("shot.stencil").write_text(re.search(r"```stencil\n(.*?)```", page, re.DOTALL)[1])
    names = {}
    exec("".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)), names)
    assert names["objective"] > 0 and names["image"].any()


def test_equations_share_their_transposed_stencils():
    report = explained(Path("kernels/tti_centered.stencil").read_text(), "m", outputs=["p"])
    forward, adjoint = (
        sum(kernel["flops_per_point"] for kernel in kernels)
        for kernels in (report["kernels"], report["gradient"]["kernels"])
    )
    assert adjoint < 1.3 * forward
    assert sum("_scaled" in line.split(" = ")[0] for line in report["gradient"]["adjoint"]) == 2


def test_tiny_residuals_and_slopes_do_not_underflow():
    text = """grid(shape=4)
        time(steps=3)
        field n = 1e20
        field m = 1/n
        field u(time_order=1) = 1e-10
        u.forward = u + 1e-10*m*(1e20*u)"""
    _, gradients = lamina.compile(text).gradient(["n", "m"], seed={"u": 1e-36})
    assert gradients["m"] == pytest.approx(3e-36, rel=1e-5, abs=0)
    _, gradients = lamina.compile(text).gradient(["n", "m"], seed={"u": 1e20})
    assert gradients["n"] == pytest.approx(-3e-20, rel=1e-5, abs=0)


def test_a_logistic_interface_has_a_finite_slope_far_from_it():
    op = interpreted("grid(shape=2001)\nfield top = 1000\nfield f\nf = 1/(1 + exp(top - x))")
    slopes = op.gradient("top", seed={"f": 1})[1]["top"]
    assert slopes[[0, 1000, 2000]].tolist() == [0, -0.25, 0]


def test_an_infinite_slope_is_named():
    op = interpreted("grid(shape=3)\nfield a, f\nf = sqrt(a)")
    with pytest.raises(lamina.InputError, match=r"(?s)the gradient is not finite.*sqrt at 0"):
        op.gradient("a", seed={"f": 1})


def test_every_leaves_out_no_step_of_what_only_the_last_one_decides():
    op = interpreted("grid(shape=3)\ntime(steps=6)\nfield k = 1\nfield f\nf = k*t")
    assert op.gradient("k", seed={"f": 1}, every=4)[1]["k"].tolist() == [5, 5, 5]


def test_feedback_nests_on_reductions_frames_and_short_axes(no_warnings):
    op = interpreted(EVERYTHING)
    inputs = {"gain": 0.7, "a": np.linspace(1, 2, 24), "echo": np.ones((12, 2)), "w": np.ones(3)}
    outputs = ["echo", "us", "energy", "w"]
    # One operator serves axes that are shorter and longer than its stencils.
    for shape in [(24, 2), (24, 9), (24, 1), (24, 3)]:
        arguments = {"shape": shape, "echo_coordinates": [[3.5, 0], [20.25, 0]]}
        _, direction, changes = assert_transposes(op, inputs, outputs, inputs=inputs, **arguments)
        differences = central_differences(op, direction, outputs, 1e-7, inputs, **arguments)
        assert_close(changes, differences, 1e-6)


@pytest.mark.parametrize("target", ["reference", "cpu"])
def test_a_nest_can_have_more_loops_than_an_array_has_dimensions(target, unoptimised):
    loops = ", ".join(f"{index}=2" for index in "abcdefghi")
    text = "param n = 3\narray w(shape=(3,), dtype=float64)\n"
    text += f"nest deep({loops}, j=n) {{ w[j] += sin(w[a + i])/99 }}"
    op, inputs = lamina.compile(text, target), {"w": np.arange(3.0)}
    _, direction, changes = assert_transposes(op, ["w"], ["w"], inputs=inputs)
    assert_close(changes, central_differences(op, direction, ["w"], 1e-6, inputs), 1e-7)


@pytest.mark.parametrize("wrt", [["gain"], ["gain", "rec", "us"]])
def test_a_resumed_run_takes_its_later_rows_from_the_defaults(wrt):
    op = interpreted("""grid(shape=4)
        time(steps=6)
        param gain = 2
        field u(time_order=1) = x
        field us(save=2) = gain**2*x
        points rec(at=[1.5]) = gain**2*t
        inject u.forward += rec
        us += u
        sample rec = u""")
    inputs = {"gain": 2.0, "rec": np.ones((3, 1)), "us": np.ones((2, 4))}
    arguments = {"inputs": inputs, "steps": range(3, 6)}
    _, direction, changes = assert_transposes(op, wrt, ["rec", "us"], **arguments)
    differences = central_differences(op, direction, ["rec", "us"], 1e-6, **arguments)
    assert_close(changes, differences, 1e-8)
