"""Random programs whose waves start small, and meet padding, layers, mirrors and periodic edges."""

import random

from random_workflow import Workflow


class _Writer:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.axes = "xyz"[: self.pick(1, 2, 2, 2, 3, 3)]
        self.backward = self.chance(0.25)
        self.new, self.old = (".backward", ".forward")[:: 1 if self.backward else -1]
        self.lines, self.statements, self.outputs = [], [], []

    def pick(self, *choices):
        return self.random.choice(choices)

    def chance(self, probability):
        return self.random.random() < probability

    def grid(self):
        sides = {1: (150, 333), 2: (61, 96, 147), 3: (30, 43, 56)}[len(self.axes)]
        self.shape = {axis: self.pick(*sides) for axis in self.axes}
        self.pad = {axis: (self.pick(0, 5, 9), self.pick(0, 6, 16)) for axis in self.axes}
        pad = ", ".join(f"{axis}: {self.pad[axis]}" for axis in self.axes)
        self.steps = self.pick(4, 7, 12, 19)
        self.lines += [
            (
                f"grid(shape={tuple(self.shape.values())}, space_order={self.pick(2, 2, 4, 8)},"
                f" dtype={self.pick('float32', 'float64')}, pad={{{pad}}})"
            ),
            (
                f"time(dt=1, steps={self.steps},"
                f" direction={'backward' if self.backward else 'forward'})"
            ),
        ]

    def place(self):
        """Often next to an end."""
        return [
            self.pick(1 - self.pad[a][0], n + self.pad[a][1] - 3, self.random.randint(3, n - 4))
            + self.pick(0, 0.375)
            for a, n in self.shape.items()
        ]

    def blob(self):
        squares = " + ".join(
            f"({a} - {at})**2" for a, at in zip(self.axes, self.place(), strict=True)
        )
        return f"max(1 - ({squares})/{self.pick(1.5, 9)}, 0)"

    def outside(self):
        rules = ["zero", "edge", "odd", "even"]
        sides = [
            f"{a}: "
            + ("periodic" if self.chance(0.2) else f"{self.pick(*rules), self.pick(*rules)}")
            for a in self.axes
            if self.chance(0.4)
        ]
        return "outside={" + ", ".join(sides).replace("'", "") + "}"

    def declare(self, name, *options, default=0):
        self.lines.append(f"field {name}({', '.join(options)}) = {default}")
        self.outputs.append(name)

    def coefficient(self):
        along = self.pick(*self.axes)
        self.lines += [
            f"field c(outside=edge) = where(abs({along} - 20) < 3, 0, 0.7 + sin({along})/4)",
            f"field huge = 1e30*(2 + cos({along}))",
        ]

    def derivative(self, name):
        first, second = self.pick(*self.axes), self.pick(*self.axes)
        moved = ", ".join(f"{a}{self.pick('', '', '+1', '-3')}" for a in self.axes)
        return self.pick(
            f"{name}.laplace/12",
            f"c*{name}.d{first}/3",
            f"-(c*{name}.d{first}).d{second}/5",
            f"{name}[{moved}]/4",
            f"huge*{name}.d{first}2/1e31",
        )

    def memory(self, name, source):
        """A field on layers, and the term in which a sweep reads it."""
        across = self.pick(*self.axes)
        regions = []
        for side, bounds in enumerate([self.pick((0, 7), (None, 12)), (self.pick(-5, -17), None)]):
            if regions and self.chance(0.3):
                continue
            along = self.pick(*self.axes) if self.chance(0.15) else across
            regions.append(f"{name}_side{side}")
            self.lines.append(f"region {regions[-1]}({along}={bounds})")
        order = self.pick(0, 0, 1, 2)
        options = [f"on=({', '.join(regions)},)", f"time_order={order}"]
        self.declare(name, *options, *([self.outside()] if self.chance(0.2) else []))
        self.lines.append(f"field {name}_rate(axes={across}) = 0.9 - pad_{across}/3")
        target = name + (self.new if order else "")
        value = f"{name}_rate*{name}{self.old if order == 2 else ''} + {self.derivative(source)}"
        self.statements.append(f"{target} = {value}")
        return self.pick(target, target, name, f"{target}.d{across}/3")

    def update(self, name, order, source):
        terms = [f"0.8*{name}", self.derivative(source)]
        if order == 2:
            terms.append(f"-0.2*{name}{self.old}")
        for i in range(self.pick(0, 1, 2)):
            terms.append(self.memory(f"{name}_memory{i}", source))
        if self.chance(0.15):
            terms.append(f"{self.blob()}{self.pick('', '', '*cos(t)')}")
        value = " + ".join(terms)
        if self.chance(0.6):
            depth = self.pick(*(f"pad_{a}" for a in self.axes))
            damping = self.pick(depth, f"{depth}**2 + pad_{self.axes[-1]}", f"({depth}*c).dx**2")
            value = f"({value})/(1 + {damping})"
        self.statements.append(f"{name}{self.new} = {value}")

    def copy_into_region(self):
        """It reads the level that it writes, from beyond the region."""
        across = self.pick(*self.axes)
        width = self.pick(1, 3)
        shift = self.pick(width, 11, self.shape[across] - 5)
        moved = ", ".join(f"{a}+{shift}" if a == across else a for a in self.axes)
        self.lines.append(f"region rim({across}=(0, {width}))")
        self.statements.append(f"u{self.new} = u{self.new}[{moved}]/2 on rim")

    def points(self, name, count, default=""):
        places = [tuple(self.place()) for _ in range(count)]
        kind = self.pick("linear", "sinc")
        self.lines.append(f"points {name}(at={places}, interpolation={kind}){default}")

    def write(self):
        self.grid()
        self.coefficient()
        orders = {name: self.pick(1, 2) for name in ["u", "v"][: self.pick(1, 2)]}
        for name, order in orders.items():
            half = [f"staggered={self.pick(*self.axes)}"] if self.chance(0.25) else []
            default = self.blob() if self.chance(0.5) else 0
            self.declare(name, f"time_order={order}", self.outside(), *half, default=default)
        for name, order in orders.items():
            self.update(name, order, "u" + self.new if name == "v" else list(orders)[-1])
        self.points("src", self.pick(1, 2), f" = where(t < {self.pick(0, 2)}, 0, cos(t))")
        self.statements.append(f"inject u{self.new} += src*c")
        self.points("rec", 9)
        self.statements.append(f"sample rec = {self.pick(*self.outputs)}")
        if self.chance(0.3):
            self.declare("frames", f"save={self.pick(2, 3)}")
            self.statements.append("frames = u")
        flags = ["--keep-pad"]
        if self.chance(0.25):
            flags += ["--cire-mode", self.pick("x|y|z", "1pass")]
        if self.chance(0.4):
            self.copy_into_region()
        text = "\n".join([*self.lines, *self.statements, ""])
        return Workflow(text, flags, {}, [*self.outputs, "rec"], len(self.axes))


def random_wave(seed):
    return _Writer(seed).write()


def tolerance(wave):
    return 2e-4 if "float32" in wave.text else 1e-9
