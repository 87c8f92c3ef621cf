"""Compiles and runs one phase, with a program for each layout that its data has needed."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import lamina
from lamina.devito import _boxes, _writer
from lamina.devito._arguments import Arguments
from lamina.devito._errors import too_late_to_refuse, unsupported
from lamina.devito._layout import Inspector, Layout
from lamina.devito._options import Options
from lamina.devito._phases import Phase
from lamina.devito._positions import Locator, Positions
from lamina.devito._scope import Context
from lamina.devito._statement import Points
from lamina.devito._summary import Figures
from lamina.devito._transfer import Transfer, staged_bytes

# A run that must convert its frames or rows is cut into parts of about this size.
_MOST_STAGED_BYTES = 1 << 27


@dataclass(frozen=True)
class Compiled:
    program: _writer.Program
    operator: lamina.Operator

    def explain(self) -> str:
        shape = _boxes.shape(self.program.layout.extent)
        return self.operator.explain(shape=shape, inputs=self.program.bounds)


class Runner:
    def __init__(
        self, phase: Phase, context: Context, options: Options, shape: tuple[int, ...]
    ) -> None:
        self.phase = phase
        self.latest: Compiled | None = None
        self._context = context
        self._options = options
        self._inspector = Inspector(phase, context.views, shape)
        self._locate = Locator(context.symbols, options.substituted())
        self._compiled: dict[Layout, Compiled | str] = {}

    def _compile(self, layout: Layout, arguments: Arguments, options: Options) -> Compiled:
        program = _writer.Writer(self.phase, self._context, layout, options).program(arguments)
        operator = lamina.compile(program.general_text, options.target, emulate=options.emulate)
        return Compiled(program, operator)

    def _try(self, layout: Layout, arguments: Arguments) -> Compiled | str:
        """Gives the diagnostic if Lamina refuses the equations, and raises if the options."""
        options = self._options
        try:
            return self._compile(layout, arguments, options)
        except lamina.InputError as error:
            refusal = error
        try:
            plain = replace(options, modes=(), flags={}, target="reference", emulate=False)
            self._compile(layout, arguments, plain)
        except lamina.InputError as error:
            return str(error)
        raise refusal

    def prepare(
        self, arguments: Arguments, steps: range
    ) -> tuple[Compiled, Mapping[Points, Positions | None]]:
        sets = dict.fromkeys(statement.points for statement in self.phase.sparse)
        positions = {points: self._locate(points, arguments) for points in sets}
        # Lamina refuses a divisor that is zero outside, but not in the enlarged grid.
        for layout in self._inspector.layouts(arguments, steps, positions):
            if layout not in self._compiled:
                self._compiled[layout] = self._try(layout, arguments)
            if isinstance(found := self._compiled[layout], Compiled):
                self.latest = found
                return found, positions
        raise unsupported(f"these equations, whose program it refuses:\n{found}")

    def _parts(self, steps: range, step_bytes: float) -> Iterator[range]:
        fitting = int(_MOST_STAGED_BYTES / step_bytes) if step_bytes else len(steps)
        length = max(fitting, self.phase.period)
        for first in range(0, len(steps), length)[:: self.phase.direction]:
            yield steps[first : first + length]

    def run(self, arguments: Arguments, steps: range, *, check_finite: bool) -> list[Figures]:
        """UnsupportedError means that nothing has been changed."""
        compiled, positions = self.prepare(arguments, steps)
        program, context = compiled.program, self._context
        figures: list[Figures] = []
        for part in self._parts(steps, staged_bytes(program, self.phase, context, positions)):
            transfer = Transfer(program, self.phase, context, arguments, part, positions)
            with too_late_to_refuse(bool(figures)):
                figures.append(transfer.run(compiled.operator, check_finite=check_finite).summary)
        return figures
