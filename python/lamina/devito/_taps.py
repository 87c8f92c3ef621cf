"""Points whose weights Lamina does not have: precomputed ones, and sinc of other radii.

Lamina gets the samples around them as points of its own, and the host applies the weights.
"""

from dataclasses import dataclass
from typing import Any

import devito
import numpy as np

from lamina.devito import _boxes
from lamina.devito._boxes import Box
from lamina.devito._views import Array

_SINC_RADIUS = 4  # Lamina's window is the one that Devito uses for this radius.


def has_own_weights(function: Any) -> bool:
    if isinstance(function, devito.PrecomputedSparseFunction):
        return True
    return function.interpolation == "sinc" and function.r != _SINC_RADIUS


def sinc_weights(function: Any, coordinates: Array) -> Array:
    """Points by axes by taps."""
    found = function.interpolator._arg_defaults(coords=coordinates, sfunc=function)
    return np.stack([found[w.name] for w in function.interpolator.interpolation_coeffs], axis=1)


@dataclass(frozen=True)
class Taps:
    nodes: Array  # The distinct samples that have a weight, by axes.
    which: Array  # For each point and tap, its place in `nodes`.
    weights: Array

    def spread(self, values: Array) -> Array:
        """From rows of points to rows of nodes."""
        rows = np.zeros((len(values), len(self.nodes)))
        for which, weights in zip(self.which.T, self.weights.T, strict=True):
            np.add.at(rows.T, which, (values * weights).T)
        return rows

    def gather(self, rows: Array) -> Array:
        """From rows of nodes to rows of points."""
        values = np.zeros((len(rows), len(self.which)))
        for which, weights in zip(self.which.T, self.weights.T, strict=True):
            values += rows[:, which] * weights
        return values


def find_taps(cells: Array, weights: Array, radius: int, guard: Box) -> Taps:
    """`cells` has the sample before each point. Those outside `guard` get no weight."""
    count, rank = cells.shape
    steps = np.indices([2 * radius] * rank).reshape(rank, -1).T
    places = cells[:, None, :] + steps + 1 - radius
    product = np.ones((count, len(steps)))
    for axis, (begin, end) in enumerate(guard):
        is_inside = (begin <= places[..., axis]) & (places[..., axis] < end)
        product *= weights[:, axis, steps[:, axis]] * is_inside
    # They must not enlarge the grid.
    places[product == 0] = [begin + radius for begin, _ in guard]
    low = [begin for begin, _ in guard]
    sizes = _boxes.shape(guard)
    flat = np.ravel_multi_index(tuple((places - low).reshape(-1, rank).T), sizes)
    distinct, which = np.unique(flat, return_inverse=True)
    nodes = np.stack(np.unravel_index(distinct, sizes), axis=1) + low
    return Taps(nodes, which.reshape(product.shape), product)
