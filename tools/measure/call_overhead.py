"""The body of tools/call_overhead: one step on grids too small for copying to count."""

import itertools
import statistics
import timeit
from pathlib import Path

import lamina
import numpy as np

KERNELS = Path(__file__).resolve().parents[2] / "kernels"
AXES = {"diffusion_2d": 2, "acoustic_iso": 3, "elastic_staggered": 3, "tti_centered": 3}
SIDE = 4


def microseconds(name: str) -> tuple[float, float]:
    """The medians with defaults, and with an array and new settings at each call."""
    text = (KERNELS / f"{name}.stencil").read_text()
    op = lamina.compile(text)
    shape = (SIDE,) * AXES[name]
    # The text's own points would lie outside so small a grid.
    places = {key: np.ones((1, len(shape))) for key in op.variables if "coordinates" in key}
    state = dict(op.run(steps=0, shape=shape, inputs=places))
    fields = {key: array for key, array in state.items() if array.shape == shape}
    values = (1 + 1e-6 * count for count in itertools.count())

    def plain() -> None:
        op.run(steps=1, shape=shape, inputs=places)

    def changing() -> None:
        value = next(values)
        parameters = dict.fromkeys(op.parameters, value)
        op.run(steps=1, dt=1e-4 * value, spacing=10 * value, inputs=places | fields | parameters)

    first, second = (timeit.repeat(call, number=1, repeat=1000) for call in (plain, changing))
    return 1e6 * statistics.median(first), 1e6 * statistics.median(second)


def main() -> None:
    print("| kernel | with defaults | with arrays and new settings |\n| --- | --- | --- |")
    for name in AXES:
        print("| `{}` | {:.0f} µs | {:.0f} µs |".format(name, *microseconds(name)))


if __name__ == "__main__":
    main()
