"""What notebooks show of pictures and results."""

import base64
import html
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True, repr=False)
class Picture:
    """What `plot` drew. A notebook shows it, and plays it if it is a movie."""

    data: bytes
    """The contents of the file."""
    format: str
    """Either "png" or "gif"."""

    def __repr__(self) -> str:
        return f"<lamina.Picture: {self.format.upper()} of {len(self.data):,} bytes>"

    def _repr_png_(self) -> bytes | None:
        return self.data if self.format == "png" else None

    def _repr_mimebundle_(self, include: object = None, exclude: object = None) -> dict[str, str]:
        return {f"image/{self.format}": base64.b64encode(self.data).decode("ascii")}


def table_of(heading: str, arrays: Mapping[str, NDArray[Any]]) -> str:
    """HTML with a row for each array. Its extremes show at a glance a silent or unstable run."""

    def row(tag: str, *cells: object) -> str:
        return "<tr>" + "".join(f"<{tag}>{html.escape(str(c))}</{tag}>" for c in cells) + "</tr>"

    rows = [row("th", "output", "shape", "dtype", "min", "max")]
    for name, values in arrays.items():
        array = np.asarray(values)
        ends = (f"{array.min():.4g}", f"{array.max():.4g}") if array.size else ("", "")
        rows.append(row("td", name, array.shape, array.dtype, *ends))
    return f"<p>{html.escape(heading)}</p><table>{''.join(rows)}</table>"
