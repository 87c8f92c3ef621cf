"""`inject u += src.dx`."""

import lamina
import numpy as np
import pytest
from models import VP, green, interpreted, refusal, relative_error, shot, slope, synthesise

from checks import assert_close, assert_transposes, central_differences
from command import UNOPTIMISED


def test_it_adds_the_derivative_of_what_the_points_would():
    text = """grid(shape=(20, 12), spacing=(2, 3), space_order=4)
field c = 1 + x*y; field spread, got, want(staggered=y, outside={x: periodic})
points src(at=[(0.7, 15.2), (20, 16)], interpolation=sinc)
inject spread += src
want = c*spread.dx - spread.dy2(order=2)/3 + spread.dxl(order=1)
inject got += c*src.dx; inject got -= src.dy2(order=2)/3; inject got += src.dxl(order=1)"""
    result = interpreted(text).run(src=[[1, -2]])
    assert relative_error(result["got"], result["want"]) < 1e-14


def test_under_a_free_surface_it_has_a_negative_image():
    body = """field u(time_order=2, outside={y: (odd, zero)})
u.forward = solve(u.dt2 - vp**2*u.laplace, u.forward)
inject u.forward += dt**2*vp**2/(h_x*h_y)*src.dy
sample rec = u"""
    text = shot(body, (101, 61), (400, 20), [(580, 140)], time="dt=0.001, steps=400", pad=0)
    got = interpreted(text).run()["rec"][:, 0]

    def response(w):
        dipole = slope(lambda offset: green(w / VP, offset), 1)
        return dipole(np.array([180, 120])) + dipole(np.array([180, 160]))

    assert relative_error(got, synthesise(response, 400, 0.001)) < 0.005


@pytest.mark.parametrize("target", ["reference", "cpu", "cuda"])
def test_it_has_derivatives_on_each_target(target, monkeypatch):
    for key, value in UNOPTIMISED.items():
        monkeypatch.setenv(key, value)
    text = """grid(shape=(12, 11), space_order=4); time(dt=0.2, steps=6)
field c; field u(time_order=1, staggered=x, outside={x: edge, y: (odd, zero)})
points src(at=[(0.3, 0.6), (10.5, 9.2)])
u.forward = u + dt*c*u.laplace/4
inject u.forward += c*src.dy
inject u.forward += (1 + u)*src.dx(order=2)"""
    op = lamina.compile(text, target, dtype="float64", emulate=target == "cuda")
    numbers = np.random.default_rng(0)
    inputs = {"c": numbers.uniform(0.5, 1, (12, 11)), "src": numbers.normal(size=(6, 2))}
    assert_close(op.run(inputs=inputs), interpreted(text).run(inputs=inputs), 1e-12)
    _, direction, changes = assert_transposes(op, list(inputs), ["u"], inputs=inputs)
    assert_close(changes, central_differences(op, direction, ["u"], 1e-6, inputs), 1e-7)


@pytest.mark.parametrize(
    ("statement", "cause"),
    [
        ("inject u += src.dx + 1", "a multiple of one derivative"),
        ("inject u += src*src.dx", "a multiple of one derivative"),
        ("inject u += 1/src.dx", "a multiple of one derivative"),
        ("inject u += src.dxdy", "a multiple of one derivative"),
        ("inject u += (2*src).dx", "one derivative of the points alone"),
        ("inject walled += src.dx", "with its mirror along x"),
        ("u = src.dx", "points are read only by inject"),
    ],
)
def test_any_other_use_is_refused(statement, cause):
    start = "grid(shape=(9, 9)); field u; field walled(outside=even); points src(at=(4, 4))\n"
    assert cause in refusal(start + statement)
