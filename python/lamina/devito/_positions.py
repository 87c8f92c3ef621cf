"""Where Devito takes a sparse function's points to be, in cells."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from lamina.devito._arguments import Arguments
from lamina.devito._arithmetic import printed
from lamina.devito._boxes import Box
from lamina.devito._errors import unsupported
from lamina.devito._statement import Points
from lamina.devito._symbols import Symbols, component_dtype, has_gridpoints, is_integer
from lamina.devito._taps import Taps, find_taps, has_own_weights, sinc_weights
from lamina.devito._views import Array


@dataclass(frozen=True)
class Positions:
    cells: Array  # Points by axes.
    cover: Box  # The cells that they lie in.
    support: Box  # The samples that have a weight.
    guard: Box  # Devito ignores those beyond this.
    taps: Taps | None = None  # If so, the cells are its nodes.


def _span(lows: Array, highs: Array) -> Box:
    ends = zip(lows.min(0).tolist(), highs.max(0).tolist(), strict=True)
    return tuple((math.floor(low), math.ceil(high) + 1) for low, high in ends)


class Locator:
    def __init__(self, symbols: Symbols, subs: Mapping[str, Any]) -> None:
        self._symbols = symbols
        self._latest: dict[Points, tuple[object, Positions | None]] = {}
        # A substituted spacing leaves its reciprocal in the C code, with six digits in float32.
        self._reciprocals = [
            printed(1 / subs[symbol.name]) if symbol.name in subs else None
            for symbol in (dimension.spacing for dimension in symbols.space.dimensions)
        ]

    def _cells(self, points: Points, arguments: Arguments) -> Array:
        """Follows Devito's rounding, on which the cell of a point on a node depends."""
        function = self._symbols.sparse[points.owner]
        coordinates = arguments.coordinates[points.owner]
        if has_gridpoints(function):
            return coordinates.astype(np.float64)
        is_whole = is_integer(coordinates)
        dtype = component_dtype(function.grid) if is_whole else coordinates.dtype
        spacing = np.array(arguments.spacing, dtype)
        reciprocals = [
            float(usual) if known is None else known
            for known, usual in zip(self._reciprocals, 1 / spacing, strict=True)
        ]
        distance = coordinates.astype(dtype) - np.array(arguments.origin, dtype)
        if any(points.staggered):
            distance -= np.where(points.staggered, spacing / 2, 0).astype(dtype)
        cells = (distance * np.array(reciprocals)).astype(dtype).astype(np.float64)
        if has_own_weights(function):
            return np.floor(cells)
        if is_whole and function.interpolation == "linear":
            # Devito keeps the fraction of a cell in the coordinates' type, and so loses it.
            if (np.floor(cells) != np.floor(distance / spacing)).any():
                raise unsupported(
                    f"the integer coordinates of '{function.name}', whose node depends on "
                    "rounding: give them as floats"
                )
            return np.floor(cells)
        if function.interpolation == "sinc":
            # Its weights ignore the origin and the staggering, which only choose the cell.
            return np.floor(cells) + coordinates / np.array(function.grid.spacing) % 1

        # A point on the far edge may have been rounded past it.
        last = np.array(arguments.shape) - 1
        if (beyond := cells > last).any():
            exact = distance / spacing.astype(np.float64)
            cells = np.where(beyond & (exact <= last * (1 + 2 * np.finfo(dtype).eps)), last, cells)
        return cells

    def __call__(self, points: Points, arguments: Arguments) -> Positions | None:
        """None if there are no points. Successive calls mostly have the same."""
        where = arguments.coordinates[points.owner].tobytes()
        weights = arguments.weights.get(points.owner, np.empty(0)).tobytes()
        key = (where, weights, arguments.spacing, arguments.origin, arguments.shape)
        known, positions = self._latest.get(points, (None, None))
        if known != key:
            positions = self._locate(points, arguments)
            self._latest[points] = key, positions
        return positions

    def _locate(self, points: Points, arguments: Arguments) -> Positions | None:
        cells = self._cells(points, arguments)
        if not len(cells):
            return None
        function = self._symbols.sparse[points.owner]
        radius = function.r
        guard = tuple((begin - radius, end + radius) for begin, end in points.box)
        # Further out a point has no effect, and moving it in keeps the grid small.
        least = [b - radius - has_own_weights(function) for b, _ in guard]
        cells = cells.clip(least, [e - 1 + radius for _, e in guard])
        if has_own_weights(function):
            weights = arguments.weights.get(points.owner)
            if weights is None:
                weights = sinc_weights(function, arguments.coordinates[points.owner])
            taps = find_taps(cells.astype(np.int64), weights, radius, guard)
            box = _span(taps.nodes, taps.nodes)
            return Positions(taps.nodes, box, box, guard, taps)
        cover = support = _span(cells, cells)
        if radius > 1:
            spread = (cells % 1 != 0) * (radius - 1)  # On a node, one sample has all the weight.
            support = _span(cells - spread, cells + spread)
        return Positions(cells, cover, support, guard)
