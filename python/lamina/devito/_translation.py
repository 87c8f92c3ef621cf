"""An operator's equations, ready to run on Lamina."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any

from devito.exceptions import InvalidArgument

from lamina.devito import _evaluation, _order, _phases, _schedule
from lamina.devito._arguments import Arguments, Binder
from lamina.devito._equations import Translator
from lamina.devito._errors import too_late_to_refuse, unsupported
from lamina.devito._indices import Integers
from lamina.devito._options import Options
from lamina.devito._runner import Runner
from lamina.devito._scope import Context
from lamina.devito._steps import Clock, bound_names
from lamina.devito._summary import Figures
from lamina.devito._symbols import Symbols
from lamina.devito._views import Views

_ONCE = range(1)
_MOST_KEPT = 64


@dataclass(frozen=True)
class Variant:
    """The programs for one choice of sizes, bounds, factors and integers in indices."""

    runners: list[Runner]
    clock: Clock | None


class Translation:
    def __init__(self, expressions: Any, options: Options, original: Callable[[], Any]) -> None:
        """`original` builds Devito's own operator."""
        self._options = options
        self._original = original
        self._equations = _evaluation.evaluate(expressions, options.interp_mode)
        self._symbols = symbols = Symbols(self._equations)
        self._binder = Binder(symbols, options.substituted())
        self._binder.names.update(*bound_names(symbols))
        self._variants: dict[Hashable, Variant] = {}
        self._consulted: frozenset[str] = frozenset()

        # Whatever is wrong with the equations or the options shows now, not at the first call.
        try:
            arguments = self._binder.bind({}, allocate=False)
        except InvalidArgument as error:
            raise unsupported(f"functions that do not fit together: {error}") from None
        self.latest = self._variant(arguments).runners
        for runner in self.latest:
            runner.prepare(arguments, range(0))

    def _key(self, arguments: Arguments) -> Hashable:
        symbols = self._symbols
        return (
            arguments.shape,
            *(arguments.arrays[name].shape for name in symbols.functions),
            *(
                arguments.arrays[n].shape[f.is_SparseTimeFunction : -1]
                for n, f in symbols.sparse.items()
            ),
            *(d.functions.data.tobytes() for d in symbols.dimensions if d.is_MultiSub),
            frozenset((name, arguments.scalars.get(name)) for name in self._consulted),
        )

    def _variant(self, arguments: Arguments) -> Variant:
        if (known := self._variants.get(self._key(arguments))) is None:
            shapes = {name: array.shape for name, array in arguments.arrays.items()}
            context = Context(
                self._symbols, Integers(arguments.scalars), shapes, Views(), {}, set()
            )
            known = self._translate(context, arguments.shape)
            self._consulted |= context.integers.consulted
            if len(self._variants) >= _MOST_KEPT:
                self._variants = {}
            self._variants[self._key(arguments)] = known
        return known

    def _translate(self, context: Context, shape: tuple[int, ...]) -> Variant:
        pieces = Translator(context, shape).translate(self._equations)
        runs = [list(run) for _, run in groupby(pieces, lambda p: p.statement.timing.is_timed)]
        if sum(run[0].statement.timing.is_timed for run in runs) > 1:
            raise unsupported("an equation that has no time dimension between two that have")
        phases = [_order.checked(run, context) for run in runs]
        phases = [_phases.leave_sums_to_host(phase, context.views) for phase in phases]
        _schedule.check(pieces, self._equations, context, self._original)
        options = self._options
        # A tuple's entries count the clusters of the time loop, if there is one.
        outside = replace(options, modes=()) if len(options.modes) > 1 else options
        runners = [
            Runner(phase, context, options if phase.is_timed or len(runs) == 1 else outside, shape)
            for phase in phases
        ]
        clocks = (Clock(phase, context, self._original) for phase in phases if phase.is_timed)
        return Variant(runners, next(clocks, None))

    def apply(self, keywords: Mapping[str, Any], *, check_finite: bool) -> list[list[Figures]]:
        """Gives each phase's figures. UnsupportedError means that nothing has been changed."""
        given = {name: value for name, value in keywords.items() if value is not None}
        self._binder.check_names(given)
        arguments = self._binder.bind(given)
        variant = self._variant(arguments)
        steps = variant.clock.steps(given, arguments) if variant.clock else _ONCE
        if missing := self._symbols.scalars.keys() - arguments.scalars.keys():
            raise InvalidArgument(f"no value was found for '{min(missing)}'")
        if variant.clock:
            variant.clock.check(steps, arguments)

        self.latest = variant.runners
        work = [(r, steps if r.phase.is_timed else _ONCE) for r in variant.runners]
        work = [(runner, steps) for runner, steps in work if steps]
        for runner, steps in work[1:]:
            runner.prepare(arguments, steps)
        figures: list[list[Figures]] = []
        for runner, steps in work:
            with too_late_to_refuse(bool(figures)):
                figures.append(runner.run(arguments, steps, check_finite=check_finite))
        return figures
