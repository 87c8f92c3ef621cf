"""Free surfaces that dip or bound a tilted medium, and what is sensed along a direction."""

import lamina
import numpy as np
import pytest
from models import (
    VP,
    displacement,
    green,
    interpreted,
    refusal,
    relative_error,
    shot,
    slope,
    solver,
    synthesise,
)

from checks import assert_close, assert_transposes, central_differences
from command import WIDE

DT = 0.001
pytestmark = pytest.mark.filterwarnings("ignore:.*so it will disperse")


def image_of(point, normal, offset):
    """In the plane where dot(normal, position) is `offset`."""
    return point - 2 * normal * (normal @ point - offset) / (normal @ normal)


@pytest.mark.parametrize(
    ("dips", "medium"),
    [((0,), ""), ((0.35,), ""), ((-0.2,), "rho=where(y > ground, rho, 0)")]
    + [((0.3, -0.2), "")] * WIDE,
)
def test_a_dipping_surface_acts_as_a_negative_image(dips, medium):
    axes = len(dips) + 1
    source, receiver = (np.array(p[-axes:]) for p in [(200, 200, 190), (240, 290, 230)])
    tilt = " + ".join(f"{dip}*({a} - 250)" for dip, a in zip(dips, "xy", strict=False))
    body = f"""let ground = 134 + {tilt}
let p = acoustic(vp, src, f0, surface=ground, {medium})
sample rec = p"""
    places = tuple(source.tolist()), [tuple(receiver.tolist())]
    text = shot(body, (51,) * (axes - 1) + (31,), *places, time=f"dt={DT}, steps=380")
    got = solver(text).run()["rec"][:, 0]
    image = image_of(source, np.array([*np.negative(dips), 1]), 134 - 250 * sum(dips))
    want = synthesise(
        lambda w: green(w / VP, receiver - source) - green(w / VP, receiver - image), 380, DT
    )
    assert relative_error(got, want) < 0.005


HILLS = """field ground(axes=x) = 60 + 35*sin(x/45) + 9*cos(x/11)
let p = acoustic(vp, src, f0, surface=ground, {})
sample rec = p"""


@pytest.mark.parametrize("medium", ["", "rho=rho, Q=30"])
def test_rough_ground_is_stable_at_the_longest_step(medium):
    time = f"dt=stable_step(vp, {30 if medium else None}), steps=1500"
    text = shot(HILLS.format(medium), (24, 16), (100, 130), [(200, 120)], time=time, pad=6)
    # Cliffs, whose tops barely clear a sample.
    ground = 10 * np.random.default_rng(1).integers(1, 11, 24) - 0.011
    trace = interpreted(text).run(src=np.eye(1500, 1), ground=ground)["rec"]
    assert np.abs(trace[-300:]).max() < 0.2 * np.abs(trace).max()


def test_the_ground_itself_has_a_gradient():
    text = shot(
        HILLS.format("rho=rho"), (12, 12), (50, 99), [(80, 104)], time="dt=0.002, steps=14", pad=2
    )
    numbers = np.random.default_rng(0)
    inputs = {"ground": numbers.uniform(70, 95, 12), "src": numbers.normal(size=(14, 1))}
    inputs["rho"] = numbers.uniform(1500, 2000, (12, 12))
    inputs["rho"][-1, -1] = 3000
    op = interpreted(text)
    gradients, change, _ = assert_transposes(op, list(inputs), ["rec"], inputs=inputs)
    change["rho"][-1, -1] = 0
    changes = op.jvp(change, outputs=["rec"], inputs=inputs)[1]
    assert gradients["ground"].any()
    assert_close(changes, central_differences(op, change, ["rec"], 1e-5, inputs), 1e-6)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("surface=-x", "give depths, not elevations"),
        ("surface=5000", "below the whole grid"),
        ("surface=50, free_surface=True", "two free surfaces"),
    ],
)
def test_an_impossible_surface_is_refused(arguments, cause):
    body = f"let p = acoustic(vp, src, f0, {arguments})"
    assert cause in refusal(shot(body, (30, 30), (50, 99), time=f"dt={DT}", pad=0))


def test_a_free_surface_over_a_tilted_ellipse_acts_as_a_skewed_image():
    """A linear map makes the medium isotropic, and keeps the surface plane."""
    epsilon, theta, source, receiver = 0.2, 0.6, np.array([420, 70]), np.array([560, 130])
    body = f"""let p, q = tti(vp, {epsilon}, {epsilon}, {theta}, src, f0, free_surface=True)
sample rec = q"""
    places = tuple(source.tolist()), [tuple(receiver.tolist())]
    got = solver(shot(body, (101, 56), *places, time=f"dt={DT}, steps=400", pad=0)).run()["rec"]
    stretch = np.sqrt(1 + 2 * epsilon)
    squeeze = np.array([[np.cos(theta), -np.sin(theta)] / stretch, [np.sin(theta), np.cos(theta)]])
    source, receiver, (tx, ty) = squeeze @ source, squeeze @ receiver, squeeze[:, 0]
    image = image_of(source, np.array([-ty, tx]), 0)
    want = synthesise(
        lambda w: green(w / VP, receiver - source) - green(w / VP, receiver - image), 400, DT
    )
    assert relative_error(got[:, 0], want / stretch) < 0.02


def test_an_acoustic_dipole_gives_the_gradient_of_the_greens_function():
    body = "let p = acoustic(vp, src, f0, dipole=(2, -1))\nsample rec = p"
    text = shot(body, (27, 21), (30, 70), [(210, 140)], time=f"dt={DT}, steps=400")

    def response(w):
        return sum(
            c * slope(lambda r: green(w / VP, r), a)((180, 70)) for a, c in enumerate((2, -1))
        )

    assert relative_error(solver(text).run()["rec"][:, 0], synthesise(response, 400, DT)) < 0.005


def test_a_curved_fibre_senses_the_strain_rate_along_itself():
    body = """points das(at=[(210, 140), (190, 30)], attributes=(tx, ty), interpolation=sinc)
let v, s = elastic(vp, vs, rho, src, f0, force=(0, 1))
strain_rate(das, v, (das.tx, das.ty))"""
    text = shot(body, (27, 21), (30, 70), time=f"dt={DT}, steps=480")
    tangents = np.array([[3, 4], [-12, 5]])
    got = solver(text).run(das_tx=tangents[:, 0], das_ty=tangents[:, 1])["das"]
    for trace, tangent, offset in zip(got.T, tangents, [(180, 70), (160, -40)], strict=True):
        weights = np.outer(tangent, tangent) / (tangent @ tangent)

        def response(w, weights=weights, offset=offset):
            pairs = np.ndenumerate(weights)
            return sum(1j * w * c * slope(displacement(w, i, 1), j)(offset) for (i, j), c in pairs)

        assert relative_error(trace, synthesise(response, 480, DT)) < 0.02


def buried(depth, medium="", **inputs):
    body = f"let p = acoustic(vp, src, f0, surface={depth}, {medium})\nsample rec = p"
    text = shot(body, (16, 12), (50, 80), [(110, 70)], time="dt=0.002, steps=130", pad=4)
    return interpreted(text).run(**inputs)["rec"]


def test_nothing_jumps_as_the_surface_passes_a_sample():
    traces = [buried(depth, "rho=where(y < 35, 1500, 2200)") for depth in (29.989, 30.001)]
    assert relative_error(*traces) < 1e-3


def test_the_speed_in_the_air_does_not_matter():
    vp = np.where(np.arange(12) < 3, [[9999]] * 16, VP)
    assert (buried(25, vp=vp) == buried(25)).all()


def test_a_source_in_the_air_draws_a_warning():
    with pytest.warns(lamina.ProgramWarning, match="'p' is still zero everywhere"):
        buried(25, src_coordinates=(50, 10))
