"""Random operators either give Devito's answer or are refused."""

import os
import random
import warnings

import devito
import numpy as np
import pytest
from codepy import CompileError
from devito import NODE, Buffer, ConditionalDimension, Eq, Inc
from devito.exceptions import CompilationError
from lamina.devito import UnsupportedError

from tests.devito.support import WIDE, Box, Pair, field, make_grid, points, wave

FIRST_SEED = int(os.environ.get("LAMINA_FIRST_SEED", "0"))
COUNT = 150 if WIDE else 6
STEPS = 7


class Generator:
    opt = "advanced"
    shapes = ((13,), (10, 9), (10, 9), (8, 7, 9))
    staggering = 0.4

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.pick = self.random.choice
        shape = self.pick(self.shapes)
        self.grid = make_grid(shape, origin=(self.pick([0, -2.5]),) * len(shape))
        self.is_staggered = self.chance(self.staggering)
        self.has_odd_halos = self.chance(0.3)
        self.direction = self.pick([1, 1, -1])
        self.constant = devito.Constant(name="c", value=0.7, dtype=np.float64)
        self.fields = [field(name, self.grid, **self.options("edge")) for name in "fg"]
        self.waves = [self.wave(name) for name in "uv"]
        self.target = self.fields[0]

    def chance(self, probability):
        return self.random.random() < probability

    def options(self, usual_halo):
        dimensions = self.grid.dimensions
        places = [NODE, self.pick(dimensions), tuple(dimensions)]
        return {
            "halo": self.pick(["zero", usual_halo, "random" if self.has_odd_halos else usual_halo]),
            "space_order": self.pick([(2, 6, 6), (4, 6, 6)]),
            "staggered": self.pick(places) if self.is_staggered else None,
        }

    def wave(self, name):
        order = self.pick([1, 2])
        save = self.pick([None, None, None, STEPS, Buffer(order), Buffer(4)])
        return wave(name, self.grid, time_order=order, save=save, **self.options("zero"))

    def level(self, u, steps):
        return u._subs(u.time_dim, u.time_dim + self.direction * steps * u.time_dim.spacing)

    def leaf(self):
        u = self.pick(self.waves)
        leaf = self.pick([*self.fields, u, u, self.level(u, self.pick([1, 1 - u.time_order]))])
        # Most equations that read what they write are refused, which compares nothing.
        is_risky = leaf == self.target or (leaf.function is self.target.function and leaf.save)
        return self.leaf() if is_risky and self.chance(0.8) else leaf

    def derivative(self, operand):
        d = self.pick(self.grid.dimensions)
        suffix = self.pick(["", "", "", "2", "c", "l", "r"])
        if (result := getattr(operand, f"d{d}{suffix}", None)) is None:
            return operand  # Devito offers none for some mixtures of orders.
        if not suffix and self.chance(0.3):
            result = result(x0=d + self.pick([1, -1]) * d.spacing / 2)
        return result.T if self.chance(0.15) else result

    def expression(self, depth, stencils=2):
        kind = self.pick(["+", "*", "d", "d", "other"]) if depth else "leaf"
        if kind == "d" and stencils:
            return self.derivative(self.expression(depth - 1, stencils - 1))
        if kind in ("+", "*"):
            a, b = (self.expression(depth - 1, stencils) for _ in range(2))
            return a * b / 2 if kind == "*" else a + self.pick([-0.5, 1, self.constant]) * b
        if kind == "other":
            d, leaf = self.pick(self.grid.dimensions), self.leaf()
            moved = leaf._subs(d, d + self.pick([-1, 1]) * d.spacing)
            return self.pick([moved, devito.sin(leaf), leaf / (2 + self.leaf() ** 2)])
        return self.leaf()

    def subdomain(self):
        sides = [None, None, ("middle", 1, 2), ("left", 3), ("right", 2)]
        if self.chance(0.35):
            return Box([self.pick(sides) for _ in self.grid.dimensions], self.grid)
        return None

    def assignment(self, target):
        self.target = target
        kind = Inc if self.chance(0.15) else Eq
        return kind(target, 0.3 * self.expression(self.pick([1, 2, 3])), subdomain=self.subdomain())

    def points(self, name):
        margin = self.pick([-0.35, 0, 0.2])
        corner, extent = np.array(self.grid.origin), np.array(self.grid.extent)
        shares = [[self.random.uniform(-margin, 1 + margin) for _ in extent] for _ in range(3)]
        return points(name, self.grid, corner + extent * shares, STEPS)

    def extra(self, number):
        u, kind = self.pick(self.waves), self.random.randrange(6)
        if kind == 0:
            source = self.points(f"src{number}")
            return source.inject(self.level(u, 1), source * self.pick(self.fields))
        if kind == 1:
            return self.points(f"rec{number}").interpolate(self.expression(1))
        if kind == 2:
            time, factor = self.grid.time_dim, self.pick([2, 3])
            every = ConditionalDimension(f"every{number}", parent=time, factor=factor)
            size = -(-STEPS // factor)
            return self.assignment(wave(f"frames{number}", self.grid, save=size, time_dim=every))
        if kind == 3:
            self.target = self.pick(self.fields)
            return Eq(self.target, 0.2 * (u + self.expression(1)))
        return self.assignment(self.level(u, 1))

    def equations(self):
        equations = [self.assignment(self.level(u, 1)) for u in self.waves if self.chance(0.85)]
        for number in range(self.pick([1, 2, 3])):
            equations.insert(self.random.randint(0, len(equations)), self.extra(number))
        return equations


class Mixer(Generator):
    """Adds other dimensions, reductions, Symbols, sets of subdomains and more kinds of points."""

    # Devito's optimisations go wrong on some conditional equations.
    opt = "noop"
    shapes = ((13,), (10, 9))
    staggering = 0

    def __init__(self, seed):
        super().__init__(seed)
        grid, self.k = self.grid, devito.Dimension(self.pick(["k", "z_last"]))
        self.others = [
            self.table("gain", [grid.time_dim], [STEPS]),
            self.table("weights", [self.k], [2]),
            self.table("stack", [self.k, *grid.dimensions], [2, *grid.shape]),
            self.table("line", grid.dimensions[-1:], grid.shape[-1:]),
            field("mask", grid, dtype=np.int32),
            field("phase", grid, dtype=np.complex128),
        ]

    def table(self, name, dimensions, shape):
        keywords = {"dimensions": tuple(dimensions), "shape": tuple(shape), "dtype": np.float64}
        return field(name, self.grid, "random", **keywords)

    def expression(self, depth, stencils=1):
        return super().expression(min(depth, 1), stencils)

    def subdomain(self):
        if self.chance(0.15):
            return devito.Border(self.grid, 2, name=f"rim{self.random.randrange(10**6)}")
        return super().subdomain()

    def guard(self, number):
        time, d = self.grid.time_dim, self.pick(self.grid.dimensions)
        choices = [
            {"parent": time, "factor": 2},
            {"parent": time, "condition": devito.Ge(time, 3)},
            {"parent": d, "factor": 2},
            {"parent": d, "condition": devito.Gt(self.pick(self.fields), 1.3)},
        ]
        return ConditionalDimension(f"if{number}", **self.pick(choices))

    def points(self, name):
        usual = super().points(name)
        if self.chance(0.5):
            return usual
        return points(name, self.grid, usual.coordinates.data, STEPS, interpolation="sinc", r=2)

    def extra(self, number):
        u, other, kind = self.pick(self.waves), self.pick(self.others), self.random.randrange(8)
        self.target = self.level(u, 1)
        value = 0.1 * u * self.pick(self.others[:5]) + 0.1 * self.expression(1)
        where = self.pick([{"implicit_dims": self.guard(number)}, {"subdomain": self.subdomain()}])
        if kind < 2 and other.dtype is not np.int32:
            return self.pick([Inc, Inc, Eq])(other, value + self.pick([0, other / 3]), **where)
        if kind == 2:
            return self.pick([Inc, Eq])(
                self.level(u, 1), value + devito.Imag(self.others[-1] * other), **where
            )
        if kind == 3:
            s = devito.types.Symbol(f"s{number}", dtype=np.float64)
            return [Eq(s, value, **where), Eq(self.level(u, 1), s * u / 2, **where)]
        if kind == 4:
            part = Box([self.pick([("middle", 1, 2), ("right", 4)]) for _ in u.grid.shape], u.grid)
            save = self.pick([None, STEPS])
            v = wave(f"part{number}", part, "random", save=save)
            return Eq(self.level(v, 1), 0.1 * self.derivative(v) + value)
        if kind == 5:
            d, side = self.pick(self.grid.dimensions), self.pick(["left", "right"])
            layer = getattr(devito.SubDimension, side)(f"layer{number}", d, 3)
            ahead = self.level(u, 1)
            moved = ahead._subs(d, d + self.pick([-1, 1]) * d.spacing).indexify()
            return Eq(ahead.indexify().xreplace({d: layer}), 0.5 * moved.xreplace({d: layer}))
        return super().extra(number)


@pytest.mark.parametrize("kind", [Generator, Mixer])
def test_random_operators(kind):
    compared = 0
    for seed in range(FIRST_SEED, FIRST_SEED + COUNT):
        generator = kind(seed)
        equations = generator.equations()
        try:
            with warnings.catch_warnings(action="ignore"):
                pair = Pair(equations, "cpu" if WIDE and seed % 5 == 0 else "reference", kind.opt)
            pair.check(time_m=1, time_M=generator.pick([3, 4]))
            compared += 1
        except (UnsupportedError, CompilationError, CompileError):
            pass  # The last two are Devito's own refusals.
        except Exception as error:
            error.add_note(f"seed {seed}: {equations}")
            raise
    assert compared >= COUNT // (3 if kind is Mixer else 2)
