"""Chooses which of Devito's dimensions are Lamina's axes, and which one is time."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import devito

from lamina.devito._errors import unsupported
from lamina.devito._evaluation import Equation

_MOST_AXES = 3


@dataclass(frozen=True)
class Space:
    """Dimensions are known by the names of their roots, as in the arguments of `apply`."""

    dimensions: tuple[Any, ...]
    time: Any  # None if nothing names it.
    grid: Any  # None unless the axes are those of a Grid.

    @property
    def rank(self) -> int:
        return len(self.dimensions)

    def axis(self, dimension: Any) -> int | None:
        names = [d.name for d in self.dimensions]
        name = root_of(dimension).name
        return names.index(name) if name in names else None

    def is_time(self, dimension: Any) -> bool:
        return self.time is not None and root_of(dimension).name == self.time.name


def root_of(dimension: Any) -> Any:
    """A ConditionalDimension or a CustomDimension may have no parent."""
    parent = dimension.parent if dimension.is_Derived else None
    return root_of(parent) if getattr(parent, "is_Dimension", False) else dimension


def whole_grid(function: Any) -> Any:
    grid = getattr(function, "grid", None)
    return grid.root if grid is not None and grid.is_SubDomain else grid


def _time(functions: Sequence[Any], dimensions: Sequence[Any]) -> Any:
    found = [root_of(f.time_dim) for f in functions if getattr(f, "is_TimeFunction", False)]
    found += [root for d in dimensions if (root := root_of(d)).is_Time]
    if len({d.name for d in found}) > 1:
        raise unsupported(f"the time dimensions {sorted({d.name for d in found})} together")
    return next(iter(found), None)


def find_space(equations: Sequence[Equation]) -> Space:
    """Any other dimensions will have their loops written out."""
    functions = [f for equation in equations for f in equation.mentions.functions.values()]
    if not functions:
        raise unsupported("an operator that names no Function")
    time = _time(functions, [d for equation in equations for d in equation.mentions.dimensions])
    grids = [grid for function in functions if (grid := whole_grid(function)) is not None]
    if any(grid.distributor.is_parallel for grid in grids):
        raise unsupported("a Grid that is distributed with MPI")
    grid = max(grids, key=lambda grid: grid.dim, default=None)

    def roots(owner: Any) -> list[Any]:
        found = {root.name: root for root in map(root_of, owner.dimensions)}
        return [root for name, root in found.items() if time is None or name != time.name]

    axes = roots(grid) if grid is not None else []
    used = {root.name for function in functions for root in roots(function)}
    if all(d.name not in used for d in axes) and all(e.sparse is None for e in equations):
        looped = {root_of(d).name for equation in equations for d in equation.mentions.dimensions}
        axes = max(([d for d in roots(f) if d.name in looped] for f in functions), key=len)
        grid = None
    return Space(tuple(axes[-_MOST_AXES:]) or (devito.Dimension("lone_point"),), time, grid)
