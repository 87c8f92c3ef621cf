"""Puts Lamina in place of `devito.Operator`, for code that imports Devito itself."""

import sys
import warnings
from functools import cached_property
from typing import Any

from devito.operator.operator import Operator as DevitoOperator

from lamina.devito._errors import FallbackWarning, UnsupportedError
from lamina.devito._operator import Operator


def _is_devitos(module: str) -> bool:
    return module.startswith("devito.")


class InstalledOperator(Operator):
    """Leaves to Devito, with a warning, whatever Lamina cannot translate."""

    _backend = "lamina"
    _is_translated = False

    def __new__(cls, *arguments: Any, **keywords: Any) -> Any:
        # Builtins such as `norm` are small, and most are reductions.
        if _is_devitos(sys._getframe(1).f_globals.get("__name__", "")):
            return DevitoOperator(*arguments, **keywords)
        return super().__new__(cls)

    @cached_property
    def _devito(self) -> Any:
        return DevitoOperator(self._expressions, **self._options.for_devito)

    def _fall_back(self, error: UnsupportedError, stacklevel: int) -> Any:
        message = f"the operator '{self.name}' runs on Devito: {error}"
        warnings.warn(message, FallbackWarning, stacklevel + 1)
        self._backend = "devito"
        return self._devito

    def _build(self) -> None:
        try:
            super()._build()
            self._is_translated = True
        except UnsupportedError as error:
            self._fall_back(error, stacklevel=3)

    @property
    def backend(self) -> str:
        return self._backend

    @property
    def programs(self) -> tuple[str, ...]:
        return super().programs if self._is_translated else ()

    def explain(self) -> str:
        return super().explain() if self._is_translated else "It runs on Devito."

    def apply(self, **arguments: Any) -> Any:
        if self._is_translated:
            try:
                self._backend = "lamina"
                return super().apply(**arguments)
            except UnsupportedError as error:
                self._fall_back(error, stacklevel=2)
        return self._devito.apply(**arguments)

    def __str__(self) -> str:
        return super().__str__() if self._backend == "lamina" else str(self._devito)

    def __getattr__(self, name: str) -> Any:
        """Such as `ccode` and `arguments`, which describe the code that Devito generates."""
        if name.startswith("__") or name == "_devito" or "_options" not in vars(self):
            raise AttributeError(name)
        if self._is_translated:
            if not hasattr(DevitoOperator, name) and name != "parameters":
                raise AttributeError(f"an Operator has no attribute '{name}'")
            message = f"'{name}' of the operator '{self.name}' is that of Devito's own code"
            warnings.warn(message, FallbackWarning, stacklevel=2)
        return getattr(self._devito, name)


def _replace(old: type, new: type) -> None:
    for name, module in list(sys.modules.items()):
        namespace = getattr(module, "__dict__", {})
        if namespace.get("Operator") is old and not _is_devitos(name):
            namespace["Operator"] = new


def install() -> None:
    """Replaces `devito.Operator`, in the modules that have already imported it too."""
    _replace(DevitoOperator, InstalledOperator)


def uninstall() -> None:
    """Undoes `install`. Operators that exist stay as they are."""
    _replace(InstalledOperator, DevitoOperator)
