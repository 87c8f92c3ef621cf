"""Boxes of grid indices."""

from collections.abc import Iterable

# On each axis, the first index and the one after the last.
Box = tuple[tuple[int, int], ...]
# On each axis, the lowest and the highest offset.
Reach = tuple[tuple[int, int], ...]


def whole(sizes: Iterable[int]) -> Box:
    return tuple((0, size) for size in sizes)


def is_empty(box: Box) -> bool:
    return any(begin >= end for begin, end in box)


def moves(reach: Reach) -> bool:
    """Whether it takes in any point but the reader's own."""
    return any(map(any, reach))


def with_ends(box: Box, axis: int, ends: tuple[int, int]) -> Box:
    return (*box[:axis], ends, *box[axis + 1 :])


def grown(box: Box, reach: Reach) -> Box:
    """What is read from `box`."""
    return tuple((b + low, e + high) for (b, e), (low, high) in zip(box, reach, strict=True))


def hull(one: Box, other: Box) -> Box:
    return tuple((min(a, c), max(b, d)) for (a, b), (c, d) in zip(one, other, strict=True))


def intersection(one: Box, other: Box) -> Box:
    return tuple((max(a, c), min(b, d)) for (a, b), (c, d) in zip(one, other, strict=True))


def overlap(one: Box, other: Box) -> bool:
    return not is_empty(intersection(one, other))


def shape(box: Box) -> list[int]:
    return [end - begin for begin, end in box]


def contains(outer: Box, inner: Box) -> bool:
    return hull(outer, inner) == outer


def difference(box: Box, hole: Box) -> list[Box]:
    """Disjoint slabs, longest along the last axis."""
    if not overlap(box, hole):
        return [box]
    core = intersection(box, hole)
    slabs = [
        (*core[:axis], side, *box[axis + 1 :])
        for axis in range(len(box))
        for side in ((box[axis][0], core[axis][0]), (core[axis][1], box[axis][1]))
    ]
    return [slab for slab in slabs if not is_empty(slab)]
