"""Random workflows that are not linear, with inputs of every kind to differentiate by."""

import re
import warnings
from dataclasses import dataclass

import lamina
from random_workflow import Writer


@dataclass
class Problem:
    text: str
    arguments: dict
    wrt: list
    outputs: list

    def compile(self, target="cpu", **options):
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", lamina.ProgramWarning)
            return lamina.compile(self.text, target, emulate=target == "cuda", **options)


class _Writer(Writer):
    def __init__(self, seed, axes, least):
        super().__init__(seed)
        self.axes = "xyz"[: axes or self.pick(1, 1, 2, 2, 2, 3)]
        self.arrays, self.least = [], least
        self.mirrors = self.chance(0.75)

    def sides(self):
        """Some are shorter than the stencils that reach past their ends."""
        return [
            max(self.pick(1, 2, 3), self.least.get(axis, 1)) if self.chance(0.25) else side
            for axis, side in zip(self.axes, super().sides(), strict=True)
        ]

    def fields(self):
        self.declarations += ["param gain = 0.7", "param bias = 0.2 + gain**2"]
        super().fields()
        self.declarations.append(f"field k({self.outside()}) = bias/(2 + m**2) + gain*a.dx + u/5")
        self.orders["k"] = 0

    def pattern(self, axes):
        return self.pick("", "gain*") + super().pattern(axes)

    def term(self, target=None):
        first, second = super().term(target), super().term(target)
        return self.pick(
            first,
            first,
            f"gain*{first}",
            f"k*{first} + bias",
            f"tanh({first})*({second})",
            f"sqrt(1 + ({first})**2)/2",
            f"({first})/(2 + cos({second}))",
            f"max({first} + 0.0123, {second})",
            f"where({first} > 0.0123, sqrt(1 + {first}), abs({second} + 0.0234))",
            f"sin({first}).d{self.pick(*self.axes)}",
        )

    def equation(self):
        super().equation()
        if self.chance(0.3):
            target, value = self.statements.pop().split(" = ")
            value, on, region = value.partition(" on ")
            divisor = self.pick("2 + sin(k)", "1 + gain*a**2")
            self.statements.append(f"{target} = ({value})/({divisor}){on}{region}")

    def point_set(self):
        if self.points and self.chance(0.4):
            return self.points[-1]
        name = super().point_set()
        self.declarations[-1] = self.declarations[-1].replace("= cos(t)", "= cos(gain*t)")
        return name

    def inject(self):
        target = self.target(self.pick(*self.injectable))
        points = self.point_set()
        value = self.pick(
            f"{points}*0.2",
            f"{points}*a*gain",
            f"sin({points}*k)",
            f"{points}*({Writer.term(self, target)})",
        )
        self.statements.append(f"inject {target} += {value}")

    def sample(self):
        super().sample()
        points = self.statements[-1].split()[1]
        if self.chance(0.2) and "us" not in self.statements[-1] and not self.scalars:
            self.statements.append(f"sample {points} += gain*u")

    def reduce(self):
        super().reduce()
        if self.chance(0.4):
            name, scalar = f"w{len(self.arrays)}", self.pick(*self.scalars)
            other = "wobble" if "wobble" in self.tables else scalar
            self.arrays.append(name)
            self.declarations.append(f"array {name}(shape=(3,), dtype=float64) = gain + i0")
            self.statements.append(
                f"nest to_{name}(i=2) {{ {name}[i + 1] = sin({name}[i]*{scalar}) + {other}/3 }}"
            )


def _write(seed, axes):
    """A short axis grows as far as a mirror, or the region of a `min` or `max`, needs."""
    least = {}
    while True:
        writer = _Writer(seed, axes, least)
        workflow = writer.write()
        # A point that went on past the middle of a short axis would leave it.
        workflow.text = workflow.text.replace("*t/4,", "*tanh(t/4),")
        if not writer.mirrors:
            workflow.text = re.sub(r"\b(odd|even)\b", "edge", workflow.text)
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore", lamina.ProgramWarning)
                lamina.compile(workflow.text, "reference").run(steps=0, outputs=[])
        except lamina.InputError as refusal:
            if found := re.search(r"(?s)mirrored along (.).*at least (\d+)", str(refusal)):
                least[found[1]] = int(found[2]) - sum(writer.pad[found[1]])
            else:
                assert "is empty" in str(refusal) and min(writer.shape.values()) < 14
                least = dict.fromkeys(writer.axes, 14)
        else:
            return writer, workflow


def random_problem(seed, axes=None):
    writer, workflow = _write(seed, axes)
    arguments = {"inputs": dict(workflow.inputs), "shape": list(writer.shape.values())}
    arguments["keep_pad"] = "--keep-pad" in workflow.flags
    if "--steps" in workflow.flags:
        arguments["steps"] = range(1, writer.steps)
    older = [name for name in workflow.outputs if "." in name]
    for name in older:
        if writer.chance(0.4):
            arguments["inputs"][name] = writer.numbers.uniform(-1, 1, arguments["shape"])
    # A change of `m` would cross the corner of its harmonic average at zero.
    if "m" not in arguments["inputs"] or writer.chance(0.5):
        arguments["inputs"]["m"] = writer.numbers.uniform(0.5, 1, arguments["shape"])
    if writer.points and writer.chance(0.25):
        arguments["resample"] = {writer.pick(*writer.points): writer.pick(0.3, 1.0)}
    inputs = [*writer.orders, *older, *writer.points, *writer.arrays, "gain", "bias"]
    wrt = [name for name in inputs if writer.chance(0.6)] or ["gain"]
    wrt += writer.tables
    outputs = [name for name in [*workflow.outputs, *writer.arrays] if writer.chance(0.6)]
    return Problem(workflow.text, arguments, wrt, outputs or ["u"])
