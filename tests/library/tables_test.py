"""Series, the attributes of points, and defaults that use a point's position."""

import lamina
import numpy as np
import pytest
from models import interpreted, refusal

from command import REFERENCE, TARGETS, UNOPTIMISED

TABLES = """grid(shape=(9, 8), spacing=0.5, origin=-1, pad={x: 2}, dtype=float64)
time(dt=0.25, steps=6)
param rate = 2
series gain, limit
series decay = exp(-rate*t)
points src(at=[(0, 1), (1.25, 0.5)], attributes=(weight,)) = x + 10*y + t
points rec(at=line((0, 0), (2, 1.5), 3), attributes={a: 1, dx: rate*x - y})
field total, left
field ramp = x + 3*y
array A(shape=2)
total += gain*decay
inject left += src*src.weight*gain
sample rec = rec.a*ramp + rec.dx**2*ramp.dy
nest add(i=2) { A[i] += gain*(i + 1) }
stop if limit > 0
"""
GAIN = np.array([3, -1, 4, 1, -5, 9.0])
TIMES = 0.25 * np.arange(6)


@pytest.mark.parametrize("target", TARGETS)
def test_each_target_reads_them(run, target):
    inputs = {"gain": GAIN, "limit": np.eye(6)[4], "src.weight": [2, -3], "rec.a": [1, 2, 3]}
    outputs = ["total", "left", "rec", "A", "src", "decay", "rec.dx"]
    got = run(TABLES, *TARGETS[target], inputs=inputs, outputs=outputs, env=UNOPTIMISED)
    gain, t = GAIN[:5], TIMES[:5]
    x, y = np.linspace((0, 0), (2, 1.5), 3).T
    source = np.add.outer(t, [10, 6.25])
    assert got["decay"] == pytest.approx(np.exp(-2 * t))
    assert got["src"] == pytest.approx(source)
    assert got["rec.dx"] == pytest.approx(2 * x - y)
    assert got["total"] == pytest.approx(gain @ np.exp(-2 * t))
    assert got["left"].sum() == pytest.approx(gain @ source @ [2, -3])
    assert got["left"][2, 4] == pytest.approx(2 * gain @ source[:, 0])
    assert got["rec"][-1] == pytest.approx([1, 2, 3] * (x + 3 * y) + 3 * (2 * x - y) ** 2)
    assert got["A"] == pytest.approx(gain.sum() * np.array([1, 2]))


@pytest.mark.parametrize("direction", ["forward", "backward"])
def test_tiles_in_time_give_each_step_its_row(direction):
    text = f"""grid(shape=(60, 40)); time(dt=1, steps=37, direction={direction}); series gain
field u(time_order=1) = sin(x)*cos(y)
u.{direction} = u + gain*u.laplace
plan u(target=cpu) {{ skew(steps=4, x=16) }}"""
    op, gain = lamina.compile(text, dtype="float64"), np.random.default_rng(0).uniform(0, 0.2, 37)
    assert "skew(" in op.explain(gain=gain)
    assert op.run(gain=gain, threads=2)["u"] == pytest.approx(interpreted(text).run(gain=gain)["u"])


def test_python_spells_an_attribute_with_an_underscore_and_a_number_fills_it():
    result = interpreted(TABLES).run(gain=1, limit=0, src_weight=[1, 0], rec_a=2, outputs="rec")
    assert result["rec"][0] == pytest.approx([0, 6.5 + 3 * 1.25**2, 13 + 3 * 2.5**2])


def test_each_shot_can_have_its_own():
    gains, weights = np.outer([1, 2], GAIN), np.array([[1, 0], [0, 5.0]])
    op, fixed = interpreted(TABLES), {"limit": 0, "outputs": "left"}
    both = op.run(shots=2, gain=gains, src_weight=weights, **fixed)["left"]
    for shot in range(2):
        assert (
            both[shot] == op.run(gain=gains[shot], src_weight=weights[shot], **fixed)["left"]
        ).all()


@pytest.mark.parametrize("separator", ["\r\n", ","])
def test_a_column_or_a_row_of_text_gives_a_series(run, separator):
    (run.folder / "gain.csv").write_bytes(separator.join(map(str, GAIN)).encode())
    got = run(TABLES, *REFERENCE, "--in", "gain=gain.csv", outputs=["gain"])
    assert list(got["gain"]) == list(GAIN)


def test_one_that_nothing_gives_draws_a_warning(run):
    errors = run(TABLES, *REFERENCE, inputs={"gain": GAIN}).errors
    assert "nothing gives 'limit'" in errors and "give --in src.weight=FILE" in errors
    assert "'gain'" not in errors and "'rec.a'" not in errors


def test_the_placed_program_prints_as_one_that_means_the_same(run):
    printed = run(TABLES, *REFERENCE, "--dump-after", "place").errors.split("# after place\n")[1]
    arguments = {"gain": GAIN, "limit": 0, "src_weight": [2, 3]}
    again, first = (interpreted(text).run(**arguments) for text in (printed, TABLES))
    assert all((again[name] == first[name]).all() for name in first)


@pytest.mark.filterwarnings("ignore:.*nothing gives")
@pytest.mark.parametrize(
    ("more", "arguments", "cause"),
    [
        ("", {"gain": [1, 2]}, "but the run has 6 steps"),
        ("", {"gain": np.ones((6, 2))}, "one value for each step"),
        ("", {"rec_a": [1, 2]}, "but 'rec' has 3 points"),
        ("gain = 1", {}, "takes its values from its default"),
        ("field u(time_order=1); left = (gain*u).dt", {}, "a series has only this step's value"),
        ("field f = gain", {}, "default cannot use series"),
        ("series s = x", {}, "cannot use coordinates"),
        ("left = rec.a", {}, "read only by inject and sample"),
        ("sample rec = (rec.a*ramp).dx", {}, "outside their derivatives"),
        ("sample rec = src.weight*ramp", {}, "an attribute of other points"),
        ("inject left += src*rec.a", {}, "a second set of points"),
        ("sample rec = rec.b", {}, "'rec' has no attribute 'b'"),
        ("points p(attributes=(a, a))", {}, "cannot name another attribute"),
        ("points p(attributes={a: t})", {}, "cannot use t"),
        ("points p = pad_x", {}, "a depth into the padding"),
    ],
)
def test_misuse_is_refused(more, arguments, cause):
    assert cause in refusal(TABLES + more, **arguments)


def test_a_function_can_declare_them_whatever_its_own_names_are():
    result = interpreted("""grid(shape=4); time(dt=1, steps=3); field f
def push(target, a) {
  series level = a*t
  points p(at=[2], attributes={a: a + 1}) = 1
  inject target += p*p.a*level
}
push(f, 2)""").run()
    assert list(result["f"]) == [0, 0, 18, 0]
