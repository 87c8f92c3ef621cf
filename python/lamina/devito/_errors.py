"""What the bridge raises when it cannot give Devito's answer."""


class UnsupportedError(NotImplementedError):
    """A construct that has no exact translation. The message names it."""


class FallbackWarning(UserWarning):
    """After `install`, an operator was left to Devito."""


def unsupported(construct: str) -> UnsupportedError:
    return UnsupportedError(f"Lamina cannot translate {construct}")
