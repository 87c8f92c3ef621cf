"""Names for the program, as close to Devito's as Lamina allows."""

import re

_TAKEN = """
    x y z t dt pi h_x h_y h_z pad_x pad_y pad_z and or not None True False on
    sin cos tan exp log sqrt tanh abs min max sum where ricker solve interp stencil line
    grid time param field points let region options inject sample reduce stop repeat
    series every check_finite
"""
_LONGEST = 100


class Names:
    def __init__(self) -> None:
        self._taken = set(_TAKEN.split())

    def take(self, wish: str) -> str:
        name = stem = re.sub(r"\W|^(?=\d)", "_", wish, flags=re.ASCII)[:_LONGEST]
        count = 0
        while name in self._taken:
            count += 1
            name = f"{stem}_{count}"
        self._taken.add(name)
        return name
