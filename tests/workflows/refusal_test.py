"""Faults in programs, flags and files end with status 2 and a message that names them."""

import numpy as np
import pytest

from command import REFERENCE

GRID = "grid(shape=(6, 7)); region r(x=(0, 2)); field u(time_order=2); field g\n"
BACKWARD = "time(steps=3, direction=backward)\n"
MANY_REGIONS = "".join(f"region r{i}(x=({i}, None))\n" for i in range(17))


@pytest.mark.parametrize(
    ("pad", "words"),
    [
        ("(1, 2)", "does not name its axes"),
        ("{x: -1}", "the padding is -1"),
        ("{x: 1.5}", "whole number"),
        ("{z: 1}", "no z axis"),
        ("{x: 1, x: 2}", "named twice"),
        ("{x: (1, 2, 3)}", "one for each side"),
    ],
)
def test_padding(run, pad, words):
    assert words in run.refusal(f"grid(shape=(4, 4), pad={pad}); field a; a = 1", *REFERENCE)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("g = pad_z", "no z axis"),
        ("field a(outside=(odd, zero))", "does not name its axes"),
        ("field a(outside={x: mirror})", "zero, edge, periodic, odd and even"),
        ("field a(outside={x: (periodic, odd)})", "only one side"),
        ("field a(outside=odd); g = a.dx(order=10)", "at least 7 points"),
        ("field a(outside={x: (edge, zero)}) = 1; g = (u/a).dx", "outside=edge"),
        ("field a(on=())", "1 to 16 regions"),
        pytest.param(
            MANY_REGIONS + f"field a(on=({', '.join(f'r{i}' for i in range(17))}))",
            "1 to 16 regions",
            id="17-regions",
        ),
        ("field a(on=g)", "not a region"),
        ("field a(on=r); points p(at=[(1, 1)]); inject a += p", "field with on="),
        ("field a(axes=())", "names no axis"),
        ("field a(axes=x); a = 1", "fixed profile"),
        ("field a(axes=x, time_order=1)", "fixed profile"),
        ("field a(axes=x, on=r)", "fixed profile"),
        ("field a(axes=x) = y", "varies along y"),
        ("field a(average=geometric)", "arithmetic and harmonic"),
        ("field a(save=0)", "save is 0"),
        ("field k = 2; field a(save=k)", "cannot use fields"),
        ("field a(save=2, time_order=1)", "frames, not time levels"),
        ("field a(save=2); field b = a", "which has frames"),
        pytest.param("field a(save=1); g = a.dt2", "us = u.dt2", id="frames-dt2"),
        pytest.param("field a(save=1); g = (a*u).dt", "this step's frame", id="frames-under-dt"),
        ("u.backward = u", "direction=backward"),
        (BACKWARD + "u.forward = u", "write to .backward"),
        (BACKWARD + "field v(time_order=1); v.backward = v.dt", ".dtl"),
        ("g = 1; " + BACKWARD, "move time(...) above"),
        ("time(direction=reverse)", "forward and backward"),
        ("reduce e = mean(u)", "sum, min or max"),
        ("reduce e = sqrt(sum(u))", "sum, min or max"),
        ("reduce u = sum(u)", "already declared"),
        ("reduce e = sum(u); field a = e", "cannot use reductions"),
        ("region none(x=(2, 2)); reduce e = max(u) on none", "'none' is empty"),
        ("reduce e = sum(u); g = (u/e).forward", "only its latest value"),
        ("g = sum(u)", "reduce total = sum"),
        ("stop if e < 1; reduce e = sum(u)", "before it is declared"),
        ("stop if u > 1", "reduce peak"),
        ("reduce e = sum(u); stop if e", "needs a comparison"),
        ("repeat 2.5 { g += 1 }", "the number of passes is 2.5"),
        ("reduce e = sum(u); repeat e { g += 1 }", "cannot use reductions"),
        ("repeat 2 { }", "the repeat is empty"),
        ("repeat 2 { field a }", "cannot stand inside a repeat"),
        ("repeat 2 { " * 9 + "g += 1" + " }" * 9, "more than 8 deep"),
    ],
)
def test_programs(run, text, words):
    errors = run.refusal(f"{GRID}{text}\ng += 1\n", *REFERENCE)
    assert words in errors
    assert "p.stencil:" in errors


@pytest.mark.parametrize(
    ("text", "directive", "words"),
    [
        ("reduce e = sum(u)", "skew(steps=2, x=4)", "a reduction, a stop or a repeat"),
        ("stop if t > 1", "skew(steps=2, x=4)", "a reduction, a stop or a repeat"),
        ("repeat 2 { g += 1 }", "skew(steps=2, x=4)", "a reduction, a stop or a repeat"),
        ("a += 1", "cache(a, index=y)", "stored on regions"),
    ],
)
def test_plans(run, text, directive, words):
    text = f"{GRID}field a(on=r)\nu.forward = u.dx + a\n{text}\nplan u {{ {directive} }}"
    assert words in run.refusal(text, verb="explain")


SURVEY = """
param layer = 1
param passes = 1
grid(shape=(4, 5), pad={x: layer})
time(dt=0.002, steps=6)
field m
field a(axes=y)
field u(time_order=1)
field us(save=2)
points rec(at=[(-1, 1)])
repeat passes { u.forward = m + a + us }
sample rec = u
reduce e = sum(u)
"""


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--steps 4:2", "0 <= A <= B"),
        ("--steps 7:", "from 7 to 6"),
        ("--steps 1:2:3", "a range such as"),
        ("--set layer=0.5", "the padding along x is 0.5"),
        ("--set layer=0", "outside the domain"),
        ("--set passes=-1", "the number of passes is -1"),
        ("--out us.backward=out_a.npy", "there is no 'us.backward'"),
        ("--out us=out_a.sgy", "write it to a .npy file"),
        ("--out e=out_a.sgy", "write it to a .npy file"),
        ("--out us=out_a.png --steps 0", "cannot draw"),
        ("--out rec=out_a.sgy --segy-source u", "not a point set"),
        ("--resample u=0.1", "takes a point set"),
        ("--resample rec=0", "an interval above 0"),
        ("--units m", "two names"),
    ],
)
def test_flags(run, flags, words):
    assert words in run.refusal(SURVEY, *REFERENCE, *flags.split())
    assert not run.leftovers()


@pytest.mark.parametrize(
    ("shapes", "words"),
    [
        ({"us": (4, 5)}, "frames by the grid's shape"),
        ({"us": (2, 4, 5)}, "3 frames"),
        ({"a": (4, 5)}, "varies along 1 axis"),
        ({"m": (4, 5), "a": (6,)}, "'in_a.npy' (for a) has shape (6,)"),
        ({"m": (4, 5), "u": (5, 5)}, "all its padding or none"),
    ],
)
def test_inputs(run, shapes, words):
    inputs = {name: np.ones(shape) for name, shape in shapes.items()}
    assert words in run.refusal(SURVEY, *REFERENCE, inputs=inputs)


def test_a_late_frame_that_is_not_finite(run):
    us = np.ones((3, 4, 5))
    us[2, 1, 3] = np.nan
    assert "[2, 1, 3]" in run.refusal(SURVEY, *REFERENCE, inputs={"us": us}, outputs=["u", "us"])
    assert not run.leftovers()
