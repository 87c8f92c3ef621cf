"""Series, attributes and moving points in every role. Some points graze the edges."""

import numpy as np

MOVING_SHOT = """grid(shape=(22, 14), space_order=4, dtype=float64)
time(dt=0.3, steps=9, direction=forward)
param rate = 0.8
series gain
series fade = exp(-rate*t)
field c(outside=edge) = 1
field u(time_order=2, outside={x: edge, y: (odd, zero)}) = sin(x + y)
points src(at=[(3 + t, 2), (9 + t, 11 - 2*t)], attributes=(size,)) = sin(rate*t + x*rate)
points rec(at=line((0.2 + t, 0.4), (20.5, 12 - t), 3), interpolation=sinc,
           attributes={a: 1, b: rate*y})
points twice(at=[(5, 5)], attributes={a: rate})
u.forward = solve(u.dt2 - c*fade*u.laplace - gain*sin(u), u.forward)
inject u.forward += src*src.size**2*c*gain
inject u.forward += src.dx*src.size
sample rec = rec.a*u.dx + rec.b*u
sample rec += tanh(rec.a*u*c)*gain
sample twice = u*twice.a
sample twice = (u*twice.a)**2
reduce total = sum(gain*u**2)
"""


def moving_inputs():
    numbers = np.random.default_rng(0)
    shapes = {"gain": 9, "c": (22, 14), "u": (22, 14), "src.size": 2, "rec.a": 3, "rate": ()}
    inputs = {name: numbers.uniform(0.5, 1, shape) for name, shape in shapes.items()}
    return inputs | {"twice.coordinates": numbers.uniform(0, 13, (9, 1, 2))}
