"""Devito's own seismic examples, unchanged, with every propagator on Lamina."""

import copy
import pickle

import lamina.devito
import numpy as np
import pytest
from examples.seismic.acoustic import acoustic_example
from examples.seismic.elastic import elastic_example
from examples.seismic.tti import tti_example
from examples.seismic.viscoacoustic import viscoacoustic_example

from tests.devito.support import OPT, WIDE, assert_close

pytestmark = [
    pytest.mark.usefixtures("installed"),
    pytest.mark.filterwarnings("error::lamina.devito.FallbackWarning"),
]
SMALL = {"tn": 120.0, "nbl": 4, "dtype": np.float64}
FLAT = {"shape": (21, 18), "spacing": (15.0, 15.0), **SMALL}
SOLID = {"shape": (11, 10, 12), "spacing": (15.0, 15.0, 15.0), **SMALL}


def cases(quick, wide):
    return quick + wide if WIDE else quick


def parameters(test):
    """Those that Devito gives one of its tests."""
    return [pytest.param(*row) for row in test.pytestmark[0].args[1]]


def dot(a, b):
    return float(np.vdot(np.asarray(a), np.asarray(b)))


def check_adjoint(solver):
    """<F x, F x> = <x, F' F x>."""
    rec = solver.forward()[0]
    back = solver.adjoint(rec)[0]
    assert solver.op_adj().backend == "lamina"
    assert dot(back.data, solver.geometry.src.data) == pytest.approx(dot(rec.data, rec.data), 1e-11)
    return rec


def check_gradient(solver):
    """The gradient is the adjoint of Born modelling."""
    change = np.random.default_rng(0).uniform(-1, 1, solver.model.grid.shape)
    change[..., 0] = 0  # A free surface fixes that plane.
    rec = solver.jacobian(change)[0]
    waves = [u for u in solver.forward(save=True)[1:-1] if getattr(u, "is_TimeFunction", False)]
    gradient = solver.jacobian_adjoint(rec, *waves)[0]
    assert dot(gradient.data, change) == pytest.approx(dot(rec.data, rec.data), 1e-11)


def on_devito(setup, **settings):
    lamina.devito.uninstall()
    return setup(opt=OPT, **settings).forward()[0].data


ACOUSTIC_NORMS = parameters(acoustic_example.test_isoacoustic)


@pytest.mark.parametrize("fs, norm, dtype, kind", cases(ACOUSTIC_NORMS[:1], ACOUSTIC_NORMS[1:]))
def test_acoustic_norms(fs, norm, dtype, kind):
    acoustic_example.test_isoacoustic(fs, norm, dtype, kind)


@pytest.mark.parametrize("dtype", cases([np.float32], [np.float64]))
def test_elastic_norms(dtype):
    elastic_example.test_elastic(dtype)


VISCOUS_NORMS = parameters(viscoacoustic_example.test_viscoacoustic)


@pytest.mark.parametrize("kernel, order, norm, atol", cases(VISCOUS_NORMS[:1], VISCOUS_NORMS[1:]))
def test_viscoacoustic_norms(kernel, order, norm, atol):
    viscoacoustic_example.test_viscoacoustic(kernel, order, norm, atol)


@pytest.mark.parametrize(
    "settings",
    cases(
        [FLAT],
        [
            {**FLAT, "fs": True},
            {**SOLID, "fs": True, "space_order": 8},
            {**FLAT, "kernel": "OT4"},
            {**FLAT, "space_order": 2, "preset": "constant-isotropic"},
            {**SMALL, "shape": (40,), "spacing": (15.0,)},
        ],
    ),
)
def test_acoustic_adjoint_and_gradient(settings):
    solver = acoustic_example.acoustic_setup(**settings)
    rec = check_adjoint(solver)
    if "kernel" not in settings:
        check_gradient(solver)
    assert_close(rec.data, on_devito(acoustic_example.acoustic_setup, **settings), tolerance=2e-6)


@pytest.mark.parametrize(
    "settings",
    cases(
        [FLAT],
        [
            {**FLAT, "kernel": "staggered"},
            SOLID,
            {**SOLID, "kernel": "staggered"},
            {**FLAT, "space_order": 8, "density": True},
        ],
    ),
)
def test_tti_adjoint(settings):
    solver = tti_example.tti_setup(**settings)
    rec = check_adjoint(solver)
    if WIDE and "kernel" not in settings:
        check_gradient(solver)
    assert_close(rec.data, on_devito(tti_example.tti_setup, **settings), tolerance=2e-6)


@pytest.mark.parametrize(
    "kernel, time_order",
    cases([("sls", 1)], [("sls", 2), ("kv", 1), ("kv", 2), ("maxwell", 1), ("maxwell", 2)]),
)
def test_viscoacoustic_adjoint(kernel, time_order):
    setup = viscoacoustic_example.viscoacoustic_setup
    check_adjoint(setup(kernel=kernel, time_order=time_order, **FLAT))


@pytest.mark.skipif(not WIDE, reason="set LAMINA_WIDE_TESTS")
@pytest.mark.parametrize(
    "setup, settings",
    [
        (tti_example.tti_setup, {**FLAT, "fs": True}),
        (elastic_example.elastic_setup, SOLID),
        (acoustic_example.acoustic_setup, {**FLAT, "nbl": 0, "interpolation": "sinc"}),
    ],
)
def test_traces_are_devitos(setup, settings):
    assert_close(setup(**settings).forward()[0].data, on_devito(setup, **settings), tolerance=2e-6)


def test_a_copied_solver_gives_the_same_gather():
    solver = acoustic_example.acoustic_setup(**FLAT)
    copies = [pickle.loads(pickle.dumps(solver))]
    expected = solver.forward()[0].data.copy()
    copies += [pickle.loads(pickle.dumps(solver)), copy.deepcopy(solver), copy.copy(solver)]
    for other in copies:
        np.testing.assert_array_equal(other.forward()[0].data, expected)
        assert other.op_fwd(False).backend == "lamina"
