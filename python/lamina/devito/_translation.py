"""An operator's equations, ready to run on Lamina."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from devito.exceptions import InvalidArgument

from lamina.devito import _boxes, _equations, _phases
from lamina.devito._arguments import Binder
from lamina.devito._boxes import Box
from lamina.devito._errors import UnsupportedError
from lamina.devito._indices import bound_values
from lamina.devito._options import Options
from lamina.devito._runner import Runner
from lamina.devito._statement import Sampling
from lamina.devito._steps import Clock
from lamina.devito._symbols import Symbols

_ONCE = range(1)


class Translation:
    def __init__(self, expressions: Any, options: Options) -> None:
        self._options = options
        self._evaluated = _equations.evaluate(expressions, options.interp_mode)
        self._symbols = symbols = Symbols(_equations.find_grid(self._evaluated))
        self._runners: dict[tuple[tuple[int, ...], Box], list[Runner]] = {}
        shape = tuple(map(int, symbols.grid.shape))
        self.latest = self._translate(shape, _boxes.whole(shape))

        phases = [runner.phase for runner in self.latest]
        written = {name for phase in phases for name in phase.written}
        written |= {s.points.owner for p in phases for s in p.sparse if isinstance(s, Sampling)}
        self._binder = Binder(symbols, written, options.substituted())
        self._clock = next((Clock(phase, symbols) for phase in phases if phase.is_timed), None)
        self._binder.names |= self._clock.names if self._clock else set()

        # Whatever is wrong with the equations or the options shows now, not at the first call.
        arguments = self._binder.bind({}, allocate=False)
        for runner in self.latest:
            runner.prepare(arguments, range(0))

    def _translate(self, shape: tuple[int, ...], bounds: Box) -> list[Runner]:
        if (shape, bounds) not in self._runners:
            symbols, options = self._symbols, self._options
            translate = _equations.Translator(symbols, bound_values(symbols.grid, shape, bounds))
            phases = _phases.group(list(map(translate, self._evaluated)), symbols)
            # A tuple's entries count the clusters of the time loop, if there is one.
            outside = replace(options, modes=()) if len(options.modes) > 1 else options
            self._runners[shape, bounds] = [
                Runner(
                    phase,
                    symbols,
                    options if phase.is_timed or len(phases) == 1 else outside,
                    shape,
                )
                for phase in phases
            ]
        return self._runners[shape, bounds]

    def apply(self, keywords: Mapping[str, Any]) -> list[dict[str, Any]]:
        """Gives each phase's figures. UnsupportedError means that nothing has been changed."""
        given = {name: value for name, value in keywords.items() if value is not None}
        self._binder.check_names(given)
        arguments = self._binder.bind(given)
        steps = _ONCE
        if clock := self._clock:
            steps = clock.steps(given, arguments.arrays)
            arguments.scalars.update(
                {clock.first_name: steps.start, clock.last_name: steps.stop - 1}
            )
        if missing := self._symbols.scalars.keys() - arguments.scalars.keys():
            raise InvalidArgument(f"no value was found for '{min(missing)}'")

        self.latest = self._translate(arguments.shape, arguments.bounds)
        work = [(r, steps if r.phase.is_timed else _ONCE) for r in self.latest]
        work = [(runner, steps) for runner, steps in work if steps]
        for runner, steps in work[1:]:
            runner.prepare(arguments, steps)
        figures = []
        for runner, steps in work:
            try:
                figures.append(runner.run(arguments, steps))
            except UnsupportedError as error:
                if figures:
                    raise RuntimeError(f"{error}, after earlier equations had run") from None
                raise
        return figures
