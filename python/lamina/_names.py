"""The names that a program declares, and the keywords that stand for them."""

import difflib
import re
from collections.abc import Iterable, Mapping
from typing import Any

_SETTINGS = [
    *("steps", "dt", "shape", "spacing", "origin", "threads", "keep_pad", "resample"),
    *("progress", "outputs", "out", "inputs", "on_device"),
    *("shots", "survey", "select", "aperture", "resume", "executor"),
]


def _suggestion(name: str, known: list[str], more: Iterable[str] = ()) -> str:
    close = difflib.get_close_matches(name, [*known, *more], n=1)
    return f"did you mean '{close[0]}'?" if close else f"the choices are {', '.join(known)}"


class Names:
    def __init__(self, description: Mapping[str, Any]) -> None:
        self.parameters = tuple(description["parameters"])
        self.variables = tuple(description["variables"])
        self.written = tuple(description["written"])
        self.lists: dict[str, int] = description["lists"]
        # Later entries win, so a declared `u_backward` hides `u.backward`.
        self._inputs = {name.replace(".", "_"): name for name in self.variables}
        self._inputs.update({name: name for name in self.variables + self.parameters})

    def declares(self, keyword: str) -> bool:
        return keyword in self._inputs or keyword in self.lists

    def input(self, keyword: object) -> str:
        """The parameter or variable that a keyword of `run` gives a value to."""
        if not isinstance(keyword, str):
            raise TypeError(f"the keys of 'inputs' must be names, not {keyword!r}")
        if keyword in self._inputs:
            return self._inputs[keyword]
        # Suggest the spelling in the caller's style.
        known = [name for name in self._inputs if "." not in name or "." in keyword]
        hint = _suggestion(keyword, known, _SETTINGS)
        if re.fullmatch("h_[xyz]", keyword):
            hint = "use 'spacing'"
        raise ValueError(f"the program has no parameter or variable '{keyword}': {hint}")

    def output(self, argument: str, name: object) -> str:
        if not isinstance(name, str):
            raise TypeError(f"'{argument}' must hold names, not {name!r}")
        if name not in self.variables:
            hint = _suggestion(name, list(self.variables))
            raise ValueError(f"'{name}', in '{argument}', is not a variable of the program: {hint}")
        return name
