"""Durations, extremes, rounding, checks, `every` and odd one-sided orders."""

import lamina
import numpy as np
import pytest
from models import interpreted, refusal

from checks import assert_close, assert_transposes, central_differences
from command import TARGETS, UNOPTIMISED

CLOCK = """grid(shape=(6, 5), spacing=10, pad=2)
param top = 1000
field vp = top + y
time(duration=0.1, dt=0.4*h_x/max(vp))
field step, count
step = dt
count += 1
"""


def clock(text=CLOCK, **arguments):
    result = interpreted(text).run(**arguments)
    return result["step"].flat[0], result["count"].flat[0]


def test_dt_follows_the_model_and_steps_the_duration():
    assert clock() == (4 / 1060, 27)
    assert clock(top=1940) == (4 / 2000, 50)
    assert clock(shape=(3, 99)) == (4 / 2000, 50)
    assert clock(vp=np.linspace(100, 400, 12).reshape(3, 4)) == (4 / 400, 10)
    assert clock(max_vp=800) == (4 / 800, 20)
    assert clock(dt=0.03) == (0.03, 4)
    assert clock(steps=2) == (4 / 1060, 2)


def test_a_duration_of_whole_steps_gains_none_by_rounding():
    assert clock(CLOCK.replace("duration=0.1", "duration=0.07"), dt=0.01) == (0.01, 7)


def test_a_model_with_no_default_can_set_dt():
    text = CLOCK.replace(" = top + y", "")
    assert clock(text, vp=400) == (0.01, 10)
    assert "dt is not a finite number" in refusal(text)


@pytest.mark.parametrize("shape", [(2500,), (7, 1100), (1030, 1030), (5, 6, 7)])
def test_extremes_are_those_of_the_padded_grid(shape):
    last = "xyz"[len(shape) - 1]
    op = interpreted(f"""grid(shape={shape}, spacing=0.5, origin=-1, pad={{x: (2, 1)}})
field a; field along(axes={last}); field across(axes=x); field b = a*sin(x) + pad_x
let e = where(a > 0, b + along, across*{last})
field value, least, greatest
value = e; least = min(e); greatest = max(e)""")
    numbers = np.random.default_rng(0)
    sizes = {"a": shape, "along": shape[-1], "across": shape[0] + 3}
    result = op.run(inputs={k: numbers.normal(size=n) for k, n in sizes.items()}, keep_pad=True)
    assert result["least"].flat[0] == pytest.approx(result["value"].min(), rel=1e-14)
    assert result["greatest"].flat[0] == pytest.approx(result["value"].max(), rel=1e-14)


def test_a_raw_file_has_its_extremes(run):
    np.arange(30, dtype="float32").tofile(run.folder / "vp.bin")
    result = run(CLOCK, *TARGETS["reference"], "--in", "vp=vp.bin", outputs=["step"])
    assert result["step"].flat[0] == pytest.approx(4 / 29)


def test_ceil_and_floor_follow_parameters():
    op = interpreted("""param length = 25
grid(shape=ceil(length/10) + 1); field f
f = floor(-length/10) + 100*ceil(1.5)""")
    assert list(op.run()["f"]) == [197] * 4
    assert list(op.run(length=41)["f"]) == [195] * 6


@pytest.mark.parametrize(("length", "step"), [(0.003, 0.0003), (0.3, 0.1), (0.004, 2e-6)])
def test_ceil_and_floor_overlook_a_rounding_error(length, step):
    text = f"""grid(shape=1); time(dt={step}); field f, g
f = ceil({length}/dt) + floor({length}/dt); g = ceil({length}/{step}) + floor({length}/{step})"""
    assert [values[0] for values in interpreted(text).run().values()] == [
        2 * round(length / step)
    ] * 2


def test_a_requirement_stops_the_run_with_its_numbers(run):
    text = CLOCK + 'require min(vp) > 500, "vp falls to ", min(vp), "; raise it"'
    run(text, *TARGETS["reference"])
    errors = run.refusal(text, "--set", "top=400", outputs=["step"])
    assert errors.startswith("p.stencil:8:9: error: vp falls to 380\n")
    assert errors.endswith("note: raise it\n") and run.leftovers() == []


def test_a_warning_lets_it_go_on():
    with pytest.warns(lamina.ProgramWarning, match="it is slow"):
        assert clock(CLOCK + 'warn if top < 500, "it is slow"', top=340) == (0.01, 10)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (CLOCK + "vp += 1", "a statement writes 'vp'"),
        (CLOCK + "step = max(vp.dx)", "cannot take a derivative"),
        (CLOCK + "field g = vp.dx; step = max(g)", "its value with max_g="),
        (CLOCK + "step = max(sqrt(x))", "not finite everywhere"),
        (CLOCK + "step = ceil(vp)", "ceil cannot use fields"),
        (CLOCK + 'require vp > 0, "no"', "take its min or max"),
        (CLOCK + 'require top, "no"', "needs a comparison"),
        (CLOCK + "require top > 0", "a message"),
        (CLOCK + "step += 1 every 0", "the count of every is 0"),
        (CLOCK + "step += 1 every top/3", "the count of every is 333.333"),
        (CLOCK + "step += 1 every vp", "cannot use fields"),
        (CLOCK + "step = vp.dx(order=3)", "must be an even number"),
        (CLOCK.replace("top + y", "dt"), "before dt has a value"),
        (CLOCK.replace("0.1,", "0.1, steps=2,"), "both steps and a duration"),
        (CLOCK.replace("0.1,", "-1,"), "the duration is -1"),
    ],
    ids=lambda value: value[-24:],
)
def test_a_bad_setting_is_refused(text, cause):
    assert cause in refusal(text)


@pytest.mark.parametrize("target", TARGETS)
def test_every_and_odd_orders_on_each_target(run, target):
    text = """grid(shape=12, spacing=0.5); time(dt=1, steps=6)
field u = x**3; field image, left, right, third_left, third_right; region r(x=(0, 2))
image += (t + 1)**2 every 2
image += 100 every 4 on r
left = u.dxl(order=1); right = u.dxr(order=1)
third_left = u.dxl(order=3); third_right = u.dxr(order=3)"""
    names = ["image", "left", "right", "third_left", "third_right"]
    result = run(text, *TARGETS[target], outputs=names, env=UNOPTIMISED)
    x = 0.5 * np.arange(12)
    assert list(result["image"]) == [235] * 2 + [35] * 10
    assert result["left"][1:] == pytest.approx(np.diff(x**3) / 0.5)
    assert result["right"][:-1] == pytest.approx(np.diff(x**3) / 0.5)
    assert result["third_left"][2:-1] == pytest.approx(3 * x[2:-1] ** 2, rel=1e-5)
    assert result["third_right"][1:-2] == pytest.approx(3 * x[1:-2] ** 2, rel=1e-5)


@pytest.mark.parametrize("target", ["reference", "cpu"])
def test_every_and_odd_orders_have_derivatives(target, monkeypatch):
    for key, value in UNOPTIMISED.items():
        monkeypatch.setenv(key, value)
    text = """grid(shape=12); time(dt=0.1, steps=11)
field u(time_order=1); field c, image, held
held = sin(u*c) every 4
u.forward = u - dt*c*u.dxl(order=3) + dt*held
u.forward *= 1 + 0.1*c every 3
image += u*u.dxr(order=1)*c every 2"""
    op = lamina.compile(text, target, dtype="float64")
    numbers = np.random.default_rng(0)
    inputs = {name: numbers.uniform(0.5, 1, 12) for name in ("u", "c", "image")}
    outputs = ["image", "u", "held"]
    _, direction, changes = assert_transposes(op, list(inputs), outputs, inputs=inputs)
    assert_close(changes, central_differences(op, direction, outputs, 1e-6, inputs), 1e-7)
