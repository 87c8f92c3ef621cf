"""The programs that run until they converge."""

import numpy as np
import pytest
from shipped import FLOAT64, kernel, relative_error

# The centre lines at a Reynolds number of 100, from U. Ghia, K. N. Ghia and C. T. Shin,
# J. Comput. Phys. 48 (1982), tables I and II. The keys are positions in 128ths of the side.
GHIA_U = {
    7: -0.03717,
    8: -0.04192,
    9: -0.04775,
    13: -0.06434,
    22: -0.10150,
    36: -0.15662,
    58: -0.21090,
    64: -0.20581,
    79: -0.13641,
    94: 0.00332,
    109: 0.23151,
    122: 0.68717,
    123: 0.73722,
    124: 0.78871,
    125: 0.84123,
}
GHIA_V = {
    8: 0.09233,
    9: 0.10091,
    10: 0.10890,
    12: 0.12317,
    20: 0.16077,
    29: 0.17507,
    30: 0.17527,
    64: 0.05454,
    103: -0.24533,
    110: -0.22445,
    116: -0.16914,
    121: -0.10313,
    122: -0.08864,
    123: -0.07391,
    124: -0.05906,
}


def test_the_cavity_matches_ghia_ghia_and_shin(run):
    flow = run(kernel("cavity_flow"), outputs=["u", "v", "change"])
    u, v, change = flow["u"], flow["v"], flow["change"].ravel()
    assert change[-1] < 1e-4 <= change[:-1].min()

    faces = 2 * np.arange(65) + 1
    for line, table, tolerance in [(u[32], GHIA_U, 0.005), (v[:, 32], GHIA_V, 0.01)]:
        assert np.abs(np.interp(list(table), faces, line) - list(table.values())).max() < tolerance

    divergence = 64 * (np.diff(u, axis=0)[:, :-1] + np.diff(v, axis=1)[:-1])
    assert np.abs(divergence).max() < 1e-4


def solve_poisson(run, cells, tolerance, *flags):
    """The error from phi = f(x) f(y), which is no eigenfunction, and the residuals."""
    s = np.linspace(0, 1, cells + 1)
    f, f2 = s * (1 - s) * np.exp(s), -s * (s + 3) * np.exp(s)
    source = -np.outer(f2, f) - np.outer(f, f2)
    result = run(
        kernel("poisson"),
        *("--spacing", 1 / cells, "--set", f"tolerance={tolerance}", *flags),
        inputs={"rho": 8.8541878e-12 * source},
        outputs=["phi", "residual"],
    )
    residuals = result["residual"].ravel() / np.abs(source).max()
    return relative_error(result["phi"], np.outer(f, f)), residuals


def test_poisson_converges_at_second_order(run):
    errors = [solve_poisson(run, cells, 1e-10, *FLOAT64)[0] for cells in (32, 64, 128)]
    assert -np.diff(np.log2(errors)) == pytest.approx([2, 2], abs=0.01)


def test_poisson_stops_at_the_first_residual_within_the_tolerance(run):
    error, residuals = solve_poisson(run, 64, 1e-5)
    assert residuals[-1] <= 1e-5 < residuals[:-1].min()
    # Conjugate gradients take a few iterations for each cell of a side; Jacobi takes thousands.
    assert len(residuals) < 4 * 64
    assert error < 3e-4
