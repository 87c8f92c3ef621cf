"""The loops that Devito puts around one equation, and those that are written out here.

Lamina sweeps its own axes and time. A loop over any other dimension, such as frequencies or
the parts of a SubDomainSet, becomes one statement for each of its passes.
"""

import itertools
import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import sympy

from lamina.devito._errors import unsupported
from lamina.devito._evaluation import Equation
from lamina.devito._indices import Integers
from lamina.devito._mentions import Mentions, parts_of
from lamina.devito._space import Space, root_of

_MOST_PASSES = 512


@dataclass(frozen=True)
class Pass:
    places: Mapping[str, int]  # By the names of the dimensions' roots.
    part: int = 0  # Of a SubDomainSet.


@dataclass(frozen=True)
class Loops:
    axes: tuple[Any, ...]  # The dimension that sweeps each axis, or None.
    others: tuple[Any, ...]
    conditionals: frozenset[Any]
    is_timed: bool
    reduces: bool  # Whether the sweep makes one value.

    @property
    def swept(self) -> list[int]:
        """The axes that have a loop."""
        return [axis for axis, d in enumerate(self.axes) if d is not None]

    @property
    def has_any(self) -> bool:
        """Whether there is a loop besides time's."""
        return bool(self.others or self.swept)

    @property
    def parts(self) -> Any:
        """The function that has the bounds of a SubDomainSet, if there is one."""
        every = (d for d in (*self.axes, *self.others) if d is not None)
        return next((d.functions for d in every if d.is_MultiSub), None)


def extent(dimension: Any, integers: Integers, part: int = 0) -> tuple[int, int]:
    root = root_of(dimension)
    is_nested = dimension.is_AbstractSub and dimension.parent is root
    if root.is_Custom or not (dimension is root or is_nested):
        raise unsupported(f"a loop over the {type(dimension).__name__} '{dimension}'")
    begin, end = integers[root.min_name], integers[root.max_name] + 1
    if dimension is root:
        return begin, end
    if dimension.is_MultiSub:
        if dimension.implicit_dimension is None:
            raise unsupported(f"the MultiSubDimension '{dimension}'")
        bounds = np.asarray(dimension.functions.data)[part]
        left, right = (int(bounds[i]) for i in dimension.bounds_indices)
        return begin + left, max(end - right, begin + left)
    left, right = map(integers.whole, dimension.thickness)
    if not 0 <= min(left, right) <= max(left, right) <= integers[root.size_name]:
        raise unsupported(f"the SubDimension '{dimension}', whose thickness exceeds the grid")
    if dimension.is_left:
        return begin, begin + left
    return (end - right, end) if dimension.is_right else (begin + left, end - right)


def _check_conditional(dimension: Any) -> None:
    parent = root_of(dimension) if root_of(dimension) is dimension else dimension.parent
    is_nested = parent is not dimension and parent.is_Conditional
    is_odd_factor = dimension.factor is not None and (parent is dimension or parent.is_Stepping)
    if is_nested or is_odd_factor:
        raise unsupported(f"the parent of the ConditionalDimension '{dimension}'")
    if dimension.indirect or dimension.relation is not sympy.And:
        raise unsupported(f"the ConditionalDimension '{dimension}', with 'indirect' or 'relation'")


def _swept(equation: Equation, space: Space) -> dict[str, Any]:
    """The dimension of each loop but time's, by the name of its root."""
    inner = {} if equation.subdomain is None else equation.subdomain.dimension_map
    functions = equation.mentions.functions.values()
    # Devito moves a function that is defined on a SubDomain onto the equation's.
    moved = {d for f in functions if f._is_on_subdomain for d in f.dimensions if d.is_Sub}
    found: dict[str, Any] = {}
    for dimension in equation.mentions.dimensions:
        is_point = equation.sparse is not None and dimension is equation.sparse._sparse_dim
        if dimension.is_Conditional or is_point or space.is_time(dimension):
            continue
        root = root_of(dimension)
        loop = inner.get(root, dimension) if dimension is root or dimension in moved else dimension
        if found.setdefault(root.name, loop) != loop:
            raise unsupported(f"'{found[root.name]}' and '{loop}' in one equation")
    return found


def find_loops(equation: Equation, space: Space, target_axes: set[int] | None) -> Loops:
    """`target_axes` are a Symbol's, if it has a value at each point already."""
    dimensions = equation.mentions.dimensions
    conditionals = frozenset(d for d in dimensions if d.is_Conditional)
    for dimension in conditionals:
        _check_conditional(dimension)
    is_timed = any(map(space.is_time, dimensions))
    if any(d.is_AbstractSub and space.is_time(d) for d in dimensions):
        raise unsupported("a SubDimension of time")
    swept = _swept(equation, space)
    for conditional in conditionals:
        # Devito does not move these onto the subdomain, but nests one more loop.
        for inner in Mentions().add(conditional).dimensions:
            if not inner.is_Conditional and swept.get(root_of(inner).name, inner) != inner:
                raise unsupported(f"'{conditional}', which names '{inner}', on a SubDomain")
    axes = [swept.pop(d.name, None) for d in space.dimensions]
    if equation.sparse is not None:
        moved = {} if equation.subdomain is None else equation.subdomain.dimension_map
        wanted = [moved.get(d, d) for d in space.dimensions]
        odd = [d for d, w in zip(axes, wanted, strict=True) if d is not None and d != w]
        if odd:
            raise unsupported(f"the Dimension '{odd[0]}' at the points of '{equation.sparse.name}'")
        outer = tuple(sorted(swept.values(), key=str))
        return Loops(tuple(wanted), outer, conditionals, is_timed, reduces=False)

    looped = {axis for axis, d in enumerate(axes) if d is not None}
    if not equation.target.is_Symbol:
        target_axes = looped.intersection(map(space.axis, _subscripted(equation.target)))
    elif equation.combination is None:
        target_axes = looped
    reduces = equation.combination is not None and bool(looped) and not target_axes
    others = list(swept.values())
    for axis in sorted(looped - (target_axes or set())) if not reduces else ():
        others.append(axes[axis])
        axes[axis] = None
    others.sort(key=lambda d: d.name)
    return Loops(tuple(axes), tuple(others), conditionals, is_timed, reduces)


def _subscripted(access: Any) -> Iterator[Any]:
    for index in access.indices if access.is_Indexed else access.args:
        yield from own_dimensions(sympy.sympify(index))


def own_dimensions(index: Any) -> list[Any]:
    """Without those that only the conditions of others name."""
    if getattr(index, "is_Dimension", False):
        return [index]
    return [d for part in parts_of(index) for d in own_dimensions(part)]


def passes(loops: Loops, integers: Integers) -> list[Pass]:
    found: list[Pass] = []
    for part in range(1 if loops.parts is None else loops.parts.shape[0]):
        ranges = {root_of(d).name: range(*extent(d, integers, part)) for d in loops.others}
        if len(found) + math.prod(map(len, ranges.values())) > _MOST_PASSES:
            over = f"'{loops.others[0]}'" if loops.others else f"the parts of '{loops.parts.name}'"
            raise unsupported(f"a loop over {over} with more than {_MOST_PASSES} passes")
        for places in itertools.product(*ranges.values()):
            found.append(Pass(dict(zip(ranges, places, strict=True)), part))
    return found
