"""The keywords of `Operator`: Lamina's are kept, and Devito checks its own."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import devito
from devito.operator.operator import parse_kwargs
from devito.operator.registry import operator_selector

import lamina
from lamina.devito._errors import unsupported

_OURS = ("cire-mode", "gpu-flip-derivs")
_FLAGS = ("expand", "gpu-flip-derivs")
_ANY_PROGRAM = "grid(shape=(8, 8, 8))\nfield f\nf = 1\n"


@dataclass(frozen=True)
class Options:
    name: str
    target: str
    emulate: bool
    modes: tuple[str, ...]
    flags: Mapping[str, bool]
    interp_mode: str
    is_safe_math: bool
    stops_unstable: bool  # Devito's 'errctl'.
    subs: Mapping[Any, Any]
    for_devito: Mapping[str, Any]  # The keywords, without those that Devito would refuse.

    def substituted(self) -> dict[str, Any]:
        """SymPy's numbers, by name."""
        for symbol, value in self.subs.items():
            is_scalar = getattr(symbol, "is_Symbol", False) and not hasattr(symbol, "spacing")
            if not is_scalar or not value.is_Number:
                raise unsupported(f"subs={{{symbol}: {value}}}, which is not a scalar's number")
        return {symbol.name: value for symbol, value in self.subs.items()}


def _modes(given: object) -> tuple[str, ...]:
    modes = (given,) if isinstance(given, str) else given
    if not isinstance(modes, tuple | list) or not all(isinstance(mode, str) for mode in modes):
        raise TypeError(f"'cire-mode' must be a string or a tuple of strings, not {given!r}")
    if not modes:
        raise ValueError("'cire-mode' is empty: give one mode, or one for each cluster")
    # An invalid mode is an error even in an operator that is left to Devito.
    for mode in dict.fromkeys(modes):
        lamina.compile(_ANY_PROGRAM, "reference", cire_mode=mode)
    return tuple(" ".join(mode.split()) for mode in modes)


def _split(opt: Any) -> tuple[Any, dict[str, Any]]:
    """`opt` without Lamina's own keys, and all its keys."""
    if not (isinstance(opt, tuple) and opt and isinstance(opt[-1], Mapping)):
        return opt, {}
    theirs = {key: value for key, value in opt[-1].items() if key not in _OURS}
    return (*opt[:-1], theirs), dict(opt[-1])


def parse(keywords: Mapping[str, Any]) -> Options:
    theirs = dict(keywords)
    target, emulate = theirs.pop("target", "cpu"), theirs.pop("emulate", False)
    if target not in ("cpu", "cuda", "reference"):
        raise ValueError(f"'target' must be 'cpu', 'cuda' or 'reference', not {target!r}")
    keys: dict[str, Any] = {}
    if "opt" in theirs:
        theirs["opt"], keys = _split(theirs["opt"])
    modes = _modes(keys["cire-mode"]) if "cire-mode" in keys else ()
    flags = {key: bool(value) for key, value in keys.items() if key in _FLAGS}

    # Its tuning options mean nothing to Lamina, but a misspelt one is still an error.
    parsed = parse_kwargs(**theirs)
    kind = operator_selector(**parsed)
    parsed = kind._normalize_kwargs(**parsed)
    kind._check_kwargs(**parsed)
    name, interp_mode = str(theirs.get("name", "Kernel")), parsed["sym_options"]["interp-mode"]
    checks = bool(devito.configuration["safe-math"]), parsed["options"].get("errctl") == "max"
    return Options(
        name, target, emulate, modes, flags, interp_mode, *checks, parsed["subs"], theirs
    )
