"""Padding, mirrors, regional fields, profiles and harmonic averages, against NumPy."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from command import REFERENCE


def noise(*shape, seed=0):
    return np.random.default_rng(seed).uniform(1, 2, shape)


PADDED = """
param layer = 3
grid(shape=(5, 7), spacing=(10, 5), origin=(100, -20), dtype=float64,
     pad={x: layer, y: (0, 2)})
region first(x=(0, 1))
field m, copy, place, depth, marked, hit
field half(staggered=(x, y))
points p(at=[(85, 17.5)]) = 4
copy = m
place = 1000*x + y
depth = pad_x + 10*pad_y
half = pad_x + 10*pad_y
marked = 1 on first
inject hit += p
reduce cells = sum(1)
"""


def depth(cells, size, before, after):
    return np.interp(cells, [-before, 0, size - 1, size - 1 + after], [before > 0, 0, 0, after > 0])


@pytest.mark.parametrize("layer", [2, 5])
def test_padding_surrounds_the_model(run, target, layer):
    m = noise(5, 7)
    names = ["copy", "place", "depth", "half", "marked", "hit", "cells"]
    flags = [*target, "--set", f"layer={layer}", "--keep-pad"]
    got = run(PADDED, *flags, inputs={"m": m}, outputs=names)
    i, j = np.ogrid[-layer : 5 + layer, 0:9]
    assert_array_equal(got["copy"], np.pad(m, [(layer, layer), (0, 2)], "edge"))
    assert_allclose(got["place"], 1000 * (100 + 10 * i) + (-20 + 5 * j))
    for name, half in [("depth", 0), ("half", 0.5)]:
        want = depth(i + half, 5, layer, layer) + 10 * depth(j + half, 7, 0, 2)
        assert_allclose(got[name], want, atol=1e-14)
    assert_array_equal(got["marked"], (i == -layer) & (j >= 0))
    assert_allclose(got["hit"], np.isin(i, [-2, -1]) & np.isin(j, [7, 8]))
    assert got["cells"] == [i.size * j.size]
    assert got.summary["shape"] == [5, 7]
    assert got.summary["padded_shape"] == [i.size, j.size]


def test_outputs_are_cropped_to_the_model_that_decided_the_shape(run, target):
    m = noise(6, 9)
    got = run(PADDED, *target, inputs={"m": m}, outputs=["copy", "depth", "marked"])
    assert_array_equal(got["copy"], m)
    assert not got["depth"].any()
    assert not got["marked"].any()


def test_an_input_may_bring_its_own_padding(run, target):
    m = noise(11, 9)
    assert_array_equal(run(PADDED, *target, inputs={"m": m}, outputs=["copy"])["copy"], m[3:8, :7])


@pytest.mark.parametrize("order", [["m", "hit"], ["hit", "m"]])
def test_padded_and_plain_inputs_mix_in_any_order(run, order):
    arrays = {"m": noise(6, 8), "hit": noise(12, 10)}
    got = run(PADDED, *REFERENCE, inputs={n: arrays[n] for n in order}, outputs=["copy"])
    assert_array_equal(got["copy"], arrays["m"])


@pytest.mark.parametrize(
    ("pad", "shape"),
    [
        ("2", [7, 8]),
        ("{y: 1}", [3, 6]),
        ("{'x': [1, 2]}", [6, 4]),
        ("{}", [3, 4]),
        ("None", [3, 4]),
    ],
)
def test_spellings_of_padding(run, pad, shape):
    text = f"grid(shape=(3, 4), pad={pad}); field a; a = pad_x"
    assert run(text, *REFERENCE).summary["padded_shape"] == shape


MIRRORED = """
grid(shape=(8, 9), dtype=float64)
field a(outside={x: (odd, even), y: (even, odd)})
field s(outside={x: (even, odd), y: (odd, even)}, staggered=(x, y))
field b(outside={y: (edge, odd)})
field a_low, a_high, b_low, b_high
field s_low, s_high(staggered=(x, y))
a_low = a[x-3, y-2]; a_high = a[x+3, y+2]
s_low = s[x-3, y-2]; s_high = s[x+3, y+2]
b_low = b[x-3, y-2]; b_high = b[x+3, y+2]
"""


def mirrored(values, signs, half, reach=3):
    """`values` along its first axis, with `reach` images on each side."""
    before, after = signs
    if half:
        inside = values[:-1]
        return np.concatenate(
            [before * inside[:reach][::-1], inside, after * inside[::-1][: reach + 1]]
        )
    inside = values.copy()
    inside[0] *= before > 0
    inside[-1] *= after > 0
    return np.concatenate(
        [before * inside[reach:0:-1], inside, after * inside[::-1][1 : reach + 1]]
    )


def test_each_side_has_its_own_rule(run, target):
    inputs = {name: noise(8, 9, seed=seed) for seed, name in enumerate("asb")}
    names = [name + end for name in inputs for end in ["", "_low", "_high"]]
    got = run(MIRRORED, *target, inputs=inputs, outputs=names)
    b = mirrored(inputs["b"].T, (1, -1), False).T
    b[:, :3] = b[:, 3:4]
    wide = {
        "a": mirrored(mirrored(inputs["a"], (-1, 1), False).T, (1, -1), False).T,
        "s": mirrored(mirrored(inputs["s"], (1, -1), True).T, (-1, 1), True).T,
        "b": np.pad(b, [(3, 3), (0, 0)]),
    }
    for name, want in wide.items():
        assert_array_equal(got[name], want[3:11, 3:12], name)
        assert_array_equal(got[name + "_low"], want[0:8, 1:10], name)
        assert_array_equal(got[name + "_high"], want[6:14, 5:14], name)


CORNER = """
grid(shape=(14, 15), space_order=4, dtype=float64)
time(dt=0.4, steps=9)
field u(time_order=2, outside={x: (even, zero), y: (odd, zero)})
points near(at=[(0.25, 0.5), (0, 2)]) = cos(t)
points wide(at=[(1.5, 1.25)], interpolation=sinc) = 1 + t
points rec(at=[(0.75, 1.5)], interpolation=sinc)
u.forward = solve(u.dt2 - u.laplace, u.forward)
inject u.forward += near
inject u.forward += wide
sample rec = u
"""


def linear(distance):
    return np.maximum(1 - np.abs(distance), 0)


def windowed_sinc(distance):
    window = np.i0(4.14 * np.sqrt(np.maximum(1 - (distance / 4) ** 2, 0))) / np.i0(4.14)
    return np.sinc(distance) * window * (np.abs(distance) < 4)


def test_mirrors_equal_the_method_of_images(run, target):
    x, y = np.ogrid[-13:14, -14:15]

    def with_images(weight, px, py):
        return (weight(x - px) + weight(x + px)) * (weight(y - py) - weight(y + py))

    near = with_images(linear, 0.25, 0.5) + with_images(linear, 0, 2)
    wide = with_images(windowed_sinc, 1.5, 1.25)
    old, u, trace = 0 * near, 0 * near, []
    for t in 0.4 * np.arange(9):
        trace.append([(u * windowed_sinc(x - 0.75) * windowed_sinc(y - 1.5)).sum()])
        laplace = sum(
            np.apply_along_axis(np.convolve, axis, u, [-1, 16, -30, 16, -1], "same") / 12
            for axis in (0, 1)
        )
        old, u = u, 2 * u - old + 0.16 * laplace + np.cos(t) * near + (1 + t) * wide
    got = run(CORNER, *target, outputs=["u", "rec"])
    assert_allclose(got["u"], u[13:, 14:], atol=1e-11)
    assert_allclose(got["rec"], trace, atol=1e-11)
    assert not got["u"][:, 0].any()


REGIONAL = """
param width = 4
grid(shape=(30, 41), dtype=float64)
time(steps=3)
region left(x=(0, width))
region right(x=(-width, None))
region bottom(y=(-width, None))
region patch(x=(2, 12), y=(30, 39))
field u
field psi(on=(left, right, bottom, patch), time_order=1)
field count(on=(left, right, patch)) = 10
psi.forward = psi/2 + psi[x+1, y-1]/4 + u
count += 1
count += 100 on bottom
u += psi.forward[x-1, y] + psi.forward[x, y+1]
"""


@pytest.mark.parametrize("width", [1, 4, 20])
def test_a_field_on_overlapping_regions_is_updated_once_and_zero_elsewhere(run, target, width):
    x, y = np.ogrid[:30, :41]
    bottom = y >= 41 - width
    counted = (x < width) | (x >= 30 - width) | ((x >= 2) & (x < 12) & (y >= 30) & (y < 39))
    stored = counted | bottom
    inputs = {"u": noise(30, 41), "psi": noise(30, 41, seed=1)}
    u, psi = inputs["u"], inputs["psi"] * stored
    for _ in range(3):
        psi = stored * (psi / 2 + np.pad(psi, 1)[2:, :-2] / 4 + u)
        u = u + np.pad(psi, 1)[:-2, 1:-1] + np.pad(psi, 1)[1:-1, 2:]
    flags = [*target, "--set", f"width={width}"]
    got = run(REGIONAL, *flags, inputs=inputs, outputs=["u", "psi", "count"])
    assert_allclose(got["psi"], psi, rtol=1e-13)
    assert_allclose(got["u"], u, rtol=1e-13)
    assert_array_equal(got["count"], counted * (13 + 300 * bottom))


MATERIALS = """
grid(shape=(4, 5, 6), spacing=2, dtype=float64, pad={z: (1, 2)})
field a(axes=z, outside=edge)
field b(axes=(x, y), staggered=x) = x + 10*y
field mu(average=harmonic, outside=edge)
field product, slope, across, same
field shear(staggered=(x, y))
field asked(staggered=x)
product = exp(a)*b
slope = a.dz
across = a.dx + a[x+9, y-9, z]
same = mu
shear = mu
asked = interp(mu, x)
"""


def test_a_profile_is_the_same_along_the_other_axes(run, target):
    a = noise(6)
    names = ["a", "b", "product", "slope", "across"]
    got = run(MATERIALS, *target, "--keep-pad", inputs={"a": a}, outputs=names)
    a = np.pad(a, (1, 2), "edge")
    b = (2 * np.arange(4)[:, None] + 1) + 20 * np.arange(5)
    on_nodes = (b + np.pad(b, [(1, 0), (0, 0)])[:-1]) / 2
    beyond = np.pad(a, 1, "edge")
    everywhere = np.ones((4, 5, 9))
    assert_array_equal(got["a"], a)
    assert_array_equal(got["b"], b)
    assert_allclose(got["product"], np.exp(a) * on_nodes[:, :, None], rtol=1e-13)
    assert_allclose(got["slope"], everywhere * (beyond[2:] - beyond[:-2]) / 4, atol=1e-15)
    assert_allclose(got["across"], everywhere * a, rtol=1e-14)


def test_only_implicit_averages_are_harmonic(run, target):
    mu = noise(4, 5, 6)
    mu[:, :, :2] = mu[2, 3, 4] = 0
    got = run(MATERIALS, *target, inputs={"mu": mu}, outputs=["same", "shear", "asked"])
    wide = np.pad(mu, [(0, 1), (0, 1), (0, 0)], "edge")
    corners = np.array([wide[i : i + 4, j : j + 5] for i in (0, 1) for j in (0, 1)])
    with np.errstate(divide="ignore"):
        assert_allclose(got["shear"], 4 / (1 / corners).sum(axis=0), rtol=1e-14)
    assert_array_equal(got["same"], mu)
    assert_allclose(got["asked"], (corners[0] + corners[2]) / 2, rtol=1e-14)
