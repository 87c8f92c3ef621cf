"""Pictures of arrays, as `lamina plot` draws them."""

import os
from collections.abc import Sequence

from numpy.typing import ArrayLike

from lamina import _arguments, _library


def plot(
    array: ArrayLike,
    path: str | os.PathLike[str],
    *,
    title: str | None = None,
    labels: Sequence[str] = (),
    spacing: ArrayLike | None = None,
    origin: ArrayLike | None = None,
    transpose: bool = False,
    same_units: bool = False,
    axis: int | None = None,
    index: int | None = None,
    frames: bool = False,
    colors: str | None = None,
    clip: float | None = None,
    limits: tuple[float, float] | None = None,
) -> None:
    """Writes a PNG file: a line for one axis, a colour map for two and a slice for three.

    Args:
      array: The values. Its first axis runs down.
      path: The file to write.
      title: Drawn above the picture.
      labels: One for each axis, such as "x (m)".
      spacing: The distance between samples: one number, or one for each axis.
      origin: Where the first sample lies, likewise.
      transpose: Makes the last axis run down, as depth should.
      same_units: Keeps the proportions of the axes.
      axis: The axis that a slice holds fixed.
      index: Where on that axis; by default the middle.
      frames: The first axis counts snapshots, which are drawn side by side.
      colors: "diverging", "sequential" or "gray"; by default the data decide.
      clip: The percentile at which the colours saturate.
      limits: The values at the ends of the colour map, in place of `clip`.
    """
    values = _arguments.lendable(_arguments.real_array("array", array))
    if not isinstance(path, str | os.PathLike):
        raise TypeError(f"'path' must be a path, not {type(path).__name__}")
    options: list[tuple[str, object]] = [
        *{"title": title, "axis": axis, "index": index, "colors": colors, "clip": clip}.items(),
        *{"transpose": transpose, "same_units": same_units, "frames": frames}.items(),
        *(("label", label) for label in ([labels] if isinstance(labels, str) else labels)),
    ]
    for key, given in (("spacing", spacing), ("origin", origin)):
        numbers = [] if given is None else _arguments.numbers(key, given)
        options += [(key, number) for number in numbers * (values.ndim if len(numbers) == 1 else 1)]
    if limits is not None:
        ends = _arguments.numbers("limits", limits)
        if len(ends) != 2:
            raise ValueError(f"'limits' must be two numbers, not {limits!r}")
        options += zip(("low", "high"), ends, strict=True)
    file, listed = _library.encode("path", os.fsdecode(path)), _library.option_list(options)
    _library.check(_library.library.lamina_plot(_arguments.describe(values), file, listed))
