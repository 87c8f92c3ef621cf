"""What the bridge raises when it cannot give Devito's answer."""

from collections.abc import Iterator
from contextlib import contextmanager


class UnsupportedError(NotImplementedError):
    """A construct that has no exact translation. The message names it."""


class FallbackWarning(UserWarning):
    """After `install`, an operator was left to Devito."""


def unsupported(construct: str) -> UnsupportedError:
    return UnsupportedError(f"Lamina cannot translate {construct}")


@contextmanager
def too_late_to_refuse(has_run: bool) -> Iterator[None]:
    """Once data has changed, Devito cannot take over."""
    try:
        yield
    except UnsupportedError as error:
        if has_run:
            raise RuntimeError(f"{error}, after earlier equations had run") from None
        raise
