"""Puts Lamina in place of `devito.Operator`, for code that imports Devito itself."""

import sys
import warnings
from typing import Any

from devito.exceptions import ExecutionError
from devito.operator.operator import Operator as DevitoOperator

import lamina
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

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        """Devito's visitors choose their methods by it."""
        return DevitoOperator

    def _fall_back(self, error: UnsupportedError, stacklevel: int) -> None:
        message = f"the operator '{self.name}' runs on Devito: {error}"
        warnings.warn(message, FallbackWarning, stacklevel + 1)
        self._backend = "devito"

    def _build(self) -> None:
        try:
            super()._build()
            self._is_translated = True
            return
        except UnsupportedError as error:
            self._fall_back(error, stacklevel=3)
        self._original()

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
                return self._apply_unchecked(arguments)
            except UnsupportedError as error:
                self._fall_back(error, stacklevel=2)
        return self._original().apply(**arguments)

    def _apply_unchecked(self, arguments: dict[str, Any]) -> Any:
        """Values that are not finite only draw a warning, unless 'errctl' asks for more."""
        try:
            return self._apply(arguments, check_finite=self._choices.stops_unstable)
        except lamina.InputError as error:
            if "finite" in str(error):
                raise ExecutionError(str(error)) from None
            raise

    def __str__(self) -> str:
        return super().__str__() if self._backend == "lamina" else str(self._original())

    def __getattr__(self, name: str) -> Any:
        """Such as `body` and `arguments`, which describe the operator that Devito would run."""
        if name.startswith("__") or "_original" not in vars(self):
            raise AttributeError(name)
        if self._is_translated and name == "cfunction":
            message = f"'cfunction' of the operator '{self.name}' runs Devito's own code"
            warnings.warn(message, FallbackWarning, stacklevel=2)
        return getattr(self._original(), name)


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
