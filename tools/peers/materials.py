"""The media of the comparisons with Devito, in metres and milliseconds."""

MATERIALS = {
    **{"m": 0.2, "damp": 0.0004, "vel": 2.2, "wq": 0.002, "lam": 3.4, "mu": 3.0, "b": 0.5},
    **{"epsilon": 0.2, "delta": 0.08, "eta": 0.4, "f": 0.8, "theta": 0.5, "phi": 0.3},
}
