"""The range of Devito's time loop."""

from collections.abc import Callable, Mapping
from typing import Any

from devito.exceptions import InvalidArgument

from lamina.devito._arguments import TUNING, Arguments, whole_number
from lamina.devito._errors import unsupported
from lamina.devito._phases import Phase, accesses_of
from lamina.devito._scope import Context
from lamina.devito._statement import AtPoints, Timing
from lamina.devito._symbols import Symbols, has_factor
from lamina.devito._views import Array, Time


def bound_names(symbols: Symbols) -> tuple[list[str], list[str]]:
    """The keywords for the first step and for the last. Earlier ones win."""
    time, grid = symbols.space.time, symbols.space.grid
    if time is None:
        return [], []
    stepping = [d for d in symbols.dimensions if d.is_Stepping]
    stepping += [] if grid is None else [grid.stepping_dim]
    firsts = [*(t.min_name for t in stepping), time.min_name]
    return firsts, [*(n for t in stepping for n in (t.name, t.max_name)), time.max_name, time.name]


class Clock:
    def __init__(self, phase: Phase, context: Context, devito_operator: Callable[[], Any]) -> None:
        symbols, views = context.symbols, context.views
        time = symbols.space.time
        self._first, self._last = time.min_name, time.max_name
        self._first_names, self._last_names = bound_names(symbols)
        self._devito_operator = devito_operator

        # For whatever stores all its levels: when it is used, its period and those levels.
        self._stored: dict[tuple[str, Timing, int], set[int]] = {}
        every = {0}
        for statement in phase.statements:
            found = [(views[a.name], a.level) for a in accesses_of(statement)]
            every |= {level or 0 for _, level in found}
            stored = [(v.source, v.period, n or 0) for v, n in found if v.time is Time.FRAMES]
            if isinstance(statement, AtPoints):
                values = statement.points.values
                if values.name and values.level is not None:
                    every.add(values.level)
                    stored.append((values.name, 1, values.level))
            for name, period, level in stored:
                self._stored.setdefault((name, statement.timing, period), set()).add(level)
        self._lowest, self._highest = min(every), max(every)

        timed = {
            name: function.dimensions[0]
            for name, function in (symbols.functions | symbols.sparse).items()
            if any(symbols.space.is_time(d) and not d.is_Stepping for d in function.dimensions)
        }
        self._subsampled = {name for name, dimension in timed.items() if dimension.is_Conditional}
        factors = filter(has_factor, symbols.dimensions)
        self._is_usual = (
            not context.irregular
            and timed.keys() == {name for name, _, _ in self._stored}
            and all(context.integers.factor(d) == d.factor_data for d in factors)
        )

    def _usual_last(self, arrays: Mapping[str, Array]) -> int:
        names = (name for name, _, _ in self._stored if name not in self._subsampled)
        sizes = {name: len(arrays[name]) for name in names}
        if len(set(sizes.values())) > 1:
            listed = ", ".join(f"'{name}' has {size}" for name, size in sizes.items())
            raise InvalidArgument(f"give '{self._last}', since the steps differ: {listed}")
        if sizes:
            return max(sizes.values()) - 1 - self._highest
        if not self._stored:
            raise InvalidArgument(f"no value was found for '{self._last}'")
        return min(len(arrays[name]) * period for name, _, period in self._stored) - 1

    def _ends(self, given: Mapping[str, Any], arrays: Mapping[str, Array]) -> tuple[int, int]:
        firsts = [whole_number(name, given[name]) for name in self._first_names if name in given]
        lasts = [whole_number(name, given[name]) for name in self._last_names if name in given]
        if self._is_usual or (firsts and lasts):
            first = firsts[0] if firsts else -self._lowest
            return first, lasts[0] if lasts else self._usual_last(arrays)
        # Its defaults for shifted and windowed snapshots follow no simple rule.
        plain = {n: v for n, v in given.items() if n != "nthreads" and not TUNING.fullmatch(n)}
        theirs = self._devito_operator().arguments(**plain)
        if theirs.get(self._first) is None or theirs.get(self._last) is None:
            raise unsupported(f"a time loop whose bounds are not '{self._last}' and the like")
        return int(theirs[self._first]), int(theirs[self._last])

    def steps(self, given: Mapping[str, Any], arguments: Arguments) -> range:
        """Also adds the bounds to the scalars."""
        first, last = self._ends(given, arguments.arrays)
        if last < first - 1:
            raise InvalidArgument(f"'{self._last}' is {last}, below '{self._first}' at {first}")
        arguments.scalars.update({self._first: first, self._last: last})
        return range(first, last + 1)

    def check(self, steps: range, arguments: Arguments) -> None:
        for (name, timing, period), levels in self._stored.items():
            due, size = timing.due(steps, arguments.scalars), len(arguments.arrays[name])
            if len(due) and due[0] // period + min(levels) < 0:
                raise InvalidArgument(
                    f"'{self._first}' is {steps.start}, before the start of '{name}'"
                )
            if len(due) and due[-1] // period + max(levels) >= size:
                raise InvalidArgument(
                    f"'{self._last}' is {steps.stop - 1}, past the {size} levels of '{name}'"
                )
        if steps.start < 0:
            raise unsupported(f"a negative '{self._first}'")
