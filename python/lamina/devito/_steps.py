"""The range of Devito's time loop."""

from collections.abc import Mapping
from typing import Any

from devito.exceptions import InvalidArgument

from lamina.devito._arguments import Array, whole_number
from lamina.devito._errors import unsupported
from lamina.devito._phases import Phase
from lamina.devito._symbols import Symbols, Time


class Clock:
    def __init__(self, phase: Phase, symbols: Symbols) -> None:
        time, t = symbols.grid.time_dim, symbols.grid.stepping_dim
        self.first_name, self.last_name = time.min_name, time.max_name
        self._first_names = (t.min_name, time.min_name)
        self._last_names = (t.name, t.max_name, time.max_name, time.name)
        self.names = {*self._first_names, *self._last_names}

        levels: dict[str, set[int]] = {}
        for name, found in (*phase.read.items(), *phase.written.items(), *phase.rows.items()):
            levels.setdefault(name, set()).update(found)
        every = {0}.union(*levels.values())
        self._lowest, self._highest = min(every), max(every)
        # For whatever stores all its levels: the lowest and the highest used, and the period.
        self._stored = {}
        for name, found in levels.items():
            dense = symbols.dense.get(name)
            if dense.time is Time.FRAMES if dense else symbols.sparse[name].is_SparseTimeFunction:
                self._stored[name] = (min(found), max(found), dense.period if dense else 1)
        self._subsampled = {
            name
            for name, dense in symbols.dense.items()
            if dense.function.dimensions[0].is_Conditional
        }

    def _default_last(self, arrays: Mapping[str, Array]) -> int:
        sizes = {name: len(arrays[name]) for name in self._stored if name not in self._subsampled}
        if len(set(sizes.values())) > 1:
            listed = ", ".join(f"'{name}' has {size}" for name, size in sizes.items())
            raise InvalidArgument(f"give '{self.last_name}', since the steps differ: {listed}")
        if sizes:
            return max(sizes.values()) - 1 - self._highest
        if not self._stored:
            raise InvalidArgument(f"no value was found for '{self.last_name}'")
        return min(len(arrays[name]) * period for name, (_, _, period) in self._stored.items()) - 1

    def steps(self, given: Mapping[str, Any], arrays: Mapping[str, Array]) -> range:
        firsts = [whole_number(name, given[name]) for name in self._first_names if name in given]
        lasts = [whole_number(name, given[name]) for name in self._last_names if name in given]
        first = firsts[0] if firsts else -self._lowest
        last = lasts[0] if lasts else self._default_last(arrays)
        if last < first - 1:
            raise InvalidArgument(
                f"'{self.last_name}' is {last}, below '{self.first_name}' at {first}"
            )
        for name, (lowest, highest, period) in self._stored.items() if last >= first else ():
            size = len(arrays[name])
            if first + lowest < 0:
                raise InvalidArgument(
                    f"'{self.first_name}' is {first}, before the start of '{name}'"
                )
            if last // period + highest >= size:
                raise InvalidArgument(
                    f"'{self.last_name}' is {last}, past the {size} levels of '{name}'"
                )
        if first < 0:
            raise unsupported(f"a negative '{self.first_name}'")
        return range(first, last + 1)
