"""Small programs that several tests share, and so compile once."""

SHOT = """
grid(shape=(40, 50), spacing=10, space_order=4, pad={x: 8, y: (0, 8)})
time(dt=0.002, steps=150)
param f0 = 15
field vp = 1500 + y/2
field u(time_order=2, outside={y: (odd, zero)})
field b(axes=x) = exp(-0.3*pad_x**2)
region left(x=(0, 8))
region right(x=(-8, None))
field psi, zeta(on=(left, right))
points src(at=[(195, 25)]) = ricker(f0)
points rec(at=line((0, 15), (390, 15), 14))
psi = b*psi + (b - 1)*u.dx
zeta = b*zeta + (b - 1)*(u.dx2 + psi.dx)
u.forward = 2*u - u.backward + (dt*vp)**2*(u.laplace + psi.dx + zeta)
inject u.forward += src*(dt*vp)**2
sample rec = u
"""

# It stops early, and so do its repeats.
SOLVER = """
grid(shape=(60, 70), dtype=float64)
time(dt=0.1, steps=100000)
field k = 1 + x/100
field u(time_order=1) = sin(x/6)*sin(y/6)
field p(time_order=1)
repeat 1000 {
  p.forward = (p[x+1, y] + p[x-1, y] + p[x, y+1] + p[x, y-1] + k*u)/8
  reduce change = max(abs(p.forward - p))
  stop if change < 1e-3
}
u.forward = u - dt*sin(p)*u
reduce energy = sum(u**2)
stop if t > 3.95
"""

# Feedback, a nest that reads scalars, frames, a profile, defaults, motion and a very short axis.
EVERYTHING = """
grid(shape=(24, 2), space_order=4, pad={x: 2}, dtype=float64)
time(dt=0.5, steps=12)
param gain = 0.7
param bias = 0.2 + gain**2
field a(axes=x) = 1 + sin(x)/3
field unused
field u(time_order=1, outside={x: (even, edge), y: periodic}) = cos(x + y)
field v(time_order=1, outside=edge)
field forcing(save=3) = sin(x)
field us(save=2) = gain*a
series fade = exp(-gain*t/9)
points src(at=[(4.2 + t/2, 0)], attributes={size: gain*x}) = cos(gain*t + x)
points echo(at=[(3.5, 0.5), (20.25, 0.75)], interpolation=sinc) = 0.5
array w(shape=(3,), dtype=float64) = bias
u.forward = 0.8*u + a*u.laplace/20 + v/9
u.forward += forcing/5
inject u.forward += src*src.size*a*fade
inject u.forward += sin(echo*a)/4
repeat 3 {
  sample echo = u.forward*v + u
  inject v.forward += tanh(echo*gain)/3
  sample echo = 0.5*v.dy + u
  reduce energy = sum(v.forward**2/50)
  stop if energy > 0.002
}
nest mix(i=2) { w[i + 1] = sin(w[i]*energy + w[i + 1]) + energy*fade }
us += tanh(u)
stop if t > 4
"""
