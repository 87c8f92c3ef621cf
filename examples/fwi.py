"""2D full-waveform inversion of a fast disc. Usage: python examples/fwi.py [PICTURE.png]"""

import sys

import lamina
import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize

Array = NDArray[np.float64]

# In metres, milliseconds and km/s. The padding holds a sponge.
MEDIUM = """
grid(shape=(81, 81), spacing=10, space_order=8, pad={x: 20, y: 20})
field speed
field u(time_order=2)
field acceleration(save=4)
points rec
let m = 1/speed**2
let damp = 0.06*(pad_x**2 + pad_y**2)
"""
FORWARD = """
time(dt=2, steps=360)
points src = ricker(0.012)
u.forward = solve(m*u.dt2 + damp*u.dtc - u.laplace, u.forward)
inject u.forward += src*dt**2/m
sample rec = u
acceleration = u.dt2
"""
# The residuals travel back from the receivers, and meet every fourth forward step.
ADJOINT = """
time(dt=2, steps=360, direction=backward)
field gradient
u.backward = solve(m*u.dt2 - damp*u.dtc - u.laplace, u.backward)
inject u.backward += rec*dt**2/m
gradient += 4*acceleration*u*2/speed**3
"""


def ring(count: int, radius: float) -> Array:
    angles = np.linspace(0, 2 * np.pi, count, endpoint=False)
    return 400 + radius * np.column_stack([np.cos(angles), np.sin(angles)])


def invert(iterations: int = 15) -> tuple[Array, Array, Array]:
    """Returns the true model, the first guess and the recovered model."""
    forward, adjoint = lamina.compile(MEDIUM + FORWARD), lamina.compile(MEDIUM + ADJOINT)
    sources, receivers = ring(6, 380), ring(90, 360)
    x, y = np.mgrid[0:801:10, 0:801:10]
    true = np.where(np.hypot(x - 460, y - 350) < 130, 2.2, 2.0)
    start = np.full_like(true, 2.0)
    unknown = np.hypot(x - 400, y - 400) < 320  # Away from the sources and receivers.

    def shoot(speed: Array, source: Array) -> lamina.Result:
        return forward.run(speed=speed, src_coordinates=source, rec_coordinates=receivers)

    def model(values: Array) -> Array:
        speed = start.copy()
        speed[unknown] = values
        return speed

    observed = [shoot(true, source)["rec"] for source in sources]

    def misfit_and_gradient(values: Array) -> tuple[float, Array]:
        speed, misfit, gradient = model(values), 0.0, np.zeros_like(start)
        for source, data in zip(sources, observed, strict=True):
            shot = shoot(speed, source)
            residual, frames = shot["rec"] - data, shot["acceleration"]
            misfit += 0.5 * np.square(residual, dtype=float).sum()
            gradient += adjoint.run(
                speed=speed, rec=residual, rec_coordinates=receivers, acceleration=frames
            )["gradient"]
        print(f"misfit {misfit:.4g}")
        return misfit, gradient[unknown]

    bounds, options = [(1.8, 2.5)] * unknown.sum(), {"maxiter": iterations}
    best = minimize(misfit_and_gradient, start[unknown], jac=True, bounds=bounds, options=options)
    return true, start, model(best.x)


def main(picture: str = "fwi.png") -> None:
    true, start, found = invert()
    left = np.linalg.norm(found - true) / np.linalg.norm(start - true)
    lamina.plot(
        np.stack([true, found]),
        picture,
        title="Speed (km/s): the true model (0) and the recovered one (1)",
        labels=("model", "x (m)", "y (m)"),
        spacing=(1, 10, 10),
        frames=True,
        transpose=True,
        same_units=True,
    )
    print(f"{left:.0%} of the model's error is left; wrote {picture}")


if __name__ == "__main__":
    main(*sys.argv[1:])
