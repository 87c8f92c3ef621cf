"""Random programs that mix padding, mirrors, regions, profiles, frames and iteration."""

import random
from dataclasses import dataclass

import numpy as np


@dataclass
class Workflow:
    text: str
    flags: list
    inputs: dict
    outputs: list
    axes: int


class Writer:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.numbers = np.random.default_rng(seed)
        self.axes = "xyz"[: self.pick(1, 2, 2, 3, 3)]
        self.backward = self.chance(0.25)
        self.new, self.old = (
            (".backward", ".forward") if self.backward else (".forward", ".backward")
        )
        self.iterates = self.chance(0.45)
        self.declarations, self.statements = [], []
        self.orders, self.inputs = {}, {}
        self.regions, self.changing, self.scalars, self.rows, self.points = [], [], [], [], []
        self.injectable, self.tables = [], []
        # For series, attributes and motion, which vary a program without changing its shape.
        self.variety = random.Random(f"variety {seed}")

    def pick(self, *choices):
        return self.random.choice(choices)

    def chance(self, probability):
        return self.random.random() < probability

    def some_axes(self, probability):
        return [axis for axis in self.axes if self.chance(probability)]

    def sides(self):
        sides = [self.pick(24, 25, 29, 34) for _ in self.axes]
        return [*sides[:-1], self.pick(27, 48, 67, 110)]

    def grid(self):
        sides = self.sides()
        self.shape = dict(zip(self.axes, sides, strict=True))
        padded = self.some_axes(0.6) if self.chance(0.6) else []
        self.pad = {
            a: (self.pick(0, 3, 13), self.pick(0, 2, 5)) if a in padded else (0, 0)
            for a in self.axes
        }
        pad = ", ".join(f"{a}: ({self.pad[a][0]}, {self.pad[a][1]}*one)" for a in padded)
        self.steps = self.pick(3, 5, 11)
        self.declarations += [
            "param one = 1",
            (
                f"grid(shape={tuple(sides)}, spacing=1.5, origin=-3,"
                f" space_order={self.pick(2, 2, 4)}, dtype=float64, pad={{{pad}}})"
            ),
            (
                f"time(dt=0.5, steps={self.steps},"
                f" direction={'backward' if self.backward else 'forward'})"
            ),
        ]
        for _ in range(4):
            self.region()

    def region(self):
        axes = self.some_axes(0.3) or [self.pick(*self.axes)]
        bounds = ["(0, 4)", "(None, 1)", "(-5, None)", "(-1, None)", "(2, -2)", "(9, 13)", "(6, 7)"]
        self.regions.append(f"box{len(self.regions)}")
        sides = ", ".join(f"{axis}={self.pick(*bounds)}" for axis in axes)
        self.declarations.append(f"region {self.regions[-1]}({sides})")

    def pattern(self, axes):
        phase = " + ".join(f"{self.pick(0.3, 0.7, 1.1)}*{axis}" for axis in axes)
        return f"sin({phase} + pad_{self.pick(*axes)})"

    def outside(self):
        rules = ["zero", "edge", "odd", "even"]
        sides = {
            axis: "periodic" if self.chance(0.15) else f"({self.pick(*rules)}, {self.pick(*rules)})"
            for axis in self.some_axes(0.6)
        }
        return "outside={" + ", ".join(f"{axis}: {rule}" for axis, rule in sides.items()) + "}"

    def field(self, name, *options, order=0, axes=None, frames=(), positive=False):
        axes = axes or self.axes
        options = [*options, f"time_order={order}", self.outside()]
        if half := self.some_axes(0.25):
            options.append(f"staggered=({', '.join(half)},)")
        default = f"max({self.pattern(axes)} + 0.8, 0)" if positive else self.pattern(axes)
        if positive:
            options[-2 if half else -1] = self.pick("outside=edge", "outside=even", "outside=zero")
        self.declarations.append(
            f"field {name}({', '.join(options)}) = {self.pick(default, default, 0)}"
        )
        self.orders[name] = order
        if self.chance(0.3):
            with_pad = self.chance(0.4)
            sides = [self.shape[a] + with_pad * sum(self.pad[a]) for a in axes]
            self.inputs[name] = self.numbers.uniform(0.5 if positive else -1, 1, [*frames, *sides])

    def fields(self):
        self.field("m", "average=harmonic", positive=True)
        along = self.some_axes(0.4) or [self.pick(*self.axes)]
        self.field("a", f"axes=({', '.join(along)},)", axes=along)
        for name in ["u", "v"][: self.pick(1, 2)]:
            self.field(name, order=self.pick(0, 1, 1, 2, 2))
            self.changing.append(name)
            self.injectable.append(name)
        if self.chance(0.5):
            regions = self.random.sample(self.regions, self.pick(1, 2, 3))
            self.field("psi", f"on=({', '.join(regions)},)", order=self.pick(0, 1, 2))
            self.changing.append("psi")
        if self.chance(0.4):
            save = self.pick(1, 2, 3)
            self.field("us", f"save={save}", frames=[-(-self.steps // save)])
            self.changing.append("us")

    def levels(self, name):
        return [name + suffix for suffix in ["", self.new, self.old][: self.orders[name] + 1]]

    def term(self, target=None):
        level = self.pick(*[v for name in self.orders for v in self.levels(name) if v != target])
        first, second = self.pick(*self.axes), self.pick(*self.axes)
        moved = ", ".join(f"{axis}{self.pick('', '+1', '-1', '-2')}" for axis in self.axes)
        value = self.pick(
            level,
            f"{level}.d{first}",
            f"{level}.laplace/4",
            f"(m*{level}.d{first}).d{second}",
            f"{level}[{moved}]",
        )
        scalars = [f"sin({name})" for name in self.scalars]
        factor = self.pick("0.3", "a/3", "exp(a)/7", "m/4", f"pad_{first}/2", "cos(t)/2", *scalars)
        if self.variety.random() < 0.1:
            if "wobble" not in self.tables:
                self.tables.append("wobble")
                self.declarations.append("series wobble = cos(t)")
            factor += "*wobble"
        return f"{factor}*{value}"

    def target(self, name):
        return name + (self.new if self.orders[name] > 0 and self.chance(0.85) else "")

    def where(self):
        return f" on {self.pick(*self.regions)}" if self.chance(0.3) else ""

    def equation(self):
        name = self.pick(*self.changing)
        target = self.target(name)
        value = f"0.6*{self.pick(*self.levels(name))} + {self.term(target)}"
        self.statements.append(f"{target} = {value}{self.where()}")

    def point_set(self):
        if self.points and self.chance(0.3):
            return self.pick(*self.points)
        places = []
        for _ in range(self.pick(1, 3, 12)):
            cells = []
            for axis in self.axes:
                low, high = -self.pad[axis][0], self.shape[axis] - 1 + self.pad[axis][1]
                inside = self.random.randint(8 * low, 8 * high) / 8
                cell = self.pick(low, high, low + 0.375, high - 0.25, inside, inside, inside)
                cells.append(min(max(cell, low), high))
            places.append(tuple(-3 + 1.5 * cell for cell in cells))
        name, at = f"p{len(self.points)}", str(places)
        if self.variety.random() < 0.25:
            # Each drifts through the middle of the shape.
            middles = [-3 + 0.75 * (self.shape[axis] - 1) for axis in self.axes]
            paths = (
                ", ".join(f"{a} + {m - a}*t/4" for a, m in zip(place, middles, strict=True))
                for place in places
            )
            at = "[" + ", ".join(f"({path},)" for path in paths) + "]"
        options = f"at={at}, interpolation={self.pick('linear', 'sinc')}"
        if self.variety.random() < 0.3:
            options += ", attributes={w: cos(x)}"
            self.tables.append(f"{name}.w")
        self.points.append(name)
        self.declarations.append(f"points {name}({options}) = cos(t)")
        return name

    def weighted(self, points, value):
        return f"({value})*{points}.w" if f"{points}.w" in self.tables else value

    def inject(self):
        target = self.target(self.pick(*self.injectable))
        points = self.point_set()
        value = self.weighted(points, f"{points}*{self.pick('0.2', 'a/4', 'm/5')}")
        self.statements.append(f"inject {target} += {value}")

    def sample(self):
        value = (
            self.term() if self.chance(0.5) else self.pick(*self.levels(self.pick(*self.changing)))
        )
        points = self.point_set()
        self.statements.append(f"sample {points} = {self.weighted(points, value)}")

    def reduce(self):
        name = (
            self.pick(*self.scalars)
            if self.scalars and self.chance(0.2)
            else f"e{len(self.scalars)}"
        )
        operation = self.pick("sum", "min", "max")
        scale = "/1000" if operation == "sum" else ""
        self.statements.append(f"reduce {name} = {operation}({self.term()}{scale}){self.where()}")
        if name not in self.scalars:
            self.scalars.append(name)

    def stop(self):
        conditions = [f"{name} > 0.123" for name in self.scalars]
        self.statements.append(f"stop if {self.pick('t == 1', *conditions)}")

    def block(self, depth):
        self.equation()
        for _ in range(self.pick(1, 2, 4) if depth == 0 else self.pick(0, 1, 2)):
            kinds = [self.equation] * 3 + [self.inject, self.sample]
            if self.iterates:
                kinds += [self.reduce, self.reduce, self.stop] + [None] * (2 - depth) * 2
            kind = self.pick(*kinds)
            if kind:
                kind()
                continue
            self.statements.append(f"repeat {self.pick(0, 2, 3, 'one')} {{")
            self.block(depth + 1)
            self.statements.append("}")

    def write(self):
        self.grid()
        self.fields()
        self.block(0)
        flags = ["--shape", ",".join(map(str, self.shape.values()))]
        if self.chance(0.5):
            flags.append("--keep-pad")
        if self.chance(0.25):
            flags += ["--steps", f"{self.pick(1, 2)}:{self.steps}"]
        if self.chance(0.4):
            flags += ["--cire-mode", self.pick("x|y|z", "1pass", "x|y|z,x|y|z")]
        older = [name + self.old for name, order in self.orders.items() if order == 2]
        outputs = [*self.orders, *older, *self.points, *self.scalars]
        text = "\n".join([*self.declarations, "", *self.statements, ""])
        return Workflow(text, flags, self.inputs, outputs, len(self.axes))


def random_workflow(seed):
    return Writer(seed).write()


def with_time_tiles(workflow, run):
    """The program with a plan that tiles every step, or None if it can have none."""
    kernels = run(workflow.text, *workflow.flags, verb="explain").summary["kernels"]
    planned = [kernel["name"] for kernel in kernels if kernel["plan"]]
    if workflow.axes == 1 or not planned:
        return None
    last = "xyz"[workflow.axes - 1]
    text = (
        f"{workflow.text}plan {planned[0]} {{\n  vectorize({last})\n  skew(steps=3, x=5, y=9)\n}}\n"
    )
    result = run.attempt(text, *workflow.flags, verb="explain")
    assert result.status == 0 or "cannot be tiled" in result.errors, result.errors
    return text if result.status == 0 else None
