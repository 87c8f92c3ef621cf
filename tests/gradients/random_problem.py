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
    def __init__(self, seed, axes):
        super().__init__(seed)
        self.axes = "xyz"[: axes or self.pick(1, 1, 2, 2, 2, 3)]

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

    def point_set(self):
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


def random_problem(seed, axes=None):
    writer = _Writer(seed, axes)
    workflow = writer.write()
    arguments = {"inputs": dict(workflow.inputs), "shape": list(writer.shape.values())}
    arguments["keep_pad"] = "--keep-pad" in workflow.flags
    if "--steps" in workflow.flags:
        arguments["steps"] = range(1, writer.steps)
    # An injection is refused between two samples of its set, or in a repeat with one.
    lines = workflow.text.splitlines()
    for name in writer.points:
        samples = [i for i, line in enumerate(lines) if line.startswith(f"sample {name} ")]
        if len(samples) > 1 or (samples and "repeat" in workflow.text):
            lines = [
                re.sub(rf"(inject .*\+=) .*\b{name}\b.*", rf"\1 {name}*0.2", line) for line in lines
            ]
    older = [name for name in workflow.outputs if "." in name]
    for name in older:
        if writer.chance(0.4):
            arguments["inputs"][name] = writer.numbers.uniform(-1, 1, arguments["shape"])
    # A change of `m` would cross the corner of its harmonic average at zero.
    if "m" not in arguments["inputs"] or writer.chance(0.5):
        arguments["inputs"]["m"] = writer.numbers.uniform(0.5, 1, arguments["shape"])
    if writer.points and writer.chance(0.25):
        arguments["resample"] = {writer.pick(*writer.points): writer.pick(0.3, 1.0)}
    inputs = [*writer.orders, *older, *writer.points, "gain", "bias"]
    wrt = [name for name in inputs if writer.chance(0.6)] or ["gain"]
    if "us" in wrt and "us" not in arguments["inputs"] and "gain" in wrt:
        wrt.remove("gain")
    wrt += writer.tables
    outputs = [name for name in workflow.outputs if writer.chance(0.6)] or ["u"]
    return Problem("\n".join(lines), arguments, wrt, outputs)
