"""Points that move."""

import lamina
import numpy as np
import pytest
from models import interpreted, refusal

from checks import assert_close
from command import REFERENCE, TARGETS, UNOPTIMISED

TRAIL = """grid(shape=16, dtype=float64); time(dt=1, steps=10)
param speed = 0.7
points src(at=[5 + speed*t]) = 1
points probe(at=[12 - t, 3]) = x
field trail; field ramp = 2*x
inject trail += src
sample probe = ramp
"""
STEPS = np.arange(10)


def trail_of(places):
    return np.maximum(0, 1 - np.abs(np.subtract.outer(np.arange(16), places))).sum(axis=1)


@pytest.mark.parametrize("target", TARGETS)
def test_a_source_leaves_the_sum_of_its_weights_along_its_path(run, target):
    more = {"outputs": ["trail", "probe", "src.coordinates"], "env": UNOPTIMISED}
    got = run(TRAIL, *TARGETS[target], **more)
    assert got["trail"] == pytest.approx(trail_of(5 + 0.7 * STEPS))
    assert got["probe"] == pytest.approx(np.transpose([24 - 2 * STEPS, 6 + 0 * STEPS]))
    assert got["src.coordinates"] == pytest.approx((5 + 0.7 * STEPS).reshape(10, 1, 1))
    path = np.random.default_rng(0).uniform(0, 15, (12, 1, 1))
    got = run(TRAIL, *TARGETS[target], "--steps", "2:9", inputs={"src.coordinates": path}, **more)
    assert got["trail"] == pytest.approx(trail_of(path[2:9].ravel()))


def test_fixed_positions_replace_a_path_and_parameters_change_it():
    op = interpreted(TRAIL)
    with pytest.warns(lamina.ProgramWarning, match="'src' moves in the program, but stands still"):
        assert op.run(src_coordinates=[[2.5]])["trail"] == pytest.approx(trail_of([2.5] * 10))
    assert op.run(speed=-0.4, dt=0.5)["trail"] == pytest.approx(trail_of(5 - 0.2 * STEPS))


WAVES = """grid(shape=(600, 200), space_order=4, dtype=float64); time(dt=0.4, steps=20)
field u(time_order=2, outside={y: (odd, zero)})
points src(at=[(10 + 15*t, 2), (140, 80 - 9*t)], interpolation=sinc) = ricker(0.2, x/50)
points rec(at=line((140 - 15*t, 4), (20 + 15*t, 70), 7), interpolation=sinc)
u.forward = solve(u.dt2 - u.laplace, u.forward)
inject u.forward += src
sample rec = u
"""


def test_sources_that_outrun_their_waves_are_not_skipped():
    want, got = interpreted(WAVES).run(), lamina.compile(WAVES).run(threads=2)
    assert_close(got, want, 1e-12)
    assert got.computed_share < 0.9


def test_each_shot_has_its_own_path_and_an_aperture_holds_all_of_it():
    op = interpreted(TRAIL)
    paths = np.random.default_rng(0).uniform(1, 14, (3, 10, 1, 1))
    got = op.run(shots=3, src_coordinates=paths, outputs="trail")["trail"]
    assert got == pytest.approx(np.array([trail_of(path.ravel()) for path in paths]))
    text = """grid(shape=(40, 3), pad={x: 1}); time(dt=1, steps=10)
field f; points p(at=[(5 + 3*t, 1)]) = 1; inject f += p"""
    narrow = interpreted(text).run(shots=1, aperture=1)["f"]
    assert list(narrow[0, 5:33:3, 1]) == [1] * 10


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"speed": 2}, "point 0 of 'src' is outside the domain at step 6: its x is 17"),
        ({"src_coordinates": np.ones((4, 1, 1))}, "positions for 4 steps, but the run has 10"),
        ({"src_coordinates": np.ones((10, 1, 2))}, "or (steps, points, 1) if they move"),
        ({"steps": 2**30}, "more than 268435456 coordinates"),
    ],
)
def test_a_bad_path_is_refused(arguments, cause):
    assert cause in refusal(TRAIL, **arguments)


def test_a_position_is_not_differentiated_by(run):
    flags = [*REFERENCE, "--wrt", "speed=g.npy", "--observed", "probe=in_probe.npy"]
    errors = run.refusal(TRAIL, *flags, inputs={"probe": np.ones((10, 2))}, verb="gradient")
    assert "sets a position of 'src'" in errors
