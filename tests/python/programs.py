"""The programs that the tests share, each compiled once."""

import functools

import lamina
import numpy as np

WAVE = """
grid(shape=(24, 20), spacing=10, space_order=2)
time(dt=0.002, steps=12)
param v0 = 1500
field m = 1/v0**2
field u(time_order=2)
points src(at=[(100, 100)]) = ricker(60)
points rec(at=line((50, 80), (150, 80), 3))
u.forward = solve(m*u.dt2 - u.laplace, u.forward)
inject u.forward += src*dt**2/m
sample rec = u
"""

# Its defaults follow its settings, and it counts up to `goal`.
COUNTER = """
param goal = 1000000000
param rate = 2
param gain = 3*rate
grid(shape=6, spacing=0.5, pad={x: (1, 2)})
time(dt=2*h_x, steps=8/dt)
field count(time_order=1)
field history(save=2)
points probe(at=[1])
history = count
sample probe = count
count.forward = count + gain*dt
reduce most = max(count.forward)
stop if most >= goal
"""

compiled = functools.cache(lamina.compile)


def noise(*shape, seed=0):
    return np.random.default_rng(seed).standard_normal(shape).astype(np.float32)
