"""Brings a far sample near, as for the wall in `Eq(u[t + 1, 0, y], u[t + 1, 599, y])`.

Lamina stores a halo as wide as the farthest offset. So the far plane is copied to a periodic
field, in which the opposite wall is a neighbour, or is handed on in hops.
"""

from dataclasses import dataclass

from lamina.devito import _boxes
from lamina.devito._boxes import Box

_NEAR = 64
_LONGEST_HOP = 512


@dataclass(frozen=True)
class Relay:
    """A field that takes the planes `ends` from the previous one, at this offset."""

    ends: tuple[int, int]
    offset: int
    is_periodic: bool


def is_far(offset: int | None) -> bool:
    return abs(offset or 0) > _NEAR


def relays(box: Box, axis: int, offset: int, extent: Box) -> tuple[list[Relay], int]:
    """What stands between a sample and a reader in `box`, and the offset that is left."""
    (begin, end), (first, last) = box[axis], extent[axis]
    source = (begin + offset, end + offset)
    if not _boxes.contains((extent[axis],), (source,)):
        return [], offset
    sign = 1 if offset > 0 else -1
    around = offset - sign * (last - first)
    if abs(around) < min(abs(offset), _LONGEST_HOP):
        return [Relay(source, 0, is_periodic=True)], around
    found = []
    while abs(offset) > _LONGEST_HOP:
        offset -= sign * _LONGEST_HOP
        found.append(Relay((begin + offset, end + offset), sign * _LONGEST_HOP, is_periodic=False))
    return found, offset
